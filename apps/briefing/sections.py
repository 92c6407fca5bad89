from typing import Any

from apps.briefing.models import Section
from apps.runs.models import Json

TITLES = {
    "action": "Needs you",
    "promised": "You promised",
    "waiting": "Waiting on others",
    "schedule": "Coming up",
    "money": "Money",
    "people": "People",
    "stories": "Stories",
    "radar": "Radar",
    "fyi": "FYI",
    "second_look": "Second look",
    "suspicious": "Suspicious",
    "noise": "Noise",
}


def seed_sections(**kwargs: Any) -> None:
    stored = set(Section.objects.values_list("key", flat=True))
    for number, (key, title) in enumerate(TITLES.items(), 1):
        if key not in stored:
            Section.objects.create(key=key, title=title, position=10 * number)


def as_arranged() -> list[Json]:
    return [dict(section) for section in Section.objects.values("key", "title", "hidden")]


def shown_in(digest: Json) -> dict[str, str]:
    """Titles by key, in order. A digest need not say."""
    if "sections" not in digest:
        return TITLES
    return {section["key"]: section["title"] for section in digest["sections"] if not section["hidden"]}
