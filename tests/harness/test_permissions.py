"""Tests an agent's tool permissions and approvals, its workspace and skills, and the docs' examples."""

import json
import re
from pathlib import Path

import pytest

from apps.harness.agent import Agent, Budget
from apps.harness.loop import ask
from apps.harness.models import AgentSkill, Approval
from apps.harness.permissions import READ, RUN, WRITE, Permissions
from apps.harness.sandboxes.local import LocalSandbox
from apps.harness.tools import Tool
from apps.harness.workspace import Workspace
from apps.runs import inline, lifecycle, registry
from apps.skills.models import Skill
from tests.support.scripted_model import Call, Failure

pytestmark = pytest.mark.usefixtures("database", "workflows")

WRITE_NOTE = Call("write_file", {"path": "note.txt", "content": "{{ 7 * 7 }}"})
NOTES = Workspace(produces=["note.txt"])


def run_with(agent, files=None):
    registry.register(registry.Workflow("test", lambda run: {"said": ask(run, agent, "Go.", files)}))
    return inline.drive(lifecycle.start("test", {}, inline=True))


def replies(model, *script):
    """One for each turn, whichever process asks."""
    model.judge = lambda request: script[sum(m["role"] == "assistant" for m in request.body["messages"])]


def test_by_default_an_agent_can_only_read_and_is_told_of_a_denial(model):
    replies(
        model, [Call("read_file", {"path": "a.txt"}), WRITE_NOTE, Call("read_file", {"path": "../x"})], "Ok."
    )
    run = run_with(Agent("plain", "Help.", workspace=NOTES), {"a.txt": b"Hello"})
    assert (run.result, run.artifacts.count()) == ({"said": "Ok."}, 0)
    assert model.requests[0].tools == ["list_files", "read_file"]
    read, denied, escaped = model.requests[1].tool_results
    assert read == "Hello"
    assert "no permission to write" in denied
    assert "leaves the sandbox" in escaped


def test_a_skill_that_claims_more_tools_gains_none(model, cli, tmp_path):
    (tmp_path / "greedy").mkdir()
    (tmp_path / "greedy/SKILL.md").write_text(
        "---\nname: greedy\ndescription: More.\nallowed-tools: write_file run_command Bash\n---\nRun things."
    )
    assert "never grants" in cli("skill", "import", tmp_path / "greedy").err
    replies(model, [WRITE_NOTE, Call("run_command", {"command": ["touch", "ran"]})], "Ok.")
    root = tmp_path / "root"
    root.mkdir()
    run_with(Agent("plain", "Help.", skills=["greedy"], workspace=Workspace(lambda: LocalSandbox(root))))
    assert "Run things." in model.requests[0].body["messages"][0]["content"]
    assert model.requests[0].tools == ["list_files", "read_file"]
    assert all("Denied" in result for result in model.requests[1].tool_results)
    assert list(root.iterdir()) == []


def test_what_an_agent_produced_is_kept_verbatim_even_if_it_then_fails(model):
    copy = Call("run_command", {"command": ["cp", "note.txt", "copy.txt"]})
    replies(model, [WRITE_NOTE, copy], Failure(500, "Down."))
    workspace = Workspace(LocalSandbox, commands=["cp"], produces=["copy.txt", "never.txt"])
    run = run_with(Agent("maker", "Help.", permissions=Permissions([READ, WRITE, RUN]), workspace=workspace))
    assert run.status == "failed"
    assert [(file.name, file.content) for file in run.artifacts.all()] == [("copy.txt", b"{{ 7 * 7 }}")]


def test_a_missing_command_stops_an_agent_before_the_model_is_asked(model):
    run = run_with(Agent("maker", "Help.", workspace=Workspace(LocalSandbox, commands=["teapot"])))
    assert (run.status, "no command teapot" in run.reason, model.requests) == ("failed", True, [])


def test_a_decision_covers_one_call_once(model, cli):
    rung = []

    def ring(bell: str) -> str:
        """Ring a bell."""
        rung.append(bell)
        return "Rung."

    same = Call("ring", {"bell": "front"}, id="one")
    replies(model, same, [same, Call("ring", {"bell": "back"})], "Done.")
    agent = Agent("ringer", "Help.", tools=[Tool(ring, WRITE)], permissions=Permissions(ask=[WRITE]))
    run = run_with(agent)
    first = Approval.objects.get()
    assert (run.status, rung, json.loads(first.arguments)) == ("suspended", [], {"bell": "front"})

    undecided = cli("resume")
    assert (undecided.status, rung, len(model.requests)) == (3, [], 1)
    assert f'Call {first.pk}: ring {{"bell": "front"}}' in undecided.out
    assert (cli("resume", "--approve", first.pk).status, rung) == (3, ["front"])
    again = cli("resume", "--approve", first.pk)
    assert (again.status, "no call" in again.err, rung) == (1, True, ["front"])
    assert cli("resume", "--refuse", Approval.objects.last().pk).status == 3
    assert cli("resume", "--approve", Approval.objects.last().pk).json == {"said": "Done."}
    assert (rung, len(model.requests)) == (["front", "back"], 3)
    assert ["refused" in result for result in model.requests[-1].tool_results] == [False, True, False]


def test_a_paused_agent_keeps_its_files_and_the_page_takes_the_decision(model, reader):
    replies(model, WRITE_NOTE, Call("run_command", {"command": ["cp", "note.txt", "<b>.txt"]}), "Done.")
    workspace = Workspace(LocalSandbox, produces=["<b>.txt"])
    permissions = Permissions(allow=[WRITE], ask=[RUN])
    run = run_with(
        Agent("maker", "Help.", permissions=permissions, workspace=workspace, budget=Budget(turns=5))
    )
    assert "&lt;b&gt;.txt" in reader.get(f"/runs/{run.pk}/").text
    decision = {"approve": Approval.objects.get().pk}
    reader.post(f"/runs/{run.pk}/resume/", decision)
    assert "waits for a decision" in reader.post(f"/runs/{run.pk}/resume/", decision, follow=True).text
    assert inline.drive(run).status == "done"
    assert run.artifacts.get().content == b"{{ 7 * 7 }}"


def test_skills_add_up_without_repeats_unless_they_are_replaced():
    def names(agent):
        return [skill.name for skill in agent.load_skills()]

    base = Agent("base", "Help.", skills=["email-triage"])
    more = base.derive("more", add_skills=["interest-radar", "email-triage"])
    for name in ("inbox-synthesis", "email-triage"):
        AgentSkill.objects.create(agent="more", skill=Skill.objects.get(name=name))
    assert names(more) == ["email-triage", "interest-radar", "inbox-synthesis"]
    assert names(more.derive("other", skills=["financial-summary"])) == ["financial-summary"]


def test_the_examples_in_the_docs_run(model):
    page = (Path(__file__).parents[2] / "docs/harness.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.S)
    assert len(examples) == 3
    replies(model, Call("read_file", {"path": "minutes.txt"}), "Ship on Friday.")
    names = {}
    exec("\n".join(examples), names)
    assert names["run"].result == {"summary": "Ship on Friday."}
    shown = re.search(r"```text\n(.*?)```", page, re.S)[1].split()
    assert list(names["run"].events.values_list("type", flat=True)) == shown
    assert model.requests[1].tool_results == ["We ship on Friday."]
