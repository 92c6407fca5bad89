"""Builds a card's reply or reminder link and its main link, and notes whether it has a meeting."""

from apps.assistant.draft_formats import can_reply, draft_reply, nudge_text
from apps.followups.models import Loop
from apps.mail.links import main_link
from apps.mail.models import Message
from apps.runs.models import Json
from apps.schedule.mentions import meetings_of


def add_links(cards: list[Json]) -> None:
    ids = [card["lead"] for card in cards]
    related = Message.objects.select_related("verdict__judgment", "traits")
    messages = related.defer("quoted", "attached").in_bulk(ids)
    meetings = meetings_of(ids)
    for card in (card for card in cards if card["lead"] in messages):
        message, meeting = messages[card["lead"]], meetings.get(card["lead"])
        card |= links_of(message, nudge=card["text"] if card["loop"] == Loop.WAITING else "")
        card["has_meeting"] = bool(meeting and not meeting.cancelled)


def links_of(message: Message, nudge: str = "") -> Json:
    """Returns a message's reply link and main link. Suspicious mail offers none."""
    verdict = getattr(message, "verdict", None)
    if verdict and verdict.suspicious:
        return {}
    is_sorted = verdict and not message.outgoing and not message.traits.is_promotion
    is_notice = is_sorted and (message.traits.machine or message.verdict.judgment.category == "payment")
    return {
        "reply": can_reply(message) and draft_reply(message, nudge and nudge_text(nudge))["mailto"],
        "main_link": is_notice and not message.failed_authentication and main_link(message),
    }
