"""Picks the MIME parts worth fetching from a BODYSTRUCTURE, and says how to join them into a message."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from apps.mail.reading import limits
from apps.mail.reading.body import role_of
from apps.mail.reading.headers import decoded

MAX_SECTIONS = 60  # The command must stay short.
BASE64_GROWTH = 1.37


@dataclass
class Outline:
    """Describes a message without the parts that we do not read.

    In `pieces`, a string names a section to fetch.
    """

    pieces: list[bytes | str] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)
    size: int = 0
    drops_parts: bool = False

    @property
    def sections(self) -> tuple[str, ...]:
        return tuple(piece for piece in self.pieces if isinstance(piece, str))

    def add_message(self, body: Any, prefix: str = "") -> None:
        if children(body):
            self.add_multipart(body, prefix, header=f"{prefix}HEADER")
        elif self.wants(body):
            self.pieces += [f"{prefix}HEADER", f"{prefix}TEXT"]
        else:
            self.pieces += [b"Content-Type: application/octet-stream\r\n", f"{prefix}HEADER"]

    def add_multipart(self, body: Any, prefix: str, header: bytes | str) -> None:
        parts = children(body)
        subtype = body[1] if isinstance(body[0], list) else body[len(parts)]
        subtype = subtype.lower() if subtype.lower() in (b"alternative", b"report") else b"mixed"
        boundary = secrets.token_hex().encode()
        # This goes in front of the message's own Content-Type, since the first one counts.
        self.pieces += [b"Content-Type: multipart/%s; boundary=%s\r\n" % (subtype, boundary), header]
        for number, part in enumerate(parts, 1):
            self.pieces.append(b"\r\n--%s\r\n" % boundary)
            self.add_part(part, f"{prefix}{number}")
        self.pieces.append(b"\r\n--%s--\r\n" % boundary)

    def add_part(self, part: Any, number: str) -> None:
        if children(part):
            self.add_multipart(part, f"{number}.", header=b"\r\n")
        elif content_type(part) == "message/rfc822":
            self.pieces.append(b"Content-Type: message/rfc822\r\n\r\n")
            self.add_message(part[8], f"{number}.")
        elif self.wants(part):
            self.pieces += [f"{number}.MIME", number]
        else:
            self.pieces.append(b"Content-Type: application/octet-stream\r\n\r\n")

    def wants(self, part: Any) -> bool:
        kind, size = content_type(part), part[6] or 0
        # The disposition comes after the line count, which only text has.
        disposition = next(iter(part[9 if kind.startswith("text/") else 8 :]), None) or (b"", None)
        names = [*parameters(disposition[1], b"filename"), *parameters(part[2], b"name")]
        role = role_of(kind, next(iter(names), ""), disposition[0].lower() == b"attachment")
        if role == "pdf" and size > BASE64_GROWTH * limits.MAX_PDF_BYTES:
            self.omissions.append(limits.PDF_TOO_BIG)
            role = None
        if role or kind.startswith("message/"):
            self.size += size
            return True
        self.drops_parts = True
        return False


def outline_of(structure: Any) -> Outline | None:
    """Returns the outline for a BODYSTRUCTURE, or None where the message is better fetched whole."""
    outline = Outline()
    try:
        outline.add_message(structure)
    except (AttributeError, IndexError, RecursionError, TypeError):  # Servers differ on malformed mail.
        return None
    is_modest = len(outline.sections) <= MAX_SECTIONS and outline.size <= limits.MAX_MESSAGE_BYTES
    return outline if outline.drops_parts and is_modest else None


def children(part: Any) -> list[Any]:
    """Returns a multipart's parts. imapclient gathers them in a list, except inside an attached message."""
    if isinstance(part[0], list):
        return part[0]
    count = next(position for position, item in enumerate([*part, None]) if not isinstance(item, tuple))
    return list(part[:count])


def content_type(part: Any) -> str:
    return str((part[0] + b"/" + part[1]).decode("latin-1").lower())


def parameters(pairs: Any, name: bytes) -> list[str]:
    """Returns a MIME parameter's value, which may be continued as name*0, name*1 and so on."""
    pairs = pairs or ()
    values = [str(v, "latin-1") for k, v in zip(pairs[::2], pairs[1::2], strict=False) if is_named(k, name)]
    return [decoded("".join(values), 1000)] if values else []


def is_named(key: bytes, name: bytes) -> bool:
    return key.lower().partition(b"*")[0] == name
