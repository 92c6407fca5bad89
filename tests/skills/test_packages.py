"""Tests importing and exporting skills as packages on disk."""

import pytest

from apps.skills.models import Skill
from apps.skills.packages import read_package

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("database")]


def test_every_shipped_skill_survives_export_and_import(cli, tmp_path):
    for skill in Skill.objects.all():
        assert cli("skill", "export", skill.name, tmp_path).status == 0
        assert read_package(tmp_path / skill.name).fingerprint == skill.fingerprint
    assert "File exists" in cli("skill", "export", skill.name, tmp_path).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("No frontmatter.", "between two ---"),
        ("---\nname: mine\n---\nText.", "description"),
        ("---\nname: mine\ndescription: Use when: x\n---\nText.", "line 3, is not YAML"),
        ("---\nname: ../mine\ndescription: Mine.\n---\nText.", "lowercase letters"),
        ("---\nname: mine\ndescription: {a: b}\n---\nText.", "must be text"),
        ("---\nname: mine\ndescription: Mine.\n---\n" + "x" * 2_000_000, "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_package_is_refused_with_its_cause(cli, tmp_path, text, cause):
    (tmp_path / "SKILL.md").write_text(text)
    refused = cli("skill", "import", tmp_path)
    assert (refused.status, cause in refused.err) == (1, True)
    assert Skill.objects.count() == 5


def test_a_package_cannot_bring_in_a_file_from_elsewhere(cli, tmp_path):
    (tmp_path / "mine/references").mkdir(parents=True)
    (tmp_path / "mine/SKILL.md").write_text("---\nname: mine\ndescription: Mine.\n---\nText.")
    (tmp_path / "private").write_text("Private.")
    (tmp_path / "mine/references/notes.md").symlink_to(tmp_path / "private")
    assert "is a link" in cli("skill", "import", tmp_path / "mine").err


def test_a_skill_saved_on_windows_is_the_same_skill(tmp_path):
    files = {
        "SKILL.md": "---\nname: mine\ndescription: Mine.\n---\nOne.\nTwo.\n",
        "references/a.md": "Ä\nB\n",
    }
    for name, text in files.items():
        for path, data in {
            tmp_path / "clean" / name: text.encode(),
            (tmp_path / "saved" / name).with_suffix(".MD"): text.replace("\n", "\r\n").encode("utf-8-sig"),
        }.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    clean, saved = (read_package(tmp_path / name) for name in ("clean", "saved"))
    assert (saved.instructions, saved.references) == (clean.instructions, {"a.md": "Ä\nB\n"})
