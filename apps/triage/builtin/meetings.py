"""Finds a message's meeting, in its calendar part or else in its prose."""

import logging
import re
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar

from apps.core.text import one_line
from apps.mail.models import Message
from apps.mail.reading.parse import URL
from apps.triage.builtin.dates import find_days, find_times, find_zone
from apps.triage.builtin.requests import is_request
from apps.triage.builtin.sentences import cues, sentences
from apps.triage.meeting import Meeting

logger = logging.getLogger(__name__)

GATHERING = cues(
    r"meet(?:ing)?|call|talk|chat|appointment|interview|lunch|dinner|coffee|drinks"
    r"|catch up|see you|reservation"
    r"|session|visit|rehearsal|party",
    r"reunión|cita|llamada|cena|nos vemos|\w*termin|treffen|besprechung|telefonat|réunion|rendez-vous|appel"
    r"|déjeuner|dîner|reunião|consulta|jantar|almoço",
)
NOT_THE_READERS = cues(r"webinar|sale|flight|check-in|recap|minutes from|yesterday|last (?:week|\w+day)")
CANCELLED = cues(r"cancell?ed|called off|cancelad[ao]|abgesagt|annulée?")
VIDEO_CALL = re.compile(r"https://([\w-]+\.)*(zoom|meet|teams|webex|whereby)\.")


def find_meeting(message: Message, zone: ZoneInfo) -> Meeting | None:
    return from_calendar(message, zone) or (None if message.is_bulk else from_prose(message, zone))


def from_calendar(message: Message, zone: ZoneInfo) -> Meeting | None:
    if not message.calendar:
        return None
    try:
        # As bytes: icalendar would open a one-line string as a file's path.
        calendar = icalendar.Calendar.from_ical(message.calendar.encode())
        event = calendar.events[0]
        # A calendar ends a whole-day event on the day after; we name its last day.
        last = (
            event.end if isinstance(event.end, datetime) else max(event.end - timedelta(days=1), event.start)
        )
        start, end = iso(event.start, zone), iso(last, zone)
    except Exception:  # a sender chooses this text, and the library raises all kinds on a bad one
        logger.warning("Message %s has a calendar part that cannot be read", message.pk)
        return None
    method = str(calendar.get("METHOD", "")).upper()
    if method == "REPLY":
        return None
    cancelled = method == "CANCEL" or str(event.get("STATUS", "")).upper() == "CANCELLED"
    links = URL.findall(f"{event.get('LOCATION', '')} {event.get('DESCRIPTION', '')}")
    return Meeting(
        title=one_line(str(event.get("SUMMARY") or message.subject), 200),
        start=start,
        end=end if end != start else None,
        location=one_line(str(event.get("LOCATION", "")), 200) or None,
        link=video_link([*links, *message.links]),
        rsvp=method == "REQUEST" and not cancelled,
        cancelled=cancelled,
        uid=f"{event['UID']}{event.get('RECURRENCE-ID', '')}" if "UID" in event else None,
    )


def from_prose(message: Message, zone: ZoneInfo) -> Meeting | None:
    sent = day_sent(message, zone)
    about_meeting = GATHERING.search(message.subject)
    for sentence in [*sentences(message.text), message.subject]:
        if not (about_meeting or GATHERING.search(sentence)) or NOT_THE_READERS.search(sentence):
            continue
        times = find_times(sentence)
        days = find_days(sentence, sent) if times else []
        if days and days[0] >= sent:
            return Meeting(
                title=re.sub(r"(?i)^((re|fwd?|aw): ?)+", "", message.subject) or one_line(sentence, 80),
                start=datetime.combine(days[0], times[0], find_zone(sentence) or zone).isoformat(),
                link=video_link(message.links),
                rsvp=is_request(sentence),
                cancelled=bool(CANCELLED.search(f"{message.subject} {sentence}")),
            )
    return None


def day_sent(message: Message, zone: ZoneInfo) -> date:
    return message.sent_at.astimezone(zone).date()


def iso(moment: date | datetime, zone: ZoneInfo) -> str:
    if not 1970 <= moment.year <= 2200:
        raise ValueError("No meeting is held then, and it would overflow in another zone")
    if isinstance(moment, datetime) and not moment.tzinfo:
        moment = moment.replace(tzinfo=zone)
    return moment.isoformat()


def video_link(links: list[str]) -> str | None:
    return next(filter(VIDEO_CALL.match, links), None)
