"""Defines RunContext, through which a workflow and its steps log, checkpoint and spawn jobs.

A workflow's function runs again from the top after each `join` and each resume, so whatever must happen
once belongs in a checkpoint or a spawned step.
"""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F

from apps.runs import events, leases
from apps.runs.delivery import deliver_after_commit
from apps.runs.models import Job, Json, Run, Status


# These three are not Exceptions, so that no `except Exception` around a tool or a source swallows them.
class Waiting(BaseException):
    """Is raised to leave a workflow, which goes on when its other jobs are done."""


class Suspended(BaseException):
    """Is raised when the workflow chose to pause, for the reason given."""


class Stopped(BaseException):
    """Is raised when the run was ended from outside, or this job's lease went to another worker."""


class RunContext:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.run = job.run
        self.payload: Json = job.run.payload

    def emit(self, type: str, text: str, /, **data: Any) -> None:
        """Adds to the log, unless this job may no longer write: the event that ends a run is its last."""
        with self.locked():
            events.emit(self.run.pk, type, text, **data)

    def ensure_active(self) -> None:
        if not leases.held(self.job).filter(run__status=Status.RUNNING).exists():
            raise Stopped

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Opens a short transaction that no other job of this run can interleave with."""
        with transaction.atomic():
            lock(self.run)
            self.ensure_active()
            yield

    def checkpoint(self, name: str, compute: Callable[[], Any]) -> Any:
        """Computes a value once a run. It always comes back decoded from JSON, as it would on resume."""
        saved = self.run.checkpoints.filter(name=name)
        if not saved.exists():
            self.ensure_active()
            value = compute()
            with self.locked():
                self.run.checkpoints.get_or_create(name=name, defaults={"value": value})
                self.note_progress()
        return saved.get().value

    def note_progress(self) -> None:
        """Notes that work was stored, so workers that died earlier no longer count against this job."""
        leases.held(self.job).filter(lost_leases__gt=0).update(lost_leases=0)

    def spawn(self, name: str, step: Callable[..., None], *, worker: str = "", **arguments: Any) -> None:
        """Queues a step in the pool, once for each name. `worker` keeps it for that one while it runs."""
        defaults = {"step": step.__name__, "arguments": arguments, "worker": worker}
        if self.run.jobs.get_or_create(name=name, defaults=defaults)[1]:
            deliver_after_commit(self.run)

    def join(self) -> None:
        """Gives up this thread until every spawned job, and every job that they spawn, is done."""
        if self.run.jobs.filter(done=False).exclude(pk=self.job.pk).exists():
            raise Waiting

    def save_artifact(self, name: str, content: bytes) -> None:
        compressed = zlib.compress(content, level=3)  # The default takes twice as long, for a little less.
        with self.locked():
            self.run.artifacts.update_or_create(name=name, defaults={"compressed": compressed})
            self.emit("artifact.saved", f"Saved {name}.", name=name, bytes=len(content))

    def count_usage(self, *, calls: int = 0, tokens: int = 0, dollars: float = 0) -> None:
        Run.objects.filter(pk=self.run.pk).update(
            model_calls=F("model_calls") + calls, tokens=F("tokens") + tokens, dollars=F("dollars") + dollars
        )


def lock(run: Run) -> None:
    Run.objects.select_for_update(no_key=True).values_list("pk").get(pk=run.pk)
