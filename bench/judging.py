"""What a model is asked, and how well its slots are used. The model is scripted."""

import json
import os
import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from bench.lab import Lab, Row, set_preferences
from tests.support.dovecot import Account
from tests.support.installation import Installation
from tests.support.scripted_model import Call, Request, ScriptedModel, answer

LATENCY = 2.0  # seconds a call
CATEGORIES = ("work", "newsletter", "personal", "payment", "meeting")


class Diligent(ScriptedModel):
    """It reads a fifth of the bodies, and fills every field at the length that a real model gives it."""

    def __init__(self, latency: float = 0) -> None:
        super().__init__()
        self.judge, self.narrate = self.give_verdicts, self.give_narration
        self.latency, self.offered, self.read = latency, 0, 0
        self.replies: list[Call] = []

    def reply_to(self, request: Request) -> Any:
        time.sleep(self.latency)
        self.replies.append(reply := super().reply_to(request))
        return reply

    def give_verdicts(self, request: Request) -> Any:
        """Of the bodies that it reads, as many as can be are those that it was not shown whole."""
        if request.tools and not request.tool_results:
            with self.lock:
                self.offered += len(request.mail)
                owed = (self.offered + len(request.mail)) // 5 - self.read  # ahead, so as not to end short
                cut = [message["id"] for message in request.mail if message.get("cut")]
                whole = [message["id"] for message in request.mail if not message.get("cut")]
                ids = [*cut, *whole][:owed] if cut or owed >= len(whole) else []
                self.read += len(ids)
            if ids:
                return Call("read_messages", {"ids": ids})
        return answer(request, {"verdicts": list(map(full_verdict, request.mail))})

    def give_narration(self, request: Request) -> Any:
        cards = [
            {"title": opening(m, "subject", 60), "text": opening(m, "summary", 200), "cites": [m["id"]]}
            for m in request.mail[:4]
        ]
        headline = {"text": cards[0]["text"], "cites": cards[0]["cites"]}
        return answer(request, {"headline": headline, "stories": cards, "people": cards, "radar": cards})

    def tokens(self) -> int:
        """Of every request and reply, by the cl100k tokenizer that litellm carries."""
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        from litellm import token_counter

        bodies = [request.body for request in self.requests]
        asked = sum(token_counter(messages=body["messages"], tools=body.get("tools")) for body in bodies)
        replies = (r if isinstance(r, str) else json.dumps(r.arguments) for r in self.replies)
        return int(asked + sum(token_counter(text=text) for text in replies))


def opening(message: dict[str, str], field: str, length: int) -> str:
    return message.get(field, "")[:length]


def full_verdict(message: dict[str, str]) -> dict[str, Any]:
    number, day = int(message["id"]), message["sent"].split()[1]
    category = CATEGORIES[number % len(CATEGORIES)]
    verdict: dict[str, Any] = {
        "id": message["id"],
        "bucket": "noise" if category == "newsletter" else "fyi" if number % 4 else "action",
        "category": category,
        "summary": opening(message, "text", 120),
        "reason": "It tells the reader something and asks for little.",
        "importance": 40,
        "topics": opening(message, "subject", 60).split()[:3],
        "deadline": day,
    }
    if category == "payment":
        amount = {"merchant": "Harbour Hosting", "amount": "129.00", "currency": "USD"}
        verdict["payment"] = {**amount, "direction": "due", "kind": "subscription", "due_date": day}
    if category == "meeting":
        times = {"title": opening(message, "subject", 50), "start": f"{day}T15:00", "end": f"{day}T16:00"}
        place = {"location": "Room 4, second floor", "link": "https://meet.example.com/abc-defg-hij"}
        verdict["meeting"] = {**times, **place, "rsvp": True, "cancelled": False}
    return verdict


def use(model: ScriptedModel, installation: Installation) -> None:
    installation.run("model", "add", "scripted", "openai/scripted", "--api-base", model.url, "--context=8192")


def inboxes(lab: Lab, messages: int, sources: int) -> list[Account]:
    return [lab.account(lab.mail(messages // sources)) for _ in range(sources)]


def model_calls(lab: Lab) -> Iterator[Row]:
    installation = lab.installation(*inboxes(lab, 120, 3))
    with Diligent() as model:
        use(model, installation)
        lab.triage(installation, expecting=120)
        yield Row("Model calls for 120 in three inboxes", (calls := len(model.requests)), "", 25)
        lab.triage(installation)  # a run writes only so much of the narration
        calls = len(model.requests)
        installation.variables["PYTHONPROFILEIMPORTTIME"] = "1"
        imports = lab.triage(installation).log
        yield Row("Nothing new: model calls", len(model.requests) - calls, "", 0)
        yield Row("Nothing new: imports of litellm", imports.count("| litellm\n"), "", 0)


def tokens(lab: Lab) -> Iterator[Row]:
    """On the mail at the paths in BENCH_MAIL, or else on generated mail."""
    paths = os.environ.get("BENCH_MAIL", "").split()
    installation = lab.installation(*([] if paths else inboxes(lab, 200, 1)))
    with Diligent() as model:
        use(model, installation)
        lab.triage(installation, *paths, "--since=1990-01-01")
    mail = f"{'given' if paths else 'generated'} mail, {model.read / model.offered:.0%} of it read"
    yield Row(f"Tokens a message, on {mail}", model.tokens() / model.offered, "", 500)


def slots(lab: Lab) -> Iterator[Row]:
    """Once each: the time is mostly the model's, which is fixed."""
    for sources in (3, 1):
        synced = lab.installation(*inboxes(lab, 360, sources))
        lab.triage(synced, expecting=360)
        three, one = (judging_seconds(lab, synced, n) for n in (3, 1))
        yield Row(f"Judging 360 from {sources}: three slots against one", three, "s", 0.4, one)


def judging_seconds(lab: Lab, synced: Installation, slot_count: int) -> float:
    installation = lab.installation(like=synced)
    set_preferences(installation, slots=slot_count)
    with Diligent(LATENCY) as model:
        use(model, installation)
        run = lab.triage(installation, expecting=360).run
    events = installation.json("logs", run["id"])
    times = [datetime.fromisoformat(event["at"]) for event in events if event["type"].startswith("batch.")]
    return (times[-1] - times[0]).total_seconds()
