"""Checks a trusted model's latest judgments during a triage, and stops using it if they show a fault."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.errors import ModelError, UnreadableAnswer
from apps.harness.models import LanguageModel
from apps.joins.models import Judge
from apps.mail.models import Message
from apps.people.history_entries import entries_of
from apps.people.history_store import HEADERS, history_for
from apps.runs.context import RunContext
from apps.skills.models import version_of
from apps.triage.agent.definition import shipped_agent
from apps.triage.agent.model_judge import ModelJudge
from apps.triage.agent.prompt import Prompt
from apps.triage.assessments import builtin_assessments
from apps.triage.models import Judgment, ModelStanding, Stance
from apps.triage.trust.faults import ComparedJudgments, Fault, fault_in
from apps.triage.trust.standing import State, judgments_by, key_of, set_aside, standing_of

MOST_CASES = 400
MOST_VOID_BATCHES = 2
ASKED_AGAIN = 12
EXCUSED_FOR = timedelta(days=1)


def review(run: RunContext, model: LanguageModel) -> None:
    standing = standing_of(model)
    if not standing.may_judge:
        return
    cases, versions = latest_cases(model, standing)
    ModelStanding.objects.filter(pk=standing.pk).update(omission=omission_in(cases))
    if standing.state == State.OVERRULED:
        return
    if sum(standing.void_batches) > MOST_VOID_BATCHES:
        fault: Fault | None = Fault("It kept giving one message's verdict to another.")
    elif (fault := fault_in(cases)) and is_excused(run, model, fault, versions):
        return
    with run.locked():
        if fault and standing_of(model).state == State.TRUSTED:
            set_aside(model, fault.reason)
            run.emit(
                "model.set_aside", f"The model {model} is set aside. {fault.reason}", reason=fault.reason
            )


def latest_cases(model: LanguageModel, standing: ModelStanding) -> tuple[list[ComparedJudgments], set[str]]:
    """Returns the model's latest judgments beside what is certain, and the versions of their skills."""
    builtin = Judgment.objects.filter(message=OuterRef("message"), judge=Judge.BUILTIN)
    judged = judgments_by(model).filter(at__gte=standing.checked_from, message__traits__suspicion="")
    rows = list(
        judged.order_by("-at", "-pk").values(
            *("message_id", "bucket", "deadline", "on_payment", "on_meeting", "version"),
            sender=F("message__sender_email"),
            ruled_out=F("message__traits__ruled_out"),
            correction=F("message__correction__bucket"),
            builtin=Subquery(builtin.values("bucket")),
            builtin_deadline=Subquery(builtin.values("deadline")),
        )[:MOST_CASES]
    )
    answered = answered_among([row["message_id"] for row in rows if row["bucket"] != row["builtin"]])
    return [as_case(row, answered) for row in rows], {row["version"] for row in rows}


def as_case(row: Mapping[str, Any], answered: set[int]) -> ComparedJudgments:
    return ComparedJudgments(
        **{
            name: row[name]
            for name in ("message_id", "sender", "bucket", "builtin", "ruled_out", "correction")
        },
        on_payment=row["on_payment"],
        on_meeting=row["on_meeting"],
        on_deadline=(Stance.AGREES if row["deadline"] else Stance.DISPUTES)
        if row["builtin_deadline"]
        else "",
        is_answered=row["message_id"] in answered,
    )


def answered_among(message_ids: list[int]) -> set[int]:
    messages, reader = list(Message.objects.filter(pk__in=message_ids).only(*HEADERS)), Preferences.load()
    history = history_for(messages)
    return {message.pk for message in messages if history.answer_time(entries_of(message, reader)[0])}


def omission_in(cases: list[ComparedJudgments]) -> str:
    """Says what the model mostly leaves out or denies, of too few cases to set it aside."""
    stances = [case.on_payment for case in cases if case.on_payment]
    found = f"of the {counted(len(stances), 'payment')} that the built-in classifier found."
    if 2 * (silent := stances.count(Stance.SILENT)) > len(stances):
        return f"left out {silent} {found} They are counted all the same."
    if 2 * (disputed := stances.count(Stance.DISPUTES)) > len(stances):
        return f"denied or changed {disputed} {found} Money follows the model."
    return ""


def is_excused(run: RunContext, model: LanguageModel, fault: Fault, versions: set[str]) -> bool:
    """Tells whether the reader's own skills or description explain the fault.

    The model is asked again without them. If it then sorts well, it is not checked for a day.
    """
    agent, preferences = shipped_agent(), Preferences.load()
    if versions <= {version_of(agent.load_skills())} and not preferences.about:
        return False
    preferences.about = ""
    firsts = builtin_assessments(list(fault.wrong)[:ASKED_AGAIN])
    judge = ModelJudge(run, model, agent, Prompt(preferences, preferences.zone), "check")
    try:
        views = judge.judge_all(firsts, (ASKED_AGAIN,), tolerated=UnreadableAnswer)
    except ModelError:
        return False  # In doubt the built-in verdicts hold, and the reader can overrule that.
    right = sum(
        not {view.bucket, view.judgment.on_payment, view.judgment.on_meeting}.intersection(
            fault.wrong[view.message.pk]
        )
        for view in views.values()
    )
    if len(firsts) - right > max(1, len(firsts) // 6):
        return False
    ModelStanding.objects.filter(**key_of(model)).update(checked_from=timezone.now() + EXCUSED_FOR)
    run.emit("model.excused", f"The model {model} sorts differently only because your own skills tell it to.")
    return True
