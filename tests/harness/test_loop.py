"""Tests the agent loop, through litellm, against a scripted server."""

import json
import time
from dataclasses import replace

import pytest

from apps.harness.agent import Agent, Assignment, Budget
from apps.harness.errors import ContextExceeded, ModelUnavailable, OverBudget, UnusableAnswer
from apps.harness.loop import run_agent
from apps.harness.models import Transcript
from apps.harness.schemas import record, text
from apps.harness.selection import model_named
from apps.harness.tools import Tool
from apps.runs import leases, lifecycle
from apps.runs.context import RunContext, Stopped
from apps.runs.models import Run
from tests.support.scripted_model import Call, Failure
from tests.support.waiting import free_port


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def explode() -> None:
    raise RuntimeError("internal detail")


def ramble() -> str:
    return "word " * 50_000


AGENT = Agent(
    "test",
    "Be brief.",
    record(["word"], word=text(20)),
    ("email-triage",),
    tuple(map(Tool, [add, explode, ramble])),
)
DONE = Call("answer", {"word": "done"})


@pytest.fixture
def context(database):
    run = lifecycle.start("triage", {}, inline=True)
    lifecycle.move(run, ["queued"], "running")
    return RunContext(leases.claim(run.jobs.get().pk))


@pytest.fixture
def ask(context, model):
    def read(values):
        if not values:
            raise ValueError
        return values[0]["word"]

    def converse(*replies, prompt="A private prompt.", timeout=30, **budget):
        if replies:
            script = iter(replies)
            model.judge = lambda request: next(script)
        chosen = model_named("openai/scripted")
        chosen.timeout_seconds = timeout
        return run_agent(
            context, replace(AGENT, budget=Budget(**budget)), chosen, Assignment(prompt, read, 100)
        )

    return converse


def test_a_tool_call_is_run_and_everything_becomes_an_event(ask, model, context):
    assert ask(Call("add", {"a": 2, "b": 3}), DONE) == "done"
    assert model.requests[1].tool_results == ["5"]
    events = context.run.events.filter(seq__gt=2)
    assert [event.type for event in events] == [
        "model.call",
        "model.result",
        "tool.call",
        "tool.result",
        "model.call",
        "model.result",
    ]
    assert "private" not in json.dumps(list(events.values("text", "data")))
    assert "A private prompt." in json.dumps(Transcript.objects.get().messages)
    assert Run.objects.values_list("model_calls", "tokens").get() == (2, 2000)


def test_the_model_is_shown_the_instructions_skills_and_tools(ask, model):
    ask(DONE)
    body = model.requests[0].body
    assert body["messages"][0]["content"].startswith("Be brief.\n\n# Skill: email-triage\nJudge each message")
    assert model.requests[0].tools == ["add", "explode", "ramble", "read_reference", "answer"]
    assert body["tools"][0]["function"]["description"] == "Add two numbers."
    assert body["tools"][0]["function"]["parameters"]["required"] == ["a", "b"]


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (Call("send_mail"), "There is no such tool"),
        (Call("add", {"a": "two"}), "Bad arguments"),
        (Call("add", "{not json"), "Bad arguments"),
        (Call("explode"), "The tool failed"),
        (Call("read_reference", {"name": "financial-summary/amounts.md"}), "only email-triage/hard-cases.md"),
        (Call("read_reference", {"name": "../../secret-key"}), "only email-triage/hard-cases.md"),
    ],
)
def test_a_bad_call_gives_the_model_an_error_to_read(ask, model, call, says):
    assert ask(call, DONE) == "done"
    assert says in json.loads(model.requests[1].tool_results[0])["error"]


def test_a_server_may_number_its_tool_calls(ask):
    assert ask(Call("add", {"a": 2, "b": 3}, id=7), DONE) == "done"


def test_an_agent_can_read_its_own_skills_references(ask, model):
    ask(Call("read_reference", {"name": "email-triage/hard-cases.md"}), DONE)
    assert "out-of-office" in model.requests[1].tool_results[0]


def test_a_result_too_long_for_the_context_says_that_it_is_cut(ask, model):
    assert ask(Call("ramble"), '{"word": "done"}') == "done"
    sent = json.dumps(model.requests[1].body["messages"])
    assert "The rest does not fit" in sent
    assert len(sent) < 8192 * 3


def test_the_turn_limit_ends_a_model_that_never_answers(ask, model):
    model.judge = lambda request: Call("add", {"a": 1, "b": 1})
    with pytest.raises(UnusableAnswer):
        ask(turns=3, tool_calls=99)
    assert [bool(request.tools) for request in model.requests] == [True, True, False]


