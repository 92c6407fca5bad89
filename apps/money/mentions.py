"""Loads the payment mentions in force for each message, preferring the reader's fixes to what was found."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

from apps.core.chunks import chunks
from apps.joins.models import Judge
from apps.money.models import PaymentMention
from apps.money.payment import Payment


def payments_of(message_ids: Iterable[int]) -> dict[int, dict[int, Payment]]:
    """Returns the messages' payments by message id, and then by position."""
    mentions = defaultdict(list)
    for ids in chunks(message_ids):
        for mention in PaymentMention.objects.filter(message__in=ids, holds=True).order_by("position"):
            mentions[mention.message_id].append(mention)
    return {pk: by_position(its_mentions) for pk, its_mentions in mentions.items()}


def by_position(mentions: list[PaymentMention]) -> dict[int, Payment]:
    """Returns one message's payments by position.

    A payment that the reader fixed keeps its place, whatever a later judge finds in the message.
    """
    kept = {mention.position: mention for mention in mentions if mention.judge == Judge.READER}
    found = [mention for mention in mentions if mention.judge != Judge.READER]
    for own in kept.values():
        same = [each for each in found if each.amount == own.amount]
        same.sort(key=lambda each: each.position != own.position)
        for replaced in (same or [each for each in found if each.position == own.position])[:1]:
            found.remove(replaced)
    free = (position for position in count() if position not in kept)
    placed = kept | dict(zip(free, found, strict=False))
    return {position: placed[position].as_payment() for position in sorted(placed)}
