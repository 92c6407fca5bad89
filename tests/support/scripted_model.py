"""Runs an OpenAI-compatible server on loopback whose replies a test scripts."""

import json
import threading
import tomllib
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SAMPLES = Path(__file__).parents[2] / "apps/triage/trust/sample_mail.toml"


@dataclass
class Request:
    body: dict
    headers: Message

    @property
    def prompt(self):
        return next(message["content"] for message in self.body["messages"] if message["role"] == "user")

    @property
    def mail(self):
        """The messages in the prompt, a line of JSON each."""
        return [json.loads(line) for line in self.prompt.splitlines() if line.startswith('{"id"')]

    @property
    def is_narration(self):
        return "inbox-synthesis" in self.body["messages"][0]["content"]

    @property
    def is_trial(self):
        return "Noor Haddad" in self.prompt.partition("\n")[0]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def tool_results(self):
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]


@dataclass
class Call:
    name: str
    arguments: dict | str = field(default_factory=dict)
    id: object = None


@dataclass
class Failure:
    status: int
    message: str
    headers: dict = field(default_factory=dict)


def verdict(message, **fields):
    plain = {
        "bucket": "fyi",
        "category": "work",
        "summary": "Judged.",
        "reason": "Scripted.",
        "importance": 40,
    }
    return {"id": message["id"], **plain, **fields}


def answer(request, value):
    return Call("answer", value) if request.tools else json.dumps(value)


def all_fyi(request):
    return answer(request, {"verdicts": [verdict(message) for message in request.mail]})


def passes_trial(request):
    right = {
        sample["subject"]: sample["buckets"][0] for sample in tomllib.loads(SAMPLES.read_text())["message"]
    }
    return answer(request, {"verdicts": [verdict(m, bucket=right[m["subject"]]) for m in request.mail]})


def brief_narration(request):
    headline = {"text": f"See to {request.mail[0]['subject']}.", "cites": [request.mail[0]["id"]]}
    return answer(request, {"headline": headline, "stories": [], "people": [], "radar": []})


class ScriptedModel(ThreadingHTTPServer):
    """`judge`, `narrate` and `sit_trial` take a Request and return text, a Call, Calls or a Failure."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.judge, self.narrate, self.sit_trial = all_fyi, brief_narration, passes_trial
        self.requests, self.trials = [], []
        self.lock = threading.Lock()
        self.in_flight = self.most_in_flight = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    @property
    def batches(self):
        return [request for request in self.requests if not request.is_narration]

    def judges_with(self, **fields):
        self.judge = lambda request: answer(
            request, {"verdicts": [verdict(m, **fields) for m in request.mail]}
        )

    def reply_to(self, request):
        if request.is_trial:
            self.trials.append(request)
            return self.sit_trial(request)
        with self.lock:
            self.requests.append(request)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return (self.narrate if request.is_narration else self.judge)(request)
        finally:
            with self.lock:
                self.in_flight -= 1


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.reply_to(Request(body, self.headers))
        if isinstance(reply, Failure):
            self.send(reply.status, {"error": {"message": reply.message}}, reply.headers)
            return
        if isinstance(reply, str):
            message = {"role": "assistant", "content": reply}
        else:
            calls = [
                as_tool_call(n, call) for n, call in enumerate(reply if isinstance(reply, list) else [reply])
            ]
            message = {"role": "assistant", "content": None, "tool_calls": calls}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        # The total is fixed, so that tests can add it up. A short prompt count would mean a cut prompt.
        usage = {"prompt_tokens": len(json.dumps(body)) // 4, "completion_tokens": 100, "total_tokens": 1000}
        self.send(
            200,
            {
                "id": "1",
                "object": "chat.completion",
                "model": "scripted",
                "choices": [choice],
                "usage": usage,
            },
        )

    def send(self, status, body, headers=None):
        data = json.dumps(body).encode()
        try:
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **(headers or {}),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the client timed out or was killed, as some tests intend

    def log_message(self, *arguments):
        pass


def as_tool_call(number, call):
    arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
    return {
        "id": call.id or f"call{number}",
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }
