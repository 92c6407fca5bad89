"""Runs the agent loop: asks the model, runs its tools, and stops at an answer or at the budget."""

from collections.abc import Mapping
from typing import Any, Generic, NoReturn

from apps.core.errors import Problem
from apps.harness import llm
from apps.harness.agent import Agent, Answer, Assignment
from apps.harness.caller import ModelCaller
from apps.harness.errors import ContextExceeded, FeatureRefused, UnreadableAnswer, UnusableAnswer
from apps.harness.gate import ToolGate
from apps.harness.models import Approval, LanguageModel
from apps.harness.permissions import RUN, WRITE
from apps.harness.replies import json_values, without_reasoning
from apps.harness.sandboxes.base import Sandbox
from apps.harness.selection import chosen_name, model_named
from apps.harness.tools import ToolResult, definition, reference_tools, sandbox_tools
from apps.harness.transcripts import StoredConversation, work_id
from apps.runs.context import RunContext, Suspended

ANSWER_TOOL = "answer"
USUAL_REPLY_TOKENS = 1000

# Servers have refused these since this process started: (litellm id, address, "tools" or "schema").
refused: set[tuple[str, str, str]] = set()


def ask(run: RunContext, agent: Agent, prompt: str, files: Mapping[str, bytes] | None = None) -> Any:
    """Returns the agent's answer, from the model that the reader chose for it.

    A resumed run does not ask again.
    """

    def first(values: list[Any]) -> Any:
        if not values:
            raise ValueError("No answer")
        return values[0]

    def converse() -> Any:
        if not (name := chosen_name(agent.name, run.payload.get("model"))):
            raise Problem(f"The agent {agent.name} needs a model; add one with `nexo-mail model add`.")
        return run_agent(
            run, agent, model_named(name), Assignment(prompt, first, USUAL_REPLY_TOKENS, files=files or {})
        )

    return run.checkpoint(f"answer:{work_id(run, agent, prompt)}", converse)


def run_agent(run: RunContext, agent: Agent, model: LanguageModel, assignment: Assignment[Answer]) -> Answer:
    """Runs one conversation to its end, and returns the answer.

    Raises ModelUnavailable if the model gave no reply, and UnusableAnswer if its replies were no use.
    """
    with agent.workspace.opened(run) as sandbox:
        conversation = Conversation(run, agent, model, assignment, sandbox)
        try:
            answer = conversation.run_until_answer()
        except UnusableAnswer:
            conversation.memory.end()
            raise
        conversation.memory.end()
        return answer


def system_prompt(agent: Agent) -> str:
    skills = (f"# Skill: {skill.name}\n{skill.instructions}" for skill in agent.load_skills())
    return "\n\n".join([agent.instructions, *skills])


def room_for_work(agent: Agent, model: LanguageModel, tool_share: float = 0.5) -> int:
    """Returns the tokens of the model's context that are left for an assignment's prompt and its answer."""
    # Tools are given up when they do not fit, so a small context keeps all its room for the work.
    tools_and_results = int(max(model.context_tokens - 4096, 0) * tool_share)
    return model.context_tokens - llm.estimate_tokens(system_prompt(agent)) - tools_and_results - 100


