"""Asks the source agent for verdicts on batches that fit its context, and has its answers checked.

Nothing here stores the verdicts.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from apps.core.text import json_line
from apps.harness.agent import Agent, Assignment
from apps.harness.errors import ContextExceeded, UnusableAnswer
from apps.harness.llm import estimate_tokens
from apps.harness.loop import room_for_work, run_agent
from apps.harness.models import LanguageModel
from apps.runs.context import RunContext
from apps.skills.models import version_of
from apps.triage.agent.answers import Misplaced, ensure_in_place, valid_verdicts
from apps.triage.agent.backlog import BATCH_SIZES
from apps.triage.agent.definition import answer_schema, categories_of
from apps.triage.agent.grounding import Grounding
from apps.triage.agent.prompt import Prompt
from apps.triage.assessments import Assessment

VERDICT_TOKENS, NOISE_VERDICT_TOKENS = 90, 40
REPLY_TOKENS_SPARE = 200
TOOL_SHARE = 0.2  # Its only tool opens a skill's references, which are short.


def reply_tokens(first: Assessment) -> int:
    return NOISE_VERDICT_TOKENS if first.bucket == "noise" and not first.payments else VERDICT_TOKENS


@dataclass
class Answer:
    """Holds what a model made of a batch, by the position of each message in it."""

    judged: dict[int, Assessment] = field(default_factory=dict)
    dropped: dict[int, list[str]] = field(default_factory=dict)  # These name claims that did not stand.
    to_read: list[int] = field(default_factory=list)


class ModelJudge:
    def __init__(
        self, run: RunContext, model: LanguageModel, agent: Agent, prompt: Prompt, source_name: str
    ) -> None:
        self.run, self.model, self.agent, self.prompt = run, model, agent, prompt
        self.source_name = source_name
        skills = agent.load_skills()
        self.categories, self.skills_version = categories_of(skills), version_of(skills)

    def fit_to_context(self, batch: list[Assessment], whole: Collection[int] = ()) -> list[Assessment]:
        """Returns as many of the first messages as the model's context holds, and at least one."""
        room = room_for_work(self.agent, self.model, TOOL_SHARE) - REPLY_TOKENS_SPARE
        room -= estimate_tokens(self.prompt.heading)
        for position, entry in enumerate(self.prompt.entries(batch, whole)):
            room -= estimate_tokens([json_line(entry)]) + reply_tokens(batch[position])
            if room < 0:
                return batch[: max(position, 1)]
        return batch

    def ask(self, batch: list[Assessment], whole: Collection[int] = ()) -> Answer:
        entries = self.prompt.entries(batch, whole)
        assignment = Assignment(
            prompt=self.prompt.text(entries),
            read_answer=partial(valid_verdicts, count=len(batch)),
            reply_tokens=REPLY_TOKENS_SPARE + sum(map(reply_tokens, batch)),
            exact_schema=answer_schema(self.categories, len(batch)),
            labels={"source": self.source_name},
        )
        claims = run_agent(self.run, self.agent, self.model, assignment)
        ensure_in_place(claims, entries)
        answer = Answer()
        for position, claim in claims.items():
            if claim.get("read") is True and entries[position]["cut"]:
                answer.to_read.append(position)
                continue
            grounding = Grounding(batch[position], claim, self.prompt.zone, self.prompt.reader.currency)
            grounding.context = " ".join(
                entries[position].get(name, "") for name in ("to", "sent", "earlier")
            )
            answer.judged[position] = assessment = grounding.assessment(self.categories)
            assessment.judgment.model, assessment.judgment.version = (
                self.model.litellm_id,
                self.skills_version,
            )
            assessment.judgment.api_base = self.model.api_base
            if grounding.dropped:
                answer.dropped[position] = list(dict.fromkeys(grounding.dropped))
        return answer

    def judge_all(
        self,
        firsts: list[Assessment],
        sizes: tuple[int, ...] = BATCH_SIZES,
        tolerated: type[UnusableAnswer] = UnusableAnswer,
    ) -> dict[int, Assessment]:
        """Returns the model's views by position, after batches of each size in turn."""
        judged: dict[int, Assessment] = {}
        alone = {at for at, first in enumerate(firsts) if first.traits.addresses_an_ai}
        for size in sizes:
            waiting = sorted((at for at in range(len(firsts)) if at not in judged), key=alone.__contains__)
            while waiting:
                positions = [at for at in waiting[:size] if at not in alone] or waiting[:1]
                batch = self.fit_to_context([firsts[at] for at in positions])
                del waiting[: len(batch)]
                with suppress(tolerated, Misplaced):
                    judged |= {positions[place]: each for place, each in self.assessments_of(batch).items()}
                text = f"The model has judged {len(judged)} of {len(firsts)}."
                self.run.emit("eval.progress", text, judged=len(judged))
        return judged

    def assessments_of(self, batch: list[Assessment]) -> dict[int, Assessment]:
        """Asks about a batch, in halves if it proves too long, and then about what the model wants whole."""
        try:
            answer = self.ask(batch)
        except ContextExceeded:
            if not (half := len(batch) // 2):
                raise
            return self.assessments_of(batch[:half]) | {
                half + place: each for place, each in self.assessments_of(batch[half:]).items()
            }
        for place in answer.to_read:
            answer.judged[place] = self.ask([batch[place]], whole=[batch[place].message.pk]).judged[0]
        return answer.judged
