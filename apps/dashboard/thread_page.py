"""Builds the template context for a thread: each message's text, verdict, links and evidence."""

from datetime import date, datetime

from django.db.models import QuerySet
from django.utils import timezone

from apps.briefing.outline import JUDGES, when
from apps.core.text import one_line
from apps.dashboard.card_links import links_of
from apps.mail.copies import copy_states
from apps.mail.models import Copy, Message
from apps.money.queries import fixed_payments_of
from apps.runs.models import Json
from apps.schedule.meeting import Meeting, moment_or_day
from apps.schedule.mentions import meetings_of
from apps.text.dates import find_days
from apps.text.links import Link, host_of, pieces
from apps.text.sentences import sentences
from apps.text.times import find_times
from apps.triage.models import Verdict

MOST_MESSAGES = 30
SHOWN_LENGTH = 20_000


def threads_of(ids: list[int], most: int = MOST_MESSAGES) -> tuple[list[Json], int]:
    """Returns the messages asked for, open among the latest of their threads, and how many are left out."""
    whole = Message.objects.filter(thread__in=Message.objects.filter(pk__in=ids).values("thread"))
    wanted = Message.objects.filter(
        pk__in={*ids, *whole.order_by("-received_at").values_list("pk", flat=True)[:most]}
    )
    shown = [{**each, "is_open": each["message"].pk in ids} for each in for_reading(wanted)]
    return shown, whole.count() - len(shown)


def own_links(message: Message) -> list[Link]:
    """Returns the links that its text does not spell out."""
    links = {link: Link(text, link) for text, link, _ in reversed(message.anchors) if host_of(link)}
    hidden = (url for url in message.links if host_of(url) and url not in message.text)
    return [links.get(url) or Link("", url) for url in hidden]


def for_reading(messages: QuerySet[Message]) -> list[Json]:
    where = copy_states(Copy.objects.filter(message__in=messages))
    in_order = list(messages.select_related("verdict__judgment", "traits").order_by("received_at", "pk"))
    ids = [message.pk for message in in_order]
    shown, payments, meetings = [], fixed_payments_of(ids), meetings_of(ids)
    for message in in_order:
        verdict: Verdict | None = getattr(message, "verdict", None)
        place, meeting = where.get(message.pk), meetings.get(message.pk)
        text, is_suspicious = message.full_text[:SHOWN_LENGTH], bool(verdict and verdict.suspicious)
        shown.append(
            {
                "message": message,
                **links_of(message),
                "pieces": [Link(text, "")] if is_suspicious else pieces(text),
                "links": [] if is_suspicious else own_links(message),
                "has_meeting": meeting and not meeting.cancelled,
                "verdict": verdict,
                "judge": verdict and JUDGES[verdict.decided_by],
                "sources": place and ", ".join(place.sources),
                "link": place and not is_suspicious and place.link,
                "payments": payments.get(message.pk, []),
                "meeting": meeting and when(in_readers_zone(meeting.start)),
                "meeting_evidence": meeting and evidence_for(meeting, message),
            }
        )
    return shown


def in_readers_zone(start: str) -> date:
    moment = moment_or_day(start)
    return timezone.localtime(moment) if isinstance(moment, datetime) else moment


def evidence_for(meeting: Meeting, message: Message) -> str:
    if message.calendar:
        return "from its calendar invitation"
    sent, lines = timezone.localdate(message.sent_at), [*sentences(message.text), message.subject]
    day = next((line for line in lines if meeting.start[:10] in map(str, find_days(line, sent))), "")
    time = next((line for line in lines if f"{meeting.start[11:16]}:00" in map(str, find_times(line))), "")
    return f"“{one_line(' '.join(dict.fromkeys([day, time])), 240)}”"
