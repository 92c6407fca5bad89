"""Defines the models for runs and their events, checkpoints, artifacts, jobs and workers."""

import zlib
from typing import Any

from django.db import models
from django.utils import timezone

Json = dict[str, Any]


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUSPENDED = "suspended"
    INTERRUPTED = "interrupted"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)
RESUMABLE = (Status.SUSPENDED, Status.INTERRUPTED)


class Run(models.Model):
    workflow = models.CharField(max_length=64)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    reason = models.TextField(blank=True, help_text="Why it failed, was suspended or was interrupted.")
    payload = models.JSONField(default=dict)
    result = models.JSONField(null=True)
    model = models.CharField(max_length=200, blank=True)
    model_calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    dollars = models.FloatField(default=0, help_text="At list prices, of the calls whose price is known.")
    exclusive = models.BooleanField(default=False)
    inline = models.BooleanField(
        default=False, help_text="Run by the command that started it, not by Celery."
    )
    last_seq = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["workflow"],
                condition=models.Q(exclusive=True, status__in=["queued", "running"]),
                name="one_active_exclusive_run",
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def cost(self) -> str | None:
        """Returns the cost in US dollars as text, or None if none is known."""
        return f"{self.dollars:.4f}" if self.dollars else None


class Event(models.Model):
    """Holds one line of a run's log. It holds ids, counts and reasons, never mail text or secrets."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="events")
    seq = models.PositiveIntegerField()
    type = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)
    text = models.TextField()
    data = models.JSONField(default=dict)

    class Meta:
        ordering = ["seq"]
        constraints = [models.UniqueConstraint(fields=["run", "seq"], name="one_event_a_position")]

    def __str__(self) -> str:
        return self.text


class Checkpoint(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="checkpoints")
    name = models.CharField(max_length=200)
    value = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_checkpoint_a_name")]

    def __str__(self) -> str:
        return self.name


class Artifact(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="artifacts")
    name = models.CharField(max_length=200)
    compressed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_artifact_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def content(self) -> bytes:
        return zlib.decompress(self.compressed)


class Job(models.Model):
    """Holds a piece of a run for one thread. While it runs, it leases one slot of the shared pool."""

    WORKFLOW = "workflow"  # This names the job that runs the workflow's own function.

    run = models.ForeignKey(Run, models.CASCADE, related_name="jobs")
    name = models.CharField(max_length=200)
    step = models.CharField(max_length=200, blank=True)
    arguments = models.JSONField(default=dict)
    worker = models.CharField(max_length=64, blank=True, default="", help_text="Empty means any.")
    done = models.BooleanField(default=False, db_index=True)
    slot = models.PositiveSmallIntegerField(null=True, unique=True)
    holder = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    lost_leases = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["run", "name"], name="one_job_a_name")]

    def __str__(self) -> str:
        return self.name


class Worker(models.Model):
    """Records a machine that runs Celery workers, and when one of them last said so."""

    name = models.CharField(max_length=64, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
