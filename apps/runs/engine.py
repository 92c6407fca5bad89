"""Executes one job of a run, in a Celery worker or in a command's own thread."""

from contextlib import suppress

from django.conf import settings
from django.db import transaction

from apps.core.errors import Problem, disk_full_message
from apps.runs import leases, lifecycle
from apps.runs.context import RunContext, Stopped, Suspended, Waiting, lock
from apps.runs.delivery import deliver_after_commit
from apps.runs.models import ACTIVE, Job, Status
from apps.runs.registry import STEPS, WORKFLOWS


def perform(job: Job) -> None:
    """Runs a job that `leases.claim` returned, and gives its slot back."""
    context, done = RunContext(job), False
    try:
        with leases.kept_alive(job):
            lifecycle.move(job.run, [Status.QUEUED], Status.RUNNING)
            execute(context)
        done = True
    except Waiting:
        done = True
    except Suspended as suspension:
        # The job is not done: on resume it runs again.
        with suppress(Stopped), context.locked():
            lifecycle.move(job.run, [Status.RUNNING], Status.SUSPENDED, str(suspension))
    except Stopped:
        pass
    except Exception as error:
        # Only a Problem's words are known to hold no mail text.
        unexpected = f"An unexpected {type(error).__name__} stopped it; see {settings.LOG_FILE}."
        reason = str(error) if isinstance(error, Problem) else disk_full_message(error) or unexpected
        with suppress(Stopped), context.locked():
            lifecycle.move(job.run, [Status.RUNNING], Status.FAILED, reason)
        raise
    finally:
        release(job, done=done)


def execute(context: RunContext) -> None:
    context.ensure_active()
    if context.job.name != Job.WORKFLOW:
        STEPS[context.job.step](context, **context.job.arguments)
        return
    run, workflow = context.run, WORKFLOWS[context.run.workflow]
    result = workflow.function(context)
    with context.locked():
        lifecycle.move(run, [Status.RUNNING], Status.DONE, result=result)
    if workflow.after_done:
        run.refresh_from_db()
        workflow.after_done(run)


@transaction.atomic
def release(job: Job, *, done: bool) -> None:
    lock(job.run)
    leases.held(job).update(done=done, **leases.RELEASED)
    # This is the join: whoever finishes last sends the workflow on.
    jobs = job.run.jobs
    if not jobs.filter(done=False).exists():
        jobs.filter(name=Job.WORKFLOW, run__status__in=ACTIVE).update(done=False)
    deliver_after_commit(job.run)
