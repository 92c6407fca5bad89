"""Joins a parcel's notices into one delivery, and stores that."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, partial

from apps.joins.keys import Index, Keys, connected_messages
from apps.joins.rows import Joined, save_rows
from apps.joins.scope import Scope
from apps.mail.models import Message
from apps.schedule.models import Delivery, DeliveryMention, DeliveryMessage

Status = Delivery.Status
NUMBERS = ("tracking", "order_number")
UNNUMBERED_DAYS = 10  # A notice with no number is of a parcel that its sender told of this lately.


@dataclass
class ParcelNotice:
    message: Message
    mention: DeliveryMention

    @property
    def message_id(self) -> int:
        return self.message.pk

    @cached_property
    def keys(self) -> Keys:
        keys, day = Keys(), self.message.received_at.date()
        keys.share(*(f"{name} {number}" for name in NUMBERS if (number := getattr(self.mention, name))))
        keys.offer_on(self.message.party, day, UNNUMBERED_DAYS)
        keys.seek_on(self.message.party, day, UNNUMBERED_DAYS)
        return keys


def reconcile_deliveries(message_ids: set[int], scope: Scope) -> set[int]:
    """Rebuilds the affected deliveries, and returns the ids of the messages whose deliveries changed."""
    reached, notices = connected_messages("delivery", message_ids, partial(load_notices, scope))
    parcels: list[list[ParcelNotice]] = []
    index: Index[list[ParcelNotice]] = Index()
    for notice in sorted(notices, key=lambda each: (each.message.received_at, each.message_id)):
        if not (parcel := best_match(index.candidates(notice.keys), notice)):
            parcels.append(parcel := [])
        parcel.append(notice)
        index.add(notice.keys, parcel)
    return save_rows(Delivery, reached, map(as_row, parcels))


def load_notices(scope: Scope, message_ids: list[int]) -> list[ParcelNotice]:
    mentions = {m.message_id: m for m in DeliveryMention.objects.filter(message__in=message_ids, holds=True)}
    return [ParcelNotice(message, mentions[message.pk]) for message in scope.received(mentions)]


def first_given(parcel: list[ParcelNotice], name: str) -> str:
    return next(filter(None, (getattr(notice.mention, name) for notice in parcel)), "")


def best_match(candidates: list[list[ParcelNotice]], new: ParcelNotice) -> list[ParcelNotice] | None:
    """Returns the parcel that the notice is about, or None.

    One order may come in several parcels, so the tracking number decides before the order's does.
    """
    if new.mention.status == Status.DELIVERED and not (new.mention.tracking or new.mention.was_collected):
        # What was brought to the door is not the parcel that waits to be picked up.
        candidates = [each for each in candidates if status_of(each) != Status.READY_FOR_PICKUP]
    for name in NUMBERS:
        if number := getattr(new.mention, name):
            candidates = [each for each in candidates if first_given(each, name) in (number, "")]
            if same := [each for each in candidates if first_given(each, name)]:
                return min(same, key=lambda parcel: status_of(parcel) == Status.DELIVERED)
    under_way = [
        parcel
        for parcel in candidates
        if status_of(parcel) != Status.DELIVERED
        and parcel[-1].message.party == new.message.party
        and new.message.received_at - parcel[-1].message.received_at <= timedelta(days=UNNUMBERED_DAYS)
    ]
    # With no number to go by, word that something was shipped is of a new parcel.
    return under_way[0] if len(under_way) == 1 and new.mention.status != Status.SHIPPED else None


def status_of(parcel: list[ParcelNotice]) -> str:
    """Returns the parcel's current status. A shop's "shipped" may come after the carrier's later news."""
    statuses = [notice.mention.status for notice in parcel]
    if Status.DELIVERED in statuses or Status.READY_FOR_PICKUP in statuses:
        statuses = [status for status in statuses if status != Status.SHIPPED]
    return statuses[-1]


def as_row(parcel: list[ParcelNotice]) -> Joined:
    status, days = status_of(parcel), [notice.mention.expected for notice in reversed(parcel)]
    is_coming = status in (Status.SHIPPED, Status.OUT_FOR_DELIVERY)
    delivery = Delivery(
        **{name: first_given(parcel, name) for name in ("shipper", "carrier", *NUMBERS)},
        first_message_id=parcel[0].message_id,
        status=status,
        expected=next(filter(None, days), None) if is_coming else None,
        last_at=parcel[-1].message.received_at,
    )
    last = max(at for at, notice in enumerate(parcel) if notice.mention.status == status)
    members = [
        DeliveryMessage(
            message_id=notice.message_id,
            later_status=status if at < last and notice.mention.status != status else "",
        )
        for at, notice in enumerate(parcel)
    ]
    return delivery, members