def test_tool_calls_past_the_limit_are_not_run(ask, model):
    assert (
        ask([Call("add", {"a": n, "b": 100}) for n in range(3)], '{"word": "done"}', tool_calls=2) == "done"
    )
    last = model.requests[1]
    assert not last.tools
    assert ("101" in last.prompt, "102" in last.prompt, "No tool calls are left" in last.prompt) == (
        True,
        False,
        True,
    )


def test_the_token_limit_is_checked_before_a_request(ask, model):
    model.judge = lambda request: Call("add", {"a": 1, "b": 1})
    with pytest.raises(OverBudget):
        ask(turns=99, tool_calls=99, tokens=2500)
    assert len(model.requests) == 2


def test_the_time_limit_cuts_a_slow_reply_short(ask, model):
    model.judge = lambda request: time.sleep(3) or DONE
    with pytest.raises(ModelUnavailable, match="did not reply in time"):
        ask(seconds=0.5)


def test_no_request_is_made_once_the_time_is_up(ask, model):
    with pytest.raises(OverBudget):
        ask(seconds=0)
    assert not model.requests


def test_a_prompt_that_does_not_fit_is_never_sent(ask, model):
    with pytest.raises(ContextExceeded):
        ask(prompt="word " * 6000)
    assert not model.requests


def test_a_model_that_refuses_tools_gets_a_schema_and_is_not_asked_again(ask, model):
    assert ask(Failure(400, "scripted does not support tools"), '{"word": "one"}') == "one"
    assert ask('{"word": "two"}') == "two"
    assert [bool(request.tools) for request in model.requests] == [True, False, False]
    assert model.requests[2].body["response_format"]["json_schema"]["schema"] == AGENT.answer_schema


def test_a_model_that_takes_neither_tools_nor_a_schema_is_asked_plainly(ask, model):
    refusals = (
        Failure(400, "tools are not supported"),
        Failure(400, "This response_format type is unavailable"),
    )
    assert ask(*refusals, '{"word": "plain"}') == "plain"
    assert not {"tools", "response_format"} & set(model.requests[2].body)


def test_a_model_that_chats_is_held_to_the_schema(ask, model):
    assert ask("Sure, happy to help!", '{"word": "done"}') == "done"
    assert "response_format" in model.requests[1].body


def test_a_rate_limit_is_waited_out_for_as_long_as_the_server_says(ask, monkeypatch):
    waits = []
    monkeypatch.setattr("apps.harness.caller.sleep", waits.append)
    assert ask(Failure(429, "Slow down", {"Retry-After": 7}), DONE) == "done"
    assert waits == [pytest.approx(7, abs=2)]


@pytest.mark.parametrize(
    ("failure", "says"),
    [
        (Failure(401, "Incorrect key sk-private"), "did not accept the key"),
        (Failure(404, "No such model"), "unknown to its server"),
        (Failure(429, "Come back tomorrow", {"Retry-After": 9000}), "rate limit"),
        (Failure(500, "It broke on: A private prompt."), "gave an error"),
    ],
)
def test_a_failure_is_explained_in_our_own_words(ask, model, context, monkeypatch, failure, says):
    monkeypatch.setenv("NEXO_MAIL_API_KEY", "sk-private")
    with pytest.raises(ModelUnavailable, match=says):
        ask(*[failure] * 3)
    keys = [request.headers["Authorization"] for request in model.requests]
    assert keys == ["Bearer sk-private"] * (3 if failure.status == 500 else 1)
    assert "private" not in json.dumps(list(context.run.events.values("text", "data")))
    assert "sk-private" not in json.dumps(Transcript.objects.get().messages)


def test_a_server_that_is_down_is_named(ask, monkeypatch):
    address = f"http://127.0.0.1:{free_port()}/v1"
    monkeypatch.setenv("NEXO_MAIL_API_BASE", address)
    with pytest.raises(ModelUnavailable, match=f"cannot be reached at {address}"):
        ask()


def test_openais_key_is_not_sent_to_another_server(ask, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    ask(DONE)
    assert model.requests[0].headers["Authorization"] == "Bearer none"


def test_a_cancel_takes_effect_before_the_next_call(ask, model, context):
    model.judge = lambda request: lifecycle.cancel(context.run) or Call("add", {"a": 1, "b": 1})
    with pytest.raises(Stopped):
        ask()
    assert len(model.requests) == 1
