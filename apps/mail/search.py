"""Indexes and searches the full text of mail.

Case and accents are folded here, so that SQLite and PostgreSQL find the same.
"""

import re
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.expressions import RawSQL

from apps.mail.models import Message, SearchWords
from apps.text.folding import fold_for_search

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Scripts without spaces are indexed by the character.
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]{{1,40}}")
LONG_LINK = re.compile(r"https?://\S{60,}")
INDEXED_LENGTH = 100_000
MAX_TERMS = 20
# A word of these fields is indexed a second time behind its mark, with which no typed word can start.
FROM, TO, SUBJECT = "§f", "§t", "§s"
MATCHING = {
    "sqlite": "SELECT rowid FROM mail_search WHERE mail_search MATCH %s",
    "postgresql": "SELECT message_id FROM mail_searchwords "
    "WHERE array_to_tsvector(string_to_array(words, ' ')) @@ %s::tsquery",
}


def words_of(text: str) -> list[str]:
    distinct = text if text.isascii() else " ".join(dict.fromkeys(text.split()))  # Folding is slow.
    return list(dict.fromkeys(WORD.findall(fold_for_search(distinct))))


def searched_text(message: Any) -> str:
    text = "\n".join([message.subject, message.text, message.attached, message.signature])
    return LONG_LINK.sub("", text[:INDEXED_LENGTH])


def indexed_words(message: Any) -> str:
    names = " ".join(message.headers.get(name, "")[:2000] for name in ("to", "cc"))
    fields = {
        FROM: words_of(f"{message.sender} {message.sender_email}"),
        TO: words_of(" ".join([*message.to[:50], *message.cc[:50], names])),
        SUBJECT: words_of(message.subject),
    }
    marked = [mark + word for mark, words in fields.items() for word in words]
    return " ".join(dict.fromkeys([*fields[FROM], *fields[TO], *words_of(searched_text(message)), *marked]))


def index(messages: list[Message]) -> None:
    rows = [SearchWords(message=message, words=indexed_words(message)) for message in messages]
    SearchWords.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["message"], update_fields=["words"]
    )


def ids_with(terms: list[str], *, whole: bool = False) -> RawSQL:
    """Returns a subquery for the messages with a word that starts with each term, or with `whole` is each."""
    # A term is only letters and digits, so it cannot be read as an operator.
    if connection.vendor == "sqlite":
        expression = " ".join(f'"{term}"' + "*" * (not whole) for term in terms[:MAX_TERMS])
    else:
        expression = " & ".join(f"'{term}'" + ":*" * (not whole) for term in terms[:MAX_TERMS])
    return RawSQL(MATCHING[connection.vendor], [expression])


def newest_first() -> QuerySet[Message]:
    """Returns all messages, newest first, with their id also as `number`.

    Filtering on `number` has the database walk the dates and stop at a full page, not sort every match.
    """
    return Message.objects.order_by("-received_at", "-pk").alias(number=F("pk") + 0)


def search(query: str) -> QuerySet[Message]:
    """Returns the messages with a word that starts with each of the query's, newest first."""
    if not (terms := words_of(query[:500])):
        return newest_first().none() if query.strip() else newest_first()
    return newest_first().filter(Q(number__in=ids_with(terms)))
