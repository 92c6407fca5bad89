"""Answers common English questions from the stored facts, with no model."""

import re
from collections.abc import Callable
from datetime import date

from django.db.models import Q
from django.utils import timezone

from apps.assistant.periods import LEAD_IN, Period, period_in, split_period
from apps.briefing.facts import CardLimits
from apps.briefing.live import live_briefing
from apps.briefing.outline import day, parcels_in_transit, when
from apps.briefing.search import read_back_to
from apps.core.models import Preferences
from apps.core.text import counted, one_line
from apps.followups.queries import SentItem
from apps.mail import search
from apps.mail.models import Message
from apps.money.models import SubscriptionMessage
from apps.money.queries import ledger
from apps.money.sums import Line, sum_payments
from apps.text.folding import fold_for_search, lowered

MOST_LISTED = 10
# A name that holds one of these is a time that was not understood.
TIME_WORD = re.compile(
    r"\b(?:last|next|past|since|before|after|until|between|by|ago|(?:day|week|month|year)s?)\b"
)
FILLER = re.compile(r"\b(?:so far|in total|in all|altogether|(?:right )?now|at the moment)\b")
Answer = tuple[list[str], list[int]]  # These are its sentences, and the ids of the messages that it cites.


def answer_from_facts(question: str) -> Answer | None:
    if not Message.objects.exists():
        return ["No mail has been read yet. Add an inbox, and run a triage."], []
    text = re.sub(r"^(what|who)'s", r"\1 is", lowered(question).strip("?!. "))
    text = " ".join(FILLER.sub("", text).replace(",", "").split())
    today = timezone.localdate(timezone=Preferences.load().zone)
    for pattern, answer in QUESTIONS:
        if (found := re.fullmatch(pattern, text)) and (answered := answer(found[1].strip(), today)):
            return answered
    return None


def name_and_period(text: str, today: date, *, ahead: bool) -> tuple[str, Period | None] | None:
    """Splits the end of a question into a merchant's name and a date range.

    It returns None if a part is not understood, since an answer to another question would be false.
    """
    name, period = split_period(text, today, ahead=ahead)
    name = LEAD_IN.sub("", name)
    is_unclear = TIME_WORD.search(name) or re.search(r"^(?:in|during) |\b\d{4}\b", name) or name.split()[3:]
    return None if is_unclear else (name, period)


def lines_about(lines: list[Line], name: str) -> list[Line]:
    """Returns the ledger lines that match a name.

    A payment is for "hosting" if its merchant is so called, or else if one of its messages says so.
    """
    if not (words := [word for word in search.words_of(name.replace("'s", "")) if word not in ("the", "my")]):
        return lines
    if words in (["subscription"], ["subscriptions"]):
        renewals = set(SubscriptionMessage.objects.values_list("message", flat=True))
        return [line for line in lines if line.kind == "subscription" or renewals.intersection(line.messages)]
    if by_name := [line for line in lines if all(word in fold_for_search(line.merchant) for word in words)]:
        return by_name
    payments = search.search(" ".join(words)).filter(paymentmentions__holds=True)
    ids = set(payments.values_list("pk", flat=True))
    return [line for line in lines if ids.intersection(line.messages)]


def spending(rest: str, today: date) -> Answer | None:
    if not (asked := name_and_period(rest, today, ahead=False)):
        return None
    name, period = asked
    first, last = period or (date.min, today)
    lines = [x for x in lines_about(ledger(first, today), name) if first <= x.date <= last]
    lines = [x for x in lines if x.direction in ("charged", "paid", "refund") and x.kind != "transfer"]
    about = (f" on {name}" if name else "") + (
        f" from {day(first, today)} to {day(min(last, today), today)}" if period else ""
    )
    totals = " and ".join(f"{block.spent} {block.currency}" for block in sum_payments(lines))
    sentences = [
        f"You spent {totals}{about}, in {counted(len(lines), 'payment')}."
        if lines
        else f"No payment{about} was found."
    ]
    if name and not lines:
        sentences.append("Only merchants' names and the words of their mail are matched.")
    if (since := read_back_to()) and since.date() > first:
        sentences.append(f"Mail was read back to {day(since)} {since.year}.")
    return sentences, [line.messages[-1] for line in reversed(lines)]


