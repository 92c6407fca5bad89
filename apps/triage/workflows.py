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
from apps.triage.assessments import Assessment, stored_assessments
from apps.triage.builtin.classifier import assess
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
    firsts = [assess(m, mail.preferences, mail.zone, mail.history.relation(m)) for m, _ in mail.cases]
    by_model: dict[int, Assessment] = {}
    if name:
        judge = Judge(run, model_named(name), mail.zone, None, "eval")
        judge.preferences, judge.examples = mail.preferences, []
        by_model = judge_all(judge, firsts)
    judged = [(by_model.get(at, firsts[at]), label) for at, (_, label) in enumerate(mail.cases)]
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
    stored = stored_assessments(list(recent.values_list("pk", flat=True)[:TRIAL_MESSAGES]))
    tried = judge_all(judge, stored)

    def outcome(assessment: Assessment) -> str:
        return f"{assessment.judgment.bucket}, {assessment.judgment.category}"

    rows = [
        {
            "subject": before.message.subject,
            "before": outcome(before),
            "after": outcome(tried[at]) if at in tried else "",
            "summary": tried.get(at, before).judgment.summary,
        }
        for at, before in enumerate(stored)
    ]
    run.save_artifact(TRIAL, json.dumps(rows, indent=1, ensure_ascii=False).encode())
    return {"messages": len(rows)}


def judge_all(judge: Judge, firsts: list[Assessment]) -> dict[int, Assessment]:
    """Returns the model's views by position, after the batches and retries of a triage."""
    judged: dict[int, Assessment] = {}
    alone = {at for at, first in enumerate(firsts) if first.traits.addresses_an_ai}
    for size in BATCH_SIZES:
        waiting = sorted((at for at in range(len(firsts)) if at not in judged), key=alone.__contains__)
        while waiting:
            positions = [at for at in waiting[:size] if at not in alone] or waiting[:1]
            batch = judge.that_fit([firsts[at] for at in positions])
            del waiting[: len(batch)]
            with suppress(UnusableAnswer):
                for place, claim in judge.ask(batch).items():
                    judged[positions[place]], _ = judge.grounded(batch[place], claim)
            text = f"The model has judged {len(judged)} of {len(firsts)}."
            judge.run.emit("eval.progress", text, judged=len(judged))
    return judged
