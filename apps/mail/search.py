"""Full-text search. Words are folded here, so both databases find the same messages."""

import re
import unicodedata
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.expressions import RawSQL

from apps.mail.models import Message, SearchWords

ACCENT = re.compile("[\u0300-\u036f]")
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # scripts without spaces are indexed by the character
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]{{1,40}}")
LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
LONG_LINK = re.compile(r"https?://\S{60,}")
INDEXED_LENGTH = 100_000
MAX_TERMS = 20
MATCHING = {
    "sqlite": "SELECT rowid FROM mail_search WHERE mail_search MATCH %s",
    "postgresql": "SELECT message_id FROM mail_searchwords "
    "WHERE array_to_tsvector(string_to_array(words, ' ')) @@ %s::tsquery",
}


def words_of(text: str) -> list[str]:
    folded = text.casefold()
    if not folded.isascii():
        folded = " ".join(dict.fromkeys(folded.split()))  # folding is slow, and most words repeat
        folded = ACCENT.sub("", unicodedata.normalize("NFKD", folded)).casefold().translate(LETTERS)
    return list(dict.fromkeys(WORD.findall(folded)))


def indexed_words(message: Any) -> str:
    parts = [message.sender, message.sender_email, *message.to[:50], message.subject, message.text]
    text = "\n".join([*parts, message.attached, message.signature])[:INDEXED_LENGTH]
    return " ".join(words_of(LONG_LINK.sub("", text)))


def index(messages: list[Message]) -> None:
    rows = [SearchWords(message=message, words=indexed_words(message)) for message in messages]
    SearchWords.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["message"], update_fields=["words"]
    )


def search(query: str) -> QuerySet[Message]:
    """Messages with a word that starts with each of the query's, newest first."""
    messages = Message.objects.order_by("-received_at", "-pk")
    if not (terms := words_of(query[:500])[:MAX_TERMS]):
        return messages.none() if query.strip() else messages
    # A term is only letters and digits, so it cannot be read as an operator.
    if connection.vendor == "sqlite":
        expression = " ".join(f'"{term}"*' for term in terms)
    else:
        expression = " & ".join(f"'{term}':*" for term in terms)
    # Adding 0 has the database walk the dates and stop at a full page, not fetch and sort every match.
    matching = RawSQL(MATCHING[connection.vendor], [expression])
    return messages.alias(number=F("pk") + 0).filter(number__in=matching)
