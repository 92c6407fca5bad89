"""Defines `Assessment`, one judge's view of a message, and stores it with the verdict that follows."""

from dataclasses import dataclass, field
from typing import Any

from django.db import models, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from apps.core.models import Preferences
from apps.joins.models import Judge
from apps.mail.changes import note_changed
from apps.mail.models import Message
from apps.money.models import PaymentMention
from apps.money.payment import Payment
from apps.newsletters.models import Headline
from apps.schedule.meeting import Meeting
from apps.schedule.mentions import mentions_for
from apps.schedule.models import DeliveryMention, EventMention, Kind
from apps.schedule.parcels import Parcel
from apps.text.links import Link
from apps.triage import rules
from apps.triage.mentions import MENTIONS, select_mentions
from apps.triage.models import Judgment, ModelStanding, QueuedMessage, Traits, Verdict


@dataclass
class Assessment:
    message: Message
    judgment: Judgment
    traits: Traits
    payments: list[Payment] = field(default_factory=list)  # The main one is first.
    meeting: Meeting | None = None
    journeys: list[Meeting] = field(default_factory=list)
    parcel: Parcel | None = None
    headlines: list[Link] = field(default_factory=list)

    @property
    def payment(self) -> Payment | None:
        return self.payments[0] if self.payments else None

    @property
    def bucket(self) -> str:
        """Returns the bucket that it would have without any rule or correction."""
        return "noise" if self.traits.suspicion else self.judgment.bucket


def with_judgment(verdicts: QuerySet[Verdict]) -> QuerySet[Verdict]:
    return verdicts.select_related("message__traits", "judgment")


def builtin_assessments(message_ids: list[int]) -> list[Assessment]:
    """Returns, in this order, the stored built-in judgments, each with its payments and main meeting."""
    own = {"message__in": message_ids, "judge": Judge.BUILTIN}
    judgments = Judgment.objects.filter(**own).select_related("message__traits")
    found = {each.message_id: Assessment(each.message, each, each.message.traits) for each in judgments}
    own["message__in"] = list(found)
    for payment in PaymentMention.objects.filter(**own).order_by("position"):
        found[payment.message_id].payments.append(payment.as_payment())
    for meeting in EventMention.objects.filter(**own, kind=Kind.MEETING, position=0):
        found[meeting.message_id].meeting = meeting.as_meeting()
    return [found[pk] for pk in message_ids if pk in found]


@transaction.atomic
def save_first(assessments: list[Assessment]) -> None:
    """Stores those whose messages still have no verdict: another source may hold the same and be first."""
    Preferences.lock()
    unjudged = Message.objects.filter(pk__in=[each.message.pk for each in assessments], verdict=None)
    ids = set(unjudged.values_list("pk", flat=True))
    save([each for each in assessments if each.message.pk in ids])
    QueuedMessage.objects.bulk_create((QueuedMessage(message_id=pk) for pk in ids), ignore_conflicts=True)


@transaction.atomic
def save_again(assessments: list[Assessment]) -> None:
    """Stores one judge's new views of the messages that are still stored."""
    Preferences.lock()
    stored = Verdict.objects.filter(pk__in=[each.message.pk for each in assessments])
    ids = set(stored.values_list("pk", flat=True))
    if not (assessments := [each for each in assessments if each.message.pk in ids]):
        return
    judge = assessments[0].judgment.judge
    for model in MENTIONS:
        model.objects.filter(message__in=ids, judge=judge).delete()
    (QueuedMessage if judge == Judge.MODEL else Headline).objects.filter(message__in=ids).delete()
    save(assessments)


def save(assessments: list[Assessment]) -> None:
    for each in assessments:
        each.judgment.message = each.traits.message = each.message
    replace_rows(Judgment, [each.judgment for each in assessments], ["message", "judge"])
    replace_rows(Traits, [each.traits for each in assessments], ["message"])
    save_mentions(assessments)

    ids, reader_rules = [each.message.pk for each in assessments], rules.ReaderRules()
    set_aside = ModelStanding.objects.filter(state=ModelStanding.State.SET_ASIDE)
    its_own = set_aside.filter(
        litellm_id=OuterRef("model"), api_base=Coalesce(OuterRef("api_base"), "api_base")
    )
    trusted = Judgment.objects.filter(message__in=ids, judge=Judge.MODEL).exclude(Exists(its_own))
    by_model = {each.message_id: each for each in trusted}
    verdicts = [
        Verdict(message=each.message, judgment=by_model.get(each.message.pk, each.judgment))
        for each in assessments
    ]
    for verdict in verdicts:
        rules.decide(verdict, reader_rules)
    replace_rows(Verdict, verdicts, ["message"])
    select_mentions(verdicts, reader_rules)
    note_changed(ids)


def save_mentions(assessments: list[Assessment]) -> None:
    payments, events, parcels = [], [], []
    for each in assessments:
        pk, judge = each.message.pk, each.judgment.judge
        payments += [PaymentMention.of(payment, pk, judge, at) for at, payment in enumerate(each.payments)]
        events += mentions_for(each.meeting, each.journeys, pk, judge)
        if each.parcel:
            columns = {name: value for name, value in vars(each.parcel).items() if name != "needs_reader"}
            parcels.append(DeliveryMention(message_id=pk, judge=judge, **columns))
    PaymentMention.objects.bulk_create(payments)
    EventMention.objects.bulk_create(events)
    DeliveryMention.objects.bulk_create(parcels)
    Headline.objects.bulk_create(
        Headline(message=each.message, **vars(link)) for each in assessments for link in each.headlines
    )


def replace_rows(model: type[models.Model], rows: list[Any], unique: list[str]) -> None:
    fields = [f.name for f in model._meta.concrete_fields if not f.primary_key and f.name not in unique]
    model._default_manager.bulk_create(
        rows, update_conflicts=True, unique_fields=unique, update_fields=fields
    )


def forget_assessments(message: Message) -> None:
    """Deletes all that the judges said of a message.

    The verdict goes with its judgment. What the reader fixed stays.
    """
    for model in MENTIONS:
        model.objects.filter(message=message).exclude(judge=Judge.READER).delete()
    for rows in (Judgment.objects, Traits.objects, Headline.objects, QueuedMessage.objects):
        rows.filter(message=message).delete()
