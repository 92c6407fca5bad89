"""A triage's files. The digest is saved first, so it stands whatever becomes of dashboard.html."""

import json
import logging
from dataclasses import asdict
from io import BytesIO

from django.conf import settings
from django.dispatch import Signal

from apps.briefing.markdown import as_markdown
from apps.briefing.outline import outline, tally, warnings, when
from apps.core.errors import Problem
from apps.harness.sandboxes.base import SandboxError
from apps.harness.workspace import Workspace, chosen_sandbox, declare
from apps.runs.context import RunContext
from apps.runs.models import Json, Run, Status
from apps.skills.models import skills_named

logger = logging.getLogger(__name__)

published = Signal()  # a receiver that raises is logged, and fails no run

DASHBOARD = "dashboard.html"
DESIGNER = declare("publish", Workspace(chosen_sandbox, commands=["python3"], produces=[DASHBOARD]))


def probe_sandbox(run: RunContext) -> None:
    try:
        DESIGNER.probe()
    except SandboxError as error:
        run.emit("sandbox.unready", f"This run cannot render {DASHBOARD}. {error}", reason=str(error))


def publish(run: RunContext, digest: Json, status: Status) -> None:
    row = Run.objects.get(pk=run.run.pk)
    about = {
        "id": row.pk,
        "status": status,
        "model": row.model or None,
        "model_calls": row.model_calls,
        "tokens": row.tokens,
        "cost": row.cost,
    }
    digest = {**digest, "run": about}
    digest_file = as_file(digest)
    run.save_artifact("digest.json", digest_file)
    run.save_artifact("inbox-digest.md", as_markdown(digest).encode())
    row.artifacts.filter(name=DASHBOARD).delete()  # from before a resume
    try:
        render_dashboard(run, {"digest.json": digest_file, "outline.json": outline_file(digest)})
    except Problem as problem:
        run.emit("publish.failed", f"The digest stands without {DASHBOARD}. {problem}", reason=str(problem))
    published.send_robust(Run)


def as_file(digest: Json) -> bytes:
    """Piece by piece: `json.dumps` would first hold every piece, at several times the size of the file."""
    file = BytesIO()
    file.writelines(map(str.encode, json.JSONEncoder(indent=1, ensure_ascii=False).iterencode(digest)))
    return file.getvalue()


def outline_file(digest: Json) -> bytes:
    page = {
        "headline": digest["headline"],
        "dateline": when(digest["generated_at"]),
        "tally": tally(digest),
        "warnings": warnings(digest),
        "notices": digest["notices"],
        "parts": [asdict(part) for part in outline(digest)],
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
