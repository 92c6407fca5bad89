"""The one gate before every tool."""

from collections.abc import Callable, Sequence
from typing import NoReturn

from apps.harness.llm import ToolCall
from apps.harness.models import Approval, Transcript
from apps.harness.permissions import Permissions
from apps.harness.tools import Tool, ToolResult

State = Approval.State


class Gate:
    def __init__(
        self,
        tools: Sequence[Tool],
        permissions: Permissions,
        transcript: Transcript,
        wait_for: Callable[[Approval], NoReturn],
    ) -> None:
        self.permissions, self.transcript, self.wait_for = permissions, transcript, wait_for
        self.known = {tool.name: tool for tool in tools}
        self.offered = [tool for tool in self.known.values() if permissions.could_allow(tool.needs)]

    def call(self, call: ToolCall, number: int) -> ToolResult:
        """`number` is the call's place in its conversation."""
        tool = self.known.get(call.name)
        if not tool:
            offered = ", ".join(tool.name for tool in self.offered) or "none"
            return ToolResult.error(f"There is no such tool. You have {offered}.")
        if tool not in self.offered:
            return ToolResult.error(f"Denied: you have no permission to {tool.needs}.")
        if tool.needs not in self.permissions.ask:
            return tool.call(call.arguments)
        approval, _ = self.transcript.approvals.get_or_create(
            call_number=number, defaults={"tool": call.name, "arguments": call.arguments}
        )
        if approval.state == State.PENDING:
            self.wait_for(approval)
        if approval.state == State.REFUSED:
            return ToolResult.error("The reader refused this call. Do not repeat it.")
        # Used up first: after a crash the call may be lost, but it is never made twice.
        if not Approval.objects.filter(pk=approval.pk, state=State.APPROVED).update(state=State.USED):
            return ToolResult.error(
                "This call was approved, but was interrupted. Check whether it took effect."
            )
        return self.known[approval.tool].call(approval.arguments)
