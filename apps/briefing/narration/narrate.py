"""Asks the synthesis agent to write those parts of the briefing whose mail has changed."""

import hashlib
import json
from collections import defaultdict
from functools import partial
from itertools import islice
from typing import Any

from apps.briefing.facts import BriefingFacts
from apps.briefing.models import Narration
from apps.briefing.narration.checker import Checker
from apps.briefing.narration.definition import SECTIONS, SYNTHESIS_AGENT, answer_schema
from apps.briefing.narration.parts import parts_of
from apps.briefing.narration.prompt import Request, packed
from apps.briefing.tools import sum_payments_tool, today_tool
from apps.core.models import Preferences
from apps.core.text import counted
from apps.harness.agent import Assignment
from apps.harness.loop import room_for_work, run_agent
from apps.harness.models import LanguageModel
from apps.runs.context import RunContext
from apps.runs.models import Json
from apps.skills.models import version_of

REPLY_TOKENS = 1400
MOST_REQUESTS = 4  # This is the limit for one run. What is left keeps its plain extracts until the next.


def narrate(run: RunContext, model: LanguageModel, facts: BriefingFacts) -> None:
    """Replaces the stored narration, and keeps of it the parts whose mail is the same."""
    interests = Preferences.load().interest_list
    author = hashed([model.litellm_id, version_of(SYNTHESIS_AGENT.load_skills())])
    parts = parts_of(facts, interests)
    written: dict[str, list[Json]] = defaultdict(list)
    for passage in Narration.objects.filter(author=author).values("fingerprint", "title", "text", "cites"):
        written[passage["fingerprint"]].append({name: passage[name] for name in ("title", "text", "cites")})
    stale = [part for part in parts if part.fingerprint not in written]
    room = room_for_work(SYNTHESIS_AGENT, model) - REPLY_TOKENS
    for request in islice(packed(stale, facts.window, interests, room), MOST_REQUESTS):
        name = f"narrated:{hashed([author, request.prompt])}"
        written |= run.checkpoint(name, partial(write, run, model, facts, request))
    with run.locked():
        Narration.objects.all().delete()
        Narration.objects.bulk_create(
            Narration(author=author, section=part.section, fingerprint=part.fingerprint, **passage)
            for part in parts
            if part.fingerprint in written
            for passage in written[part.fingerprint] or [{}]
        )
    if stale:
        fresh = sum(part.fingerprint in written for part in stale)
        text = f"Wrote {fresh} of the narration's {counted(len(parts), 'part')}."
        run.emit("narration.written", text, written=fresh, left=len(stale) - fresh)
    elif parts:
        run.emit("narration.reused", "Its mail has not changed, so the narration stands.")


def write(
    run: RunContext, model: LanguageModel, facts: BriefingFacts, request: Request
) -> dict[str, list[Json]]:
    """Sends one request to the model, and returns the checked cards of each part by its fingerprint."""
    sums: list[Json] = []
    tools = (today_tool(facts.window), sum_payments_tool(facts.ledger, facts.window, sums))
    agent = SYNTHESIS_AGENT.derive(SYNTHESIS_AGENT.name, answer_schema=answer_schema(request.lines))
    answer = run_agent(run, agent, model, Assignment(request.prompt, read_answer, REPLY_TOKENS, tools))
    checker = Checker(facts, request.shown, sums)
    written: dict[str, list[Json]] = {part.fingerprint: [] for part in request.parts}
    for section in dict.fromkeys(part.section for part in request.parts):
        cards = (
            [checker.headline(answer.get(section))]
            if section == "headline"
            else checker.cards(answer.get(section))
        )
        owners = {
            e.id: part.fingerprint for part in request.parts if part.section == section for e in part.messages
        }
        for card in filter(None, cards):
            owner = next((owners[pk] for pk in card["cites"] if pk in owners), next(iter(owners.values())))
            written[owner].append(card)
    if checker.dropped:
        text = f"Dropped {counted(checker.dropped, 'passage')} that the cited mail does not bear out."
        run.emit("claim.dropped", text, agent=SYNTHESIS_AGENT.name, passages=checker.dropped)
    return written


def read_answer(values: list[Any]) -> Json:
    for value in values:
        if isinstance(value, dict) and value.keys() & {"headline", *SECTIONS}:
            return value
    raise ValueError("No narration")


def hashed(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
