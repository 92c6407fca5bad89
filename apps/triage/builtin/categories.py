"""Decides a message's category, among those that its writer can have."""

from apps.text.linear import Trained
from apps.triage.builtin.reading import Reading
from apps.triage.builtin.writers import writer_features

CATEGORY = Trained(__file__, "category")
BY_WRITER = {
    "person": ("work", "personal"),
    "notice": ("notification", "security", "travel", "work"),
    "mailing": ("newsletter", "other", "notification"),
}


def category_of(reading: Reading, writer: str, *, has_meeting: bool) -> str:
    chances = CATEGORY.chances(writer_features(reading))
    return max([*BY_WRITER[writer], *["meeting"] * has_meeting], key=chances.__getitem__)
