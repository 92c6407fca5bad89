"""The first verdict: from headers, wording and the reader's own history. Offline, and the same every time."""

import re
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.core.text import one_line
from apps.mail.models import Message, Shelf
from apps.triage.builtin.dates import find_deadline
from apps.triage.builtin.impersonation import why_suspicious
from apps.triage.builtin.journeys import find_journeys
from apps.triage.builtin.linear import Features, Linear, trained
from apps.triage.builtin.meetings import day_sent
from apps.triage.builtin.reading import BRIEF, TEXT_LENGTH, Reading, features_of, read
from apps.triage.builtin.requests import addresses_an_ai
from apps.triage.builtin.sentences import Cues
from apps.triage.builtin.summaries import reason_for, summary_of
from apps.triage.facts import BUCKETS, SUMMARY_LENGTH, USUAL_IMPORTANCE, Bucket, Judgment
from apps.triage.history import History
from apps.triage.models import Verdict

# Missing a request costs more than showing a message that needed nothing.
ACTION_FROM = 0.3
NEVER_NOISE_FROM = 0.15
SURELY_ACTION_FROM = 0.75
# What the provider's filing adds to the log-odds of noise. The training mail has none.
SHELF_NOISE: dict[str, float] = {
    Shelf.PROMOTIONS: 1,
    Shelf.FEED: 2,
    Shelf.SOCIAL: 1,
    Shelf.PAPER_TRAIL: 1,
    Shelf.IMBOX: -1,
}
OFFER = Cues(
    r"offer (?:ends|expires|is (?:valid|open|good))|early[- ]bird|(?:quote|offer|invitation|invite) is valid"
    r"|(?:invitation|invite|hold|spot|place) (?:will )?expires?|claim your",
    r"oferta (?:es |é )?válida|angebot (?:gilt|ist gültig)|offre (?:est )?valable",
)
AFFECTION = Cues(
    r"love|hugs|xo+|mum|mom|dad|your (?:father|mother)|grandma|birthday",
    r"besos|abrazos?|liebe grüße|bisous|bises|je t'embrasse|beijos?|saudades",
)
URGENT = Cues(r"urgent\w*|asap|today|tonight|immediately|hoy|dringend|heute|aujourd'hui|hoje")


def first_verdict(
    message: Message, preferences: Preferences, zone: ZoneInfo, history: History | None = None
) -> Verdict:
    history = history or History()
    reading = read(message, preferences, zone, history.knows(message))
    features = features_of(reading)
    taught = history.leaning(message)
    chances = chances_of(trained("bucket"), reading, features, taught)
    bucket, reason = (None if taught else certain(reading)) or (likeliest(chances), "")
    if bucket in taught:
        reason = "Like mail that you moved here."
    journeys = find_journeys(message, zone)
    # A time in cold mail or an advertisement is no appointment.
    has_meeting = bool(message.calendar) or bucket != "noise"
    category = "travel" if journeys else category_of(reading, features, has_meeting)
    is_issue = category == "newsletter" and message.is_bulk and not (taught or reason)
    if is_issue and bucket == "fyi" and chances["action"] < NEVER_NOISE_FROM:
        bucket, has_meeting = "noise", False  # the radar reads it
    if (
        bucket == "noise"
        and not taught
        and (reading.owes or (reading.demand and not is_issue and not reading.is_pitch))
    ):
        bucket = "fyi"
    asking = [*filter(None, [reading.demand]), *reading.requests] if bucket == "action" else []
    deadline = (reading.payment and reading.payment.due_date) or find_deadline(
        [*asking, *([message.subject, *reading.sentences] if asking else [])], day_sent(message, zone)
    )
    suspicion = why_suspicious(message, history)
    is_urgent = bool(reading.demand or URGENT.are_in(" ".join([message.subject, *asking])))
    verdict = Verdict(
        message=message,
        asks=bucket == "action" or bool(reading.requests and not message.is_auto_reply),
        surely_action=bucket == "action" and bool(reading.demand or chances["action"] >= SURELY_ACTION_FROM),
        suspicious=bool(suspicion),
        suspicion=suspicion,
        addresses_an_ai=addresses_an_ai(message),
        known_sender=reading.known,
        is_offer=bool(deadline and not reading.owes and OFFER.are_in(message.text[:TEXT_LENGTH])),
        journeys=[journey.model_dump(mode="json") for journey in journeys],
    )
    verdict.adopt(
        Judgment(
            bucket=bucket,
            category=category,
            summary=one_line(summary_of(reading, bucket), SUMMARY_LENGTH),
            reason=reason or reason_for(reading, bucket),
            importance=USUAL_IMPORTANCE[bucket]
            + 5 * reading.known
            + (20 * is_urgent + 10 * bool(deadline)) * (bucket == "action"),
            topics=[topic for topic in preferences.interest_list if mentions(message.content, topic)],
            deadline=deadline,
            payment=reading.payment,
            meeting=reading.meeting if has_meeting else None,
        )
    )
    return verdict


