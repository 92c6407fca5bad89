"""Answers the common questions from the stored facts, with no model. It knows them in English."""

import re
from collections.abc import Callable
from datetime import date, timedelta

from django.db.models import Q
from django.utils import timezone

from apps.briefing.facts import Limits
from apps.briefing.live import live_briefing
from apps.briefing.outline import day, under_way, when
from apps.briefing.search import read_back_to
from apps.core.clock import month_bounds, previous_month_bounds
from apps.core.models import Preferences
from apps.core.text import counted, one_line
from apps.followups.queries import SentItem
from apps.mail import search
from apps.money.queries import ledger
from apps.money.sums import Line, sum_payments
from apps.text.dates import MONTHS, Kind, find_mentions
from apps.text.folding import lowered

MOST_LISTED = 10
PERIOD = re.compile(
    r"\b(?:(?:this|last) (?:week|month|year)|today|yesterday|(?:since|in|during) \w+(?: \d{1,4}\w*){0,2})$"
)
Answer = tuple[list[str], list[int]]  # These are its sentences, and the ids of the messages that it cites.


def answer_from_facts(question: str) -> Answer | None:
    text = " ".join(lowered(question).replace("'s", " is").replace(",", "").strip("?!. ").split())
    today = timezone.localdate(timezone=Preferences.load().zone)
    for pattern, answer in QUESTIONS:
        if (found := re.fullmatch(pattern, text)) and (answered := answer(found[1].strip(), today)):
            return answered
    return None


def period_in(text: str, today: date) -> tuple[date, date] | None:
    monday, (word, _, rest) = today - timedelta(days=today.weekday()), text.partition(" ")
    named = {
        "today": (today, today),
        "yesterday": (today - timedelta(days=1),) * 2,
        "this week": (monday, monday + timedelta(days=6)),
        "last week": (monday - timedelta(days=7), monday - timedelta(days=1)),
        "next week": (monday + timedelta(days=7), monday + timedelta(days=13)),
        "this month": month_bounds(today),
        "last month": previous_month_bounds(today),
        "this year": (date(today.year, 1, 1), date(today.year, 12, 31)),
        "last year": (date(today.year - 1, 1, 1), date(today.year - 1, 12, 31)),
    }
    if text in named:
        return named[text]
    parts = re.fullmatch(r"(?:([a-z]+) ?)?(?:(\d\d?)(?:st|nd|rd|th)?\b ?)?(20\d\d)?", rest)
    if not parts or not (parts[1] in MONTHS or (parts[3] and not parts[1])):
        return None
    month = MONTHS.get(parts[1], 1)
    first, last = month_bounds(date(int(parts[3] or today.year - (month > today.month)), month, 1))
    if word == "since":
        return first.replace(day=min(max(int(parts[2] or 1), 1), last.day)), today
    return first, last if parts[1] else date(first.year, 12, 31)


def lines_about(lines: list[Line], name: str) -> list[Line]:
    """A payment is for "hosting" if its merchant is so called, or else if one of its messages says so."""
    if not (words := [word for word in search.words_of(name) if word not in ("the", "my")]):
        return lines
    by_name = [line for line in lines if all(word in search.folded(line.merchant) for word in words)]
    payments = search.search(" ".join(words)).filter(paymentmentions__holds=True)
    ids = set() if by_name else set(payments.values_list("pk", flat=True))
    return by_name or [line for line in lines if ids.intersection(line.messages)]


def spending(rest: str, today: date) -> Answer | None:
    said = PERIOD.search(rest)
    period = period_in(said[0], today) if said else None
    if said and not period and said[0].startswith("since"):
        return None  # A sum for another time than was asked would be false.
    name = re.sub(r"^(?:on|at|to|for|with) ", "", rest[: said.start()] if said and period else rest).strip()
    first, last = period or (date.min, today)
    lines = [x for x in lines_about(ledger(first, today), name) if first <= x.date <= last]
    lines = [x for x in lines if x.direction in ("charged", "paid", "refund") and x.kind != "transfer"]
    about = (f" on {name}" if name else "") + (
        f" from {day(first)} to {day(min(last, today))}" if period else ""
    )
    totals = " and ".join(f"{block.spent} {block.currency}" for block in sum_payments(lines))
    sentences = [
        f"You spent {totals}{about}, in {counted(len(lines), 'payment')}."
        if lines
        else f"No payment{about} was found."
    ]
    if (since := read_back_to()) and since.date() > first:
        sentences.append(f"Mail was read back to {day(since)} {since.year}.")
    return sentences, [line.messages[-1] for line in reversed(lines)]


