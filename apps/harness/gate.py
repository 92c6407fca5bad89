"""Runs an agent's tool calls, after checking its permissions and, where needed, the reader's approval."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import NoReturn

from django.db import transaction

from apps.harness.llm import ToolCall
from apps.harness.models import Approval, Transcript
from apps.harness.permissions import Permissions
from apps.harness.tools import Tool, ToolResult

State = Approval.State


class ToolGate:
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
        """Runs a tool call if it is permitted. `number` is the call's place in its conversation."""
        tool = self.known.get(call.name)
        if not tool:
            offered = ", ".join(tool.name for tool in self.offered) or "none"
            return ToolResult.error(f"There is no such tool. You have {offered}.")
        if tool not in self.offered:
            return ToolResult.error(f"Denied: you have no permission to {tool.needs}.")
        if tool.needs not in self.permissions.ask:
            return tool.call(call.arguments)
        approval = self.transcript.approvals.filter(call_number=number).first()
        if not approval:
            preview = tool.preview.call(call.arguments) if tool.preview else ToolResult("")
            if not preview.ok:  # The reader is not asked about a call that cannot work.
                return preview
            approval = self.transcript.approvals.create(
                call_number=number, tool=call.name, arguments=call.arguments, preview=preview.text
            )
        if approval.state == State.PENDING:
            self.wait_for(approval)
        if approval.state == State.REFUSED:
            return ToolResult.error("The reader refused this call. Do not repeat it.")
        # The approval is used up first, so no call is made twice. A database change commits with it, so it
        # is never lost either.
        with transaction.atomic() if tool.preview else nullcontext():
            if approval.state == State.APPROVED and (result := self.carry_out(tool, approval)):
                return result
        if approval.state == State.PENDING:
            self.wait_for(approval)
        if tool.preview:
            return ToolResult("This call has been carried out.")
        return ToolResult.error("This call was approved, but was interrupted. Check whether it took effect.")

    def carry_out(self, tool: Tool, approval: Approval) -> ToolResult | None:
        """Runs an approved call.

        Returns None if it was carried out before, or if it would now do other than the reader saw.
        """
        approved = Approval.objects.filter(pk=approval.pk, state=State.APPROVED)
        preview = tool.preview.call(approval.arguments) if tool.preview else ToolResult(approval.preview)
        if preview.ok and preview.text != approval.preview:
            approved.update(state=State.PENDING, preview=preview.text, is_renewed=True)
            approval.refresh_from_db()
            return None
        if not approved.update(state=State.USED):
            return None
        result = tool.call(approval.arguments) if preview.ok else preview
        if not result.ok:
            reason = "What it would change was changed meanwhile." if not preview.ok else "The call failed."
            Approval.objects.filter(pk=approval.pk).update(failure=reason)
        return result
