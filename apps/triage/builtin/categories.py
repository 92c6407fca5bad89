"""Picks a message's category, such as work or newsletter, from those that fit its kind of sender."""

from apps.text.linear import Features, Trained

CATEGORY = Trained(__file__, "category")
BY_WRITER = {
    "person": ("work", "personal"),
    "notice": ("notification", "security", "travel", "work"),
    "mailing": ("newsletter", "other", "notification"),
}


def category_of(features: Features, writer: str, *, has_meeting: bool) -> str:
    chances = CATEGORY.chances(features)
    return max([*BY_WRITER[writer], *["meeting"] * has_meeting], key=chances.__getitem__)
