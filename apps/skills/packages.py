"""Reads and writes skills on disk, in the Agent Skills format."""

import base64
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import yaml
from django.core.exceptions import ValidationError
from frontmatter.default_handlers import YAMLHandler

from apps.core.errors import Problem
from apps.core.text import printable
from apps.skills.models import REFERENCE_NAME, Skill

MAX_FILES = 200
MAX_BYTES = 2_000_000
MAX_FRONTMATTER = 20_000  # It is counted in characters.
KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
LITTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")


def read_package(folder: Path, warn: Callable[[str], None] = lambda warning: None) -> Skill:
    """Reads a skill's folder into an unsaved Skill. Raises Problem for a package that cannot be used."""
    try:
        files = read_files(folder)
    except OSError as error:
        raise Problem(f"{error.filename} cannot be read ({error.strerror}).") from None
    main = next((path for path in files if path.lower() == "skill.md"), None)
    if not main:
        raise Problem(f"{folder} holds no SKILL.md; give the folder of one skill.")
    head, body = split(folder / main, as_text(folder / main, files.pop(main)))
    if unknown := sorted(head.keys() - KEYS):
        warn(f"Left out {', '.join(unknown)}: the format has no such key. Your own keys go under metadata.")
    if "allowed-tools" in head:
        warn("allowed-tools has no effect: a skill never grants a permission.")
    name = "-".join(head.get("name", folder.resolve().name).lower().replace("_", " ").split())
    if {head.get("name"), folder.resolve().name} != {name}:
        warn(f"The skill is named {name}; its folder and its `name` should both be that.")
    metadata = head.get("metadata", {})
    skill = Skill(
        name=name,
        description=" ".join(head.get("description", "").split()),
        instructions=body,
        categories=metadata.pop("categories", ""),
        compatibility=head.get("compatibility", ""),
        frontmatter={key: head[key] for key in ("license", "metadata", "allowed-tools") if head.get(key)},
    )
    for path, content in files.items():
        if reference := reference_name(path):
            skill.references[reference] = as_text(folder / path, content)
        else:
            skill.files[path] = base64.b64encode(content).decode()
    try:
        skill.full_clean(validate_unique=False)
    except ValidationError as error:
        faults = (f"{field}: {' '.join(messages)}" for field, messages in error.message_dict.items())
        raise Problem(f"{folder / main} is no valid skill. {' '.join(faults)}") from None
    return skill


def read_files(folder: Path) -> dict[str, bytes]:
    if not folder.is_dir():
        raise Problem(f"{folder} is no folder; give the folder that holds SKILL.md.")
    files: dict[str, bytes] = {}
    size = 0
    for path in walk(folder):
        if path.is_symlink() or not path.is_file():
            raise Problem(f"{path} is a link or a special file; put a plain copy in its place.")
        size += path.stat().st_size
        if size > MAX_BYTES or len(files) == MAX_FILES:
            raise Problem(f"{folder} is too large: a skill is at most {MAX_FILES} files and 2 MB.")
        files[printable(path.relative_to(folder).as_posix())] = path.read_bytes()
    return files


def walk(folder: Path) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if not entry.name.startswith(".") and entry.name not in LITTER:
            yield from walk(Path(entry)) if entry.is_dir(follow_symlinks=False) else [Path(entry)]


def reference_name(path: str) -> str | None:
    folder, _, name = path.partition("/")
    stem, _, extension = name.rpartition(".")
    name = f"{stem}.{extension.lower()}"
    return name if folder.lower() == "references" and REFERENCE_NAME.fullmatch(name) else None


def as_text(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Problem(f"{path} is not UTF-8; save it with that encoding.") from None


def split(path: Path, text: str) -> tuple[dict[str, Any], str]:
    handler, text = YAMLHandler(), printable("\n".join(text.splitlines())).strip() + "\n"
    try:
        source, body = handler.split(text) if handler.detect(text) else ("", "")
        # Every value is read as text, so that version 1.10 stays 1.10.
        head = yaml.load(source, yaml.BaseLoader) if len(source) <= MAX_FRONTMATTER else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Problem(
            f"{path}, line {line}, is not YAML ({error.problem}); put a value with a colon in quotes."
        ) from None
    except (ValueError, RecursionError, yaml.YAMLError):
        head = None
    if not isinstance(head, dict):
        raise Problem(f"{path} must start with a few lines between two ---, with its name and description.")
    head = {key: as_line(value) for key, value in head.items() if value}
    if isinstance(metadata := head.pop("metadata", {}), dict):
        metadata = {key: as_line(value) for key, value in metadata.items()}
        if all(
            isinstance(value, str) for value in [*(head.get(key, "") for key in KEYS), *metadata.values()]
        ):
            return {**head, "metadata": metadata}, body
    raise Problem(f"In {path}, each value must be text, and metadata a list of `key: text` lines.")


def as_line(value: Any) -> Any:
    """Joins a list of strings with commas, since people write tools and categories as YAML lists too."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    return value


def as_files(skill: Skill) -> dict[str, bytes]:
    metadata = {
        **skill.frontmatter.get("metadata", {}),
        "categories": "; ".join(skill.categories.splitlines()),
    }
    values = {
        **skill.frontmatter,
        "name": skill.name,
        "description": skill.description,
        "compatibility": skill.compatibility,
        "metadata": {key: value for key, value in sorted(metadata.items()) if value},
    }
    head = {key: values[key] for key in KEYS if values.get(key)}
    source = yaml.safe_dump(head, allow_unicode=True, sort_keys=False, width=2000)
    return {
        "SKILL.md": f"---\n{source}---\n{skill.instructions}\n".encode(),
        **{f"references/{name}": text.encode() for name, text in skill.references.items()},
        **skill.packaged_files,
    }


def write_package(skill: Skill, parent: Path) -> Path:
    folder = parent / skill.name
    try:
        folder.mkdir(parents=True)
        for name, content in as_files(skill).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise Problem(f"{folder} cannot be written ({error.strerror}); choose another folder.") from None
    return folder
