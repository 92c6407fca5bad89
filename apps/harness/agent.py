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
    """The most that one conversation may spend."""

    turns: int = 4
    tool_calls: int = 4
    tokens: int = 40_000
    seconds: float = 900


@dataclass(frozen=True)
class Agent:
    name: str
    instructions: str
    answer_schema: Json | None = None  # without one, it answers in plain text
    skills: Sequence[str] = ()
    tools: Sequence[Tool] = ()
    budget: Budget = Budget()
    permissions: Permissions = field(default_factory=Permissions)
    workspace: Workspace = field(default_factory=Workspace)
    drafts: Sequence[Skill] = ()  # unsaved skills, in place of their namesakes or after the others

    def derive(self, name: str, *, add_skills: Sequence[str] = (), **changes: Any) -> "Agent":
        """Another agent like this one. `add_skills=` adds to its skills, and `skills=` replaces them."""
        derived = replace(self, name=name, **changes)
        return replace(derived, skills=tuple(dict.fromkeys([*derived.skills, *add_skills])))

    def load_skills(self) -> list[Skill]:
        """Its own, then those that the reader attached to it, each once."""
        attached = AgentSkill.objects.filter(agent=self.name).values_list("skill__name", flat=True)
        skills = [*skills_named([*self.skills, *attached]), *self.drafts]
        return list({skill.name: skill for skill in skills}.values())


@dataclass(frozen=True)
class Assignment(Generic[Answer]):
    """One piece of work for an agent."""

    prompt: str
    # Turns a reply's JSON values (for a plain-text agent, its text) into the answer, or raises ValueError.
    read_answer: Callable[[list[Any]], Answer]
    reply_tokens: int  # room to keep free for the answer
    tools: tuple[Tool, ...] = ()  # beside the agent's own
    # A tighter schema for constrained replies. It is not part of the prompt, so it spoils no prompt cache.
    exact_schema: Json | None = None
    labels: Json = field(default_factory=dict)  # added to each event
    needs_tools: bool = False  # if the model takes none, raise FeatureRefused
    files: Mapping[str, bytes] = field(default_factory=dict)  # put in the sandbox first


AGENTS: dict[str, Agent] = {}


def register(agent: Agent) -> Agent:
    """Let the reader give this agent a model and skills, and have `check` probe its workspace."""
    AGENTS[agent.name] = agent
    return agent
