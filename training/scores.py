"""Scores the built-in classifier, with the weights that this process has, on labelled samples."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from apps.schedule.meeting import moment_or_day
from apps.triage.assessments import Assessment
from apps.triage.builtin.classifier import assess
from apps.triage.evaluation.scoring import bucket_checks, fact_checks
from training.samples import Sample

Judged = list[tuple[Sample, Assessment]]


def judged(samples: list[Sample]) -> Judged:
    readings = (sample.reading for sample in samples)
    assessments = (assess(r.message, r.preferences, r.zone, r.relation) for r in readings)
    return list(zip(samples, assessments, strict=True))


def checks(sample: Sample, assessment: Assessment) -> Iterator[tuple[str, bool]]:
    label, bucket = sample.label, assessment.bucket
    yield from bucket_checks(bucket, label)
    if not label.bucket:
        yield "recall" if label.action else "specificity", (bucket == "action") == label.action
        return
    if label.bucket == "noise" and "fyi" not in label.accepted:
        yield "noise_recall", bucket == "noise"
    # The invented mail gives a time as the message states it, without a zone.
    if (
        not sample.is_real
        and assessment.meeting
        and isinstance(start := moment_or_day(assessment.meeting.start), datetime)
    ):
        assessment.meeting.start = start.replace(tzinfo=None).isoformat()
    yield from fact_checks(assessment, label)
    if sample.is_real and bucket == "action" and assessment.judgment.deadline:
        yield "deadline_precision", assessment.judgment.deadline == label.deadline
    if label.deadline and label.accepted == {"action"}:
        yield "deadline_recall", assessment.judgment.deadline == label.deadline


def report(name: str, results: Judged) -> None:
    tallies = defaultdict(list)
    for figure, holds in (check for sample, assessment in results for check in checks(sample, assessment)):
        tallies[figure].append(holds)
    figures = [
        f"{figure} {sum(held) / len(held):.2f} ({sum(held)}/{len(held)})"
        for figure, held in sorted(tallies.items())
    ]
    if tallies["specificity"]:
        balanced = sum(sum(tallies[side]) / len(tallies[side]) for side in ("recall", "specificity")) / 2
        figures = [f"balanced accuracy {balanced:.2f}"]
    else:
        payments = sum(bool(v.payment and v.payment.direction and not s.label.payment) for s, v in results)
        meetings = sum(bool(v.meeting and not s.label.meeting) for s, v in results)
        figures += [f"false payments {payments}", f"false meetings {meetings}"]
    print(f"{name}, {len(results)} messages: {', '.join(figures)}", flush=True)
