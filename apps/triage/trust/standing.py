"""Records whether a model is trusted, and restores the built-in verdicts when it is set aside or removed."""

from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from apps.core.chunks import chunks
from apps.core.models import Preferences
from apps.harness.models import LanguageModel
from apps.joins.models import Judge
from apps.mail.changes import note_changed
from apps.triage.agent.backlog import queue
from apps.triage.assessments import save_again
from apps.triage.mentions import MENTIONS
from apps.triage.models import Judgment, ModelStanding, QueuedMessage, Verdict
from apps.triage.sorting import assess_all
from apps.triage.verdicts import decide_again

State = ModelStanding.State
BATCHES_REMEMBERED = 6


def key_of(model: LanguageModel) -> dict[str, str]:
    """Returns the fields that identify a model. At another address, the same id may be another model."""
    return {"litellm_id": model.litellm_id, "api_base": model.api_base}


def standing_of(model: LanguageModel) -> ModelStanding:
    """Returns the model's standing, which is unsaved for a model without a trial."""
    return ModelStanding.objects.filter(**key_of(model)).first() or ModelStanding(**key_of(model))


def judgments_by(model: LanguageModel) -> QuerySet[Judgment]:
    is_its_address = Q(api_base=model.api_base) | Q(api_base=None)
    return Judgment.objects.filter(is_its_address, judge=Judge.MODEL, model=model.litellm_id)


@transaction.atomic
def start_over(model: LanguageModel, trial: dict[str, Any] | None = None) -> None:
    """Forgets what is known of the model. Verdicts that were set aside do not return."""
    Preferences.lock()
    known = ModelStanding.objects.filter(**key_of(model))
    if known.filter(state=State.SET_ASIDE).exists():
        forget_judgments(model)
    known.delete()
    if trial:
        given = {"state": State.TRUSTED, "trial": trial, "checked_from": timezone.now()}
        ModelStanding.objects.create(**key_of(model), **given)


@transaction.atomic
def set_aside(model: LanguageModel, reason: str) -> None:
    """Stops using the model, and restores the built-in verdicts.

    Its judgments stay stored, so that overruling this costs no call.
    """
    Preferences.lock()
    change_state(model, State.SET_ASIDE, reason=reason)
    restore_builtin(model)


@transaction.atomic
def trust_regardless(model: LanguageModel) -> None:
    """Uses the model from now on, whatever its trial and the checks say."""
    Preferences.lock()
    change_state(model, State.OVERRULED)
    unused = judgments_by(model).exclude(message__verdict__judgment__judge=Judge.MODEL)
    for ids in chunks(list(unused.values_list("message", flat=True))):
        use_judgments_of(Judge.MODEL, ids)
        QueuedMessage.objects.filter(pk__in=ids).delete()


def change_state(model: LanguageModel, state: str, **more: str) -> None:
    standing_of(model).save()
    ModelStanding.objects.filter(**key_of(model)).update(state=state, **more)


def restore_builtin(model: LanguageModel) -> None:
    """Gives the model's messages their built-in verdicts again, and queues them for another model."""
    ids = list(judgments_by(model).values_list("message", flat=True))
    # A release kept only the judgment that held.
    lacking = judgments_by(model).exclude(message__judgments__judge=Judge.BUILTIN)
    for assessments in assess_all(
        list(lacking.values_list("message", flat=True)), Preferences.load().zone, Q()
    ):
        save_again(assessments)
    for chunk in chunks(ids):
        use_judgments_of(Judge.BUILTIN, chunk)
        queue(chunk)


def use_judgments_of(judge: str, message_ids: list[int]) -> None:
    verdicts = Verdict.objects.filter(pk__in=message_ids)
    own = Judgment.objects.filter(message=OuterRef("pk"), judge=judge)
    verdicts.update(judgment=Subquery(own.values("pk")))
    decide_again(verdicts)
    note_changed(message_ids)


def forget_judgments(model: LanguageModel) -> None:
    for mentions in MENTIONS:
        mentions.objects.filter(judge=Judge.MODEL, message__in=judgments_by(model).values("message")).delete()
    judgments_by(model).delete()


@transaction.atomic
def forget_model(instance: LanguageModel, **kwargs: Any) -> None:
    """Restores the built-in verdicts once a model is removed, unless it remains under another alias."""
    Preferences.lock()
    if not LanguageModel.objects.filter(**key_of(instance)).exists():
        restore_builtin(instance)
        forget_judgments(instance)
        ModelStanding.objects.filter(**key_of(instance)).delete()


@transaction.atomic
def follow_edit(before: LanguageModel, after: LanguageModel) -> None:
    """Updates the stored verdicts after a model's settings were edited.

    A model that has only moved keeps its verdicts. One that another has replaced is forgotten.
    """
    if before.litellm_id == after.litellm_id and not standing_of(before).is_set_aside:
        judgments_by(before).update(api_base=after.api_base)
    forget_model(before)


def note_batch(model: LanguageModel, *, is_void: bool) -> None:
    for standing in ModelStanding.objects.filter(**key_of(model)):
        standing.void_batches = [*standing.void_batches, is_void][-BATCHES_REMEMBERED:]
        standing.save(update_fields=["void_batches"])
