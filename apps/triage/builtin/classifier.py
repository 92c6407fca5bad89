"""The first verdict: from headers and wording alone, offline, and the same every time."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.core.text import one_line
from apps.mail.models import Message, Shelf
from apps.triage.builtin.dates import find_deadline
from apps.triage.builtin.meetings import day_sent, find_meeting
from apps.triage.builtin.payments import find_payment
from apps.triage.builtin.requests import ADDRESSES_AN_AI, is_demand, is_request
from apps.triage.builtin.sentences import cues, sentences
from apps.triage.facts import SUMMARY_LENGTH, USUAL_IMPORTANCE, Bucket, Judgment
from apps.triage.meeting import Meeting
from apps.triage.models import Verdict
from apps.triage.payment import Payment

MACHINE_SENDER = re.compile(
    r"no.?reply|do.?not.?reply|^(notif|alert|news|mailer|billing|receipt|invoice|order"
    r"|update|service|security"
    r"|account|marketing|ship|tracking|statement|payment|booking|reservation)\w*[@+.-]"
)
AFFECTION = cues(r"love|hugs|xo+|mum|mom|dad|grandma|birthday|besos|abrazos?|liebe grüße|bisous|beijos?")
SECURITY = cues(
    r"sign-?in|log-?in|password|security alert|two-factor|new device|(?:verification|security|one-time) code",
    r"contraseña|passwort|anmeldung|mot de passe|senha",
)
ONE_TIME_CODE = cues(
    r"(?:verification|security|one-time|sign-in|login) code|your code|código|bestätigungscode"
)
TRAVEL = cues(r"flight|boarding|itinerary|hotel|train|check-in", r"vuelo|flug|zug|vol|voo")
AUTOPAY = cues(
    r"auto-?pay|automatic(?:ally)?|direct debit", r"domiciliado|lastschrift|prélèvement|débito automático"
)
SALES_PITCH = cues(
    r"(?:quick|\d+[ -]min\w*) (?:call|demo|chat)|book a demo|reaching out|we help|companies like yours"
)
BAIT = cues(r"locked|suspended|verify|password|sign in|pay|wire|gift cards?|urgent\w*")
FILLER = re.compile(
    r"(hi|hello|hey|dear|hola|hallo|bonjour|olá)\b.{0,30}$|view .*browser|https?://\S+$", re.I
)


@dataclass(frozen=True)
class Reading:
    """What the finders saw in one message."""

    message: Message
    automatic: bool
    addressed: bool
    request: str | None
    demand: str | None
    payment: Payment | None
    meeting: Meeting | None

    @property
    def owes(self) -> bool:
        is_due = self.payment is not None and self.payment.direction == "due"
        return is_due and not AUTOPAY.search(self.message.content)

    @property
    def is_pitch(self) -> bool:
        return not self.message.references and len(SALES_PITCH.findall(self.message.text)) >= 2


def first_verdict(message: Message, preferences: Preferences, zone: ZoneInfo) -> Verdict:
    sent = day_sent(message, zone)
    own_sentences = sentences(message.text)
    lines = [*own_sentences, message.subject]
    reading = Reading(
        message=message,
        automatic=is_automatic(message),
        addressed=not preferences.own_addresses & set(message.cc)
        or bool(preferences.own_addresses & set(message.to)),
        request=next(filter(is_request, own_sentences or lines), None),
        demand=next(filter(is_demand, lines), None),
        payment=find_payment(message, sent, preferences.currency),
        meeting=find_meeting(message, zone),
    )
    bucket, reason = sort(reading)
    asking = [line for line in lines if is_request(line) or is_demand(line)] if bucket == "action" else []
    deadline = (reading.payment and reading.payment.due_date) or find_deadline(asking, sent)
    verdict = Verdict(
        message=message,
        asks=bucket == "action" or bool(reading.request and not message.is_auto_reply),
        surely_action=bucket == "action" and bool(reading.demand or reading.owes or not reading.automatic),
        suspicious=message.failed_authentication and bool(BAIT.search(message.content)),
        addresses_an_ai=bool(
            ADDRESSES_AN_AI.search(
                f"{message.sender}\n{message.content}\n{message.quoted}\n{message.signature}"
            )
        ),
    )
    verdict.adopt(
        Judgment(
            bucket=bucket,
            category=category_of(reading),
            summary=one_line(summary_of(reading, bucket, own_sentences), SUMMARY_LENGTH),
            reason=reason,
            importance=USUAL_IMPORTANCE[bucket] + 20 * bool(reading.demand) + 10 * bool(deadline),
            topics=[
                topic for topic in preferences.interest_list if cues(re.escape(topic)).search(message.content)
            ],
            deadline=deadline,
            payment=reading.payment,
            meeting=None if reading.is_pitch else reading.meeting,
        )
    )
    return verdict


def is_automatic(message: Message) -> bool:
    generated = message.headers.get("auto-submitted", "no").lower() != "no"
    filed_with_machines = message.shelf in (Shelf.SOCIAL, Shelf.UPDATES, Shelf.PAPER_TRAIL)
    return (
        message.is_bulk
        or generated
        or filed_with_machines
        or bool(MACHINE_SENDER.search(message.sender_email))
    )


def sort(reading: Reading) -> tuple[Bucket, str]:
    message, payment, meeting = reading.message, reading.payment, reading.meeting
    if message.is_auto_reply:
        return "fyi", "An automatic reply."
    if message.shelf == Shelf.REPLY_LATER:
        return "action", "You marked it Reply Later in HEY."
    if reading.demand:
        return "action", "Something is lost unless you act."
    if reading.owes:
        return "action", "A bill to pay."
    if reading.is_pitch:
        return "noise", "A sales pitch."
    if meeting and meeting.rsvp:
        return "action", "An invitation that wants an answer."
    if reading.request and not reading.automatic and reading.addressed:
        return "action", "A person asks you for something."
    if message.shelf == Shelf.SET_ASIDE:
        return "fyi", "You set it aside in HEY."
    if message.left_out and message.shelf != Shelf.FEED:
        return "fyi", "It could not be read whole."
    if meeting:
        return "fyi", "About a meeting."
    if payment and payment.direction in ("charged", "paid"):
        return "noise", "An ordinary receipt."
    if payment:
        return "fyi", "About your money."
    if not reading.automatic:
        return "fyi", "Written by a person, with nothing asked of you."
    if ONE_TIME_CODE.search(message.content):
        return "noise", "A one-time code."
    if SECURITY.search(message.subject):
        return "fyi", "About the security of an account."
    if message.shelf in (Shelf.PROMOTIONS, Shelf.FEED):
        return "noise", f"Filed in {message.get_shelf_display()}, with nothing asked of you."
    if message.is_bulk:
        return "noise", "Sent in bulk, with nothing asked of you."
    if TRAVEL.search(message.subject):
        return "fyi", "About a journey."
    return "noise", "A routine notification."


def category_of(reading: Reading) -> str:
    message = reading.message
    if reading.automatic and not message.is_bulk and TRAVEL.search(message.subject):
        return "travel"
    if reading.payment:
        return "payment"
    if reading.meeting:
        return "meeting"
    if reading.automatic and SECURITY.search(message.subject):
        return "security"
    if message.is_bulk and not reading.demand:
        return "newsletter" if "list-id" in message.headers or message.shelf == Shelf.FEED else "other"
    if reading.automatic:
        return "notification"
    return "personal" if message.is_from_webmail or AFFECTION.search(message.text) else "work"


def summary_of(reading: Reading, bucket: Bucket, own_sentences: list[str]) -> str:
    """The message's own most telling sentence."""
    if bucket == "action" and (asked := reading.demand or (not reading.owes and reading.request)):
        return asked
    if reading.payment:
        return reading.payment.evidence
    telling = (line for line in own_sentences if len(line.split()) >= 5 and not FILLER.match(line))
    return next(telling, reading.message.left_out or reading.message.text or reading.message.subject)
