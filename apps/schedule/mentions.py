"""Converts the meetings and journeys found in a message to database rows, and back."""

from collections.abc import Iterable

from apps.core.chunks import chunks
from apps.schedule.meeting import Meeting
from apps.schedule.models import EventMention, Kind


def mentions_for(
    meeting: Meeting | None, journeys: list[Meeting], message_id: int, judge: str
) -> list[EventMention]:
    meetings = [meeting, *meeting.others] if meeting else []
    return [
        EventMention(
            message_id=message_id, judge=judge, kind=kind, position=position, **EventMention.columns_for(plan)
        )
        for kind, plans in ((Kind.MEETING, meetings), (Kind.TRAVEL, journeys))
        for position, plan in enumerate(plans)
    ]


def meetings_of(message_ids: Iterable[int]) -> dict[int, Meeting]:
    """Returns the main meeting that counts for each message that has one."""
    holding = EventMention.objects.filter(holds=True, kind=Kind.MEETING, position=0)
    return {
        mention.message_id: mention.as_meeting()
        for ids in chunks(message_ids)
        for mention in holding.filter(message__in=ids)
    }
