"""Defines the Skill model, which holds instructions that an agent follows."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Sequence

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, RegexValidator
from django.db import models
from simple_history.models import HistoricalRecords

from apps.core.errors import Problem
from apps.core.text import printable

MAX_INSTRUCTIONS = 20_000  # It is counted in characters.
MAX_CATEGORIES = 20
CATEGORY_NAME = re.compile(r"\w[\w -]{0,31}")
REFERENCE_NAME = re.compile(r"(\w[\w .()-]*/)*\w[\w .()-]*\.(md|txt)")


class Skill(models.Model):
    """Holds instructions that an agent follows. A skill never grants it a tool or a permission."""

    name = models.CharField(
        max_length=64,
        unique=True,
        validators=[
            RegexValidator(
                r"\A[a-z0-9]+(-[a-z0-9]+)*\Z", "A skill's name is lowercase letters, digits and hyphens."
            )
        ],
        help_text="Such as school-mail.",
    )
    description = models.CharField(max_length=1024, help_text="What the skill is for, and when.")
    instructions = models.TextField(
        validators=[MaxLengthValidator(MAX_INSTRUCTIONS)],
        help_text="The model reads this with every batch, so keep it short. An edit applies to new mail.",
    )
    categories = models.TextField(
        blank=True,
        default="",
        help_text="Categories that it adds, one a line, like “school: anything from the children's school”.",
    )
    references = models.JSONField(  # It holds each text by its file name.
        default=dict, blank=True, help_text="Further guidance, which the model opens only when it needs it."
    )
    compatibility = models.CharField(
        max_length=500, blank=True, default="", help_text="What it needs of its surroundings, if anything."
    )
    # The rest of the frontmatter is kept for export. `allowed-tools` is among it, and has no effect.
    frontmatter = models.JSONField(default=dict, editable=False)
    # These are scripts and assets, in base64 by path. They come only from a package on disk.
    files = models.JSONField(default=dict, editable=False)
    shipped_fingerprint = models.CharField(max_length=64, blank=True, editable=False)
    history = HistoricalRecords(excluded_fields=["files", "shipped_fingerprint"])

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.instructions = plain(self.instructions).strip()
        self.references = {name: plain(text) for name, text in self.references.items()}
        categories = self.added_categories
        if len(categories) > MAX_CATEGORIES or not all(map(CATEGORY_NAME.fullmatch, categories)):
            message = (
                f"Give at most {MAX_CATEGORIES} categories, each a word or two, then a colon and its meaning."
            )
            raise ValidationError({"categories": message})
        self.categories = "\n".join(f"{name}: {text}".rstrip(": ") for name, text in categories.items())
        for name in self.references:
            if not REFERENCE_NAME.fullmatch(name):
                raise ValidationError({"references": f"{name!r} is no name for one; write it like notes.md."})

    @property
    def added_categories(self) -> dict[str, str]:
        """Returns the meaning of each category that the skill adds, by name."""
        added = {}
        for line in re.split(r"[\n;]", self.categories):
            names, _, meaning = line.partition(":")
            for name in filter(str.strip, names.split(",")):
                added[name.strip("-* \t\r").lower()] = meaning.strip()
        return added

    @property
    def packaged_files(self) -> dict[str, bytes]:
        return {path: base64.b64decode(content) for path, content in self.files.items()}

    @property
    def fingerprint(self) -> str:
        # Browsers send line ends as CRLF; saving a form unchanged is no edit.
        content = [self.description, self.instructions.strip().splitlines(), self.references]
        # Extras count only where there are any, so that a fingerprint stored without them still matches.
        if any(extras := [self.categories, self.compatibility, self.frontmatter, self.files]):
            content.append(extras)
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()

    @property
    def is_as_shipped(self) -> bool:
        return self.fingerprint == self.shipped_fingerprint


def plain(text: str) -> str:
    return printable("\n".join(text.splitlines())).strip() + "\n" if text.strip() else ""


def skills_named(names: Sequence[str]) -> list[Skill]:
    found = Skill.objects.in_bulk(names, field_name="name")
    if missing := [name for name in names if name not in found]:
        raise Problem(
            f"The skill {missing[0]} is missing; add it under Settings, or with `nexo-mail skill import`."
        )
    return [found[name] for name in dict.fromkeys(names)]


def version_of(skills: Iterable[Skill]) -> str:
    return hashlib.sha256("".join(skill.fingerprint for skill in skills).encode()).hexdigest()[:12]
