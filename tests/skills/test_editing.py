"""Tests editing a skill in the admin, and giving one to a single source."""

import shutil

import pytest

from apps.mail.models import Source
from apps.skills.models import Skill
from tests.support.mail import Inbox, by_subject

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("database")]

ADMIN = "/admin/skills/skill"


def form(skill, **changes):
    return {
        "name": skill.name,
        "description": skill.description,
        "instructions": skill.instructions.replace("\n", "\r\n"),
        "compatibility": skill.compatibility,
        "references-name": [*skill.references, ""],
        "references-text": [*(text.replace("\n", "\r\n") for text in skill.references.values()), ""],
        **{
            f"{kind}skill_set-{count}_FORMS": 0
            for kind in ("agent", "source")
            for count in ("TOTAL", "INITIAL")
        },
        **changes,
    }


def test_an_edit_is_validated_kept_in_history_and_can_be_reverted_or_reset(reader):
    skill = Skill.objects.get(name="email-triage")
    page = f"{ADMIN}/{skill.pk}/change/"
    assert reader.post(page, form(skill)).status_code == 302
    assert Skill.objects.get(pk=skill.pk).is_as_shipped
    assert "required" in reader.post(page, form(skill, instructions=" ")).text
    assert "a word or two" in reader.post(page, form(skill, categories="<b>: bold")).text

    reader.post(page, form(skill, instructions="My <own> way."))
    assert "-My &lt;own&gt; way." in reader.get(page).text
    reader.post(page, form(skill, instructions="My <own> way.", _reset="1"))
    assert Skill.objects.get(pk=skill.pk).is_as_shipped
    mine = skill.history.get(instructions="My <own> way.")
    revert = f"{ADMIN}/{skill.pk}/history/{mine.pk}/"
    assert revert in reader.get(f"{ADMIN}/{skill.pk}/history/").text
    assert "My &lt;own&gt; way." in reader.get(revert).text
    reader.post(revert, form(mine))
    assert Skill.objects.get(pk=skill.pk).instructions == "My <own> way."
    assert reader.post(f"{ADMIN}/{skill.pk}/delete/", {"post": "yes"}).status_code == 403


def test_an_upgrade_shows_its_difference_from_an_edited_skill(cli, settings, tmp_path):
    Skill.objects.filter(name="interest-radar").update(instructions="Mine.")
    settings.SKILLS_FOLDER = shutil.copytree(settings.SKILLS_FOLDER, tmp_path / "skills")
    with (tmp_path / "skills/interest-radar/SKILL.md").open("a") as file:
        file.write("Newer advice.\n")
    assert "a newer one has shipped" in cli("check").out
    assert {"-Mine.", "+Newer advice."} <= set(cli("skill", "diff", "interest-radar").out.splitlines())
    assert Skill.objects.get(name="interest-radar").instructions == "Mine."
    cli("skill", "reset", "interest-radar")
    assert Skill.objects.get(name="interest-radar").instructions.endswith("Newer advice.")


def test_a_skill_for_one_source_adds_a_category_there(reader, triage, model, inbox, tmp_path, monkeypatch):
    other = Inbox(tmp_path / "other")
    with monkeypatch.context() as patch:
        patch.delenv("NEXO_MAIL_MODEL")
        inbox.add("Trip")
        other.add("Report")
        triage(inbox.path, other.path)
    attach = {"sourceskill_set-TOTAL_FORMS": 1, "sourceskill_set-0-source": Source.objects.first().pk}
    skill = Skill(name="school-mail", description="School.", instructions="Mind the school.")
    assert (
        reader.post(f"{ADMIN}/add/", form(skill, categories="School: from teachers", **attach)).status_code
        == 302
    )
    model.judges_with(category="school")
    messages = by_subject(triage(inbox.path, other.path))
    assert messages["Trip"]["category"] == "school" != messages["Report"]["category"]
    prompts = {batch.mail[0]["subject"]: batch.body["messages"][0]["content"] for batch in model.batches}
    assert "school (from teachers)" in prompts["Trip"]
    assert "school" not in prompts["Report"]