class Conversation(Generic[Answer]):
    def __init__(
        self,
        run: RunContext,
        agent: Agent,
        model: LanguageModel,
        assignment: Assignment[Answer],
        sandbox: Sandbox,
    ) -> None:
        self.run, self.agent, self.model, self.assignment, self.sandbox = (
            run,
            agent,
            model,
            assignment,
            sandbox,
        )
        self.memory = StoredConversation(run, agent, system_prompt(agent), assignment.prompt)
        files = self.memory.paused_files() if self.memory.transcript.paused_work else assignment.files
        for path, content in files.items():
            sandbox.write(path, content)
        tools = [*agent.tools, *assignment.tools, *reference_tools(agent.load_skills())]
        # A sandbox that is empty, and that the agent cannot fill, is not worth a word of its context.
        if files or not sandbox.is_temporary or any(map(agent.permissions.could_allow, (WRITE, RUN))):
            tools += sandbox_tools(sandbox)
        self.gate = ToolGate(tools, agent.permissions, self.memory.transcript, self.wait_for)
        self.definitions = [tool.definition for tool in self.gate.offered]
        if agent.answer_schema:
            self.definitions.append(definition(ANSWER_TOOL, "Give your final answer.", agent.answer_schema))
        self.caller = ModelCaller(run, model, agent.budget, assignment.reply_tokens, self.memory, self.emit)

    def run_until_answer(self) -> Answer:
        self.run_tools()  # A resumed conversation first runs the calls that it paused at.
        if self.assignment.needs_tools and (not self.model.offer_tools or self.was_refused("tools")):
            raise FeatureRefused(f"The model {self.model} does not take tools.")
        # A turn is kept for a reply bound to the schema, for a model that cannot or will not use tools.
        while len(self.memory.by("assistant")) < self.agent.budget.turns - 1 and self.may_offer_tools():
            try:
                reply = self.caller.ask(self.memory.messages, tools=self.definitions)
            except FeatureRefused as refusal:
                self.remember(refusal, "tools")
                if self.assignment.needs_tools:
                    raise
                break
            answers = [call.arguments for call in reply.tool_calls if self.is_answer(call)]
            if reply.tool_calls and not answers:
                self.run_tools()
                continue
            try:
                return self.read("\n".join(answers) or reply.text, reply)
            except UnreadableAnswer:
                break
        reply = self.ask_for_answer()
        return self.read(reply.text, reply)

    def is_answer(self, call: llm.ToolCall) -> bool:
        return call.name == ANSWER_TOOL and bool(self.agent.answer_schema)

    def may_offer_tools(self) -> bool:
        return (
            self.model.offer_tools
            and bool(self.definitions)
            and not self.was_refused("tools")
            and len(self.memory.by("tool")) < self.agent.budget.tool_calls
            and self.caller.spare_tokens([self.memory.messages, self.definitions]) >= 0
        )

    def ask_for_answer(self) -> llm.Reply:
        # Some providers reject a history of tool calls without the tools, so results join the prompt.
        results = [
            f"Result of {message['name']}:\n{message['content']}" for message in self.memory.by("tool")
        ]
        prompt = "\n\n".join([self.assignment.prompt, *results])
        messages = [self.memory.messages[0], {"role": "user", "content": prompt}]
        schema = self.assignment.exact_schema or self.agent.answer_schema
        if schema and not self.was_refused("schema"):
            try:
                return self.caller.ask(messages, schema=schema)
            except FeatureRefused as refusal:
                self.remember(refusal, "schema")
        return self.caller.ask(messages)

    def read(self, text: str, reply: llm.Reply) -> Answer:
        values = (
            json_values(text)
            if self.agent.answer_schema
            else list(filter(None, [without_reasoning(text).strip()]))
        )
        try:
            return self.assignment.read_answer(values)
        except ValueError:
            if reply.hit_limit:
                raise ContextExceeded(
                    f"The model {self.model} ran out of room before its answer, as one that reasons can; "
                    "raise its context size in the settings."
                ) from None
            raise UnreadableAnswer(
                f"The model {self.model} gave no usable answer; try a larger one."
            ) from None

    def run_tools(self) -> None:
        for call in self.memory.unanswered_calls():
            # A name that the model made up is its text, which stays out of events.
            name = call.name if call.name in self.gate.known else "an unknown tool"
            self.emit("tool.call", f"Calling {name}.", tool=name)
            number = len(self.memory.by("tool"))
            if number < self.agent.budget.tool_calls:
                result = self.fitted(self.gate.call(call, number))
            else:
                result = ToolResult.error("No tool calls are left. Answer now.")
            # It is resumed after a crash too, and then needs the files as they are.
            if self.memory.transcript.paused_work:
                self.memory.pause(self.sandbox)
            self.memory.add(
                {"role": "tool", "tool_call_id": call.id, "name": call.name, "content": result.text}
            )
            outcome = f"returned {len(result.text)} characters" if result.ok else "returned an error"
            self.emit("tool.result", f"The call to {name} {outcome}.", tool=name, ok=result.ok)

    def wait_for(self, approval: Approval) -> NoReturn:
        self.memory.pause(self.sandbox)
        text = (
            f"The agent {self.agent.name} waits for your decision on call {approval.pk}, to {approval.tool}."
        )
        self.emit("approval.requested", text, tool=approval.tool, approval=approval.pk)
        raise Suspended(text)

    def fitted(self, result: ToolResult) -> ToolResult:
        # Room is kept for the tools: a request without them would miss the prompt cache.
        room = self.caller.spare_tokens([self.memory.messages, self.definitions]) - 100
        size = llm.estimate_tokens([result.text])
        if size <= room:
            return result
        kept = result.text[: len(result.text) * max(room, 0) // size]
        return ToolResult(f"{kept}\n[The rest does not fit. Answer with what you have.]", result.ok)

    def emit(self, type: str, text: str, **data: object) -> None:
        labels = {"agent": self.agent.name, "transcript": self.memory.transcript.pk, **self.assignment.labels}
        self.run.emit(type, text, **labels, **data)

    def was_refused(self, feature: str) -> bool:
        return (self.model.litellm_id, self.model.api_base, feature) in refused

    def remember(self, refusal: FeatureRefused, feature: str) -> None:
        if refusal.is_lasting:
            refused.add((self.model.litellm_id, self.model.api_base, feature))
