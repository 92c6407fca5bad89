import inspect
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from apps.harness.schemas import inlined
from apps.runs.models import Json
from apps.skills.models import Skill

logger = logging.getLogger(__name__)


class ToolError(Exception):
    """The message goes back to the model."""


@dataclass(frozen=True)
class ToolResult:
    text: str
    ok: bool = True

    @classmethod
    def error(cls, message: str) -> "ToolResult":
        return cls(json.dumps({"error": message}), ok=False)


class Tool:
    """A function that a model may call. Its name, signature and docstring are what the model is shown."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = function.__name__
        self.adapter: TypeAdapter[Any] = TypeAdapter(cast(Any, function))
        self.definition = definition(self.name, inspect.getdoc(function) or "", self.adapter.json_schema())

    def call(self, arguments: str) -> ToolResult:
        try:
            value = self.adapter.validate_json(arguments or "{}")
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
            return ToolResult.error(f"Bad arguments. {'; '.join(faults)}")
        except ToolError as error:
            return ToolResult.error(str(error))
        except Exception:
            logger.exception("The tool %s failed", self.name)
            return ToolResult.error("The tool failed. Answer without it.")
        return ToolResult(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def definition(name: str, description: str, parameters: Json) -> Json:
    function = {"name": name, "description": description, "parameters": inlined(parameters)}
    return {"type": "function", "function": function}


def reference_tools(skills: Sequence[Skill]) -> list[Tool]:
    """A tool that opens these skills' references and nothing else; none if they have none."""
    allowed = {f"{skill.name}/{name}": text for skill in skills for name, text in skill.references.items()}

    def read_reference(name: str) -> str:
        if name not in allowed:
            raise ToolError(f"You may read only {', '.join(allowed)}.")
        return str(allowed[name])

    read_reference.__doc__ = f"Read a skill's further guidance: {', '.join(allowed)}."
    return [Tool(read_reference)] if allowed else []
