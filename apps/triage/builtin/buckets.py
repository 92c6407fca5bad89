"""Scores a message as action, FYI or noise, with separate weights for people, notices and mailings."""

from apps.mail.models import Shelf
from apps.text.folding import fold, lowered, stems
from apps.text.lexicon import folded_words, words
from apps.text.linear import DECISIVE, Features, Trained, bag, signals, softmax, steps
from apps.text.passages import has_patch
from apps.text.requests import YOU
from apps.triage.builtin.payment_and_meeting import PaymentAndMeeting
from apps.triage.builtin.reading import OPENING, Reading
from apps.triage.builtin.writers import WRITERS, history_marks
from apps.triage.choices import BUCKETS, Bucket

DELIVERY = folded_words("ledger.delivery")
FOR_INFORMATION = words("requests.for_information")
BUCKET = {writer: Trained(__file__, f"bucket_{writer}") for writer in WRITERS}
# Missing a request costs more than showing a message that needed nothing, and most of all where nobody else
# got it.
ACTION_FROM = {
    "alone": 0.35,
    "few": 0.4,
    "copied": 0.4,
    "many": 0.45,
    "list": 0.5,
    "alias": 0.45,
    "unnamed": 0.65,
}
NEVER_NOISE_FROM = 0.15
FAINT_REQUEST, CLEAR_REQUEST = 0.3, 0.7
BRIEF = 400
# These log-odds are added for a sender or a subject tag that this reader usually answers.
USUALLY_ANSWERED = {"action": 0.5, "noise": -1.5}
# In HEY the reader has chosen the box for this sender.
FILED_AS_NOISE: dict[str, float] = {Shelf.FEED: 3, Shelf.PAPER_TRAIL: 3}


def bucket_chances(
    reading: Reading, facts: PaymentAndMeeting, writers: dict[str, float], taught: dict[str, float]
) -> dict[str, float]:
    """Blends each writer's view by how likely that writer is. `taught` comes from corrections."""
    features = bucket_features(reading, facts)
    habit = USUALLY_ANSWERED if reading.relation.is_usually_answered or reading.relation.own_topic else {}
    leaning: dict[str, float] = {bucket: taught.get(bucket, 0) + habit.get(bucket, 0) for bucket in BUCKETS}
    leaning["noise"] += FILED_AS_NOISE.get(reading.message.shelf, 0)
    scores = {writer: BUCKET[writer].model.scores(features) for writer in WRITERS}
    return softmax(
        {b: leaning[b] + sum(writers[writer] * scores[writer][b] for writer in WRITERS) for b in BUCKETS}
    )


def likeliest_bucket(chances: dict[str, float], reading: Reading, facts: PaymentAndMeeting) -> Bucket:
    if facts.owes and not reading.says_nothing_to_do:
        return "action"
    asks_nothing = reading.waives_action or reading.is_bare_forward
    if chances["action"] >= ACTION_FROM[reading.audience.reach] and (facts.owes or not asks_nothing):
        return "action"
    might_ask = not reading.is_bulk or any(each.request >= FAINT_REQUEST for each in reading.sentences)
    is_in_doubt = chances["noise"] < 0.5 or (might_ask and chances["action"] >= NEVER_NOISE_FROM)
    return "fyi" if is_in_doubt or facts.owes or facts.meeting or may_be_a_request(reading) else "noise"


def may_be_a_request(reading: Reading) -> bool:
    """Tells whether a typed message to the reader may ask for something, and so must not be noise.

    A stranger's real request and a salesman's are much alike, so only a plain pitch is hidden.
    """
    reach, is_brief = reading.audience.reach, len(reading.text) < BRIEF
    is_direct = reach in ("alone", "few") or (reach == "alias" and is_brief)
    asks = any(sentence.request >= CLEAR_REQUEST for sentence in reading.asking[:1])
    return is_direct and asks and reading.looks_typed and not reading.is_plain_pitch


def bucket_features(reading: Reading, facts: PaymentAndMeeting) -> Features:
    message, audience, relation = reading.message, reading.audience, reading.relation
    payment, meeting, sentences = facts.payment, facts.meeting, reading.sentences
    best = reading.asking[0] if reading.asking else None
    request = best.request if best else 0.0
    requests = " ".join(reading.requests[:2])[:400]
    # These mean one thing in a letter to the reader, and another in a copy or on a list.
    by_reach = {
        "always": True,
        "request": 2.0 * request,
        **steps("request", request, 0.5, 0.8),
        **steps("requests", len(reading.requests), 1),
        "question": any("?" in lowered(sentence.text) for sentence in reading.asking),
        "asks reader by name": best and best.addressee == "reader" and request > 0.5,
        "asks another": any(s.addressee == "other" and s.request > 0.5 for s in sentences),
        f"greets {sentences and sentences[0].addressee}": sentences and sentences[0].addressee,
        "names reader": audience.names_reader(reading.text),
        "in to": audience.in_to and audience.reach == "list",
        "first in to": audience.is_first and audience.to_count > 1,
        "reply": message.is_reply,
        "meeting": meeting,
        "own topic": relation.own_topic,
        "other topic": relation.own_topic is False,
        "opens own topic": relation.own_topic and not message.is_reply,
        "posts to list": relation.list_posts,
        **history_marks(reading),
    }
    decisive = {
        "demand": reading.demand,
        "ultimatum": reading.ultimatum,
        "plain pitch": reading.is_plain_pitch,
        "pickup": reading.awaits_pickup,
        "parcel on its way": reading.cues["parcel"] and not reading.awaits_pickup,
        "delivery": DELIVERY.search(fold(message.subject)) and not reading.awaits_pickup,
        "bounce": reading.cues["bounce"],
        "sign-up": reading.cues["sign_up"],
        "nothing to do": reading.says_nothing_to_do,
        "owes": facts.owes,
        "speaks only to others": sentences
        and not reading.requests
        and any(s.addressee == "other" for s in sentences),
        "dated request": reading.deadline and not (reading.cues["advert"] or reading.cues["appeal"]),
    }
    marks = {
        **by_reach,
        **{f"{audience.reach}: {name}": value for name, value in by_reach.items()},
        **steps("recipients", audience.count, 1, 3, 10, 25, 60),
        **steps("to", audience.to_count, 3, 12),
        **steps("length", len(reading.text), 0, 60, 200, 800, 2000),
        **{f"{cue} {n}": count >= n for cue, count in reading.cues.items() for n in (1, 2)},
        "colleague": audience.is_colleague,
        "machine": message.has_machine_sender,
        "webmail": message.is_from_webmail,
        **steps("links", len(message.links) * (not reading.forwarded), 0, 5),
        "bulk": reading.is_bulk,
        "forward": reading.forwarded and not message.is_reply,
        "patch": has_patch(message.text),
        "sum of requests": min(sum(sentence.request**2 for sentence in reading.asking), 2.0),
        "request ends it": best and request > 0.5 and best in sentences[-3:],
        "for information": FOR_INFORMATION.search(lowered(f"{message.subject} {reading.text[:600]}")),
        "looks typed": reading.looks_typed,
        "request says you": YOU.search(lowered(requests)),
        **{name: DECISIVE for name, holds in decisive.items() if holds},
        f"payment {payment and payment.direction}": payment,
        "rsvp": meeting and meeting.rsvp,
    }
    # What is said to somebody else by name must not count as if it were said to the reader.
    words_for_reader = stems(" ".join(s.text for s in sentences if s.addressee != "other")[:OPENING])
    bags = bag(words_for_reader), bag(stems(message.subject[:200]), "s:"), bag(stems(requests), "r:")
    return Features(signals(marks), bags)
