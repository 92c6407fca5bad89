"""What a message says of its payment besides the amount: with whom, for what, when and how often."""

import re
from datetime import date

from apps.mail.models import Message
from apps.money.parties import is_intermediary, other_party
from apps.money.payment import Kind, Payment, Period
from apps.money.phrases import PHRASES
from apps.text.dates import find_days
from apps.text.folding import fold
from apps.text.lexicon import either, folded_words
from apps.text.phrases import Phrases

HEAD = 1500  # Beyond the amount and this much, a message is small print.
PERIODS: tuple[Period, ...] = ("weekly", "quarterly", "yearly", "monthly")
SENSES = ("aside", "transfer", "autopay", "renewal", "subscription", "deadline", *PERIODS)
DETAILS = Phrases(*(f"terms.{sense}" for sense in SENSES))
NUMBERED = "|".join(
    f"(?P<{kind}>{either(f'terms.{kind}_number')})" for kind in ("order", "invoice", "receipt")
)
REFERENCE = re.compile(
    rf"\b(?:{NUMBERED})[a-z]{{0,12}}(?:[ .:#°º-]{{1,4}}{either('terms.number')}\b){{0,2}}[ .:#°º(-]{{0,5}}"
    r"(?P<number>(?=[a-z/-]{0,8}\d)[a-z\d][a-z\d/-]{2,28}[a-z\d])\b(?![.,:]\d)"
)
NO_REFERENCE = re.compile(
    r"20\d\d|\d\d?[/-]\w{1,3}[/-]\d{2,4}|20\d\d-\d\d-\d\d|\d\d?/\d\d?|\d\d?(?:st|nd|rd|th)|0+"
)
CARD_PURCHASE = folded_words("terms.card_purchase")


def completed(payment: Payment, message: Message, sent: date) -> Payment:
    """The payment, with what the message adds to it. Whatever it states already stands."""
    content = message.content
    at = max(content.find(payment.evidence[-20:]), 0)
    text = (
        content[: 2 * HEAD] if at < HEAD else f"{content[:HEAD]}\n{content[max(at - 300, HEAD) : at + HEAD]}"
    )
    folded = fold(text)
    said: dict[str, list[int]] = {}
    for sense, position in DETAILS.find(folded):
        said.setdefault(sense, []).append(position)
    is_due = payment.direction == "due"
    for sense, position in PHRASES.find(folded) if is_due else ():
        if sense in ("failed", "coming"):
            said.setdefault(sense, []).append(position)

    def day_after(*senses: str) -> date | None:
        starts = [start for sense in senses for start in said.get(sense, [])[:6]]
        days = (day for start in starts for day in find_days(text[start : start + 70], sent)[:1])
        return next(days, None)

    via_bank = is_intermediary(message, folded)
    is_unnamed = payment.merchant == message.sender
    failed = is_due and (payment.failed or "failed" in said)
    autopay = is_due and not failed and bool(said.keys() & {"autopay", "coming"})
    kind = kind_of(payment, set(said), via_bank)
    due_date = payment.due_date
    if is_due and not due_date:
        due_date = day_after("coming", "autopay", "deadline") if autopay else day_after("deadline")
        due_date = due_date or (day_near(text, said.get("coming", []), sent) if autopay else None)
    periods = [(said[period][0], period) for period in PERIODS if period in said and kind == "subscription"]
    renewal = day_after("renewal") if kind == "subscription" else None
    found = {
        "merchant": (is_unnamed and other_party(text, message, payment, via_bank)) or payment.merchant,
        "kind": kind,
        "due_date": due_date,
        "references": references_in(folded) | payment.references,
        "autopay": autopay or payment.autopay,
        "failed": failed,
        "via_bank": via_bank,
        "period": payment.period or (min(periods)[1] if periods else None),
        "next_renewal": payment.next_renewal or (renewal if renewal and renewal > sent else None),
    }
    return payment.model_copy(update=found)


def day_near(text: str, starts: list[int], sent: date) -> date | None:
    """For "On 3 May we will collect…"."""
    days = find_days(text[max(starts[0] - 80, 0) : starts[0] + 160], sent) if starts else []
    return next((day for day in days if day >= sent), None)


def kind_of(payment: Payment, said: set[str], via_bank: bool) -> Kind:
    if payment.kind != "one_time" or payment.direction == "refund":
        return payment.kind
    if "transfer" in said and via_bank and not CARD_PURCHASE.search(fold(payment.evidence)):
        return "transfer"
    recurs = bool(said & {"subscription", "renewal"}) and payment.direction != "received"
    return "subscription" if recurs else "one_time"


def references_in(folded: str) -> dict[str, str]:
    references: dict[str, str] = {}
    for found in REFERENCE.finditer(folded):
        if not NO_REFERENCE.fullmatch(found["number"]):
            kind = next(kind for kind in ("order", "invoice", "receipt") if found[kind])
            references.setdefault(kind, found["number"].upper())
    return references
