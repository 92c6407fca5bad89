"""Shapes a digest for the briefing's template."""

from itertools import takewhile

from apps.briefing.outline import own_category, tally, warnings
from apps.briefing.sections import shown_in
from apps.runs.models import Json

FYI_UNFOLDED = 8
NARROW = ("waiting", "schedule", "money")


def columns(digest: Json) -> dict[str, list[tuple[str, str]]]:
    """The first run of narrow sections stands beside the others, so the markup keeps the reader's order."""
    sections = list(shown_in(digest).items())
    first = list(takewhile(lambda section: section[0] not in NARROW, sections))
    aside = list(takewhile(lambda section: section[0] in NARROW, sections[len(first) :]))
    return {"first": first, "aside": aside, "rest": sections[len(first) + len(aside) :]}


def page_of(digest: Json) -> Json:
    messages = {message["id"]: message for message in digest["messages"]}
    today = digest["generated_at"][:10]

    def cards(section: str) -> list[Json]:
        return [
            {
                **card,
                "about": [messages[pk] for pk in [*card["messages"], *card["cites"]]],
                "category": own_category(messages[[*card["messages"], *card["cites"]][0]]),
                "overdue": (card.get("deadline") or today) < today,
            }
            for card in digest[section]
        ]

    sections = {name: cards(name) for name in ("action", "people", "stories", "radar", "fyi", "suspicious")}
    # Cards that a rule surfaces come first, and none of them is folded.
    unfolded = max(FYI_UNFOLDED, sum(card["surfaced"] for card in sections["fyi"]))
    noise: dict[str, list[Json]] = {}
    suspicious = {pk for card in digest["suspicious"] for pk in card["messages"]}
    for message in digest["messages"]:
        if message["bucket"] == "noise" and message["id"] not in suspicious:
            noise.setdefault(message["sender"], []).append(message)
    return {
        "digest": digest,
        "tally": tally(digest),
        "warnings": warnings(digest),
        "columns": columns(digest),
        **sections,
        "fyi": sections["fyi"][:unfolded],
        "folded_fyi": sections["fyi"][unfolded:],
        "second_look": [message for message in digest["messages"] if message["unsure"]],
        "closed": [message for message in digest["messages"] if message["closed"]],
        "noise": sorted(noise.items(), key=lambda group: -len(group[1])),
    }
