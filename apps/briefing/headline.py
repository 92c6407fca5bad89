"""Writes the one sentence that sums a briefing up at its top.

Code says whether anything needs the reader, so that no model can give a false all-clear.
"""

from apps.briefing.facts import BriefingFacts
from apps.briefing.models import Narration
from apps.briefing.narration.parts import headline_part
from apps.briefing.types import Briefing, SourceOutcome
from apps.core.text import counted, one_line


def headline(briefing: Briefing, facts: BriefingFacts, narration: list[Narration]) -> str:
    count, actions = briefing.current_count, briefing.current_actions
    needs = "1 thing needs you" if count == 1 else f"{count} things need you"
    older = briefing.older_count
    still_open = f"{counted(older, 'older request')} {'is' if older == 1 else 'are'} still open"
    also = f" {still_open}." if older else ""
    if faults := source_faults(briefing.sources):
        return (f"At least {needs}; {faults}." if count else f"This briefing is incomplete: {faults}.") + also
    fingerprint = headline_part(facts).fingerprint if narration else None
    written = next((passage.text for passage in narration if passage.fingerprint == fingerprint), "")
    if count and written:
        return f"{needs}: {written}{also}"
    if count:
        first = f", starting with “{one_line(actions[0].title, 80)}”" if actions else ""
        return f"{needs}{first}.{also}"
    if second_look := sum(message.unsure for message in briefing.messages):
        return (
            f"Nothing clearly needs you, but take a second look at {counted(second_look, 'message')}.{also}"
        )
    return f"Nothing new needs you, but {still_open}." if older else "Nothing needs you right now."


def source_faults(sources: list[SourceOutcome]) -> str:
    unread = [source for source in sources if source.status != "done"]
    failed = ", ".join(source.name for source in unread if not source.fault)
    others = [f"{source.name} {source.fault}" for source in unread if source.fault]
    return "; ".join([f"{failed} could not be read in full", *others] if failed else others)
