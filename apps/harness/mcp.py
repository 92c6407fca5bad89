"""Implements the MCP client over stdio, which can call only the tools on a server's allow-list."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from anyio.from_thread import BlockingPortal, start_blocking_portal

MAX_TOOL_PAGES = 20


class NotAllowed(Exception):
    pass


class ToolFailed(Exception):
    """Is raised when a tool fails. It carries the server's own words, which may hold private text."""


class ServerLost(Exception):
    """Is raised when the server did not start, ended, or did not answer in time."""


@dataclass(frozen=True)
class Server:
    command: tuple[str, ...]
    tools: frozenset[str]  # These are whole names; what a server says of its own tools counts for nothing.
    resources: frozenset[str] = frozenset()
    environment: Mapping[str, str] = field(default_factory=dict)
    timeout_seconds: float = 60


class McpClient:
    def __init__(self, server: Server, portal: BlockingPortal, client: Any) -> None:
        self.server, self._portal, self._client = server, portal, client
        self.offered = server.tools & set(self._served_tools())

    def call(self, tool: str, **arguments: Any) -> Any:
        """Returns the tool's structured result."""
        if tool not in self.offered:
            raise NotAllowed(f"The tool {tool} is not allowed")
        result = self._send(partial(self._client.call_tool, tool, arguments))
        if result.is_error:
            raise ToolFailed(" ".join(getattr(block, "text", "") for block in result.content))
        return result.structured_content

    def read(self, uri: str) -> str:
        if uri not in self.server.resources:
            raise NotAllowed(f"The resource {uri} is not allowed")
        return str(self._send(partial(self._client.read_resource, uri)).contents[0].text)

    def _served_tools(self) -> Iterator[str]:
        cursor = None
        for _ in range(MAX_TOOL_PAGES):
            page = self._send(partial(self._client.list_tools, cursor=cursor))
            yield from (tool.name for tool in page.tools)
            if not (cursor := page.next_cursor):
                return

    def _send(self, request: Callable[[], Any]) -> Any:
        from mcp.shared.exceptions import ConnectionClosedError, MCPError, RequestTimeoutError

        try:
            return self._portal.call(request)
        except (ConnectionClosedError, RequestTimeoutError) as error:
            raise ServerLost(str(error)) from None
        # RuntimeError means that a result breaks the tool's schema.
        except (MCPError, RuntimeError) as error:
            raise ToolFailed(str(error)) from None


@contextmanager
def connected(server: Server, log: Path) -> Iterator[McpClient]:
    """Starts the server, and yields a client for its allowed tools.

    The server's process ends with the block, however that ends. Its stderr replaces `log`.
    """
    from mcp import Client, StdioServerParameters, stdio_client  # The import takes seconds.

    program, *arguments = server.command
    parameters = StdioServerParameters(command=program, args=arguments, env=dict(server.environment))
    stack = ExitStack()
    try:
        transport = stdio_client(parameters, errlog=stack.enter_context(log.open("w")))
        portal = stack.enter_context(start_blocking_portal())
        client = Client(transport, mode="legacy", read_timeout_seconds=server.timeout_seconds)
        try:
            stack.enter_context(portal.wrap_async_context_manager(client))
        except Exception as error:  # It comes in nested groups, whose kinds tell the reader nothing more.
            raise ServerLost("it did not start") from error
        yield McpClient(server, portal, client)
    finally:
        stack.close()  # The block's own error is not passed in, since the client would wrap it in groups.
