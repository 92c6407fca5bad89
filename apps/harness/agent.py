from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from apps.harness.tools import Tool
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
    answer_schema: Json
    skills: tuple[str, ...] = ()
    tools: tuple[Tool, ...] = ()
    budget: Budget = Budget()

    def load_skills(self) -> list[Skill]:
        return skills_named(self.skills)


@dataclass(frozen=True)
class Assignment(Generic[Answer]):
    """One piece of work for an agent."""

    prompt: str
    # Turns the JSON values of a reply into the answer, or raises ValueError.
    read_answer: Callable[[list[Any]], Answer]
    reply_tokens: int  # room to keep free for the answer
    tools: tuple[Tool, ...] = ()  # beside the agent's own
    # A tighter schema for constrained replies. It is not part of the prompt, so it spoils no prompt cache.
    exact_schema: Json | None = None
    labels: Json = field(default_factory=dict)  # added to each event


AGENTS: dict[str, Agent] = {}


def register(agent: Agent) -> Agent:
    """Let the reader give this agent a model of its own."""
    AGENTS[agent.name] = agent
    return agent
