"""Checks the numbers, amounts, dates and links in a model's prose against the messages that it speaks of."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from apps.mail.models import Message
from apps.schedule.finder import from_calendar
from apps.text.amounts import NUMBER, find_amounts, find_figures, parse_amount
from apps.text.dates import COUNTS, Day, DayKind, find_days, find_mentions
from apps.text.folding import lowered
from apps.text.times import find_times

# A link needs no scheme, as a bare domain or an address is as easily followed.
LINK = re.compile(
    r"(?:\w+://|www\.|(?<![\w.@+-])[\w.@+-]{2,100}\.(?=[a-z]{2,}(?![a-z]*[A-Z])))[^\s<>\"]*[^\s<>\".,;:!?)\]'’”]"
)


QUOTED_REACH = 2000
# "$2.5 million" and "2,500,000" are one figure.
SCALED = re.compile(r"(\d[\d.,]*) ?(k|m|mm|mn|bn|thousand|million|billion)\b", re.I)
SCALES = {"k": 3, "thousand": 3, "bn": 9, "billion": 9}


def is_supported_by(prose: str, messages: Sequence[Message], zone: ZoneInfo, also: str = "") -> bool:
    """Tells whether every number, amount, date and link in the prose stands in the messages.

    `also` holds figures that code computed, such as totals.
    """
    links, words = LINK.findall(prose), unscaled(LINK.sub("", prose))
    claimed, sent = numbers(words), [message.day_sent(zone) for message in messages]
    if not links and not claimed and not find_days(words, sent[0]):
        return True
    text = "\n".join([also, *(readings_of(message, zone) for message in messages)])
    counts = {Decimal(COUNTS[word]) for word in re.findall(r"\w+", lowered(text)) if word in COUNTS}
    known = (
        numbers(text) | numbers(unscaled(text)) | counts | set(map(Decimal, re.findall(r"\d{1,30}", text)))
    )
    # A number that stands in the message as something else is not thereby a day or a price.
    days = {*sent, *map(date.fromisoformat, filter(is_day, re.findall(r"\d{4}-\d\d-\d\d", text)))}
    amounts = {amount.value for amount in find_amounts(words)}
    return (
        claimed <= known
        and all(link.lower() in text.lower() for link in links)
        and any(
            all(is_among(day, days) for day in find_mentions(lowered(words), start)) for start in set(sent)
        )
        and (not amounts or amounts <= {figure.value for figure in find_figures(f"{text}\n{unscaled(text)}")})
    )


def is_among(mention: Day, days: set[date]) -> bool:
    """Tells whether a mentioned day is one of these days.

    A weekday may be that of a date far ahead, and a span such as "next week" may only hold one.
    """
    if mention.kind == DayKind.WEEKDAY:
        return mention.readings[0].weekday() in {day.weekday() for day in days}
    if mention.kind == DayKind.SPAN:
        return any(timedelta() <= mention.readings[0] - day < timedelta(days=7) for day in days)
    return bool(days.intersection(mention.readings))


def unscaled(text: str) -> str:
    def in_full(found: re.Match[str]) -> str:
        value = parse_amount(found[1])
        return f"{value.scaleb(SCALES.get(found[2].lower(), 6)):f}" if value else found[0]

    return SCALED.sub(in_full, text)


def is_day(iso: str) -> bool:
    with suppress(ValueError):
        return bool(date.fromisoformat(iso))
    return False


def numbers(text: str) -> set[Decimal]:
    return {value for number in NUMBER.findall(text.replace("%", " ")) if (value := parse_amount(number))}


def readings_of(message: Message, zone: ZoneInfo) -> str:
    """Returns the message's text, followed by its dates and times in figures.

    "Friday at 3pm" may be retold as "the 8th, 15:00".
    """
    text = f"{message.content}\n{message.quoted[:QUOTED_REACH]}"
    days = [day.isoformat() for day in find_days(text, message.day_sent(zone))]
    times = [f"{time:%H:%M %I}" for time in find_times(text)]
    invitation = from_calendar(message, zone)
    calendar = invitation.model_dump_json(exclude={"uid"}) if invitation else ""
    return "\n".join(
        [
            message.sender,
            message.sender_email,
            text,
            message.signature,
            *message.links,
            *days,
            *times,
            calendar,
        ]
    )
