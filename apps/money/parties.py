"""Tells a bank, card or wallet from a merchant, and finds the other party in its alert."""

import re

from apps.mail.models import Message
from apps.money.payment import Payment
from apps.text.folding import fold
from apps.text.lexicon import either, folded_words, listed

INTERMEDIARY = re.compile(either("parties.intermediary"))
BANK_TALK = folded_words("parties.bank_talk")
ISSUED = listed("parties.issued")
NAME = (
    r"(?P<name>[A-ZÀ-ÝŁŚŻ][\w&'’*.-]{0,30}"
    r"(?: (?:[A-ZÀ-ÝŁŚŻ&*][\w&'’*.-]{0,30}|(?:de|la|do|da|of)(?= [A-Z]))){0,4})"
)
LABELLED = re.compile(rf"\b(?i:{either('parties.label')})(?: ?:\s{{0,3}}| |\n){NAME}")
PAID_TO = re.compile(rf"\b{either('parties.paid_to')}(?: payee| VPA \S{{1,60}}| \S{{1,40}}@\w+)? {NAME}")
PAID_BY = re.compile(rf"\b{either('parties.paid_by')}:? {NAME}")
PAYER_FIRST = re.compile(rf"{NAME} {either('parties.paid_you')}")
ON_BEHALF = re.compile(rf"\b{either('parties.on_behalf')} {NAME}")
NO_NAME = re.compile(rf"{either('parties.no_name')}\b|xx")


def is_intermediary(message: Message, folded: str) -> bool:
    sender = fold(message.sender)
    issues_it = any(f"{name} {what}" in folded for name in sender.split()[:1] for what in ISSUED)
    return issues_it or bool(
        INTERMEDIARY.search(f"{sender} {message.party}") or BANK_TALK.search(folded, 0, 800)
    )


def other_party(text: str, message: Message, payment: Payment, via_bank: bool) -> str:
    """Returns the merchant or payer that the message names, or nothing.

    A till or an invoicing service names it in the subject.
    """
    searches = [(ON_BEHALF, message.subject)]
    if via_bank:
        is_inflow = payment.direction in ("received", "refund")
        patterns = (PAYER_FIRST, PAID_BY, PAID_TO) if is_inflow else (PAID_TO,)
        searches += [(LABELLED, text)]
        places = (payment.evidence, message.subject, text[:400])
        searches += [(pattern, place) for place in places for pattern in patterns]
    own = fold(message.sender).split()[:1] if via_bank else None
    for pattern, place in searches:
        for found in pattern.finditer(place):
            name = found["name"].partition(". ")[0].rstrip(".-* ")
            if len(name) > 2 and not NO_NAME.match(fold(name)) and fold(name).split()[:1] != own:
                return name
    return ""
