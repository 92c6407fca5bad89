"""Answers a question with the messages that best match its words, when nothing else can answer it."""

from collections import defaultdict

from apps.assistant.answers import citations
from apps.mail import search
from apps.runs.models import Json
from apps.text.topics import GENERAL

SEARCH_RESULTS = 10
COMMON_FROM = 500  # A word with this many matches says nothing.


def is_search_word(word: str) -> bool:
    """Tells whether a word is worth searching for. A short word counts too, as "tax" and "Bob" do."""
    return not word.isascii() or (len(word) > 2 and word not in GENERAL)


def search_results(question: str, why: str) -> Json:
    """Answers with the messages that hold the most, and the rarest, of the question's words."""
    scores: dict[int, float] = defaultdict(float)
    for word in [word for word in search.words_of(question) if is_search_word(word)][:12]:
        found = list(search.search(word).values_list("pk", flat=True)[:COMMON_FROM])
        for pk in found:
            scores[pk] += 1 / len(found)
    best = sorted(scores, key=lambda pk: -scores[pk])[:SEARCH_RESULTS]
    said = (
        "These messages match the words of your question."
        if best
        else "A search for its words found nothing."
    )
    return {"text": f"{why} {said}", "cites": citations(best), "draft": None, "by": "search"}
