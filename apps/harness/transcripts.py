"""Stores an agent's conversation as it goes, so that it can pause and resume on another worker."""

import base64
import hashlib
import json

from apps.harness.agent import Agent
from apps.harness.llm import Reply, ToolCall
from apps.harness.models import Transcript
from apps.harness.sandboxes.base import Sandbox
from apps.runs.context import RunContext
from apps.runs.models import Json


def work_id(run: RunContext, agent: Agent, prompt: str) -> str:
    """Returns an id for this job, agent and prompt, which is the same on each pass of a workflow."""
    return hashlib.sha256(json.dumps([run.job.name, agent.name, prompt]).encode()).hexdigest()


class StoredConversation:
    def __init__(self, run: RunContext, agent: Agent, system_prompt: str, prompt: str) -> None:
        self.work = work_id(run, agent, prompt)
        opening = [{"role": "system", "content": system_prompt}, {"role": "user", "content": prompt}]
        paused = Transcript.objects.filter(run=run.run, paused_work=self.work).first()
        self.transcript = paused or Transcript.objects.create(run=run.run, agent=agent.name, messages=opening)

    @property
    def messages(self) -> list[Json]:
        """Returns the messages as they go to the model."""
        return [message for message in self.transcript.messages if message["role"] != "error"]

    def by(self, role: str) -> list[Json]:
        return [message for message in self.transcript.messages if message["role"] == role]

    def unanswered_calls(self) -> list[ToolCall]:
        made = [call for message in self.by("assistant") for call in message.get("tool_calls", [])]
        return [ToolCall(call["id"], **call["function"]) for call in made[len(self.by("tool")) :]]

    def add(self, message: Json) -> None:
        self.transcript.messages.append(message)
        self.transcript.save(update_fields=["messages", "tokens"])

    def add_reply(self, reply: Reply) -> None:
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in reply.tool_calls
        ]
        self.transcript.tokens += reply.tokens
        parts = {"tool_calls": calls, **reply.reasoning} if calls else {}
        self.add({"role": "assistant", "content": reply.text, **parts})

    def pause(self, sandbox: Sandbox) -> None:
        paths = sandbox.files() if sandbox.is_temporary else []
        self.transcript.paused_files = {path: base64.b64encode(sandbox.read(path)).decode() for path in paths}
        self.transcript.paused_work = self.work
        self.transcript.save(update_fields=["paused_work", "paused_files"])

    def paused_files(self) -> dict[str, bytes]:
        return {path: base64.b64decode(content) for path, content in self.transcript.paused_files.items()}

    def end(self) -> None:
        if self.transcript.paused_work:
            Transcript.objects.filter(pk=self.transcript.pk).update(paused_work="", paused_files={})
