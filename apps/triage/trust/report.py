"""Says in plain words whether a model is trusted, how fast it is and what it costs."""

from dataclasses import dataclass
from math import ceil

from django.utils import timezone

from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.destination import destination
from apps.harness.models import LanguageModel
from apps.mail.models import Source
from apps.triage.agent.backlog import worth_reading
from apps.triage.models import ModelStanding
from apps.triage.trust.standing import State, standing_of
from apps.triage.trust.trial import Trial

TOKENS_A_MESSAGE = 400  # Real mail is longer than the trial's. See docs/figures.md.
ASSUMED_A_DAY = 50


@dataclass(frozen=True)
class TrustReport:
    model: LanguageModel
    standing: ModelStanding

    @classmethod
    def of(cls, model: LanguageModel) -> "TrustReport":
        return cls(model, standing_of(model))

    @property
    def trial(self) -> Trial | None:
        return Trial(**self.standing.trial) if self.standing.trial else None

    @property
    def lines(self) -> list[str]:
        trial, reason = self.trial, self.standing.reason
        opening = {
            State.UNTRIED: "Its trial waits for its first use.",
            State.TRUSTED: "It passed its trial, and is checked as it sorts your mail.",
            State.SET_ASIDE: f"It is set aside, and sorts no mail. {reason}",
            State.OVERRULED: f"You chose to use it whatever the checks say. {reason}".strip(),
        }[State(self.standing.state)]
        if not trial:
            return [opening]
        comparison = [] if trial.comparison == reason else [trial.comparison]
        speed = f"It took {trial.seconds / trial.messages:.1f} seconds a message."
        return [opening, *comparison, speed, self.daily_cost]

    @property
    def daily_cost(self) -> str:
        messages, days = window_load()
        if not messages:
            return (
                f"A day with {ASSUMED_A_DAY} messages worth reading would take {self.cost_of(ASSUMED_A_DAY)}."
            )
        daily = ceil(messages / days)
        load = f"{counted(daily, 'message')} worth reading"
        return f"A day of your mail, with {load}, takes {self.cost_of(daily)}."

    @property
    def cost_of_judging_again(self) -> str:
        messages = window_load()[0]
        return f"Judging {counted(messages, 'message')} again takes {self.cost_of(messages)}."

    def cost_of(self, messages: int) -> str:
        trial = self.trial if self.trial and self.trial.tokens else None
        tokens = messages * max(TOKENS_A_MESSAGE, trial.tokens // trial.messages if trial else 0)
        amount = f"about {round(tokens, -2):,} tokens"
        if trial:
            amount += f" and {counted(ceil(tokens * max(trial.seconds, 0.1) / trial.tokens / 60), 'minute')}"
        if trial and trial.dollars:
            return f"{amount}, and costs about ${max(tokens * trial.dollars / trial.tokens, 0.01):.2f}"
        price = "at a price that only its provider knows" if destination(self.model) else "and costs nothing"
        return f"{amount}, {price}"


def window_load() -> tuple[int, int]:
    """Returns how many of the window's messages a model would read, and over how many days they came."""
    window = Preferences.load().window(timezone.now())
    messages = worth_reading(window, list(Source.objects.values_list("pk", flat=True)))
    first = messages.order_by("received_at").values_list("received_at", flat=True).first()
    return messages.count(), (window.until - first).days + 1 if first else 1
