from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum


class Capability(StrEnum):
    """What a tool needs."""

    READ = "read"
    WRITE = "write"
    RUN = "run"


READ, WRITE, RUN = Capability.READ, Capability.WRITE, Capability.RUN


@dataclass(frozen=True)
class Permissions:
    """Part of an agent's code, which no skill, setting or model changes. All else is denied."""

    allow: Collection[Capability] = (READ,)
    ask: Collection[Capability] = ()  # each such call waits for the reader, even if it is also allowed

    def could_allow(self, capability: Capability) -> bool:
        return capability in self.allow or capability in self.ask
