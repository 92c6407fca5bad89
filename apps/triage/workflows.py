"""Tries a judge out: on labelled mail, or with an edited skill. No stored verdict changes."""

import json
import time
from contextlib import suppress
from pathlib import Path

from apps.core.models import Preferences
from apps.harness.errors import UnusableAnswer
from apps.harness.llm import load_litellm
from apps.harness.selection import model_named
from apps.runs.context import RunContext
from apps.runs.models import Json, Run
from apps.runs.registry import workflow
from apps.skills.models import Skill
from apps.triage.agent.backlog import BATCH_SIZES
from apps.triage.agent.definition import agent_for
from apps.triage.agent.judge import Judge
from apps.triage.builtin.classifier import first_verdict
from apps.triage.evaluation.labelled import from_corrections, from_folder
from apps.triage.evaluation.scoring import score
from apps.triage.models import Verdict

REPORT, TRIAL = "eval.json", "trial.json"
TRIAL_MESSAGES = 10


@workflow
def evaluate(run: RunContext) -> Json:
    folder, name = run.payload["folder"], run.payload["model"]
    mail = from_folder(Path(folder), Preferences.load()) if folder else from_corrections()
    if name:
        load_litellm()  # before the clock starts
    started = time.monotonic()
    # The corrections are left out, as they would give the answers away.
    judged = [
        (first_verdict(message, mail.preferences, mail.zone, mail.history.relation(message)), label)
        for message, label in mail.cases
    ]
    if name:
        judge = Judge(run, model_named(name), mail.zone, None, "eval")
        judge.preferences, judge.examples = mail.preferences, []
        judge_all(judge, [verdict for verdict, _ in judged])
    usage = Run.objects.values("model_calls", "tokens").get(pk=run.run.pk)
    about = {
        "judge": name or "builtin",
        "messages": len(judged),
        "seconds": round(time.monotonic() - started, 2),
        **usage,
    }
    scores = score(judged, by_model=bool(name))
    run.save_artifact(REPORT, json.dumps(about | scores, indent=1, ensure_ascii=False).encode())
    return {**about, "figures": scores["figures"]}


@workflow
def try_skill(run: RunContext) -> Json:
    judge = Judge(run, model_named(run.payload["model"]), Preferences.load().zone, None, "trial")
    judge.agent, judge.categories = agent_for(None, [Skill(**run.payload["skill"])])
    recent = Verdict.objects.filter(muted=False, suspicious=False).order_by("-message__received_at")
    verdicts = list(recent.select_related("message")[:TRIAL_MESSAGES])
    before = [f"{verdict.judged_bucket}, {verdict.category}" for verdict in verdicts]
    for verdict in verdicts:
        verdict.model = ""
    judge_all(judge, verdicts)
    rows = [
        {
            "subject": v.message.subject,
            "before": was,
            "after": v.model and f"{v.judged_bucket}, {v.category}",
            "summary": v.summary,
        }
        for v, was in zip(verdicts, before, strict=True)
    ]
    run.save_artifact(TRIAL, json.dumps(rows, indent=1, ensure_ascii=False).encode())
    return {"messages": len(rows)}


def judge_all(judge: Judge, verdicts: list[Verdict]) -> None:
    """With the batches and retries of a triage."""
    for size in BATCH_SIZES:
        waiting = sorted((v for v in verdicts if not v.model), key=lambda verdict: verdict.addresses_an_ai)
        while waiting:
            batch = judge.that_fit([v for v in waiting[:size] if not v.addresses_an_ai] or waiting[:1])
            del waiting[: len(batch)]
            with suppress(UnusableAnswer):
                for position, claim in judge.ask(batch).items():
                    judge.adopt(batch[position], claim)
            done = sum(bool(verdict.model) for verdict in verdicts)
            judge.run.emit("eval.progress", f"The model has judged {done} of {len(verdicts)}.", judged=done)
