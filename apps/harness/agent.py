"""Defines the Agent, Budget and Assignment dataclasses, and the registry of agents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from apps.harness.models import AgentSkill
from apps.harness.permissions import Permissions
from apps.harness.tools import Tool
from apps.harness.workspace import Workspace
from apps.runs.models import Json
from apps.skills.models import Skill, skills_named

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Budget:
    """Holds the most that one conversation may spend."""

    turns: int = 4
    tool_calls: int = 4
    tokens: int = 40_000
    seconds: float = 900


@dataclass(frozen=True)
class Agent:
    name: str
    instructions: str
    answer_schema: Json | None = None  # Without one, the agent answers in plain text.
    skills: Sequence[str] = ()
    tools: Sequence[Tool] = ()
    budget: Budget = Budget()
    permissions: Permissions = field(default_factory=Permissions)
    workspace: Workspace = field(default_factory=Workspace)
    drafts: Sequence[Skill] = ()  # These unsaved skills replace their namesakes, or follow the others.

    def derive(self, name: str, *, add_skills: Sequence[str] = (), **changes: Any) -> "Agent":
        """Returns another agent like this one.

        `add_skills=` adds to its skills, and `skills=` replaces them.
        """
        derived = replace(self, name=name, **changes)
        return replace(derived, skills=tuple(dict.fromkeys([*derived.skills, *add_skills])))

    def load_skills(self) -> list[Skill]:
        """Returns the agent's own skills, then those that the reader attached to it, each once."""
        attached = AgentSkill.objects.filter(agent=self.name).values_list("skill__name", flat=True)
        skills = [*skills_named([*self.skills, *attached]), *self.drafts]
        return list({skill.name: skill for skill in skills}.values())


@dataclass(frozen=True)
class Assignment(Generic[Answer]):
    """Describes one piece of work for an agent."""

    prompt: str
    # This turns a reply's JSON values (or a plain-text agent's text) into the answer, or raises ValueError.
    read_answer: Callable[[list[Any]], Answer]
    reply_tokens: int  # This much room is kept free for the answer.
    tools: tuple[Tool, ...] = ()  # These are offered beside the agent's own.
    # This tighter schema constrains replies. It is not part of the prompt, so it spoils no prompt cache.
    exact_schema: Json | None = None
    labels: Json = field(default_factory=dict)  # These are added to each event.
    needs_tools: bool = False  # If set, a model that takes no tools raises FeatureRefused.
    files: Mapping[str, bytes] = field(default_factory=dict)  # These are put in the sandbox first.


AGENTS: dict[str, Agent] = {}


def register(agent: Agent) -> Agent:
    """Registers an agent, so that the reader can give it a model and skills, and `check` can probe it."""
    AGENTS[agent.name] = agent
    return agent
