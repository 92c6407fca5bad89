"""Skills on disk, in the Agent Skills format."""

from pathlib import Path
from typing import Any

import frontmatter
from django.conf import settings

from apps.skills.models import Skill

SKILL_FILE = "[Ss][Kk][Ii][Ll][Ll].[Mm][Dd]"


def read_package(folder: Path) -> Skill:
    document = frontmatter.loads(next(folder.glob(SKILL_FILE)).read_text("utf-8-sig"))
    references = sorted(folder.glob("references/*.[Mm][Dd]"))
    return Skill(
        name=str(document["name"]),
        description=str(document["description"]),
        instructions=document.content,
        references={f"{path.stem}.md": path.read_text("utf-8-sig") for path in references},
    )


def seed_shipped_skills(**kwargs: Any) -> None:
    """Add what is missing, and update what the reader never edited."""
    stored_skills = Skill.objects.in_bulk(field_name="name")
    for path in sorted(settings.SKILLS_FOLDER.glob(f"*/{SKILL_FILE}")):
        shipped = read_package(path.parent)
        shipped.shipped_fingerprint = shipped.fingerprint
        stored = stored_skills.get(shipped.name)
        if stored is None or (stored.is_as_shipped and stored.fingerprint != shipped.fingerprint):
            shipped.pk = stored.pk if stored else None
            shipped.save()
