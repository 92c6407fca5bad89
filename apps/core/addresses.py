"""Extracts email addresses, and normalises plus tags and Gmail's dots so that they can be compared."""

import re

ADDRESS = re.compile(r"[^\s<>(),;:\"@]+@[^\s<>(),;:\"@]+")
GMAIL = ("gmail.com", "googlemail.com")


def canonical(address: str) -> str:
    """Returns the address without its plus tag (RFC 5233), and at Gmail without the dots that it ignores."""
    local, at, domain = address.lower().rpartition("@")
    local = local.partition("+")[0] or local
    return f"{local.replace('.', '')}@{GMAIL[0]}" if domain in GMAIL else f"{local}{at}{domain}"


def bracketed(text: str) -> str:
    """Returns the `id` of `Name <id>`, or the whole text."""
    found = re.search(r"<([^<>]+)>", text)
    return (found[1] if found else text).strip()
