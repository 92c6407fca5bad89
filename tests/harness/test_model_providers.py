"""Tests our handling of each LLM provider's quirks, against a loopback server that imitates it."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from apps.harness import caller, loop
from apps.harness.agent import Assignment
from apps.harness.errors import ContextExceeded, ModelUnavailable
from apps.harness.models import LanguageModel
from tests.harness.test_loop import AGENT, context  # noqa: F401 (a fixture)

ANSWER = '{"word": "done"}'
ADD = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a": 1, "b": 2}'}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        reply = self.server.reply(body)
        status, value = reply if isinstance(reply, tuple) else (200, reply)
        data = json.dumps(value, indent=2).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def provider(context, monkeypatch):  # noqa: F811
    loop.refused.clear()
    caller.seen_reasoning.clear()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.bodies, server.waits = [], []
    monkeypatch.setattr("apps.harness.caller.sleep", server.waits.append)
    monkeypatch.setenv("MODEL_KEY", "sk-test")

    def read(values):
        if not values:
            raise ValueError
        return values[0]["word"]

    def ask(litellm_id, *replies, prompt="A prompt."):
        script = iter(replies)
        server.reply = replies[0] if callable(replies[0]) else lambda body: next(script)
        address = f"http://127.0.0.1:{server.server_port}"
        model = LanguageModel(
            alias="it", litellm_id=litellm_id, api_base=address, secret_variable="MODEL_KEY"
        )
        return loop.run_agent(context, AGENT, model, Assignment(prompt, read, 100))

    server.ask = ask
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def chat(content=ANSWER, finish="stop", prompt_tokens=2000, **more):
    message = {"role": "assistant", "content": content, **more}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 9, "total_tokens": prompt_tokens + 9}
    choices = [{"index": 0, "finish_reason": finish, "message": message}]
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "m",
        "choices": choices,
        "usage": usage,
    }


def ollama_chat():
    message = {"role": "assistant", "content": ANSWER}
    return {"model": "m", "message": message, "done": True, "prompt_eval_count": 2000, "eval_count": 9}


def claude():
    content, usage = [{"type": "text", "text": ANSWER}], {"input_tokens": 20, "output_tokens": 9}
    usage["cache_read_input_tokens"] = 2000
    return {"id": "1", "type": "message", "role": "assistant", "model": "m", "content": content} | {
        "stop_reason": "end_turn",
        "usage": usage,
    }


def anthropic_error(status, kind, message):
    return status, {"type": "error", "error": {"type": kind, "message": message}}


@pytest.mark.parametrize(("name", "think"), [("gpt-oss:20b", "low"), ("qwen3:8b", False)])
def test_ollama_is_told_how_much_to_think_in_words_that_it_takes(provider, name, think):
    def reply(body):
        is_valid = body["think"] in (True, False, "low", "medium", "high")
        return ollama_chat() if is_valid else (400, {"error": "invalid think value"})

    assert provider.ask(f"ollama_chat/{name}", reply) == "done"
    assert provider.bodies[0]["think"] == think


def limit_of(body):
    return body.get("max_completion_tokens") or body["max_tokens"]


def reasoning_for(tokens):
    return lambda body: chat() if limit_of(body) > tokens else chat("", "length")


def test_a_model_that_is_known_to_reason_has_room_from_the_start(provider):
    assert provider.ask("openai/o4-mini", reasoning_for(9000)) == "done"
    assert len(provider.bodies) == 1


def test_a_reply_that_was_all_reasoning_is_paid_for_once(provider):
    assert [provider.ask("openai/unlisted", reasoning_for(9000)) for _ in range(2)] == ["done"] * 2
    assert [limit_of(body) > 9000 for body in provider.bodies] == [False, True, True]


def test_a_model_that_never_stops_reasoning_is_named_as_that(provider):
    with pytest.raises(ContextExceeded, match="ran out of room"):
        provider.ask("openai/unlisted", reasoning_for(10**6))
    assert len(provider.bodies) == 2


@pytest.mark.parametrize(
    ("failure", "offered_again"),
    [
        ((500, {"error": "error parsing tool call: raw='{\"a\":', err=unexpected end of JSON input"}), True),
        ((400, {"error": "registry.example/library/m does not support tools"}), False),
    ],
)
def test_only_a_refusal_of_tools_is_remembered(provider, failure, offered_again):
    assert provider.ask("ollama_chat/m", failure, ollama_chat()) == "done"
    provider.ask("ollama_chat/m", ollama_chat())
    assert bool(provider.bodies[-1].get("tools")) == offered_again


@pytest.mark.parametrize(
    ("litellm_id", "reasoning"),
    [
        ("deepseek/deepseek-reasoner", {"reasoning_content": "First I add them."}),
        (
            "openrouter/google/gemini-3-pro-preview",
            {"reasoning_details": [{"type": "reasoning.encrypted", "data": "c2lnbmVk", "id": "c1"}]},
        ),
    ],
)
def test_reasoning_goes_back_unchanged_after_a_tool_call(provider, litellm_id, reasoning):
    assert provider.ask(litellm_id, chat(None, "tool_calls", tool_calls=[ADD], **reasoning), chat()) == "done"
    (returned,) = (message for message in provider.bodies[1]["messages"] if message["role"] == "assistant")
    assert reasoning.items() <= returned.items()


def test_openais_responses_route_is_told_that_tools_are_not_strict(provider):
    text = {"type": "output_text", "text": ANSWER, "annotations": []}
    output = [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]}]
    usage = {"input_tokens": 2000, "output_tokens": 9, "total_tokens": 2009}
    response = {"id": "r", "object": "response", "created_at": 1, "status": "completed", "model": "m"}
    assert (
        provider.ask("openai/responses/gpt-5-codex", response | {"output": output, "usage": usage}) == "done"
    )
    assert "input" in provider.bodies[0]
    assert {tool["strict"] for tool in provider.bodies[0]["tools"]} == {False}


def test_geminis_wait_is_read_from_the_end_of_its_error(provider):
    violations = [{"quotaId": f"GenerateRequestsPerMinute{number}"} for number in range(40)]
    details = [{"violations": violations}, {"@type": "google.rpc.RetryInfo", "retryDelay": "31.5s"}]
    error = {"code": 429, "message": "Quota exceeded.", "status": "RESOURCE_EXHAUSTED", "details": details}
    candidate = {"content": {"role": "model", "parts": [{"text": ANSWER}]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 2000, "candidatesTokenCount": 9, "totalTokenCount": 2009}
    replies = (429, {"error": error}), {"candidates": [candidate], "usageMetadata": usage}
    assert provider.ask("gemini/gemini-2.5-flash", *replies) == "done"
    assert provider.waits == [pytest.approx(31.5, abs=0.45)]


def test_an_overloaded_server_is_tried_twice_more_with_growing_waits(provider):
    overloaded = anthropic_error(529, "overloaded_error", "Overloaded")
    assert provider.ask("anthropic/claude-haiku-4-5", overloaded, overloaded, claude()) == "done"
    assert provider.waits == [1, 4]
    with pytest.raises(ModelUnavailable, match="gave an error"):
        provider.ask("anthropic/claude-haiku-4-5", *[overloaded] * 3)


def test_spent_credit_is_an_outage_and_no_fault_of_the_batch(provider):
    message = "Your credit balance is too low to access the Anthropic API."
    with pytest.raises(ModelUnavailable, match="add credit"):
        provider.ask("anthropic/claude-haiku-4-5", anthropic_error(400, "invalid_request_error", message))


def test_claude_is_asked_to_cache_the_instructions_and_a_cached_prompt_is_not_taken_for_a_cut_one(provider):
    assert provider.ask("anthropic/claude-haiku-4-5", claude()) == "done"
    assert provider.bodies[0]["system"][-1]["cache_control"] == {"type": "ephemeral"}


def test_a_prompt_that_the_server_cut_in_silence_is_noticed(provider):
    prompt = "Some plain words of mail. " * 600
    assert provider.ask("openai/m", chat(prompt_tokens=4000), prompt=prompt) == "done"
    with pytest.raises(ContextExceeded, match="read only 2050 tokens"):
        provider.ask("openai/m", chat(prompt_tokens=2050), prompt=prompt)
