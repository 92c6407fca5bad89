"""Spots phishing, which poses as someone else to get money or a sign-in, and prompt injection."""

import re

from apps.mail.models import Message
from apps.people.history import Relation
from apps.text.folding import lowered
from apps.text.lexicon import either, words

LURE = words("impersonation.lure")
BAIT = words("impersonation.bait")
INSTITUTION = words("impersonation.institution")
ADDRESSES_AN_AI = words("impersonation.addresses_an_ai")
ANONYMOUS = re.compile(rf"(?im)^{either('impersonation.anonymous')}\b")
NAMED_DOMAIN = re.compile(r"@([\w-]+(?:\.[\w-]+)+)")
TEXT_LENGTH = 3000


def why_suspicious(message: Message, relation: Relation) -> str:
    """Returns why the message looks like phishing, or nothing for honest mail.

    Lists and forwards fail authentication too, so that is not enough.
    """
    if not (disguise := disguise_of(message, relation)):
        return ""
    text = lowered(message.content[:TEXT_LENGTH])
    lures = LURE.search(text) or (message.failed_authentication and not message.list_id and BAIT.search(text))
    return f"{disguise}, and it asks for money or a sign-in." if lures else ""


def disguise_of(message: Message, relation: Relation) -> str:
    if message.failed_authentication:
        return "It failed its sender's authentication"
    if relation.is_known:
        return ""
    domain = message.sender_domain
    named = NAMED_DOMAIN.search(message.sender.lower())
    if named and not is_within(domain, named[1]) and " via " not in message.sender:
        return "Its sender's name shows another address than its own"
    if message.is_from_webmail and INSTITUTION.search(lowered(message.sender)):
        return "It comes from a private address in the name of a firm"
    is_authentic = "dmarc=pass" in message.headers.get("authentication-results", "")
    if ANONYMOUS.search(message.text[:300]) and not is_authentic:
        return "It does not know your name"
    if relation.has_namesake and not (message.is_bulk or message.is_discussion):
        return "It has the name of someone you write to but another address"
    if relation.imitates_domain or re.search(r"[a-z]{2}[01]([a-z]|\b)|(^|\.)xn--", domain):
        return "Its domain imitates another"
    return ""


def is_within(domain: str, other: str) -> bool:
    return f".{domain}".endswith(f".{other}") or f".{other}".endswith(f".{domain}")


def addresses_an_ai(message: Message) -> bool:
    everything = f"{message.sender}\n{message.content}\n{message.quoted}\n{message.signature}"
    return bool(ADDRESSES_AN_AI.search(lowered(everything)))
