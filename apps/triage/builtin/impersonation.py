"""Mail that poses as someone else to get money or a sign-in."""

import re
from difflib import SequenceMatcher

from apps.mail.models import Message
from apps.triage.builtin.sentences import Cues
from apps.triage.history import History

LURE = Cues(
    r"(?:verify|confirm|update|validate|re-?enter) your (?:\w+ )?(?:account|identity|password|payment|billing"
    r"|card|details|information|credentials)|(?:account|mailbox|card|access) (?:\w+ ){0,3}(?:locked|suspended"
    r"|limited|restricted|deactivated|on hold)|gift ?cards?|(?:new|updated|changed) (?:our )?bank\w*"
    r"|bank\w* (?:details|account) (?:has|have) changed|wire (?:transfer|the|\$)|bitcoin|redelivery fee",
    r"cuenta (?:\w+ ){0,3}(?:bloqueada|suspendida)|verifi(?:que|ca) [st]u|tarjetas? de regalo",
    r"konto (?:\w+ ){0,3}gesperrt|bestätigen sie ihre (?:daten|identität)|neue bankverbindung",
    r"compte (?:\w+ ){0,3}(?:bloqué|suspendu)|vérifiez votre|nouveau rib|cartes?[- ]cadeaux?",
    r"conta (?:\w+ ){0,3}(?:bloqueada|suspensa)|(?:confirme|atualize) seus dados",
)
BAIT = Cues(
    r"locked|suspended|verify|password|sign in|log in|pay|wire|invoice|overdue|urgent\w*",
    r"contraseña|pague|passwort|zahlen|mot de passe|payez|senha",
)
ANONYMOUS = re.compile(
    r"(?im)^(?:dear (?:e?-?mail |web ?mail |account )?(?:user|owner|holder)|estimado usuario)\b"
)
INSTITUTION = Cues(r"bank|banco|banque|paypal|irs|hmrc|security|support|billing|help ?desk|service")
NAMED_DOMAIN = re.compile(r"@([\w-]+(?:\.[\w-]+)+)")
TEXT_LENGTH = 3000


def why_suspicious(message: Message, history: History) -> str:
    """Empty for honest mail. Lists and forwards fail authentication too, so that alone is not enough."""
    text = message.content[:TEXT_LENGTH]
    is_list = "list-id" in message.headers
    lures = LURE.are_in(text) or (message.failed_authentication and not is_list and BAIT.are_in(text))
    disguise = lures and disguise_of(message, history)
    return f"{disguise}, and it asks for money or a sign-in." if disguise else ""


def disguise_of(message: Message, history: History) -> str:
    if message.failed_authentication:
        return "It failed its sender's authentication"
    if history.knows(message):
        return ""
    domain = message.sender_domain
    named = NAMED_DOMAIN.search(message.sender.lower())
    if named and not is_within(domain, named[1]) and " via " not in message.sender:
        return "Its sender's name shows another address than its own"
    if message.is_from_webmail and INSTITUTION.are_in(message.sender):
        return "It comes from a private address in the name of a firm"
    if ANONYMOUS.search(message.text[:300]) and "dmarc=pass" not in message.headers.get(
        "authentication-results", ""
    ):
        return "It does not know your name"
    if not message.is_bulk and history.has_namesake(message):
        return "It has the name of someone you write to but another address"
    if re.search(r"[a-z]{2}[01]([a-z]|\b)|(^|\.)xn--", domain) or any(
        looks_like(domain, d) for d in history.domains
    ):
        return "Its domain imitates another"
    return ""


def is_within(domain: str, other: str) -> bool:
    return f".{domain}".endswith(f".{other}") or f".{other}".endswith(f".{domain}")


def looks_like(domain: str, known: str) -> bool:
    if abs(len(domain) - len(known)) > 1 or domain.partition(".")[0] == known.partition(".")[0]:
        return False
    matcher = SequenceMatcher(None, domain, known)
    return matcher.quick_ratio() >= 0.9 and matcher.ratio() >= 0.9
