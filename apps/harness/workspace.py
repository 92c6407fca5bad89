"""Defines where an agent or a step works: its sandbox, what it requires there, and the files it produces."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from apps.harness.sandboxes.base import Sandbox, SandboxError
from apps.harness.sandboxes.container import DEFAULT_IMAGE, ENGINES, ContainerSandbox
from apps.harness.sandboxes.local import LocalSandbox
from apps.harness.sandboxes.memory import MemorySandbox
from apps.runs.context import RunContext, Stopped


def chosen_sandbox() -> Sandbox:
    """Returns the sandbox that this machine runs scripts in, as NEXO_MAIL_SANDBOX chooses."""
    choice = os.environ.get("NEXO_MAIL_SANDBOX", "").strip().lower() or "local"
    if choice == "local":
        return LocalSandbox()
    if choice == "memory":
        return MemorySandbox()
    if choice not in (*ENGINES, "container"):
        raise SandboxError(f"NEXO_MAIL_SANDBOX is {choice!r}; set it to local, docker, podman or memory.")
    image = os.environ.get("NEXO_MAIL_SANDBOX_IMAGE", "").strip() or DEFAULT_IMAGE
    return ContainerSandbox(image, choice if choice in ENGINES else "")


@dataclass(frozen=True)
class Workspace:
    sandbox: Callable[[], Sandbox] = MemorySandbox
    commands: Sequence[str] = ()
    locale: str = ""
    produces: Sequence[str] = ()

    @contextmanager
    def probed(self) -> Iterator[Sandbox]:
        """Yields an open sandbox that has all that is required. Raises SandboxError, naming what it lacks."""
        with self.sandbox() as sandbox:
            missing = [f"no command {name}" for name in self.commands if not has_command(sandbox, name)]
            if self.locale and not has_locale(sandbox, self.locale):
                missing.append(f"no locale {self.locale}")
            if missing:
                remedy = (
                    "install what is missing there, or choose another"
                    if sandbox.can_run
                    else "choose one that runs commands"
                )
                raise SandboxError(f"There is {' and '.join(missing)} in {sandbox}; {remedy}.")
            sandbox.locale = self.locale or sandbox.locale
            yield sandbox

    def probe(self) -> str:
        with self.probed() as sandbox:
            required = ", ".join(filter(None, [*self.commands, self.locale]))
            return f"{sandbox} has {required}" if required else str(sandbox)

    @contextmanager
    def opened(self, run: RunContext) -> Iterator[Sandbox]:
        """Yields the open sandbox for a run.

        However the block ends, the declared files that exist become the run's artifacts.
        """
        with self.probed() as sandbox:
            try:
                yield sandbox
            finally:
                for name in self.produces:
                    with suppress(SandboxError, Stopped):
                        run.save_artifact(name, sandbox.read(name))


def has_command(sandbox: Sandbox, name: str) -> bool:
    return sandbox.can_run and sandbox.run(["sh", "-c", 'command -v "$1"', "sh", name]).status == 0


def has_locale(sandbox: Sandbox, name: str) -> bool:
    def plain(text: str) -> str:
        return text.lower().replace("-", "")  # Linux lists en_US.UTF-8 as en_US.utf8.

    return (
        sandbox.can_run
        and plain(name) in plain(sandbox.run(["locale", "-a"]).output.decode(errors="replace")).split()
    )


STEP_WORKSPACES: dict[str, Workspace] = {}


def declare(step: str, workspace: Workspace) -> Workspace:
    """Registers a step's workspace, so that `check` probes it as it does those of registered agents."""
    STEP_WORKSPACES[step] = workspace
    return workspace
