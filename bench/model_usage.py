"""Measures model calls, tokens and the use of parallel slots, with a scripted model."""

import json
import os
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from bench.lab import Lab, Row, set_preferences
from tests.support.dovecot import Account
from tests.support.installation import Installation
from tests.support.scripted_model import Call, Request, ScriptedModel, answer

READS = (0, 0.2)  # These are the shares of the bodies that the model asks for.
LATENCY = 2.0  # These are the seconds that a call takes.


class ReadingModel(ScriptedModel):
    """Stands in for a language model.

    It reads a fifth of the bodies, and fills each field that applies at the length of a real model's.
    """

    def __init__(self, latency: float = 0, reads: float = 0.2) -> None:
        super().__init__()
        self.judge, self.narrate = self.give_verdicts, self.give_narration
        self.latency, self.reads, self.judged, self.read = latency, reads, 0, 0
        self.replies: list[Call] = []
        self.asked_for: set[str] = set()
        self.known: dict[str, dict[str, Any]] = {}  # These are a digest's messages, by subject.

    def reply_to(self, request: Request) -> Any:
        time.sleep(self.latency)
        self.replies.append(reply := super().reply_to(request))
        return reply

    def give_verdicts(self, request: Request) -> Any:
        """Returns a verdict for each message in the request.

        It asks for the bodies that it was not shown whole, until they are its share of all.
        """
        verdicts = [verdict_for(m, self.known.get(opening(m, "subject", 40))) for m in request.mail]
        with self.lock:
            self.judged += sum(name_of(message) not in self.asked_for for message in request.mail)
            for message, verdict in zip(request.mail, verdicts, strict=True):
                if message.get("cut") and self.read < self.judged * self.reads:
                    self.asked_for.add(name_of(message))
                    self.read += 1
                    verdict["read"] = True
        return answer(request, {"verdicts": verdicts})

    def give_narration(self, request: Request) -> Any:
        cards = [
            {"title": opening(m, "subject", 60), "text": str(m)[-200:], "cites": [m["id"]]}
            for m in request.mail[:4]
        ]
        headline = {"text": cards[0]["text"], "cites": cards[0]["cites"]}
        parts = {"headline": headline, "stories": cards, "people": cards, "radar": cards}
        return answer(
            request, {name: part for name, part in parts.items() if f"For {name}:" in request.prompt}
        )

    def tokens(self) -> int:
        """Returns the tokens of every request and reply, by the cl100k tokenizer that litellm carries."""
        os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        from litellm import token_counter

        bodies = [request.body for request in (*self.trials, *self.requests)]
        asked = sum(token_counter(messages=body["messages"], tools=body.get("tools")) for body in bodies)
        replies = (r if isinstance(r, str) else json.dumps(r.arguments) for r in self.replies)
        return int(asked + sum(token_counter(text=text) for text in replies))


def name_of(message: dict[str, str]) -> str:
    return f"{message['from']} {message['sent']} {message.get('subject')}"


def opening(message: dict[str, str], field: str, length: int) -> str:
    return message.get(field, "")[:length]


def verdict_for(message: dict[str, str], known: dict[str, Any] | None) -> dict[str, Any]:
    """Returns a verdict that repeats what the built-in classifier found. Unknown mail is an action."""
    known, day = known or {"bucket": "action", "category": "work"}, message["sent"].split()[1]
    verdict: dict[str, Any] = {"id": message["id"], "bucket": known["bucket"], "category": known["category"]}
    if known["bucket"] != "noise":
        verdict["summary"] = opening(message, "text", 120)
        verdict["reason"] = "It tells the reader something and asks for little."
        verdict |= {"importance": 40, "topics": opening(message, "subject", 60).split()[:3]}
    if known.get("deadline"):
        verdict |= {"deadline": day, "when": "by the end of the week"}
    if known.get("payment"):
        fields = ("merchant", "amount", "currency", "direction", "kind", "due_date")
        verdict["payment"] = {name: known["payment"].get(name) for name in fields}
    if known.get("meeting"):
        times = {"title": opening(message, "subject", 50), "start": f"{day}T15:00", "end": f"{day}T16:00"}
        place = {"location": "Room 4, second floor", "link": "https://meet.example.com/abc-defg-hij"}
        verdict |= {"meeting": {**times, **place, "rsvp": True}, "when": "on Thursday at three"}
    return verdict


