"""Defines the tools with which the assistant proposes a change to rules, skills or open items.

Each previews exactly what it would change, and waits for the reader's approval.
"""

from datetime import date
from difflib import unified_diff
from typing import Literal

from django.core.exceptions import ValidationError
from django.utils import timezone

from apps.core.clock import midnight
from apps.core.models import Preferences
from apps.core.text import counted, one_line
from apps.followups.marks import loops_of, mark
from apps.followups.models import Mark
from apps.followups.reconcile import reconcile
from apps.harness.permissions import WRITE
from apps.harness.tools import Tool, ToolError
from apps.mail.models import Message
from apps.skills import shipped
from apps.skills.models import Skill
from apps.triage.models import SenderRule
from apps.triage.verdicts import moved_by

Match = Literal["address", "domain", "list", "keyword"]
Effect = Literal["action", "fyi", "noise", "mute", "surface"]

MOST_ITEMS = 50
MOVES_SHOWN = 10


def ensure_valid(row: SenderRule | Skill) -> None:
    try:
        row.full_clean(validate_constraints=False)
    except ValidationError as error:
        raise ToolError(" ".join(error.messages)) from None


def drafted_rule(match: Match, pattern: str, effect: Effect) -> SenderRule:
    ensure_valid(draft := SenderRule(match=match, pattern=pattern.strip(), effect=effect))
    rule = SenderRule.objects.filter(match=match, pattern=draft.pattern).first() or draft
    rule.effect = effect
    return rule


def add_sender_rule(match: Match, pattern: str, effect: Effect) -> str:
    """Propose a rule that sorts all mail from an address, domain or list, or with a keyword."""
    drafted_rule(match, pattern, effect).save()
    return "The rule is saved."


def preview_rule(match: Match, pattern: str, effect: Effect) -> str:
    rule = drafted_rule(match, pattern, effect)
    moves = [f"- {one_line(v.message.subject, 80)}: {before} → {v.bucket}" for v, before in moved_by(rule)]
    heading = f"{'Change the' if rule.pk else 'Add a'} rule for the {rule}. {rule.get_effect_display()}."
    if stored := SenderRule.objects.filter(pk=rule.pk).first():
        heading += f" It now says: {stored.get_effect_display()}."
    return "\n".join([heading, f"It moves {counted(len(moves), 'stored message')}.", *moves[:MOVES_SHOWN]])


def drafted_skill(name: str, add: str, remove: str) -> Skill:
    if not (skill := Skill.objects.filter(name=name).first()):
        raise ToolError(f"There is no such skill. There are {', '.join(map(str, Skill.objects.all()))}.")
    if remove and skill.instructions.count(remove) != 1:
        raise ToolError(f"`remove` must stand once in the skill, which reads: {skill.instructions}")
    skill.instructions = skill.instructions.replace(remove, add) if remove else f"{skill.instructions}\n{add}"
    ensure_valid(skill)
    return skill


def edit_skill(name: str, add: str, remove: str = "") -> str:
    """Propose adding guidance to a skill, such as email-triage. With `remove`, it replaces that passage."""
    shipped.replace(
        Skill.objects.get(name=name), drafted_skill(name, add, remove), "Proposed by the assistant"
    )
    return "The skill is saved."


def preview_skill(name: str, add: str, remove: str = "") -> str:
    new, old = drafted_skill(name, add, remove), Skill.objects.get(name=name)
    if not (
        lines := list(
            unified_diff(old.instructions.splitlines(), new.instructions.splitlines(), n=1, lineterm="")
        )
    ):
        raise ToolError("That would change nothing.")
    return "\n".join([f"Edit the skill {name}. Lines with + are added, and with - removed.", *lines[3:]])


def items(ids: list[int], snooze_until: date | None) -> list[Message]:
    found = list(
        Message.objects.filter(pk__in=[pk for pk in ids[:MOST_ITEMS] if 0 < pk < 2**62]).order_by("pk")
    )
    if not found or len(found) != len(set(ids)):
        raise ToolError(f"Give 1 to {MOST_ITEMS} ids of messages that a tool showed you.")
    if snooze_until and not timezone.localdate(timezone=Preferences.load().zone) < snooze_until < date(
        2200, 1, 1
    ):
        raise ToolError("A snooze must end after today.")
    return found


def close_items(ids: list[int], snooze_until: date | None = None) -> str:
    """Propose marking items as done in the briefing, or snoozing them until a day."""
    until = midnight(snooze_until, Preferences.load().zone) if snooze_until else None
    for message in items(ids, snooze_until):
        for loop in loops_of(message):
            mark([message.pk], loop, Mark.State.SNOOZED if until else Mark.State.DONE, until)
    reconcile()
    return "They are marked."


def preview_closing(ids: list[int], snooze_until: date | None = None) -> str:
    lines = [f"- {one_line(m.sender, 40)}: {one_line(m.subject, 80)}" for m in items(ids, snooze_until)]
    return "\n".join([f"Snooze until {snooze_until}:" if snooze_until else "Mark as done:", *lines])


PROPOSING = [
    Tool(add_sender_rule, WRITE, preview_rule),
    Tool(edit_skill, WRITE, preview_skill),
    Tool(close_items, WRITE, preview_closing),
]
