"""Shapes messages for reading: the thread as text, why it is where it is, and the evidence."""

from django.db.models import QuerySet
from django.utils import timezone

from apps.briefing.outline import JUDGES, when
from apps.core.text import one_line
from apps.mail.models import Copy, Message
from apps.mail.whereabouts import whereabouts
from apps.money.queries import fixed_payments_of
from apps.runs.models import Json
from apps.schedule.meeting import Meeting
from apps.schedule.mentions import meetings_of
from apps.text.dates import find_days
from apps.text.sentences import sentences
from apps.text.times import find_times
from apps.triage.models import Verdict

MOST_MESSAGES = 30


def threads_of(ids: list[int]) -> list[Json]:
    """The messages asked for, each open, among the latest of their threads."""
    threads = Message.objects.filter(pk__in=ids).values("thread")
    latest = Message.objects.filter(thread__in=threads).order_by("-received_at")[:MOST_MESSAGES]
    wanted = Message.objects.filter(pk__in={*ids, *latest.values_list("pk", flat=True)})
    return [{**shown, "is_open": shown["message"].pk in ids} for shown in for_reading(wanted)]


def for_reading(messages: QuerySet[Message]) -> list[Json]:
    where = whereabouts(Copy.objects.filter(message__in=messages))
    in_order = list(messages.select_related("verdict__judgment").order_by("received_at", "pk"))
    ids = [message.pk for message in in_order]
    shown, payments, meetings = [], fixed_payments_of(ids), meetings_of(ids)
    for message in in_order:
        verdict: Verdict | None = getattr(message, "verdict", None)
        place, meeting = where.get(message.pk), meetings.get(message.pk)
        shown.append(
            {
                "message": message,
                "verdict": verdict,
                "judge": verdict and JUDGES[verdict.decided_by],
                "sources": place and ", ".join(place.sources),
                "link": place and not (verdict and verdict.suspicious) and place.link,
                "payments": payments.get(message.pk, []),
                "meeting": meeting and when(meeting.start),
                "meeting_evidence": meeting and evidence_for(meeting, message),
            }
        )
    return shown


def evidence_for(meeting: Meeting, message: Message) -> str:
    if message.calendar:
        return "from its calendar invitation"
    sent, lines = timezone.localdate(message.sent_at), [*sentences(message.text), message.subject]
    day = next((line for line in lines if meeting.start[:10] in map(str, find_days(line, sent))), "")
    time = next((line for line in lines if f"{meeting.start[11:16]}:00" in map(str, find_times(line))), "")
    return f"“{one_line(' '.join(dict.fromkeys([day, time])), 240)}”"