def use(model: ScriptedModel, installation: Installation) -> None:
    """Adds the scripted model to the installation, and trusts it.

    Its verdicts are made up, so it would be set aside unless it is trusted outright.
    """
    installation.run("model", "add", "scripted", "openai/scripted", "--api-base", model.url, "--context=8192")
    installation.run("model", "trust", "scripted")


def inboxes(lab: Lab, messages: int, sources: int) -> list[Account]:
    return [lab.account(lab.mail(messages // sources)) for _ in range(sources)]


def model_calls(lab: Lab) -> Iterator[Row]:
    installation = lab.installation(*inboxes(lab, 120, 3))
    with ReadingModel() as model:
        use(model, installation)
        lab.triage(installation, expecting=120)
        yield Row("Model calls for 120 in three inboxes", (calls := len(model.requests)), "", 25)
        lab.triage(installation)  # A run writes only so much of the narration.
        calls = len(model.requests)
        installation.variables["PYTHONPROFILEIMPORTTIME"] = "1"
        imports = lab.triage(installation).log
        yield Row("Nothing new: model calls", len(model.requests) - calls, "", 0)
        yield Row("Nothing new: imports of litellm", imports.count("| litellm\n"), "", 0)


def tokens(lab: Lab) -> Iterator[Row]:
    """Measures the tokens per message, the model's trial included.

    It does so on each labelled mailbox in BENCH_MAIL and on them all, or else on generated mail.
    """
    spent, messages = dict.fromkeys(READS, 0), 0
    for folder in map(Path, os.environ.get("BENCH_MAIL", "").split() or [""]):
        synced = lab.installation(*([] if folder.name else inboxes(lab, 200, 1)))
        options = options_for(folder, synced)
        listed = synced.json("triage", *options)["messages"]
        messages += len(listed)
        for reads in READS:
            installation = lab.installation(like=synced)
            installation.variables = synced.variables
            with ReadingModel(reads=reads) as model:
                # One that takes plain mailings for more is sent more of them, so this one agrees with us.
                model.known = {each["subject"][:40]: each for each in listed}
                use(model, installation)
                lab.triage(installation, *options)
            spent[reads] += model.tokens()
            sent = (
                f"{model.judged} of {len(listed)} sent, {model.read / model.judged:.0%} of those read whole"
            )
            measure = f"Tokens a message, on {folder.name or 'generated mail'}: {sent}"
            yield Row(measure, model.tokens() / len(listed), "", 400)
    for reads, total in spent.items():
        yield Row(f"Tokens a message, over all of it, {reads:.0%} read whole", total / messages, "", 250)


def options_for(folder: Path, installation: Installation) -> list[str]:
    if not folder.name:
        return []
    about = json.loads((folder / "about.json").read_text())
    installation.variables["NEXO_MAIL_TIME_ZONE"] = about["timezone"]
    set_preferences(installation, addresses="\n".join(about["me"]))
    mail = [str(path) for path in folder.glob("*.mbox") if path.stat().st_size]
    return [*mail, *(f"--{name}={about[name]}" for name in ("now", "since") if name in about)]


def slots(lab: Lab) -> Iterator[Row]:
    """Measures judging with three slots against one.

    Each is timed once: the time is mostly the model's, which is fixed.
    """
    for sources in (3, 1):
        synced = lab.installation(*inboxes(lab, 360, sources))
        lab.triage(synced, expecting=360)
        three, one = (judging_seconds(lab, synced, n) for n in (3, 1))
        yield Row(f"Judging 360 from {sources}: three slots against one", three, "s", 0.4, one)


def judging_seconds(lab: Lab, synced: Installation, slot_count: int) -> float:
    installation = lab.installation(like=synced)
    set_preferences(installation, slots=slot_count)
    with ReadingModel(LATENCY) as model:
        use(model, installation)
        run = lab.triage(installation, expecting=360).run
    events = installation.json("logs", run["id"])
    times = [datetime.fromisoformat(event["at"]) for event in events if event["type"].startswith("batch.")]
    return (times[-1] - times[0]).total_seconds()
