"""Wraps Python functions as tools that a model can call, and defines the skill and sandbox tools."""

import inspect
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError

from apps.core.text import printable
from apps.harness.permissions import READ, RUN, WRITE, Capability
from apps.harness.sandboxes.base import Sandbox, SandboxError
from apps.harness.schemas import inlined
from apps.runs.models import Json
from apps.skills.models import Skill

logger = logging.getLogger(__name__)


class ToolError(Exception):
    """Is raised by a tool that cannot do what was asked. The message goes back to the model."""


@dataclass(frozen=True)
class ToolResult:
    text: str
    ok: bool = True

    @classmethod
    def error(cls, message: str) -> "ToolResult":
        return cls(json.dumps({"error": message}), ok=False)


class Tool:
    """Wraps a function that a model may call. The model is shown its name, signature and docstring."""

    def __init__(
        self,
        function: Callable[..., Any],
        needs: Capability = READ,
        preview: Callable[..., str] | None = None,
    ) -> None:
        """Builds the tool's definition from the function.

        `preview` is for a tool that changes only our database: it says what a call would change.
        """
        self.preview = Tool(preview) if preview else None
        self.name, self.needs = function.__name__, needs
        self.adapter: TypeAdapter[Any] = TypeAdapter(cast(Any, function))
        self.definition = definition(self.name, inspect.getdoc(function) or "", self.adapter.json_schema())

    def call(self, arguments: str) -> ToolResult:
        try:
            value = self.adapter.validate_json(arguments or "{}")
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
            return ToolResult.error(f"Bad arguments. {'; '.join(faults)}")
        except (ToolError, SandboxError) as error:
            return ToolResult.error(str(error))
        except Exception:
            logger.exception("The tool %s failed", self.name)
            return ToolResult.error("The tool failed. Answer without it.")
        return ToolResult(
            printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        )


def definition(name: str, description: str, parameters: Json) -> Json:
    function = {"name": name, "description": description, "parameters": inlined(parameters)}
    return {"type": "function", "function": function}


def reference_tools(skills: Sequence[Skill]) -> list[Tool]:
    """Returns a tool that opens these skills' references and nothing else; none if they have none."""
    allowed = {f"{skill.name}/{name}": text for skill in skills for name, text in skill.references.items()}

    def read_reference(name: str) -> str:
        if name not in allowed:
            raise ToolError(f"You may read only {', '.join(allowed)}.")
        return str(allowed[name])

    read_reference.__doc__ = f"Read a skill's further guidance: {', '.join(allowed)}."
    return [Tool(read_reference)] if allowed else []


def sandbox_tools(sandbox: Sandbox) -> list[Tool]:
    def list_files() -> list[str]:
        """List the files in your sandbox."""
        return sandbox.files()

    def read_file(path: str) -> str:
        """Read a text file in your sandbox."""
        return sandbox.read(path).decode(errors="replace")

    def write_file(path: str, content: str) -> str:
        """Write a text file in your sandbox, replacing any of that name."""
        sandbox.write(path, content.encode())
        return "Written."

    def run_command(command: list[str]) -> Json:
        """Run a program in your sandbox, given as its name and arguments. There is no shell."""
        done = sandbox.run(command)
        return {"status": done.status, "output": done.output.decode(errors="replace")}

    tools = [Tool(list_files), Tool(read_file), Tool(write_file, WRITE)]
    return [*tools, Tool(run_command, RUN)] if sandbox.can_run else tools
