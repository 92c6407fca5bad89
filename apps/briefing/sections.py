"""Lists the briefing's default sections, seeds them, and reads how the reader has arranged them."""

from typing import Any

from apps.briefing.models import Section
from apps.briefing.types import ArrangedSection

TITLES = {
    "action": "Needs you",
    "promised": "You promised",
    "waiting": "Waiting on others",
    "schedule": "Coming up",
    "money": "Money",
    "people": "People",
    "stories": "Stories",
    "radar": "Newsletters",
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


def as_arranged() -> list[ArrangedSection]:
    return [ArrangedSection(*section) for section in Section.objects.values_list("key", "title", "hidden")]
