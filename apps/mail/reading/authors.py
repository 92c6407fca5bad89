"""Finds who wrote a message that a mailing list sent on under its own address, as DMARC makes lists do."""

import re

from apps.mail.reading.headers import Headers

# Some lists spell the author's address inside their own: ana=firm.example@lists.example.
SPELT_INSIDE = re.compile(r"([^@=]+)=(?:40)?([\w-]+(?:\.[\w-]+)+)@.+")


def original_sender(headers: Headers, name: str, address: str) -> str:
    """Returns nothing unless `name` and `address`, from the From header, stand in for somebody else."""
    author, via, _ = name.partition(" via ")
    is_list = "list-id" in headers or "list-post" in headers
    candidates = []
    if via or is_list:
        stated = [*headers.addresses("x-original-from"), *headers.addresses("x-original-sender")]
        candidates += [found for _, found in stated]
    if via and is_list:
        named = [*headers.addresses("reply-to"), *headers.addresses("cc")]
        candidates += [found for person, found in named if person == author.strip("'\" ")]
        candidates += [f"{inside[1]}@{inside[2]}"] if (inside := SPELT_INSIDE.fullmatch(address)) else []
    return next((found for found in candidates if found != address), "")
