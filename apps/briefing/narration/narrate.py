"""Has the synthesis agent write its part of the briefing, and keeps what the mail bears out."""

import hashlib
import json
import re
from typing import Any, cast

from apps.briefing.facts import Entry, Facts
from apps.briefing.narration.definition import MAX_CARDS, SECTIONS, SYNTHESIS_AGENT, TEXT_LENGTH, TITLE_LENGTH
from apps.briefing.narration.prompt import synthesis_prompt
from apps.briefing.tools import sum_payments_tool, today_tool
from apps.core.models import Preferences
from apps.core.text import counted, one_line
from apps.harness.agent import Assignment
from apps.harness.loop import room_for_work, run_agent
from apps.harness.models import LanguageModel
from apps.runs.context import RunContext
from apps.runs.models import Checkpoint, Json
from apps.skills.models import version_of
from apps.triage.figures import stands_in

NARRATION = "narration"  # the checkpoint's name
REPLY_TOKENS = 1200
COUNTS_THINGS = re.compile(
    r"\b(\d+|no|two|three|four|five|six|seven|eight|nine|ten) (\w+ )?(actions?|things"
    r"|items|messages|e?mails)\b",
    re.I,
)
ALL_CLEAR = re.compile(r"\b(nothing|all (is )?(clear|quiet)|caught up)\b", re.I)


def fingerprint(facts: Facts) -> str:
    """Changes whenever a narration of these facts could go stale."""
    state = [(e.id, e.verdict.bucket, e.verdict.muted, e.closed, e.verdict.summary) for e in facts.entries]
    return hashlib.sha256(repr((facts.window.today, state)).encode()).hexdigest()


def narrate(run: RunContext, model: LanguageModel, facts: Facts) -> Json | None:
    interests = Preferences.load().interest_list
    author = json.dumps([model.litellm_id, version_of(SYNTHESIS_AGENT.load_skills()), interests])
    origin = {"facts": fingerprint(facts), "author": hashlib.sha256(author.encode()).hexdigest()}
    earlier = Checkpoint.objects.filter(
        name=NARRATION, value__facts=origin["facts"], value__author=origin["author"]
    )
    if reusable := earlier.values("run", "value").last():
        run.emit("narration.reused", f"Nothing has changed, so run {reusable['run']}'s narration stands.")
        return cast(Json, reusable["value"])

    room = room_for_work(SYNTHESIS_AGENT, model) - REPLY_TOKENS
    prompt, shown = synthesis_prompt(facts, interests, room)
    if not shown:
        return None
    sums: list[Json] = []
    tools = (today_tool(facts.window), sum_payments_tool(facts.ledger.lines, facts.window, sums))
    answer = run_agent(run, SYNTHESIS_AGENT, model, Assignment(prompt, read_answer, REPLY_TOKENS, tools))

    checker = Checker(facts, shown, sums)
    narration: Json = {**origin, "headline": checker.headline(answer["headline"])}
    narration |= {section: checker.cards(answer.get(section)) for section in SECTIONS}
    if checker.dropped:
        text = f"Dropped {counted(checker.dropped, 'passage')} that the cited mail does not bear out."
        run.emit("claim.dropped", text, agent=SYNTHESIS_AGENT.name, passages=checker.dropped)
    run.emit("narration.written", "The narration is written.")
    return narration


def read_answer(values: list[Any]) -> Json:
    for value in values:
        if isinstance(value, dict) and "headline" in value:
            return value
    raise ValueError("No narration")


class Checker:
    def __init__(self, facts: Facts, shown: dict[int, Entry], sums: list[Json]) -> None:
        self.window, self.shown = facts.window, {str(pk): entry for pk, entry in shown.items()}
        self.totals = " ".join(value for block in sums for value in block.values() if isinstance(value, str))
        self.any_action = any(entry.is_open("action") for entry in facts.entries)
        self.dropped = 0

    def headline(self, claim: Any) -> Json | None:
        """While something needs the reader, the headline must be about that. Counting is left to code."""
        passage = self.passage(claim)
        if not passage:
            return None
        cites_action = any(self.shown[str(pk)].is_open("action") for pk in passage["cites"])
        looks_past = not cites_action or ALL_CLEAR.search(passage["text"])
        if COUNTS_THINGS.search(passage["text"]) or (self.any_action and looks_past):
            self.dropped += 1
            return None
        return passage

    def cards(self, claims: Any) -> list[Json]:
        passages = map(self.passage, claims[:MAX_CARDS] if isinstance(claims, list) else [])
        return [passage for passage in passages if passage]

    def passage(self, claim: Any) -> Json | None:
        if (
            isinstance(claim, dict)
            and isinstance(claim.get("text"), str)
            and isinstance(claim.get("cites"), list)
        ):
            cited = [self.shown[pk] for pk in dict.fromkeys(map(str, claim["cites"])) if pk in self.shown]
            title, text = (
                one_line(str(claim.get("title") or ""), TITLE_LENGTH),
                one_line(claim["text"], TEXT_LENGTH),
            )
            arrivals = " ".join(self.window.day_of(entry.message.received_at).isoformat() for entry in cited)
            messages = [entry.message for entry in cited]
            if (
                cited
                and text
                and stands_in(f"{title}\n{text}", messages, self.window.zone, f"{self.totals} {arrivals}")
            ):
                return {
                    "title": title or cited[0].message.subject,
                    "text": text,
                    "cites": [e.id for e in cited],
                }
        self.dropped += 1
        return None
