"""The agent loop: ask the model, run its tools, and stop at an answer or at the budget."""

from time import monotonic, sleep
from typing import Generic

from apps.harness import llm
from apps.harness.agent import Agent, Answer, Assignment
from apps.harness.errors import (
    ContextExceeded,
    FeatureRefused,
    ModelError,
    OverBudget,
    RateLimited,
    UnusableAnswer,
)
from apps.harness.models import LanguageModel, Transcript
from apps.harness.replies import json_values
from apps.harness.tools import ToolResult, definition, reference_tools
from apps.runs.context import RunContext
from apps.runs.models import Json

ANSWER_TOOL = "answer"
MAX_REPLY_TOKENS = 4096
RATE_LIMIT_RETRIES = 2
LONGEST_RATE_LIMIT_WAIT = 60

# (litellm id, address, "tools" or "schema"): what servers have refused since this process started.
refused: set[tuple[str, str, str]] = set()


def run_agent(run: RunContext, agent: Agent, model: LanguageModel, assignment: Assignment[Answer]) -> Answer:
    """Raises ModelUnavailable if the model gave no reply, and UnusableAnswer if its replies were no use."""
    return Conversation(run, agent, model, assignment).to_its_end()


def system_prompt(agent: Agent) -> str:
    skills = (f"# Skill: {skill.name}\n{skill.instructions}" for skill in agent.load_skills())
    return "\n\n".join([agent.instructions, *skills])


def room_for_work(agent: Agent, model: LanguageModel) -> int:
    """Tokens of the model's context that are left for an assignment's prompt and its answer."""
    # Tools are given up when they do not fit, so a small context keeps all its room for the work.
    tools_and_results = max(model.context_tokens - 4096, 0) // 2
    return model.context_tokens - llm.estimate_tokens(system_prompt(agent)) - tools_and_results - 100


