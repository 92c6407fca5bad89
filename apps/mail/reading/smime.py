"""Takes the message out of an S/MIME wrapper.

The signature is not checked, and lends it no trust.
"""

from email.message import Message as Mime
from email.parser import BytesParser

from asn1crypto.cms import ContentInfo


def unwrap(data: bytes) -> Mime | None:
    """Returns the message inside the wrapper, or None if it is encrypted."""
    wrapper = ContentInfo.load(data)
    if "enveloped" in wrapper["content_type"].native:
        return None
    return BytesParser().parsebytes(wrapper["content"]["encap_content_info"]["content"].native)
