"""Checks the numbers, amounts, dates and links in a model's prose against the messages that it speaks of."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from zoneinfo import ZoneInfo

from apps.mail.models import Message
from apps.schedule.finder import from_calendar
from apps.text.amounts import NUMBER, find_amounts, parse_amount
from apps.text.dates import find_days
from apps.text.times import find_times

# With a scheme or without: a bare domain or an address is as easily followed.
LINK = re.compile(
    r"(?:\w+://|www\.|(?<![\w.@+-])[\w.@+-]{2,100}\.(?=[a-z]{2,}(?![a-z]*[A-Z])))[^\s<>\"]*[^\s<>\".,;:!?)\]'’”]"
)


def stands_in(prose: str, messages: Sequence[Message], zone: ZoneInfo, also: str = "") -> bool:
    """`also` holds figures that code computed, such as totals."""
    links, words = LINK.findall(prose), LINK.sub("", prose)
    claimed, sent = numbers(words), [message.day_sent(zone) for message in messages]
    clauses = [clause for clause in re.split(r"[;\n]|, | and ", words) if find_days(clause, sent[0])]
    if not links and not claimed and not clauses:
        return True
    text = "\n".join([also, *(readings_of(message, zone) for message in messages)])
    known = numbers(text) | {Decimal(digits) for digits in re.findall(r"\d{1,30}", text)}
    # A number that stands in the message as something else is not thereby a day or a price.
    days = {*sent, *map(date.fromisoformat, filter(is_day, re.findall(r"\d{4}-\d\d-\d\d", text)))}
    amounts = {amount.value for amount in find_amounts(words)}
    return (
        claimed <= known
        and all(link.lower() in text.lower() for link in links)
        and all(any(days.intersection(find_days(clause, day)) for day in sent) for clause in clauses)
        and (not amounts or amounts <= {amount.value for amount in find_amounts(text)})
    )


def is_day(iso: str) -> bool:
    with suppress(ValueError):
        return bool(date.fromisoformat(iso))
    return False


def numbers(text: str) -> set[Decimal]:
    return {value for number in NUMBER.findall(text.replace("%", " ")) if (value := parse_amount(number))}


def readings_of(message: Message, zone: ZoneInfo) -> str:
    """The message, and its dates and times in figures: "Friday at 3pm" may be retold as "the 8th, 15:00"."""
    text = message.content
    days = [day.isoformat() for day in find_days(text, message.day_sent(zone))]
    times = [f"{time:%H:%M %I}" for time in find_times(text)]
    invitation = from_calendar(message, zone)
    calendar = invitation.model_dump_json(exclude={"uid"}) if invitation else ""
    return "\n".join([message.sender, message.sender_email, text, *message.links, *days, *times, calendar])
