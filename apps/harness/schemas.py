"""Builds JSON schemas that every model server takes, and inlines the references in pydantic's."""

from typing import Any

from apps.runs.models import Json


def record(required: list[str], **properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


def text(limit: int) -> Json:
    """Returns a string's schema, with a limit, or a small model bound to it may never close the string."""
    return {"type": "string", "maxLength": limit}


def choice(options: tuple[str, ...]) -> Json:
    return {"type": "string", "enum": list(options)}


def inlined(schema: Json) -> Json:
    """Returns a pydantic schema with its references expanded, and without titles or defaults."""

    def expand(node: Any) -> Any:
        if isinstance(node, list):
            return [expand(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return expand(schema["$defs"][node["$ref"].rpartition("/")[2]])
        return {
            key: {name: expand(field) for name, field in value.items()}
            if key == "properties"
            else expand(value)
            for key, value in node.items()
            if key not in ("$defs", "title", "default")
        }

    return dict(expand(schema))
