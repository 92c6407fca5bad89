import hashlib
import json
from collections.abc import Iterable, Sequence

from django.core.validators import RegexValidator
from django.db import models

from apps.core.errors import Problem


class Skill(models.Model):
    """Instructions that an agent follows. A skill never grants it a tool or a permission."""

    name = models.CharField(
        max_length=64,
        unique=True,
        validators=[
            RegexValidator(r"\A[a-z0-9]+(-[a-z0-9]+)*\Z", "Use lowercase letters, digits and hyphens.")
        ],
    )
    description = models.CharField(max_length=1024, help_text="What the skill is for, and when.")
    instructions = models.TextField(
        help_text="The model reads this with every batch, so keep it short. An edit applies to new mail."
    )
    references = models.JSONField(default=dict, editable=False)  # text by file name, read on demand
    shipped_fingerprint = models.CharField(max_length=64, blank=True, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    @property
    def fingerprint(self) -> str:
        # Browsers send line ends as CRLF; saving a form unchanged is no edit.
        content = [self.description, self.instructions.strip().splitlines(), self.references]
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @property
    def is_as_shipped(self) -> bool:
        return self.fingerprint == self.shipped_fingerprint


def skills_named(names: Sequence[str]) -> list[Skill]:
    found = Skill.objects.in_bulk(names, field_name="name")
    if missing := [name for name in names if name not in found]:
        raise Problem(f"The skill {missing[0]} is missing; restart Nexo Mail to restore the shipped skills.")
    return [found[name] for name in dict.fromkeys(names)]


def version_of(skills: Iterable[Skill]) -> str:
    return hashlib.sha256("".join(skill.fingerprint for skill in skills).encode()).hexdigest()[:12]