def owed(rest: str, today: date) -> Answer | None:
    name = "" if PERIOD.fullmatch(rest) else re.sub(r"^(?:to|for) |^(?:right )?now$", "", rest)
    bills = lines_about([line for line in ledger(today, today) if line.is_owed], name)
    if not bills:
        return [f"No unpaid bill{f' from {name}' if name else ''} was found."], []
    bills.sort(key=lambda bill: bill.due_date or date.max)
    totals = " and ".join(f"{block.outstanding} {block.currency}" for block in sum_payments(bills))
    listed = [
        f"{bill.amount} {bill.currency} to {bill.merchant}"
        + (f", due {day(bill.due_date)}" if bill.due_date else "")
        for bill in bills
    ]
    return [f"You owe {totals}:", *as_list(listed)], [bill.messages[-1] for bill in bills]


def planned(rest: str, today: date) -> Answer | None:
    days = find_mentions(rest, today)
    period = (
        (today, date.max) if not rest else period_in(rest.removeprefix("on ").removeprefix("for "), today)
    )
    if not period and days:
        # Asked on a Thursday, "Thursday" is today.
        is_today = days[0].kind == Kind.WEEKDAY and today in days[0].readings
        period = (today if is_today else days[0].readings[0],) * 2
    if not period:
        return None
    briefing, (first, last) = live_briefing(Limits(0)), period
    entries = [
        (date.fromisoformat(x.start[:10]), f"{when(x.start)}: {x.title}", x.messages[-1])
        for x in briefing.schedule
    ]
    for due in briefing.deadlines:
        what = f"{due.amount} {due.currency} due to {due.title}" if due.amount else f"deadline of {due.title}"
        entries.append((due.date, f"{day(due.date)}: {what}", due.messages[-1]))
    entries += [
        (p.expected, f"{day(p.expected)}: {p.title}", p.messages[-1])
        for p in under_way(briefing)
        if p.expected
    ]
    chosen = sorted((entry for entry in entries if first <= entry[0] <= last), key=lambda entry: entry[0])
    nothing = (
        f"Your mail has nothing for {day(first)}." if first == last else "Your mail has nothing for then."
    )
    return as_list([text for _, text, _ in chosen]) or [nothing], [pk for _, _, pk in chosen]


def last_words(name: str, today: date) -> Answer | None:
    if not (terms := [search.FROM + word for word in search.words_of(name)]):
        return None
    received = search.newest_first().filter(outgoing=False).exclude(verdict__suspicious=True)
    for whole in (True, False):
        if message := received.filter(Q(number__in=search.ids_with(terms, whole=whole))).first():
            written = day(timezone.localtime(message.received_at, Preferences.load().zone))
            return [f"On {written}, {message.sender} wrote: “{one_line(message.text, 400)}”"], [message.pk]
    return None


def sent_items(items: list[SentItem], nothing: str) -> Answer:
    listed = [f"{item.to}, since {day(item.sent_at)}: “{item.text}”" for item in items]
    return as_list(listed) or [nothing], [item.id for item in items]


def waited_for(rest: str, today: date) -> Answer:
    return sent_items(live_briefing(Limits(0)).waiting, "No question of yours is waiting for an answer.")


def promised(rest: str, today: date) -> Answer:
    return sent_items(live_briefing(Limits(0)).promised, "No open promise of yours was found.")


def needs(rest: str, today: date) -> Answer:
    briefing = live_briefing(Limits(MOST_LISTED))
    cards = briefing.action[:MOST_LISTED]
    return [briefing.headline, *as_list([f"{c.title}: {c.text}" for c in cards])], [
        c.messages[0] for c in cards
    ]


def as_list(entries: list[str]) -> list[str]:
    more = [f"and {len(entries) - MOST_LISTED} more"] if entries[MOST_LISTED:] else []
    return [f"- {one_line(entry, 300)}" for entry in [*entries[:MOST_LISTED], *more]]


QUESTIONS: list[tuple[str, Callable[[str, date], Answer | None]]] = [
    (
        r"who (?:still )?(?:owes me an? (?:answer|reply|response)|has(?:n't| not) (?:answered|replied))(.*)",
        waited_for,
    ),
    (r"(?:who|what) am i (?:still )?waiting (?:on|for)(.*)", waited_for),
    (r"(?:what|how much)(?: money)? (?:did|have|do) (?:i|we) (?:spen[dt]|pay|paid)(.*)", spending),
    (r"(?:what|how much)(?: money| bills)? do (?:i|we) (?:still )?(?:owe|have to pay|need to pay)(.*)", owed),
    (r"(?:what|which|any) (?:unpaid bills|bills (?:are )?(?:due|unpaid|open))(.*)", owed),
    (
        r"what (?:did|has) (.+?) (?:last )?(?:say|said|write|written|wrote)(?: (?:to me )?last| to me)?",
        last_words,
    ),
    (r"what (?:did|have) i promised?(.*)", promised),
    (r"what (?:needs (?:me|my attention)|do i (?:need|have) to do)(.*)", needs),
    (
        r"what (?:is (?:on my (?:calendar|schedule)|on|happening|coming up|planned)"
        r"|(?:meetings )?do i have(?: on)?)(.*)",
        planned,
    ),
]
