"""Defines the workflows that score a judge on labelled mail and try an edited skill.

No stored verdict changes.
"""

import json
import time
from pathlib import Path

from apps.core.models import Preferences
from apps.harness.llm import load_litellm
from apps.harness.selection import model_named
from apps.mail.models import Copy
from apps.runs.context import RunContext
from apps.runs.models import Json, Run
from apps.runs.registry import workflow
from apps.skills.models import Skill
from apps.triage.agent.definition import agent_for
from apps.triage.agent.model_judge import ModelJudge
from apps.triage.agent.prompt import Prompt
from apps.triage.assessments import Assessment, builtin_assessments, with_judgment
from apps.triage.builtin.classifier import assess
from apps.triage.evaluation.labelled import from_corrections, from_folder
from apps.triage.evaluation.scoring import score
from apps.triage.examples import load_examples
from apps.triage.models import Judgment, Verdict

REPORT, TRIAL = "eval.json", "trial.json"
TRIAL_MESSAGES = 10


@workflow
def evaluate(run: RunContext) -> Json:
    folder, name = run.payload["folder"], run.payload["model"]
    mail = from_folder(Path(folder), Preferences.load()) if folder else from_corrections()
    if name:
        load_litellm()  # The slow import must be over before the clock starts.
    started = time.monotonic()
    # The corrections are left out, as they would give the answers away.
    firsts = [assess(m, mail.preferences, mail.zone, mail.history.relation(m)) for m, _ in mail.cases]
    by_model: dict[int, Assessment] = {}
    if name:
        judge = ModelJudge(
            run, model_named(name), agent_for(None), Prompt(mail.preferences, mail.zone), "eval"
        )
        by_model = judge.judge_all(firsts)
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
    """Judges each inbox's mail with the skills that a triage would use, and the draft among them."""
    model, reader, draft = (
        model_named(run.payload["model"]),
        Preferences.load(),
        Skill(**run.payload["skill"]),
    )
    copies = Copy.objects.order_by("-source")
    if (source_ids := run.payload.get("sources")) is not None:
        copies = copies.filter(source__in=source_ids)
    usable = Verdict.objects.filter(muted=False, suspicious=False, pk__in=copies.values("message"))
    recent = with_judgment(usable).order_by("-message__received_at")[:TRIAL_MESSAGES]
    present = {verdict.pk: verdict for verdict in recent}
    inboxes = dict(copies.filter(message__in=present).values_list("message", "source"))
    tried: dict[int, Judgment] = {}
    for source_id in dict.fromkeys(inboxes.values()):
        prompt = Prompt(reader, reader.zone, load_examples())
        judge = ModelJudge(run, model, agent_for(source_id, [draft]), prompt, "trial")
        firsts = builtin_assessments([pk for pk in present if inboxes.get(pk) == source_id])
        tried |= {view.message.pk: view.judgment for view in judge.judge_all(firsts).values()}

    def outcome(judgment: Judgment) -> str:
        return f"{judgment.bucket}, {judgment.category}"

    rows = [
        {
            "subject": verdict.message.subject,
            "before": outcome(verdict.judgment),
            "after": outcome(tried[pk]) if pk in tried else "",
            "summary": tried.get(pk, verdict.judgment).summary,
        }
        for pk, verdict in present.items()
    ]
    run.save_artifact(TRIAL, json.dumps(rows, indent=1, ensure_ascii=False).encode())
    return {"messages": len(rows)}