class Conversation(Generic[Answer]):
    def __init__(
        self, run: RunContext, agent: Agent, model: LanguageModel, assignment: Assignment[Answer]
    ) -> None:
        self.run, self.agent, self.model, self.assignment = run, agent, model, assignment
        tools = [*agent.tools, *assignment.tools, *reference_tools(agent.load_skills())]
        self.tools = {tool.name: tool for tool in tools}
        self.definitions = [tool.definition for tool in tools]
        self.definitions.append(definition(ANSWER_TOOL, "Give your final answer.", agent.answer_schema))
        self.messages: list[Json] = [
            {"role": "system", "content": system_prompt(agent)},
            {"role": "user", "content": assignment.prompt},
        ]
        self.transcript = Transcript.objects.create(run=run.run, agent=agent.name, messages=self.messages)
        self.tool_calls = 0
        self.tokens = 0
        llm.load_litellm()  # before the clock starts
        self.deadline = monotonic() + agent.budget.seconds

    def to_its_end(self) -> Answer:
        # A turn is kept for a reply bound to the schema, for a model that cannot or will not use tools.
        for _ in range(self.agent.budget.turns - 1):
            if not self.may_offer_tools():
                break
            try:
                reply = self.ask(self.messages, tools=self.definitions)
            except FeatureRefused:
                self.remember_refusal("tools")
                break
            answers = [call.arguments for call in reply.tool_calls if call.name == ANSWER_TOOL]
            if reply.tool_calls and not answers:
                self.run_tools(reply.tool_calls)
                continue
            try:
                return self.read("\n".join(answers) or reply.text)
            except UnusableAnswer:
                break
        return self.read(self.ask_for_answer().text)

    def may_offer_tools(self) -> bool:
        return (
            self.model.offer_tools
            and not self.was_refused("tools")
            and self.tool_calls < self.agent.budget.tool_calls
            and self.spare_tokens([self.messages, self.definitions]) >= 0
        )

    def ask_for_answer(self) -> llm.Reply:
        # Some providers reject a history of tool calls without the tools, so results join the prompt.
        results = [f"Result of {m['name']}:\n{m['content']}" for m in self.messages if m["role"] == "tool"]
        prompt = "\n\n".join([self.assignment.prompt, *results])
        messages = [self.messages[0], {"role": "user", "content": prompt}]
        if not self.was_refused("schema"):
            try:
                return self.ask(messages, schema=self.assignment.exact_schema or self.agent.answer_schema)
            except FeatureRefused:
                self.remember_refusal("schema")
        return self.ask(messages)

    def read(self, text: str) -> Answer:
        try:
            return self.assignment.read_answer(json_values(text))
        except ValueError:
            raise UnusableAnswer(f"The model {self.model} gave no usable answer; try a larger one.") from None

    def ask(
        self, messages: list[Json], tools: list[Json] | None = None, schema: Json | None = None
    ) -> llm.Reply:
        for _ in range(RATE_LIMIT_RETRIES):
            try:
                return self.call_model(messages, tools, schema)
            except RateLimited as limit:
                if limit.retry_after > min(LONGEST_RATE_LIMIT_WAIT, self.deadline - monotonic()):
                    raise
                sleep(limit.retry_after)
        return self.call_model(messages, tools, schema)

    def call_model(self, messages: list[Json], tools: list[Json] | None, schema: Json | None) -> llm.Reply:
        max_tokens = self.affordable_reply([messages, tools])
        started = monotonic()
        if started >= self.deadline:
            raise OverBudget(
                f"The model {self.model} took over {self.agent.budget.seconds:g} s; use a faster one."
            )
        self.emit("model.call", f"Asking {self.model}.", model=self.model.alias, tools=bool(tools))
        self.run.count_usage(calls=1)
        timeout = min(self.model.timeout_seconds, self.deadline - started)
        try:
            reply = llm.complete(
                self.model, messages, max_tokens=max_tokens, timeout=timeout, tools=tools, schema=schema
            )
        except ModelError as error:
            self.record({"role": "error", "content": error.detail or str(error)}, send=False)
            self.emit("model.error", str(error), reason=str(error))
            raise
        self.tokens += reply.tokens
        self.run.count_usage(tokens=reply.tokens)
        self.record(assistant_message(reply))
        seconds = round(monotonic() - started, 2)
        text = f"{self.model} replied in {seconds:.1f} s, {reply.tokens} tokens."
        self.emit("model.result", text, tokens=reply.tokens, seconds=seconds)
        return reply

    def affordable_reply(self, request: object) -> int:
        """The longest reply that the context and the budget allow. Nothing is sent unless the answer fits."""
        size = llm.estimate_tokens(request)
        in_context = self.model.context_tokens - size
        in_budget = self.agent.budget.tokens - self.tokens - size
        if in_context < self.assignment.reply_tokens:
            raise ContextExceeded(
                f"The prompt does not fit the context of {self.model}; raise it or shorten the skills."
            )
        if in_budget < self.assignment.reply_tokens:
            raise OverBudget(f"The agent used up its {self.agent.budget.tokens} tokens without an answer.")
        return min(in_context, in_budget, MAX_REPLY_TOKENS)

    def spare_tokens(self, request: object) -> int:
        return self.model.context_tokens - llm.estimate_tokens(request) - self.assignment.reply_tokens

    def run_tools(self, calls: list[llm.ToolCall]) -> None:
        for call in calls:
            # A name that the model made up is its text, which stays out of events.
            name = call.name if call.name in self.tools else "an unknown tool"
            self.emit("tool.call", f"Calling {name}.", tool=name)
            result = self.fitted(self.call_tool(call))
            self.record({"role": "tool", "tool_call_id": call.id, "name": call.name, "content": result.text})
            outcome = f"returned {len(result.text)} characters" if result.ok else "returned an error"
            self.emit("tool.result", f"The call to {name} {outcome}.", tool=name, ok=result.ok)

    def call_tool(self, call: llm.ToolCall) -> ToolResult:
        self.tool_calls += 1
        if self.tool_calls > self.agent.budget.tool_calls:
            return ToolResult.error("No tool calls are left. Answer now.")
        if call.name not in self.tools:
            return ToolResult.error(f"There is no such tool. You have {', '.join(self.tools)}.")
        return self.tools[call.name].call(call.arguments)

    def fitted(self, result: ToolResult) -> ToolResult:
        room = self.spare_tokens(self.messages) - 100
        size = llm.estimate_tokens([result.text])
        if size <= room:
            return result
        kept = result.text[: len(result.text) * max(room, 0) // size]
        return ToolResult(f"{kept}\n[The rest does not fit. Answer with what you have.]", result.ok)

    def record(self, message: Json, *, send: bool = True) -> None:
        if send:
            self.messages = [*self.messages, message]
        self.transcript.messages = [*self.transcript.messages, message]
        self.transcript.save(update_fields=["messages"])

    def emit(self, type: str, text: str, **data: object) -> None:
        labels = {"agent": self.agent.name, "transcript": self.transcript.pk, **self.assignment.labels}
        self.run.emit(type, text, **labels, **data)

    def was_refused(self, feature: str) -> bool:
        return (self.model.litellm_id, self.model.api_base, feature) in refused

    def remember_refusal(self, feature: str) -> None:
        refused.add((self.model.litellm_id, self.model.api_base, feature))


def assistant_message(reply: llm.Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text}
    if reply.tool_calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in reply.tool_calls
        ]
    return message