def chances_of(
    model: Linear, reading: Reading, features: Features, taught: dict[str, float]
) -> dict[str, float]:
    if reading.is_plain_request and not taught:
        return {"action": 1, "fyi": 0, "noise": 0}
    message = reading.message
    # The training mail is rich in hard cases. In a real inbox, far more of these two kinds is noise.
    is_issue = message.is_bulk and ("list-id" in message.headers or len(reading.text) > 3 * BRIEF)
    is_mailing = is_issue and not (reading.demand or reading.payment or reading.meeting)
    noise = (
        SHELF_NOISE.get(message.shelf, 0)
        + 0.8 * is_mailing
        + 0.8 * min(reading.pitch_phrases, 3) * reading.is_pitch
    )
    leaning = {"noise": noise, "action": brief_leaning(reading)}
    return model.chances(features, {name: leaning.get(name, 0) + taught.get(name, 0) for name in BUCKETS})


def brief_leaning(reading: Reading) -> float:
    """Towards action, in log-odds. A line or two has too few words to weigh, so what it holds counts."""
    if len(reading.message.text) >= BRIEF:
        return 0
    if reading.owes or (reading.demand and not reading.message.is_bulk):
        return 1.5
    return -1 if reading.asking[0][0] < 0.3 and not reading.meeting else 0


def mentions(text: str, topic: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(topic)}s?(?!\w)", text, re.I))


def likeliest(chances: dict[str, float]) -> Bucket:
    if chances["action"] >= ACTION_FROM:
        return "action"
    return "fyi" if chances["fyi"] > chances["noise"] or chances["action"] >= NEVER_NOISE_FROM else "noise"


def certain(reading: Reading) -> tuple[Bucket, str] | None:
    """What needs no weighing."""
    message = reading.message
    if message.is_auto_reply:
        return "fyi", "An automatic reply."
    if message.shelf == Shelf.REPLY_LATER:
        return "action", "You marked it Reply Later in HEY."
    if message.calendar and reading.meeting:
        if reading.meeting.rsvp:
            return "action", "An invitation that wants an answer."
        if not reading.requests or reading.meeting.cancelled:
            return "fyi", "About a meeting."
    if message.shelf == Shelf.SET_ASIDE and not reading.requests:
        return "fyi", "You set it aside in HEY."
    if message.left_out and message.shelf != Shelf.FEED and not (reading.requests or reading.owes):
        return "fyi", "It could not be read whole."
    return None


def category_of(reading: Reading, features: Features, has_meeting: bool) -> str:
    if reading.payment:
        return "payment"
    if has_meeting and reading.meeting and (reading.meeting.rsvp or reading.message.calendar):
        return "meeting"
    message = reading.message
    is_private = not reading.automatic and (
        message.is_from_webmail or AFFECTION.are_in(message.content[:TEXT_LENGTH])
    )
    leaning = {
        "newsletter": "list-id" in message.headers or message.shelf == Shelf.FEED,
        "personal": 2 * bool(is_private),
        "meeting": -4 * (not reading.meeting or not has_meeting),
    }
    chances = trained("category").chances(features, leaning)
    return max(chances, key=chances.__getitem__)
