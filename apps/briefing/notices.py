"""Writes the notices under the headline, about the syncs, the model and the reader's addresses."""

from django.db.models import Count, Q

from apps.briefing.facts import BriefingFacts
from apps.briefing.outline import day
from apps.briefing.types import SourceOutcome
from apps.core.clock import Window
from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.models import LanguageModel
from apps.triage.agent.backlog import BATCH_SIZES, without_model_verdict
from apps.triage.trust.standing import standing_of


def sync_notices(facts: BriefingFacts, sources: list[SourceOutcome]) -> list[str]:
    notices = [f"{source.name}: {text}" for source in sources for text in source.notices]
    if late := [message.received_at for message in facts.caught_up]:
        notices.append(
            f"This includes {counted(len(late), 'earlier message')} that had not been read before, "
            f"back to {day(min(late))}."
        )
    return notices


def address_notices(preferences: Preferences) -> list[str]:
    if preferences.given_addresses or not preferences.own_addresses:
        return []
    inferred = " and ".join(sorted(preferences.own_addresses))
    return [
        f"You have given no address, so yours was inferred from the mail: {inferred}. "
        "If that is wrong, give it in Settings or with --me."
    ]


def model_notices(
    window: Window,
    source_ids: list[int],
    model: LanguageModel | None,
    *,
    judging_fault: str | None = None,
    narration_fault: str | None = None,
) -> list[str]:
    queued = without_model_verdict(window, source_ids)
    counts = queued.aggregate(all=Count("pk"), waiting=Count("pk", filter=Q(attempts__lt=len(BATCH_SIZES))))
    unjudged, waiting = counts["all"], counts["waiting"]
    if not model:
        return ["No model is set up, so the built-in classifier sorted this mail."] if unjudged else []
    standing = standing_of(model)
    if standing.is_set_aside:
        return [
            f"The model {model} is set aside, so the built-in classifier sorted this mail. {standing.reason} "
            f"To use it anyway, open Models in Settings, or run `nexo-mail model trust {model}`."
        ]
    notices = [f"The model {model} {standing.omission}"] if standing.omission else []
    if waiting and judging_fault:
        notices.append(
            f"{judging_fault} Built-in verdicts stand for {counted(waiting, 'message')}, "
            "and the next run tries again."
        )
    elif waiting:
        notices.append(
            f"The model has {counted(waiting, 'message')} left to judge; built-in verdicts stand in."
        )
    if stuck := unjudged - waiting:
        notices.append(f"The model could not judge {counted(stuck, 'message')}; built-in verdicts stand.")
    if narration_fault:
        notices.append(f"{narration_fault} The headline, stories and radar are plain extracts.")
    return notices
