"""Saves a triage's digest.json and inbox-digest.md, and renders its dashboard.html in a sandbox.

The digest is saved first, so it stands whatever becomes of dashboard.html.
"""

import json
import logging
from dataclasses import asdict

from django.conf import settings
from django.dispatch import Signal

from apps.briefing.digest import as_digest
from apps.briefing.markdown import as_markdown
from apps.briefing.outline import outline, tally, warnings, when
from apps.briefing.types import Briefing, RunSummary
from apps.core.errors import Problem
from apps.harness.sandboxes.base import SandboxError
from apps.harness.workspace import Workspace, chosen_sandbox, declare
from apps.runs.context import RunContext
from apps.runs.models import Run, Status
from apps.skills.models import skills_named

logger = logging.getLogger(__name__)

published = Signal()  # A receiver that raises is logged, and fails no run.

DASHBOARD = "dashboard.html"
DESIGNER = declare("publish", Workspace(chosen_sandbox, commands=["python3"], produces=[DASHBOARD]))


def probe_sandbox(run: RunContext) -> None:
    try:
        DESIGNER.probe()
    except SandboxError as error:
        run.emit("sandbox.unready", f"This run cannot render {DASHBOARD}. {error}", reason=str(error))


def publish(run: RunContext, briefing: Briefing, status: Status) -> None:
    row = Run.objects.get(pk=run.run.pk)
    briefing.run = RunSummary(row.pk, status.value, row.model or None, row.model_calls, row.tokens, row.cost)
    digest_file = as_digest(briefing)
    run.save_artifact("digest.json", digest_file)
    run.save_artifact("inbox-digest.md", as_markdown(briefing).encode())
    row.artifacts.filter(name=DASHBOARD).delete()  # One may be left from before a resume.
    try:
        render_dashboard(run, {"digest.json": digest_file, "outline.json": outline_file(briefing)})
    except Problem as problem:
        run.emit("publish.failed", f"The digest stands without {DASHBOARD}. {problem}", reason=str(problem))
    published.send_robust(Run)


def outline_file(briefing: Briefing) -> bytes:
    page = {
        "headline": briefing.headline,
        "dateline": when(briefing.generated_at),
        "tally": tally(briefing),
        "warnings": warnings(briefing),
        "notices": briefing.notices,
        "parts": [asdict(part) for part in outline(briefing)],
    }
    return json.dumps(page).encode()


def render_dashboard(run: RunContext, inputs: dict[str, bytes]) -> None:
    (skill,) = skills_named(["dashboard-designer"])
    with DESIGNER.opened(run) as sandbox:
        for path, content in {**skill.packaged_files, **inputs}.items():
            sandbox.write(path, content)
        done = sandbox.run(["python3", "-I", "-S", "scripts/render.py"])
        if done.status or DASHBOARD not in sandbox.files():
            # Its output may quote mail, so it stays out of the events.
            logger.error("scripts/render.py printed: %s", done.output.decode(errors="replace"))
            raise Problem(
                f"The script of {skill} failed (status {done.status}); see {settings.LOG_FILE}, "
                f"or run `nexo-mail skill reset {skill}`."
            )
