"""Tells a bank, card or wallet from a merchant, and finds the other party in its alert."""

import re

from apps.mail.models import Message
from apps.triage.builtin.folding import fold, words
from apps.triage.payment import Payment

INTERMEDIARY = re.compile(
    r"ban[ckq]|credit ?union|sparkasse|caixa|caisse|wallet|pay\b|pago\b|cards?\b|financial|paypal|venmo"
    r"|zelle|cash ?app"
    r"|\b(?:stripe|square|wise|revolut|monzo|klarna|chase|amex|american express|capital one|wells fargo"
    r"|citi|barclays"
    r"|hsbc|bbva|santander|itau|bradesco|n26|dkb|ing|bnp|visa|mastercard|fcu)\b"
)
BANK_TALK = words(
    r"(?:available|avl|statement) (?:bal\w*|credit)|credit limit|minimum payment|a/c|upi|neft|checking"
    r"|card alert"
    r"|(?:card|transaction|purchase) alert|saldo dispon\w+|cargo a su cuenta|cuenta origen|clave de rastreo"
    r"|pago minimo"
    r"|kontostand|kartenumsatz|girokonto|compte courant|conta corrente|limite dispon\w+"
    r"|fatura do (?:seu )?cartao"
)
ISSUED = ("bank", "credit card", "debit card")
NAME = (
    r"(?P<name>[A-ZÀ-Ý][\w&'’*.-]{0,30}(?: (?:[A-ZÀ-Ý&*][\w&'’*.-]{0,30}|(?:de|la|do|da|of)(?= [A-Z]))){0,4})"
)
LABELLED = re.compile(
    r"\b(?i:merchant(?: name)?|payee|sender|recipient|where|paid to|comercio|establecimiento|beneficiario"
    rf"|händler|empfänger|auftraggeber|commerçant|bénéficiaire|estabelecimento|favorecido)(?: ?:\s{{0,3}}| "
    rf"|\n){NAME}"
)
PAID_TO = re.compile(
    rf"\b(?:at|to|towards|with|on|en|EN|a|bei|an|chez|à|em|no|na|para|paid)(?: payee| VPA \S{{1,60}}"
    rf"| \S{{1,40}}@\w+)? {NAME}"
)
PAID_BY = re.compile(rf"\b(?:from|by|de|von|par) {NAME}")
PAYER_FIRST = re.compile(
    rf"{NAME} (?:(?:has |just )?(?:sent|paid) you|te (?:envi|ha env)|hat (?:dir|Ihnen)|vous a)"
)
ON_BEHALF = re.compile(rf"\b(?:[Rr]eceipt|[Ii]nvoice|[Oo]rder)(?: \S{{1,20}})? from {NAME}")
NO_NAME = re.compile(
    r"(?:your|you|the|visa|mastercard|card|credit|debit|account|checking|savings|business checking|a/c|upi"
    r"|neft|imps|vpa"
    r"|rs|inr|usd|eur|mxn|r|ihre?\w?|sie|online|apple pay|google pay|date|fecha|operacion|aplicacion"
    r"|tarjeta|credito"
    r"|cuentas?|pix|ref|rastreo|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b|xx"
)


def is_intermediary(message: Message, folded: str) -> bool:
    sender = fold(message.sender)
    issues_it = any(f"{name} {what}" in folded for name in sender.split()[:1] for what in ISSUED)
    return issues_it or bool(
        INTERMEDIARY.search(f"{sender} {message.party}") or BANK_TALK.search(folded, 0, 800)
    )


def other_party(text: str, message: Message, payment: Payment, via_bank: bool) -> str:
    """The name that the message gives, or nothing. A till or an invoicing service names it in the subject."""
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
