"""Finds faults in a model's judgments, against the classifier's sure cases and the reader's actions."""

from collections import Counter
from dataclasses import dataclass, field

from django.utils.text import get_text_list

from apps.core.text import counted
from apps.triage.choices import BUCKETS
from apps.triage.models import Stance

# A model that turns bad shows first among its latest judgments, and a careless one only over many.
SPANS = (30, 100)
MOST_A_SENDER = 3
LEAST_MISSES = 4
BLIND_FROM = 0.6  # This is a share of the misses that answering without reading would give.
# The classifier is right about most payments, and less often about meetings and deadlines.
# For each, these are the least number and share that a model may not deny.
DISPUTED_FROM = {
    ("payment",): (4, 0.6),
    ("meeting",): (6, 0.75),
    ("deadline",): (6, 0.75),
    ("payment", "meeting", "deadline"): (6, 0.75),
}
NAMES = {"action": "needing you", "fyi": "FYI", "noise": "noise"}


@dataclass(frozen=True)
class ComparedJudgments:
    """Holds the two judges' views of one message."""

    message_id: int
    sender: str
    bucket: str
    builtin: str
    ruled_out: list[str]
    on_payment: str = ""
    on_meeting: str = ""
    on_deadline: str = ""
    correction: str | None = None
    is_answered: bool = False

    @property
    def is_miss(self) -> bool:
        return self.bucket in self.ruled_out and self.correction != self.bucket


@dataclass(frozen=True)
class Fault:
    reason: str
    # For each message that shows the fault, these are the buckets, or the stance, that are wrong for it.
    wrong: dict[int, list[str]] = field(default_factory=dict)


def fault_in(cases: list[ComparedJudgments]) -> Fault | None:
    """Returns the first fault that the model's judgments show, or None.

    `cases` has the latest first. Overturning the classifier where it has doubts is never a fault.
    """
    spread = capped_per_sender(cases)
    faults = (
        *(check(spread[:span]) for span in SPANS for check in (ignores_the_mail, has_one_answer)),
        is_careless(spread[: SPANS[-1]]),
        *(disputes_facts(spread, kinds) for kinds in DISPUTED_FROM),
        goes_against_the_reader(cases),
    )
    return next(filter(None, faults), None)


def capped_per_sender(cases: list[ComparedJudgments]) -> list[ComparedJudgments]:
    """Keeps only a few cases for each sender and built-in bucket.

    A run of like mail would repeat one mistake of the classifier's, and blame the model for each.
    """
    seen: Counter[tuple[str, str]] = Counter()
    kept = []
    for case in cases:
        seen[case.sender, case.builtin] += 1
        if seen[case.sender, case.builtin] <= MOST_A_SENDER:
            kept.append(case)
    return kept


def missed(cases: list[ComparedJudgments]) -> Fault:
    sure = sorted((case for case in cases if case.ruled_out), key=lambda case: not case.is_miss)
    misses = Counter(case.bucket for case in sure if case.is_miss)
    usual = NAMES[misses.most_common(1)[0][0]]
    reason = f"It sorted {misses.total()} of {len(sure)} clear cases in your mail wrongly, mostly as {usual}."
    return Fault(reason, {case.message_id: case.ruled_out for case in sure})


def ignores_the_mail(cases: list[ComparedJudgments]) -> Fault | None:
    """Finds a model that does little better on clear cases than its own answers would in any other order."""
    given = Counter(case.bucket for case in cases)
    chances = Counter(bucket for case in cases for bucket in case.ruled_out)
    misses = Counter(case.bucket for case in cases if case.is_miss)
    blind = sum(chances[bucket] * given[bucket] / len(cases) for bucket in given)
    is_habit = any(count >= max(2, chances[bucket] / 4) for bucket, count in misses.items())
    return missed(cases) if is_habit and misses.total() >= max(LEAST_MISSES, BLIND_FROM * blind) else None


def has_one_answer(cases: list[ComparedJudgments]) -> Fault | None:
    """Finds a model that gives one bucket to all kinds of mail, even where few cases are clear."""
    builtin = Counter(case.builtin for case in cases)
    if len(given := {case.bucket for case in cases}) != 1:
        return None
    (bucket,) = given
    others = [builtin[other] for other in BUCKETS if other != bucket]
    if min(others) < 2 or sum(others) < 2 * LEAST_MISSES:
        return None
    reason = f"It sorted all of {counted(len(cases), 'message')} as {NAMES[bucket]}, whatever they said."
    return Fault(reason, {case.message_id: [bucket] for case in cases if case.builtin != bucket})


def is_careless(cases: list[ComparedJudgments]) -> Fault | None:
    """Finds a model that gets many clear cases wrong in different ways.

    Misses of one kind may be a blind spot of the classifier's, so only the rest count here.
    """
    kinds = Counter((case.builtin, case.bucket) for case in cases if case.is_miss)
    scattered = kinds.total() - max(kinds.values(), default=0)
    sure = sum(bool(case.ruled_out) for case in cases)
    return missed(cases) if scattered >= max(LEAST_MISSES + 1, sure / 8) else None


def disputes_facts(cases: list[ComparedJudgments], kinds: tuple[str, ...]) -> Fault | None:
    stances = [(case, getattr(case, f"on_{kind}")) for case in cases for kind in kinds]
    found = [(case, stance) for case, stance in stances if stance][: SPANS[0]]
    disputed, (least, share) = (
        [case for case, stance in found if stance == Stance.DISPUTES],
        DISPUTED_FROM[kinds],
    )
    if len(disputed) < max(least, share * len(found)):
        return None
    things = get_text_list([f"{kind}s" for kind in kinds], "and")
    reason = f"It denied or changed {len(disputed)} of {len(found)} {things} that your mail states."
    return Fault(reason, {case.message_id: [Stance.DISPUTES] for case in disputed})


def goes_against_the_reader(cases: list[ComparedJudgments]) -> Fault | None:
    """Weighs the messages on which the two judges differ, by the reader's corrections and replies.

    A reader corrects only what is wrong, so each that they left alone counts a little for the model.
    """
    differing = [case for case in cases if case.bucket != case.builtin]
    lost = [case for case in differing if winner(case) == case.builtin]
    won = sum(winner(case) == case.bucket for case in differing)
    if len(lost) <= max(LEAST_MISSES, won + (len(differing) - len(lost) - won) / 5):
        return None
    reason = (
        f"Where it differed from the built-in classifier, your corrections and replies proved it wrong "
        f"{len(lost)} times and right {counted(won, 'time')}."
    )
    return Fault(reason, {case.message_id: [case.bucket] for case in lost})


def winner(case: ComparedJudgments) -> str | None:
    """Returns the bucket that the reader bore out. A reply to news is common, and a reply to noise is not."""
    if case.correction:
        return case.correction
    if case.is_answered and (case.bucket == "action" or "noise" in (case.bucket, case.builtin)):
        return min(case.bucket, case.builtin, key=BUCKETS.index)
    return None
