"""Tests the shipped skills, and what an upgrade does to them."""

import pytest

from apps.core.errors import Problem
from apps.harness.llm import estimate_tokens
from apps.skills.models import Skill, skills_named
from apps.skills.shipped import seed_shipped_skills

pytestmark = pytest.mark.usefixtures("database")


def test_the_shipped_skills_are_valid_and_short():
    skills = Skill.objects.all()
    assert [skill.name for skill in skills] == [
        "dashboard-designer",
        "email-triage",
        "financial-summary",
        "inbox-synthesis",
        "interest-radar",
    ]
    for skill in skills:
        skill.full_clean()
        assert estimate_tokens(skill.instructions) < 500


def test_an_upgrade_updates_only_what_the_reader_never_edited(settings, tmp_path):
    Skill.objects.filter(name="email-triage").update(instructions="My own way.")
    for name in ("email-triage", "interest-radar"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "SKILL.md").write_text(
            f"\ufeff---\r\nname: {name}\r\ndescription: New.\r\n---\r\nBetter."
        )
    settings.SKILLS_FOLDER = tmp_path
    seed_shipped_skills()
    assert [skill.instructions for skill in skills_named(["email-triage", "interest-radar"])] == [
        "My own way.",
        "Better.",
    ]


def test_a_missing_skill_is_named():
    with pytest.raises(Problem, match="tea-leaves"):
        skills_named(["email-triage", "tea-leaves"])