def owed(rest: str, today: date) -> Answer | None:
    if not (asked := name_and_period(rest, today, ahead=True)):
        return None
    name, period = asked
    bills = lines_about([line for line in ledger(today, today) if line.is_owed], name)
    # What is late or has no date is owed by any day.
    bills = [bill for bill in bills if not period or (bill.due_date or today) <= period[1]]
    by_then = f" by {day(period[1])}" if period else ""
    if not bills:
        return [f"No bill{f' from {name}' if name else ''} to pay{by_then} was found."], []
    bills.sort(key=lambda bill: bill.due_date or date.max)
    totals = " and ".join(f"{block.outstanding} {block.currency}" for block in sum_payments(bills))
    listed = [
        f"{bill.amount} {bill.currency} to {bill.merchant}"
        + (f", due {day(bill.due_date, today)}" if bill.due_date else "")
        for bill in bills
    ]
    return [f"You owe {totals}{by_then}:", *as_list(listed)], [bill.messages[-1] for bill in bills]


def planned(rest: str, today: date) -> Answer | None:
    period = period_in(rest, today, ahead=True) if rest else (today, date.max)
    if not period:
        return None
    briefing, (first, last) = live_briefing(CardLimits(0)), period
    entries = [
        (date.fromisoformat(x.start[:10]), f"{when(x.start)}: {x.title}", x.messages[-1])
        for x in briefing.schedule
    ]
    for due in briefing.deadlines:
        what = f"{due.amount} {due.currency} due to {due.title}" if due.amount else f"deadline of {due.title}"
        entries.append((due.date, f"{day(due.date)}: {what}", due.messages[-1]))
    entries += [
        (p.expected, f"{day(p.expected)}: {p.title}", p.messages[-1])
        for p in parcels_in_transit(briefing)
        if p.expected
    ]
    chosen = sorted((entry for entry in entries if first <= entry[0] <= last), key=lambda entry: entry[0])
    nothing = (
        f"Your mail has nothing for {day(first)}." if first == last else "Your mail has nothing for then."
    )
    return as_list([text for _, text, _ in chosen]) or [nothing], [pk for _, _, pk in chosen]


def latest_message_from(name: str, today: date) -> Answer | None:
    if not (terms := [search.FROM + word for word in search.words_of(name)]):
        return None
    received = search.newest_first().filter(outgoing=False).exclude(verdict__suspicious=True)
    for whole in (True, False):
        if message := received.filter(Q(number__in=search.ids_with(terms, whole=whole))).first():
            written = day(timezone.localtime(message.received_at, Preferences.load().zone), today)
            return [f"On {written}, {message.sender} wrote: “{one_line(message.text, 400)}”"], [message.pk]
    return None


def list_sent_items(items: list[SentItem], rest: str, today: date, nothing: str) -> Answer | None:
    """Answers with a list of the reader's sent requests or promises.

    `rest`, which is what follows the question, narrows it to a recipient.
    """
    words = search.words_of(LEAD_IN.sub("", re.sub(r"\b(?:me|yet)\b", "", rest).strip() + " "))
    items = [item for item in items if all(word in fold_for_search(item.to) for word in words)]
    listed = [f"{item.to}, since {day(item.sent_at, today)}: “{item.text}”" for item in items]
    return (as_list(listed) or [nothing], [item.id for item in items]) if items or not words else None


def waited_for(rest: str, today: date) -> Answer | None:
    return list_sent_items(
        live_briefing(CardLimits(0)).waiting, rest, today, "No question of yours is waiting for an answer."
    )


def promised(rest: str, today: date) -> Answer | None:
    return list_sent_items(
        live_briefing(CardLimits(0)).promised, rest, today, "No open promise of yours was found."
    )


def needs(rest: str, today: date) -> Answer:
    briefing = live_briefing(CardLimits(MOST_LISTED))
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
        latest_message_from,
    ),
    (r"what (?:did|have) i promised?(.*)", promised),
    (r"what (?:needs (?:me|my attention)|do i (?:need|have) to do)(.*)", needs),
    (
        r"what (?:is (?:on my (?:calendar|schedule)|on|happening|coming up|planned)"
        r"|(?:meetings )?do i have(?: on)?)(.*)",
        planned,
    ),
]
