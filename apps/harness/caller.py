"""Calls a conversation's model with retries, within its context, budget and rate limit."""

from collections.abc import Callable
from math import ceil
from time import monotonic, sleep

from apps.core.text import counted
from apps.harness import llm, usage
from apps.harness.agent import Budget
from apps.harness.errors import (
    ContextExceeded,
    ModelError,
    ModelUnavailable,
    OverBudget,
    RateLimited,
    ServerFault,
)
from apps.harness.models import LanguageModel
from apps.harness.replies import without_reasoning
from apps.harness.transcripts import StoredConversation
from apps.runs.context import RunContext
from apps.runs.models import Json

MAX_REPLY_TOKENS = 4096
REASONING_TOKENS = 12_000
RETRY_WAITS = (1, 4)  # These are seconds. After a rate limit the server says how long to wait.
LONGEST_RATE_LIMIT_WAIT = 60

# These are the litellm ids whose reasoning has used up a whole reply since this process started.
seen_reasoning: set[str] = set()


class ModelCaller:
    def __init__(
        self,
        run: RunContext,
        model: LanguageModel,
        budget: Budget,
        reply_tokens: int,
        memory: StoredConversation,
        emit: Callable[..., None],
    ) -> None:
        self.run, self.model, self.budget, self.reply_tokens = run, model, budget, reply_tokens
        self.memory, self.emit = memory, emit
        usage.ensure_under_cap(model)  # Each call checks this too, but only after the slow import.
        llm.load_litellm()  # The import must not count against the time budget.
        self.deadline = monotonic() + budget.seconds

    def ask(
        self, messages: list[Json], tools: list[Json] | None = None, schema: Json | None = None
    ) -> llm.Reply:
        reply = self.ask_with_retries(messages, tools, schema)
        is_all_reasoning = reply.hit_limit and not (reply.tool_calls or without_reasoning(reply.text).strip())
        if is_all_reasoning and not (self.reasons() or self.model.is_on_ollama):
            seen_reasoning.add(self.model.litellm_id)
            self.emit("model.reasons", f"{self.model} used its whole reply to reason, so it gets more room.")
            return self.ask_with_retries(messages, tools, schema)
        return reply

    def ask_with_retries(
        self, messages: list[Json], tools: list[Json] | None, schema: Json | None
    ) -> llm.Reply:
        for seconds in RETRY_WAITS:
            self.wait_for_turn()
            try:
                return self.call_model(messages, tools, schema)
            except RateLimited:
                pass
            except ServerFault:
                sleep(seconds)
        self.wait_for_turn()
        return self.call_model(messages, tools, schema)

    def wait_for_turn(self) -> None:
        usage.ensure_under_cap(self.model)
        seconds = usage.seconds_paused(self.model)
        if seconds > max(min(LONGEST_RATE_LIMIT_WAIT, self.deadline - monotonic()), 0):
            wait = counted(ceil(seconds / 60), "minute")
            raise ModelUnavailable(f"The model {self.model} is over its rate limit or quota; try in {wait}.")
        if seconds:
            sleep(seconds)

    def call_model(self, messages: list[Json], tools: list[Json] | None, schema: Json | None) -> llm.Reply:
        max_tokens = self.affordable_reply([messages, tools])
        started = monotonic()
        if started >= self.deadline:
            raise OverBudget(f"The model {self.model} took over {self.budget.seconds:g} s; use a faster one.")
        self.emit("model.call", f"Asking {self.model}.", model=self.model.alias, tools=bool(tools))
        self.run.count_usage(calls=1)
        timeout = min(self.model.timeout_seconds, self.deadline - started)
        try:
            reply = llm.complete(
                self.model, messages, max_tokens=max_tokens, timeout=timeout, tools=tools, schema=schema
            )
        except ModelError as error:
            if isinstance(error, RateLimited):
                usage.pause(self.model, error.retry_after)
            self.memory.add({"role": "error", "content": error.detail or str(error)})
            self.emit("model.error", str(error), reason=str(error))
            raise
        self.run.count_usage(tokens=reply.tokens, dollars=reply.dollars)
        usage.count(self.model, reply.tokens, reply.dollars)
        self.memory.add_reply(reply)
        seconds = round(monotonic() - started, 2)
        text = f"{self.model} replied in {seconds:.1f} s, {reply.tokens} tokens."
        self.emit("model.result", text, tokens=reply.tokens, seconds=seconds)
        return reply

    def affordable_reply(self, request: object) -> int:
        """Returns the longest reply that the context and the budget allow.

        Nothing is sent unless the answer fits.
        """
        size = llm.estimate_tokens(request)
        in_context = self.model.context_tokens - size
        in_budget = self.budget.tokens - self.memory.transcript.tokens - size
        if in_context < self.reply_tokens:
            raise ContextExceeded(
                f"The prompt does not fit the context of {self.model}; raise it or shorten the skills."
            )
        if in_budget < self.reply_tokens:
            raise OverBudget(f"The agent used up its {self.budget.tokens} tokens without an answer.")
        # The context size only sizes our prompts. Except on Ollama, the server's own may be far larger.
        return min(min(in_context, MAX_REPLY_TOKENS) + REASONING_TOKENS * self.reasons(), in_budget)

    def reasons(self) -> bool:
        return self.model.litellm_id in seen_reasoning or llm.is_known_to_reason(self.model)

    def spare_tokens(self, request: object) -> int:
        return self.model.context_tokens - llm.estimate_tokens(request) - self.reply_tokens
