"""Defines the plan of a triage: its time window, sources and models."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from apps.core.clock import Window
from apps.runs.models import Json


@dataclass(frozen=True)
class Plan:
    """Holds what a triage was asked to do. It is the run's payload, so that a resumed run does the same."""

    window: Window
    replay: bool  # This is true if the clock was set by hand.
    # Each is {id, name}. One that will not be read has a `reason`, and a bad path has no id.
    sources: list[Json]
    models: dict[str, str | None]  # The key is the agent's name.
    model_minutes: int | None  # None lets the model finish.
    trigger: str

    @classmethod
    def of(cls, payload: Json) -> "Plan":
        window = Window(
            datetime.fromisoformat(payload["since"]),
            datetime.fromisoformat(payload["now"]),
            ZoneInfo(payload["zone"]),
        )
        return cls(
            window,
            payload["replay"],
            payload["sources"],
            payload["models"],
            payload["model_minutes"],
            payload["trigger"],
        )

    def payload(self) -> Json:
        return {
            "now": self.window.iso(self.window.until),
            "since": self.window.iso(self.window.since),
            "zone": self.window.zone.key,
            "replay": self.replay,
            "sources": self.sources,
            "models": self.models,
            "model_minutes": self.model_minutes,
            "trigger": self.trigger,
        }

    @property
    def replayed_at(self) -> datetime | None:
        return self.window.until if self.replay else None

    @property
    def source_ids(self) -> list[int]:
        return [source["id"] for source in self.sources if source["id"]]
