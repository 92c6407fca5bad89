"""Exports the reader's rules and skills to a folder, and imports them again."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic import ValidationError as ShapeError

from apps.core.errors import Problem
from apps.core.text import counted
from apps.harness.agent import AGENTS
from apps.harness.models import AgentSkill
from apps.mail.models import Source
from apps.skills import shipped
from apps.skills.models import Skill
from apps.skills.packages import as_text, read_package, write_package
from apps.triage.models import SenderRule, SourceSkill

RULES, USES, SKILLS = "rules.json", "skill-uses.json", "skills"
MAX_BYTES = 2_000_000


class ExportedRule(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    match: str
    pattern: str
    effect: str
    financial: bool = False
    currency: str = ""


class SkillUse(BaseModel):
    agents: list[str] = []
    inboxes: list[str] = []
    unedited: str = ""  # This is its fingerprint, if it was as shipped.


def export(folder: Path) -> None:
    uses = {}
    for skill in Skill.objects.all():
        write_package(skill, folder / SKILLS)
        uses[skill.name] = SkillUse(
            agents=list(skill.agentskill_set.values_list("agent", flat=True)),
            inboxes=list(skill.sourceskill_set.values_list("source__name", flat=True)),
            unedited=skill.fingerprint if skill.is_as_shipped else "",
        ).model_dump()
    for name, value in {
        RULES: list(SenderRule.objects.values(*ExportedRule.model_fields)),
        USES: uses,
    }.items():
        (folder / name).write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")


@transaction.atomic
def import_from(folder: Path, warn: Callable[[str], None]) -> str:
    """Imports all of the folder or none of it, and returns what changed.

    What the folder does not name stays as it is.
    """
    if not ((folder / RULES).is_file() or (folder / SKILLS).is_dir()):
        raise Problem(f"{folder} holds no {RULES} and no {SKILLS} folder; give one that `export` wrote.")
    rules, uses = (
        read(folder / RULES, list[ExportedRule]) or [],
        read(folder / USES, dict[str, SkillUse]) or {},
    )
    packages = (path for path in sorted(folder.glob(f"{SKILLS}/[!._]*")) if path.is_dir())
    skills = [read_package(path, warn) for path in packages]
    new_skills = sum(import_skill(skill, uses.get(skill.name, SkillUse()), warn) for skill in skills)
    new_rules = sum(import_rule(rule, f"{folder / RULES}, rule {n}") for n, rule in enumerate(rules, 1))
    of_rules, of_skills = counted(len(rules), "rule"), counted(len(skills), "skill")
    return f"Added or changed {new_rules} of {of_rules} and {new_skills} of {of_skills}."


def read(path: Path, shape: Any) -> Any:
    if not path.is_file():
        return None
    if path.stat().st_size > MAX_BYTES:
        raise Problem(f"{path} is too large: it may be 2 MB at most.")
    try:
        return TypeAdapter(shape).validate_json(as_text(path, path.read_bytes()))
    except ShapeError as error:
        fault = error.errors()[0]
        place = (f"rule {part + 1}" if isinstance(part, int) else part for part in fault["loc"])
        raise Problem(f"{', '.join([str(path), *place])}: {fault['msg']}.") from None


def import_rule(given: ExportedRule, where: str) -> bool:
    rule = SenderRule(**given.model_dump() | {"match": given.match.lower(), "effect": given.effect.lower()})
    try:
        rule.full_clean(validate_constraints=False)
    except ValidationError as error:
        faults = (f"{field}: {' '.join(messages)}" for field, messages in error.message_dict.items())
        raise Problem(f"{where}, {' '.join(faults)}") from None
    if SenderRule.objects.filter(
        **{name: getattr(rule, name) for name in ExportedRule.model_fields}
    ).exists():
        return False
    rule.pk = (
        SenderRule.objects.filter(match=rule.match, pattern=rule.pattern).values_list("pk", flat=True).first()
    )
    rule.save()
    return True


def import_skill(skill: Skill, use: SkillUse, warn: Callable[[str], None]) -> bool:
    stored = Skill.objects.filter(name=skill.name).first()
    # A skill that was never edited holds nothing of the reader's, and may be older than the one here.
    is_new = not stored or skill.fingerprint not in (stored.fingerprint, use.unedited)
    if is_new:
        shipped.replace(stored, skill, "Imported")
    row = Skill.objects.get(name=skill.name)
    for agent in use.agents:
        if agent in AGENTS:
            AgentSkill.objects.get_or_create(skill=row, agent=agent)
        else:
            warn(f"{skill} was for the agent {agent}, which is not here.")
    for name in use.inboxes:
        if source := Source.objects.filter(name=name).first():
            SourceSkill.objects.get_or_create(skill=row, source=source)
        else:
            warn(f"{skill} was for the inbox {name}, which is not here. Add that, and import again.")
    return is_new
