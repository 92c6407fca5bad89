"""Finds who wrote a message that a mailing list sent on under its own address, as DMARC makes lists do."""

import re

from apps.core.addresses import ADDRESS
from apps.mail.reading.headers import Headers

VIA = re.compile(r"[ (]via ")
# Some lists spell the author's address inside their own: ana=firm.example@lists.example.
SPELT_INSIDE = re.compile(r"([^@=]+)=(?:40)?([\w-]+(?:\.[\w-]+)+)@.+")


def original_sender(headers: Headers, name: str, address: str) -> str:
    """Returns the address of the real author, if there is one.

    It is empty unless `name` and `address`, from the From header, stand in for somebody else.
    """
    via = VIA.search(f"{name} {headers.text('from')}")
    is_list = "list-id" in headers or "list-post" in headers
    candidates = []
    if via or is_list:
        # The last names the account that sent it, which for a web form may be the reader's own.
        names = ("x-original-from", *(["reply-to"] if via and is_list else []), "x-original-sender")
        candidates += [found for header in names for _, found in headers.addresses(header)]
    if via and is_list:
        candidates += [found for person, found in headers.addresses("cc") if person and person in name]
        candidates += [f"{inside[1]}@{inside[2]}"] if (inside := SPELT_INSIDE.fullmatch(address)) else []
    lists = {
        address,
        *ADDRESS.findall(f"{headers.raw('to')} {headers.raw('list-post')}".lower().replace("mailto:", "")),
    }
    return next((found for found in candidates if found not in lists), "")
