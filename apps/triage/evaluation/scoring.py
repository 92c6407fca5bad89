"""Scores a judge's assessments against labels, as precision, recall and accuracy."""

from collections import defaultdict
from collections.abc import Iterator

from apps.money.payment import Payment
from apps.runs.models import Json
from apps.schedule.meeting import moment_or_day
from apps.triage.assessments import Assessment
from apps.triage.evaluation.labelled import Label, LabelledPayment

# These are in the order of their cost to the reader.
FIGURES = (
    "action_recall",
    "action_not_buried",
    "action_precision",
    "bucket_accuracy",
    "payment_precision",
    "payment_recall",
    "meeting_precision",
    "meeting_recall",
)
NO_VERDICT = "no verdict"


def score(judged: list[tuple[Assessment, Label]], by_model: bool) -> Json:
    """Returns the figures, and the messages that were judged wrongly.

    A message that the model gave no verdict on counts against it.
    """
    tallies, misses = defaultdict(list), []
    has_facts = any(label.model_fields_set & {"payment", "meeting"} for _, label in judged)
    for assessment, label in judged:
        bucket = assessment.bucket
        if by_model and not assessment.judgment.model:
            bucket, assessment.payments, assessment.meeting = NO_VERDICT, [], None
        results = dict(
            [*bucket_checks(bucket, label), *(fact_checks(assessment, label) if has_facts else [])]
        )
        for figure, holds in results.items():
            tallies[figure].append(holds)
        if failed := [figure for figure in FIGURES if results.get(figure) is False]:
            message = assessment.message
            about = {"message_id": label.message_id, "sender": message.sender, "subject": message.subject}
            misses.append({**about, "expected": sorted(label.accepted), "got": bucket, "failed": failed})
    return {
        "figures": {name: round(sum(held) / len(held), 3) for name in FIGURES if (held := tallies[name])},
        "misses": sorted(misses, key=lambda miss: FIGURES.index(miss["failed"][0])),
    }


def bucket_checks(bucket: str, label: Label) -> Iterator[tuple[str, bool]]:
    yield "bucket_accuracy", bucket in label.accepted
    if label.accepted == {"action"}:
        yield "action_recall", bucket == "action"
        yield "action_not_buried", bucket in ("action", "fyi")
    if bucket == "action":
        yield "action_precision", "action" in label.accepted


def fact_checks(assessment: Assessment, label: Label) -> Iterator[tuple[str, bool]]:
    payment, meeting = (
        (None, None) if assessment.traits.suspicion else (assessment.payment, assessment.meeting)
    )
    starts = [found and moment_or_day(found.start) for found in (label.meeting, meeting)]
    pairs: dict[str, list[object]] = {
        "payment": [comparable_payment(label.payment), comparable_payment(payment)],
        "meeting": [*starts],
    }
    for name, (expected, found) in pairs.items():
        if expected:
            yield f"{name}_recall", found == expected
        if found:
            yield f"{name}_precision", found == expected


def comparable_payment(payment: Payment | LabelledPayment | None) -> object:
    """Returns the parts of a payment that are compared: its amount, currency and direction.

    Whether a settled outflow is called charged or paid is a matter of wording.
    """
    if not payment or not payment.direction:
        return None
    return payment.amount, payment.currency, payment.direction.replace("charged", "paid")
