"""Checks a model's verdict against the message, and keeps only the amounts, dates and links found there.

Where the model is silent on a fact, or its claim does not stand, the built-in finding holds.
"""

import re
from contextlib import suppress
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from babel.numbers import is_currency
from django.utils import timezone

from apps.core.text import one_line
from apps.joins.models import Judge
from apps.money.markup import from_markup
from apps.money.payment import DIRECTIONS, KINDS, OUTFLOWS, YEARS, Payment
from apps.money.terms import with_terms
from apps.runs.models import Json
from apps.schedule.meeting import Meeting, moment_or_day
from apps.text.amounts import find_figures, in_minor_units, parse_amount, passage_around
from apps.text.dates import find_days, find_mentions
from apps.text.deadlines import FURTHEST
from apps.text.folding import fold, lowered
from apps.text.times import find_times, find_zone
from apps.triage.assessments import Assessment
from apps.triage.choices import CATEGORIES, SUMMARY_LENGTH, USUAL_IMPORTANCE
from apps.triage.models import Judgment, Stance
from apps.triage.prose_check import QUOTED_REACH, is_supported_by

SHORTEST_QUOTATION = 2  # In Chinese, "tomorrow" has two characters.


class Grounding:
    def __init__(self, first: Assessment, claim: Json, zone: ZoneInfo, home_currency: str) -> None:
        self.first, self.claim, self.zone, self.home_currency = first, claim, zone, home_currency
        self.message, self.text = first.message, first.message.content
        self.sent = self.message.day_sent(zone)
        # "That suits me" agrees to a time that only the quoted message names.
        self.with_quoted = f"{self.text}\n{self.message.quoted[:QUOTED_REACH]}"
        self.days = find_days(self.with_quoted, self.sent)
        self.denied = claim["absent"] if isinstance(claim.get("absent"), list) else []
        self.dropped: list[str] = []  # These name the claims that did not stand.
        self.context = ""  # This is what else the model was told of the message.

    def assessment(self, categories: tuple[str, ...] = CATEGORIES) -> Assessment:
        judgment = self.judgment(categories)
        payments, judgment.on_payment = self.payments()
        meeting, judgment.on_meeting = self.meeting_and_stance()
        return Assessment(self.message, judgment, self.first.traits, payments, meeting)

    def judgment(self, categories: tuple[str, ...]) -> Judgment:
        claim, builtin = self.claim, self.first.judgment
        category, importance = str(claim.get("category")).lower(), claim.get("importance")
        if not isinstance(importance, int | float) or not 0 <= importance <= 100:
            importance = USUAL_IMPORTANCE[claim["bucket"]]
        topics = claim["topics"] if isinstance(claim.get("topics"), list) else []
        return Judgment(
            judge=Judge.MODEL,
            at=timezone.now(),
            bucket=claim["bucket"],
            category=category if category in categories else builtin.category,
            summary=self.prose("summary", claim.get("summary"), SUMMARY_LENGTH) or builtin.summary,
            reason=self.prose("reason", claim.get("reason"), 120)
            or (builtin.reason if claim["bucket"] == builtin.bucket else "The model sorted it here."),
            importance=round(importance),
            topics=[words for topic in topics[:3] if (words := self.prose("topic", topic, 40))]
            or builtin.topics,
            deadline=self.day("deadline", claim.get("deadline"))
            or (None if "deadline" in self.denied else builtin.deadline),
        )

    def prose(self, name: str, value: Any, limit: int) -> str | None:
        if not isinstance(value, str) or not value.strip():
            return None
        if not is_supported_by(value, [self.message], self.zone, self.context):
            self.dropped.append(name)
            return None
        return one_line(value, limit)

    def day(self, name: str, value: Any) -> date | None:
        if not value:
            return None
        with suppress(ValueError):
            if self.is_named(day := date.fromisoformat(str(value)[:10])):
                return day
        self.dropped.append(name)
        return None

    @property
    def quotation(self) -> str:
        """Returns the words that the model gives as its source for a day, if they stand in the message."""
        words, text = (
            " ".join(fold(str(each)).split()) for each in (self.claim.get("when"), self.with_quoted)
        )
        is_given = isinstance(self.claim.get("when"), str) and len(words) >= SHORTEST_QUOTATION
        return str(self.claim["when"]) if is_given and words in text else ""

    def is_named(self, day: date) -> bool:
        """Tells whether the message names this day.

        Where code finds no day in the words that the model quotes, the model's reading holds.
        """
        if day in self.days:
            return True
        is_beyond_us = self.quotation and not find_days(self.quotation, self.sent)
        is_in_another_year = any((day.month, day.day) == (named.month, named.day) for named in self.days)
        return bool(is_beyond_us or is_in_another_year) and self.sent <= day <= self.sent + FURTHEST

    def payments(self) -> tuple[list[Payment], str]:
        """Returns the payments that the model's judgment has, and its stance on the built-in one."""
        found, claimed = self.first.payments, self.payment(self.claim.get("payment"))
        if not found:
            return list(filter(None, [claimed])), ""
        same = next((each for each in found if claimed and each.amount == claimed.amount), None)
        is_certain = bool(from_markup(self.message))
        if claimed and same:
            main = same if is_certain or found[1:] or not claimed.direction else merged(same, claimed)
            return [main, *(each for each in found if each is not same)], Stance.AGREES
        # Another amount beside several that code found may well be their sum.
        if claimed and claimed.direction and not (is_certain or found[1:]):
            return [claimed], Stance.DISPUTES
        if "payment" in self.denied and not is_certain:
            return [], Stance.DISPUTES
        return found, Stance.SILENT

    def payment(self, claim: Any) -> Payment | None:
        if not claim:
            return None
        stated = str(claim.get("amount")) if isinstance(claim, dict) else ""
        named = str(claim.get("currency")).upper() if stated else ""
        standing = [
            amount
            for amount in find_figures(self.text)
            if amount.value and amount.value == parse_amount(stated, next(iter(amount.currencies), ""))
        ]
        if not standing:
            self.dropped.append("payment")
            return None
        amount = max(standing, key=lambda each: (named in each.currencies, bool(each.currencies)))
        domain = self.message.sender_domain
        if amount.currencies:
            # The model may say which dollar or krona it is, unless the message does.
            likely = named if named in amount.currencies else self.home_currency
            currency = amount.currency(self.text, likely, domain=domain)
        elif not is_currency(currency := named):
            self.dropped.append("payment")
            return None
        payment = Payment(
            merchant=self.prose("merchant", claim.get("merchant"), 80) or self.message.sender,
            amount=in_minor_units(amount.value, currency),
            currency=currency,
            direction=claim["direction"] if claim.get("direction") in DIRECTIONS else None,
            kind=claim["kind"] if claim.get("kind") in KINDS else "one_time",
            due_date=self.day("due_date", claim.get("due_date")),
            evidence=passage_around(self.text, amount),
            possible_currencies=list(amount.possible(self.text, domain)) if amount.currencies else [],
        )
        return with_terms(payment, self.message, self.sent)

    def meeting_and_stance(self) -> tuple[Meeting | None, str]:
        found = self.first.meeting
        if found and self.message.calendar:
            return found, Stance.AGREES  # A calendar part is exact.
        if not (claimed := self.meeting(self.claim.get("meeting"))):
            is_denied = found and "meeting" in self.denied
            return (None, Stance.DISPUTES) if is_denied else (found, Stance.SILENT if found else "")
        if not found:
            return claimed, ""
        if moment_or_day(claimed.start) != moment_or_day(found.start) and claimed.start != found.start[:10]:
            return claimed, Stance.DISPUTES
        given = {
            name: getattr(claimed, name) for name in ("title", "location", "link") if getattr(claimed, name)
        }
        stated = {
            name: getattr(claimed, name) for name in ("rsvp", "cancelled") if name in self.claim["meeting"]
        }
        return found.model_copy(update={"end": found.end or claimed.end, **given, **stated}), Stance.AGREES

    def meeting(self, claim: Any) -> Meeting | None:
        if not claim:
            return None
        start = self.moment(claim.get("start")) if isinstance(claim, dict) else None
        if not start:
            self.dropped.append("meeting")
            return None
        end = self.moment(claim.get("end"))
        if claim.get("end") and not (end and len(end) == len(start) and end > start):
            self.dropped.append("end")
            end = None
        link = claim.get("link") or None
        if link and link not in self.message.links:
            self.dropped.append("link")
            link = None
        return Meeting(
            title=self.prose("title", claim.get("title"), 200) or self.message.subject,
            start=start,
            end=end,
            location=self.prose("location", claim.get("location"), 200),
            link=link,
            rsvp=claim.get("rsvp") is True,
            cancelled=claim.get("cancelled") is True,
        )

    def moment(self, value: Any) -> str | None:
        """Returns the time, or only its day if the message does not bear out the hour."""
        try:
            claimed = moment_or_day(str(value))
        except ValueError:
            return None
        if not isinstance(claimed, datetime):
            return claimed.isoformat() if self.is_named(claimed) else None
        if claimed.year not in YEARS:
            return None
        # Models append "Z" out of habit. Any other offset is a zone that they read in the message.
        stated = claimed.tzinfo if claimed.utcoffset() else None
        zone, times = find_zone(self.with_quoted) or stated or self.zone, find_times(self.with_quoted)
        as_written = claimed.replace(tzinfo=zone)
        converted = claimed.replace(tzinfo=claimed.tzinfo or self.zone).astimezone(zone)
        for reading in (as_written, converted):
            if reading.time() in times and self.is_named(reading.date()):
                return reading.isoformat()
        if not self.is_named(claimed.date()):
            return None
        return (as_written if self.may_be_the_hour(claimed) else claimed.date()).isoformat()

    def may_be_the_hour(self, claimed: datetime) -> bool:
        """Tells whether the message may name this time in a way that code does not read, such as "7ish"."""
        if find_times(self.quotation or self.text) or claimed.time() == time.min:
            return False
        words = lowered(self.quotation or self.text)
        for day in reversed(find_mentions(words, self.sent)):
            words = words[: day.start] + words[day.end :]
        hours = {claimed.hour, claimed.hour % 12 or 12}
        has_figure = not hours.isdisjoint(map(int, re.findall(r"(?<![\d.,])\d\d?(?!\d)", words)))
        return has_figure or bool(self.quotation and len(words.split()) > 1)


def merged(found: Payment, claimed: Payment) -> Payment:
    """Returns the model's view of a payment, with what it left out taken from the built-in one."""
    if found.direction != claimed.direction and {found.direction, claimed.direction} != set(OUTFLOWS):
        return claimed
    given = {name: value for name, value in claimed if value and (name, value) != ("kind", "one_time")}
    return found.model_copy(update=given)
