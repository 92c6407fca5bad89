"""Tests a model against the built-in classifier on shipped sample mail, and records whether it passed."""

import time
import tomllib
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.harness.errors import UnreadableAnswer
from apps.harness.llm import load_litellm
from apps.harness.models import LanguageModel
from apps.mail.models import Message
from apps.runs.context import RunContext
from apps.runs.models import Json, Run
from apps.triage.agent.backlog import BATCH_SIZES
from apps.triage.agent.definition import shipped_agent
from apps.triage.agent.model_judge import ModelJudge
from apps.triage.agent.prompt import Prompt
from apps.triage.builtin.classifier import assess
from apps.triage.trust.standing import set_aside, start_over

SAMPLES = Path(__file__).with_name("sample_mail.toml")
ZONE = ZoneInfo("Europe/London")
SENT = datetime(2026, 5, 12, 9, 30, tzinfo=ZONE)
READER = "noor@alder-joinery.example"


@dataclass(frozen=True)
class Trial:
    messages: int
    right: int
    builtin_right: int
    seconds: float
    tokens: int
    dollars: float

    @property
    def is_passed(self) -> bool:
        """Tells whether the model did about as well as the built-in classifier, or better.

        One message behind is within what chance gives on so few.
        """
        return self.right >= self.builtin_right - 1

    @property
    def comparison(self) -> str:
        return (
            f"It sorted {self.right} of {self.messages} sample messages rightly, "
            f"and the built-in classifier {self.builtin_right}."
        )


def samples() -> list[Json]:
    return list(tomllib.loads(SAMPLES.read_text("utf-8"))["message"])


def as_message(sample: Json) -> Message:
    return Message(
        **{name: sample[name] for name in ("sender", "sender_email", "subject")},
        text=sample["text"].strip(),
        to=sample.get("to", [READER]),
        cc=sample.get("cc", []),
        headers=sample.get("headers", {}),
        sent_at=SENT,
        received_at=SENT,
    )


def hold_trial(run: RunContext, model: LanguageModel) -> None:
    """Tries the model on the sample mail, and stores its standing.

    If it cannot be asked, this raises ModelError and the trial waits.
    """
    reader, labelled = Preferences(addresses=READER, name="Noor Haddad", currency="GBP"), samples()
    firsts = [assess(as_message(sample), reader, ZONE) for sample in labelled]
    judge = ModelJudge(run, model, shipped_agent(), Prompt(reader, ZONE), "trial")
    run.emit("trial.started", f"Trying the model {model} on {len(firsts)} sample messages.")
    load_litellm()  # The import takes seconds, which are not the model's.
    usage = Run.objects.values_list("tokens", "dollars").filter(pk=run.run.pk)
    (tokens, dollars), started = usage.get(), time.monotonic()
    # No message goes alone, or a model that loses its place in a batch would pass.
    views = judge.judge_all(firsts, BATCH_SIZES[:-1], tolerated=UnreadableAnswer)
    trial = Trial(
        messages=len(labelled),
        right=sum(view.bucket in labelled[at]["buckets"] for at, view in views.items()),
        builtin_right=sum(first.bucket in s["buckets"] for first, s in zip(firsts, labelled, strict=True)),
        seconds=round(time.monotonic() - started, 1),
        tokens=usage.get()[0] - tokens,
        dollars=usage.get()[1] - dollars,
    )
    with run.locked():
        start_over(model, asdict(trial))
        if not trial.is_passed:
            set_aside(model, trial.comparison)
        outcome = "passed its trial" if trial.is_passed else "is set aside"
        run.emit("trial.ended", f"The model {model} {outcome}. {trial.comparison}", **asdict(trial))
