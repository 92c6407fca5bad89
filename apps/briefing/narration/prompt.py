import json
from itertools import zip_longest

from apps.briefing.cards import is_news, is_newsletter, is_personal
from apps.briefing.facts import Entry, Facts
from apps.core.text import one_line
from apps.harness.llm import estimate_tokens
from apps.triage.agent.prompt import without_long_links

MOST_OF_A_KIND = 25
OPENING_LENGTH = 400


def synthesis_prompt(facts: Facts, interests: list[str], room: int) -> tuple[str, dict[int, Entry]]:
    """The prompt, and the messages in it. Each kind of mail gets a turn until the room is used."""
    heading = f"Today: {facts.window.today:%A %Y-%m-%d}\nInterests: {', '.join(interests[:12]) or 'none'}"
    # A message that addresses an AI reader must not share a prompt with others.
    usable = [entry for entry in facts.entries if not entry.verdict.addresses_an_ai]
    by_importance = sorted(usable, key=lambda entry: -entry.verdict.importance)
    kinds = {
        "action": [entry for entry in by_importance if entry.is_open("action")],
        "personal": list(filter(is_personal, usable)),
        "fyi": list(filter(is_news, usable)),
        "newsletter": list(filter(is_newsletter, usable)),
    }
    lines: dict[str, list[str]] = {kind: [] for kind in kinds}
    shown = {}
    room -= estimate_tokens(heading)
    for turn in zip_longest(*(entries[:MOST_OF_A_KIND] for entries in kinds.values())):
        for kind, entry in zip(kinds, turn, strict=True):
            if entry and (cost := estimate_tokens([line := describe(entry, kind, facts)])) <= room:
                lines[kind].append(line)
                shown[entry.id] = entry
                room -= cost
    sections = (f"{kind} messages:\n" + "\n".join(found) for kind, found in lines.items() if found)
    return "\n\n".join([heading, *sections]), shown


def describe(entry: Entry, kind: str, facts: Facts) -> str:
    message, verdict = entry.message, entry.verdict
    fields = {
        "id": entry.id,
        "from": one_line(message.sender, 60),
        "day": facts.window.day_of(message.received_at).isoformat(),
        "subject": one_line(message.subject, 120),
        "summary": verdict.summary,
        "deadline": verdict.deadline and verdict.deadline.isoformat(),
        "opening": kind in ("personal", "newsletter")
        and one_line(without_long_links(message.text), OPENING_LENGTH),
    }
    return json.dumps({name: value for name, value in fields.items() if value}, ensure_ascii=False)
