"""Defines what an agent's tools may do, and what needs the reader's approval."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum


class Capability(StrEnum):
    """Names what a tool needs."""

    READ = "read"
    WRITE = "write"
    RUN = "run"


READ, WRITE, RUN = Capability.READ, Capability.WRITE, Capability.RUN


@dataclass(frozen=True)
class Permissions:
    """Lists what an agent may do. All else is denied.

    It is part of the agent's code, which no skill, setting or model changes.
    """

    allow: Collection[Capability] = (READ,)
    ask: Collection[Capability] = ()  # Each such call waits for the reader, even if it is also allowed.

    def could_allow(self, capability: Capability) -> bool:
        return capability in self.allow or capability in self.ask
