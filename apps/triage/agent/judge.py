"""Has the source agent judge one batch, and stores what holds."""

from dataclasses import dataclass
from functools import partial
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.agent import Assignment
from apps.harness.errors import CapReached, ContextExceeded, ModelError, ModelUnavailable
from apps.harness.llm import estimate_tokens
from apps.harness.loop import room_for_work, run_agent
from apps.harness.models import LanguageModel
from apps.runs.context import RunContext
from apps.runs.models import Json, Run
from apps.skills.models import version_of
from apps.triage.agent import backlog, prompt
from apps.triage.agent.answers import valid_verdicts
from apps.triage.agent.definition import agent_for, answer_schema
from apps.triage.agent.grounding import Grounding
from apps.triage.assessments import Assessment, save_again
from apps.triage.examples import load_examples

GIVE_UP_AFTER = 3  # failed batches in a row
REPLY_TOKENS_A_MESSAGE = 130
REPLY_TOKENS_SPARE = 200


@dataclass(frozen=True)
class Record:
    """How the model has done in a run so far, read from the run's log."""

    judged_any: bool
    failures_in_a_row: int
    last_failure: str
    is_capped: bool

    @classmethod
    def of(cls, run: Run) -> "Record":
        last_success = run.events.filter(type="batch.judged").last()
        failures = list(
            run.events.filter(type="batch.failed", seq__gt=last_success.seq if last_success else 0)
        )
        cap = run.events.filter(type="model.capped").last()
        last = cap or (failures[-1] if failures else None)
        return cls(bool(last_success), len(failures), last.data["reason"] if last else "", bool(cap))

    @property
    def given_up(self) -> bool:
        return self.is_capped or self.failures_in_a_row >= GIVE_UP_AFTER


def excuse_messages(run: Run, record: Record) -> None:
    """An outage, or a model that judged nothing at all, says nothing about the messages that it failed on."""
    for failure in list(run.events.filter(type="batch.failed")):
        if failure.data["outage"] or not record.judged_any:
            backlog.forget_attempts(failure.data["messages"])


class Judge:
    def __init__(
        self, run: RunContext, model: LanguageModel, zone: ZoneInfo, source_id: int | None, source_name: str
    ) -> None:
        self.run, self.model, self.zone, self.source_name = run, model, zone, source_name
        self.preferences, self.examples = Preferences.load(), load_examples()
        self.agent, self.categories = agent_for(source_id)
        self.skills_version = version_of(self.agent.load_skills())

    def that_fit(self, batch: list[Assessment]) -> list[Assessment]:
        """As many of the first messages as the model's context holds, and at least one."""
        room = room_for_work(self.agent, self.model) - REPLY_TOKENS_SPARE
        room -= estimate_tokens(prompt.batch_prompt([], self.preferences, self.zone, []))
        for position, first in enumerate(batch):
            entry = prompt.entry("12", first, self.preferences, self.zone, self.examples)
            room -= estimate_tokens([entry]) + REPLY_TOKENS_A_MESSAGE
            if room < 0:
                return batch[: max(position, 1)]
        return batch

    def judge(self, batch: list[Assessment]) -> None:
        ids = [first.message.pk for first in batch]
        self.emit("batch.started", f"judging {counted(len(batch), 'message')}.", messages=ids)
        try:
            claims = self.ask(batch)
        except CapReached as cap:
            self.emit("model.capped", str(cap), reason=str(cap))
            return
        except ModelError as error:
            if isinstance(error, ContextExceeded) and len(batch) > 1:
                self.emit(
                    "batch.split", "the batch is too long for the model, so it is halved.", messages=ids
                )
                self.judge(batch[: len(batch) // 2])
                if not Record.of(self.run.run).given_up:
                    self.judge(batch[len(batch) // 2 :])
                return
            with self.run.locked():
                backlog.count_attempt(ids, self.model.litellm_id)
                details = {"reason": str(error), "outage": isinstance(error, ModelUnavailable)}
                self.emit("batch.failed", f"a batch failed. {error}", messages=ids, **details)
            return
        self.store(batch, claims)

    def ask(self, batch: list[Assessment]) -> dict[int, Json]:
        """The model's claims, by position in the batch."""
        return run_agent(self.run, self.agent, self.model, self.assignment(batch))

    def grounded(self, first: Assessment, claim: Json) -> tuple[Assessment, list[str]]:
        """Returns the model's view as far as it stands, and the names of the claims that did not."""
        grounding = Grounding(first, self.zone, self.preferences.currency)
        assessment = grounding.assessment(claim, self.categories)
        assessment.judgment.model, assessment.judgment.version = self.model.litellm_id, self.skills_version
        return assessment, list(dict.fromkeys(grounding.dropped))

    def assignment(self, batch: list[Assessment]) -> Assignment[dict[int, Json]]:
        messages = [first.message for first in batch]
        return Assignment(
            prompt=prompt.batch_prompt(batch, self.preferences, self.zone, self.examples),
            read_answer=partial(valid_verdicts, count=len(batch)),
            reply_tokens=REPLY_TOKENS_SPARE + REPLY_TOKENS_A_MESSAGE * len(batch),
            tools=(prompt.reading_tool(messages),),
            exact_schema=answer_schema(self.categories, len(batch)),
            labels={"source": self.source_name},
        )

    def store(self, batch: list[Assessment], claims: dict[int, Json]) -> None:
        results = [self.grounded(batch[position], claim) for position, claim in claims.items()]
        dropped = {assessment.message.pk: names for assessment, names in results if names}
        judged = [assessment.message.pk for assessment, _ in results]
        missing = [first.message.pk for first in batch if first.message.pk not in judged]
        with self.run.locked():
            save_again([assessment for assessment, _ in results])
            backlog.count_attempt(missing, self.model.litellm_id)
            self.run.note_progress()
            for message_id, names in dropped.items():
                text = f"message {message_id} does not hold the model's {', '.join(names)}; dropped."
                self.emit("claim.dropped", text, message=message_id, claims=names)
            self.emit(
                "batch.judged",
                f"the model judged {len(judged)} of {len(batch)}.",
                messages=judged,
                missing=missing,
            )

    def emit(self, type: str, text: str, **data: object) -> None:
        self.run.emit(type, f"{self.source_name}: {text}", source=self.source_name, **data)
