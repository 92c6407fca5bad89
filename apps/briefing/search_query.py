"""Parses a search query with Gmail's operators, such as from: and is:, into database filters."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from apps.core.addresses import ADDRESS
from apps.core.clock import midnight
from apps.core.errors import UsageProblem
from apps.core.models import Preferences
from apps.followups.models import ItemMessage, Loop, OpenItem
from apps.followups.queries import open_at
from apps.mail import search
from apps.mail.models import Copy, Source
from apps.money.models import PaymentMention
from apps.schedule.models import EventMention, Kind
from apps.text.folding import fold_for_search

LONGEST_QUERY = 500
TOKEN = re.compile(
    r"(?P<not>-)?(?:(?P<name>[a-z_]+):)?(?:[\"“”](?P<quoted>[^\"“”]*)[\"“”]?|(?P<bare>\S+))", re.I
)
BRACKETED = re.compile(r"(-?[a-z_]+:)\(([^()]*)\)", re.I)
FIELDS = {"from": search.FROM, "to": search.TO, "cc": search.TO, "subject": search.SUBJECT}
SPAN_DAYS = {"d": 1, "w": 7, "m": 30, "y": 365}
OPERATORS = {*FIELDS, "before", "after", "older_than", "newer_than", "in", "is", "has"}


@dataclass
class Query:
    words: list[str] = field(default_factory=list)
    # The index knows no order of words, so a phrase is looked for in the text of what it finds.
    phrases: list[str] = field(default_factory=list)
    unwanted_phrases: list[str] = field(default_factory=list)
    marked: list[str] = field(default_factory=list)  # These are the words to mark in the results.
    condition: Q = field(default_factory=Q)


def phrase_of(text: str) -> str:
    return " ".join(search.WORD.findall(fold_for_search(text)))


def read_query(typed: str) -> Query:
    if len(typed) > LONGEST_QUERY:
        raise UsageProblem(f"A search is at most {LONGEST_QUERY} characters.")
    query = Query()
    for token, *alternatives in groups_of(typed):
        if alternatives:
            parts = [read_query(each[0]) for each in (token, *alternatives)]
            query.condition &= Q(*map(with_words, parts), _connector=Q.OR)
            query.marked += (word for part in parts for word in part.marked)
            continue
        name, value = (token["name"] or "").lower(), token["bare"] or token["quoted"]
        if name in OPERATORS:
            condition = operator_condition(name, value)
            query.condition &= ~condition if token["not"] else condition
            query.marked += search.words_of(value) if name in FIELDS and not token["not"] else []
            continue
        text = f"{name} {value}"
        words, is_phrase = search.words_of(text), not token["bare"]
        if token["not"] and is_phrase and words:
            query.unwanted_phrases.append(phrase_of(text))
        elif token["not"] and words:
            query.condition &= ~Q(number__in=search.ids_with(words, whole=True))
        elif words:
            query.words += words
            query.marked += words
            query.phrases += [phrase_of(text)] * is_phrase
    if typed.strip() and not (query.words or query.condition or query.unwanted_phrases):
        query.condition = Q(pk__in=[])
    return query


def groups_of(typed: str) -> list[list[re.Match[str]]]:
    """Returns the terms, with those that OR joins in one group. An operator covers all in its brackets."""

    def spread(found: re.Match[str]) -> str:
        terms = (term[0] for term in TOKEN.finditer(found[2]))
        return " ".join(term if term in ("OR", "AND") else found[1] + term for term in terms)

    groups: list[list[re.Match[str]]] = []
    before = ""
    for token in list(TOKEN.finditer(BRACKETED.sub(spread, typed)))[: search.MAX_TERMS]:
        if token[0] not in ("OR", "AND"):
            if before == "OR" and groups:
                groups[-1].append(token)
            else:
                groups.append([token])
        before = token[0]
    return groups


def with_words(query: Query) -> Q:
    return query.condition & Q(number__in=search.ids_with(query.words)) if query.words else query.condition


def operator_condition(name: str, value: str) -> Q:
    if name in FIELDS:
        return field_condition(name, value)
    if name == "in":
        sources = Source.objects.filter(name__iexact=value) or Source.objects.filter(name__icontains=value)
        if not sources:
            return {"sent": Q(outgoing=True), "inbox": Q(outgoing=False)}.get(value.lower()) or no_source(
                value
            )
        return Q(Exists(Copy.objects.filter(message=OuterRef("pk"), source__in=list(sources))))
    if name in ("is", "has"):
        conditions = states() if name == "is" else contents()
        if value.lower() not in conditions:
            raise UsageProblem(f"{name}: takes {', '.join(conditions)}; not {value!r}.")
        return conditions[value.lower()]
    start = midnight(day_of(name, value), Preferences.load().zone)
    return Q(received_at__lt=start) if name in ("before", "older_than") else Q(received_at__gte=start)


def no_source(name: str) -> Q:
    raise UsageProblem(f"No inbox is called {name!r}; there are {', '.join(map(str, Source.objects.all()))}.")


def field_condition(name: str, value: str) -> Q:
    if name == "from" and value.lower() == "me":
        return Q(outgoing=True)
    if name != "subject" and value.lower() == "me":
        own = [field_condition(name, address) for address in Preferences.load().own_addresses]
        return Q(Q(pk__in=[]), *own, _connector=Q.OR)
    if name == "from" and ADDRESS.fullmatch(value):
        return Q(sender_email=value.lower())
    terms = [FIELDS[name] + word for word in search.words_of(value)]
    return Q(number__in=search.ids_with(terms)) if terms else Q(pk__in=[])


def states() -> dict[str, Q]:
    now, items = timezone.now(), OpenItem.objects.all()
    requests = ItemMessage.objects.filter(
        item__in=open_at(now, Loop.RECEIVED, items), is_request=True, closed=""
    )
    is_open = Q(pk__in=requests.values("message"))
    for loop in (Loop.WAITING, Loop.PROMISED):
        is_open |= Q(pk__in=open_at(now, loop, items).values("lead"))
    buckets = {bucket: Q(verdict__bucket=bucket, outgoing=False) for bucket in ("action", "fyi", "noise")}
    return {**buckets, "open": is_open, "sent": Q(outgoing=True)}


def contents() -> dict[str, Q]:
    meetings = EventMention.objects.filter(holds=True, kind=Kind.MEETING)
    return {
        "payment": Q(
            pk__in=PaymentMention.objects.filter(holds=True).exclude(direction="").values("message")
        ),
        "meeting": Q(pk__in=meetings.values("message")),
    }


def day_of(name: str, value: str) -> date:
    if name.endswith("_than"):
        if span := re.fullmatch(r"(\d{1,2})([wmy])|(\d{1,4})(d)", value.lower()):
            count, unit = filter(None, span.groups())
            return timezone.localdate() - timedelta(days=int(count) * SPAN_DAYS[unit])
        raise UsageProblem(f"{name}: takes a span such as 10d, 2w, 3m or 1y; not {value!r}.")
    if parts := re.fullmatch(r"(19[7-9]\d|2[01]\d\d)[/.-](\d\d?)[/.-](\d\d?)", value):
        with suppress(ValueError):
            return date(*map(int, parts.groups()))
    raise UsageProblem(f"{name}: takes a day such as 2026-03-31 or 2026/3/31; not {value!r}.")
