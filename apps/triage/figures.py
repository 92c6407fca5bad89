"""Checks the numbers and links in a model's prose against the messages that it speaks of."""

import re
from collections.abc import Iterable
from decimal import Decimal
from zoneinfo import ZoneInfo

from apps.mail.models import Message
from apps.triage.builtin.amounts import NUMBER, parse_amount
from apps.triage.builtin.dates import find_days, find_times
from apps.triage.builtin.meetings import day_sent, from_calendar

LINK = re.compile(r"(?:\w+://|www\.)[^\s<>\"]*[^\s<>\".,;:!?)\]']", re.I)


def stands_in(prose: str, messages: Iterable[Message], zone: ZoneInfo, also: str = "") -> bool:
    """`also` holds figures that code computed, such as totals."""
    links, claimed = LINK.findall(prose), numbers(LINK.sub("", prose))
    if not links and not claimed:
        return True
    texts = [also, *(readings_of(message, zone) for message in messages)]
    known = numbers("\n".join(texts)) | {
        Decimal(digits) for text in texts for digits in re.findall(r"\d+", text)
    }
    return claimed <= known and all(any(link in text for text in texts) for link in links)


def numbers(text: str) -> set[Decimal]:
    return {value for number in NUMBER.findall(text.replace("%", " ")) if (value := parse_amount(number))}


def readings_of(message: Message, zone: ZoneInfo) -> str:
    """The message, and its dates and times in figures: "Friday at 3pm" may be retold as "the 8th, 15:00"."""
    text = message.content
    days = [day.isoformat() for day in find_days(text, day_sent(message, zone))]
    times = [f"{time:%H:%M %I}" for time in find_times(text)]
    invitation = from_calendar(message, zone)
    calendar = invitation.model_dump_json(exclude={"uid"}) if invitation else ""
    return "\n".join([message.sender, message.sender_email, text, *message.links, *days, *times, calendar])
