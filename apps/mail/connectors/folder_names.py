"""Guesses a folder's role from its name, for sources that do not say what each is for."""

import re

from apps.text.lexicon import either

ROLES = ("inbox", "sent", "archive", "all", "drafts", "trash", "junk")
USUAL_NAMES = {role: either(f"folders.{role}") for role in ROLES}


def role_by_name(name: str) -> str | None:
    name = re.sub(r"(?i)^inbox[./]|^\[[^\]]*\]/", "", name)
    return next((role for role, pattern in USUAL_NAMES.items() if re.fullmatch(pattern, name, re.I)), None)
