"""Sums up a run's events into one progress row, or lane, for each source."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from apps.runs.models import Json, Run

STATES = {
    "source.started": "syncing",
    "source.synced": "synced",
    "batch.started": "judging",
    "source.skipped": "skipped",
    "source.failed": "failed",
    "source.partial": "partial",
    "source.done": "done",
}
AT_WORK = ("waiting", "syncing", "synced", "judging")


@dataclass
class Lane:
    name: str
    state: str = "waiting"
    reason: str = ""
    fetched: int = 0
    to_judge: int = 0
    judged: int = 0
    calls: int = 0
    tokens: int = 0
    first: datetime | None = None
    last: datetime | None = None

    @property
    def seconds(self) -> int:
        return round((self.last - self.first).total_seconds()) if self.first and self.last else 0

    def take(self, type: str, at: datetime, data: Json) -> None:
        self.first = self.first or at
        if type not in ("source.done", "source.partial"):  # These two wait for the slowest source.
            self.last = at
        if type in STATES and (self.state != "failed" or type == "source.partial"):
            self.state, self.reason = STATES[type], data.get("reason", self.reason)
        self.fetched = data.get("fetched", self.fetched)
        self.to_judge = data.get("to_judge", self.to_judge)
        self.judged += len(data["messages"]) if type == "batch.judged" else 0
        self.calls += type == "model.call"
        self.tokens += data.get("tokens", 0)


def lanes_of(run: Run) -> list[Lane]:
    lanes = {source["name"]: Lane(source["name"]) for source in run.payload.get("sources", [])}
    for type, at, data in run.events.values_list("type", "at", "data") if lanes else []:
        if lane := lanes.get(data.get("source")):
            lane.take(type, at, data)
    for lane in (lane for lane in lanes.values() if lane.state in AT_WORK):
        if not run.is_active:
            lane.state = "stopped"
        elif lane.state in ("syncing", "judging") and not 0 < lane.to_judge <= lane.judged:
            lane.last = timezone.now()
    return list(lanes.values())
