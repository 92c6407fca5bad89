"""Stores the skills that come with Nexo Mail, and compares and resets the edited ones."""

from difflib import unified_diff
from typing import Any

from django.conf import settings

from apps.core.errors import UsageProblem
from apps.skills.models import Skill
from apps.skills.packages import as_files, read_package


def shipped_skill(name: str) -> Skill | None:
    folder = settings.SKILLS_FOLDER / name
    if not folder.is_dir():
        return None
    skill = read_package(folder)
    skill.shipped_fingerprint = skill.fingerprint
    return skill


def seed_shipped_skills(**kwargs: Any) -> None:
    """Adds the shipped skills that are missing, and updates those that the reader never edited."""
    stored_skills = Skill.objects.in_bulk(field_name="name")
    for shipped in filter(
        None, (shipped_skill(path.name) for path in sorted(settings.SKILLS_FOLDER.iterdir()))
    ):
        stored = stored_skills.get(shipped.name)
        if stored is None or (stored.is_as_shipped and stored.fingerprint != shipped.fingerprint):
            replace(stored, shipped, "As shipped")


def replace(stored: Skill | None, new: Skill, why: str) -> None:
    """Saves a new skill in place of the stored one, if there is one.

    The stored skill keeps its attachments, and its text stays in the history.
    """
    if stored:
        new.pk, new.shipped_fingerprint = stored.pk, new.shipped_fingerprint or stored.shipped_fingerprint
        keep_in_history(stored)
    new._change_reason = why  # type: ignore[attr-defined]
    new.save()


def keep_in_history(stored: Skill) -> None:
    """Saves a first history entry if there is none, since a skill may be older than the history table."""
    if not stored.history.exists():
        Skill.objects.get(pk=stored.pk).save()


def original_of(skill: Skill) -> Skill:
    if shipped := shipped_skill(skill.name):
        return shipped
    raise UsageProblem(f"{skill} is your own skill, so there is no shipped version of it.")


def reset(skill: Skill) -> None:
    replace(skill, original_of(skill), "Reset to shipped")


def edit_status(skill: Skill) -> str:
    if not (shipped := shipped_skill(skill.name)):
        return "your own"
    if skill.fingerprint == shipped.fingerprint:
        return "as shipped"
    return "edited" if skill.shipped_fingerprint == shipped.fingerprint else "edited; a newer one has shipped"


def difference(skill: Skill) -> str:
    """Returns what a reset would change, as a unified diff."""
    yours, shipped = as_files(skill), as_files(original_of(skill))
    lines: list[str] = []
    for path in sorted(yours.keys() | shipped.keys()):
        old, new = (files.get(path, b"").decode(errors="replace").splitlines() for files in (yours, shipped))
        lines += unified_diff(old, new, f"yours/{path}", f"shipped/{path}", lineterm="")
    return "\n".join(lines)
