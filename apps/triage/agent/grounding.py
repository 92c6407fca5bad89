"""Keeps of a model's verdict only the amounts, dates and links that stand in the message."""

from contextlib import suppress
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from apps.core.text import one_line
from apps.joins.models import Judge
from apps.mail.models import Message
from apps.money.markup import from_markup
from apps.money.payment import DIRECTIONS, KINDS, Payment
from apps.money.terms import completed
from apps.runs.models import Json
from apps.schedule.finder import from_calendar
from apps.schedule.meeting import Meeting, moment_or_day
from apps.text.amounts import find_amounts, in_minor_units, parse_amount, passage_around
from apps.text.dates import find_days
from apps.text.times import find_times, find_zone
from apps.triage.assessments import Assessment
from apps.triage.facts import CATEGORIES, SUMMARY_LENGTH, USUAL_IMPORTANCE
from apps.triage.figures import stands_in
from apps.triage.models import Judgment


class Grounding:
    def __init__(self, first: Assessment, zone: ZoneInfo, home_currency: str) -> None:
        self.first = first
        self.message: Message = first.message
        self.text = self.message.content
        self.zone = zone
        self.home_currency = home_currency
        self.days = find_days(self.text, self.message.day_sent(zone))
        self.dropped: list[str] = []  # the names of the claims that did not stand

    def assessment(self, claim: Json, categories: tuple[str, ...] = CATEGORIES) -> Assessment:
        judgment = self.judgment(claim, categories)
        payment = from_markup(self.message) or self.payment(claim.get("payment"))
        meeting = from_calendar(self.message, self.zone) or self.meeting(claim.get("meeting"))
        return Assessment(self.message, judgment, self.first.traits, self.with_others(payment), meeting)

    def with_others(self, payment: Payment | None) -> list[Payment]:
        """The model names one payment. If that is one of several which code found, they all stand."""
        found = self.first.payments
        if payment and found[1:] and (same := [each for each in found if each.amount == payment.amount]):
            return [same[0], *(each for each in found if each is not same[0])]
        return [payment] if payment else []

    def judgment(self, claim: Json, categories: tuple[str, ...]) -> Judgment:
        category = str(claim.get("category")).lower()
        importance = claim.get("importance")
        if not isinstance(importance, int | float) or not 0 <= importance <= 100:
            importance = USUAL_IMPORTANCE[claim["bucket"]]
        topics = claim["topics"] if isinstance(claim.get("topics"), list) else []
        return Judgment(
            judge=Judge.MODEL,
            bucket=claim["bucket"],
            category=category if category in categories else self.first.judgment.category,
            summary=self.prose("summary", claim.get("summary"), SUMMARY_LENGTH)
            or self.first.judgment.summary,
            reason=self.prose("reason", claim.get("reason"), 120) or "The model gave no reason.",
            importance=round(importance),
            topics=[words for topic in topics[:3] if (words := self.prose("topic", topic, 40))],
            deadline=self.day("deadline", claim.get("deadline")),
        )

    def prose(self, name: str, value: Any, limit: int) -> str | None:
        if not isinstance(value, str) or not value.strip():
            return None
        if not stands_in(value, [self.message], self.zone):
            self.dropped.append(name)
            return None
        return one_line(value, limit)

    def day(self, name: str, value: Any) -> date | None:
        if not value:
            return None
        with suppress(ValueError):
            if (day := date.fromisoformat(str(value)[:10])) in self.days:
                return day
        self.dropped.append(name)
        return None

    def payment(self, claim: Any) -> Payment | None:
        if not claim:
            return None
        stated = str(claim.get("amount")) if isinstance(claim, dict) else ""
        amounts = find_amounts(self.text)
        standing = [
            amount for amount in amounts if amount.value == parse_amount(stated, amount.currencies[0])
        ]
        if not standing:
            self.dropped.append("payment")
            return None
        claimed_currency = str(claim.get("currency")).upper()
        amount = next((found for found in standing if claimed_currency in found.currencies), standing[0])
        # The model may say which dollar or krona it is, unless the message does.
        likely = claimed_currency if claimed_currency in amount.currencies else self.home_currency
        currency = amount.currency(self.text, likely, domain=self.message.sender_domain)
        payment = Payment(
            merchant=self.prose("merchant", claim.get("merchant"), 80) or self.message.sender,
            amount=in_minor_units(amount.value, currency),
            currency=currency,
            direction=claim["direction"] if claim.get("direction") in DIRECTIONS else None,
            kind=claim["kind"] if claim.get("kind") in KINDS else "one_time",
            due_date=self.day("due_date", claim.get("due_date")),
            evidence=passage_around(self.text, amount),
            possible_currencies=list(amount.possible(self.text, self.message.sender_domain)),
        )
        return completed(payment, self.message, self.message.day_sent(self.zone))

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
        # The model is not asked whether the meeting was moved, so the finder's word on that stands.
        found = self.first.meeting if self.first.meeting and self.first.meeting.start == start else None
        return Meeting(
            **found.model_dump(include={"moved", "moved_from", "evidence"}) if found else {},
            title=self.prose("title", claim.get("title"), 200) or self.message.subject,
            start=start,
            end=end,
            location=self.prose("location", claim.get("location"), 200),
            link=link,
            rsvp=claim.get("rsvp") is True,
            cancelled=claim.get("cancelled") is True,
        )

    def moment(self, value: Any) -> str | None:
        try:
            claimed = moment_or_day(str(value))
        except ValueError:
            return None
        if not isinstance(claimed, datetime):
            return claimed.isoformat() if claimed in self.days else None
        if claimed.date() not in self.days or claimed.time() not in find_times(self.text):
            return None
        # Models append "Z" out of habit, so the zone is the message's or else the reader's.
        return claimed.replace(tzinfo=find_zone(self.text) or self.zone).isoformat()
