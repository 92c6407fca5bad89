"""Extracts the features by which a classifier scores each candidate meeting time (slot) in a message."""

import re

from apps.mail.models import Message
from apps.schedule.prose_lines import ProseLine, is_called_off
from apps.schedule.slots import LIMIT, MOVED, Slot
from apps.text.folding import lowered, stems
from apps.text.lexicon import either, follows, lead_in, words
from apps.text.linear import DECISIVE, Features, bag, signals, steps
from apps.text.requests import YOU, is_request

OPENING = 2500
GATHERING = words("meetings.gathering")
AGREEING = words("meetings.agreeing")
SOMETHING_ELSE = words("meetings.something_else")
UNABLE = words("meetings.unable")
NEW_TIME = words("meetings.new_time")
OWN_APPOINTMENT = words("meetings.own_appointment")
PROMOTION = words("meetings.promotion")
ASSEMBLY = words("meetings.assembly")
OPEN_ENDED = lead_in("meetings.open_ended")
WHEN = re.compile(rf"\W*{either('meetings.when')} ?:")
CLAUSE_START = re.compile(rf"[;:] |,? {either('meetings.but')} ")
CLAUSE_END = re.compile(rf"[;,] | (?:and|{either('meetings.but')}) ")
IN_CLAUSE = {
    "something else": SOMETHING_ELSE,
    "looking back": words("meetings.looking_back"),
    "unable": UNABLE,
    "gathering": GATHERING,
}
AGAINST = ("something else", "looking back", "unable")
IN_LINE = {
    "gathering": GATHERING,
    "assembly": ASSEMBLY,
    "agreeing": AGREEING,
    "appointment": OWN_APPOINTMENT,
    "unattended": words("meetings.unattended"),
    "soon": words("meetings.soon"),
    "moved": MOVED,
    "new time": NEW_TIME,
    "you": YOU,
}
IN_SUBJECT = {
    "gathering": GATHERING,
    "assembly": ASSEMBLY,
    "appointment": OWN_APPOINTMENT,
    "something else": SOMETHING_ELSE,
    "record": words("meetings.record"),
    "reservation": words("meetings.reservation"),
}
IN_OPENING = {
    "appointment": OWN_APPOINTMENT,
    "agreeing": AGREEING,
    "lodging": words("meetings.lodging"),
    "dial-in": words("meetings.dial_in"),
    "asks answer": words("meetings.asks_answer"),
    "place": re.compile(rf"(?m)^\W*{either('meetings.where')} ?:"),
}


def may_hold_meeting(message: Message) -> bool:
    """Tells whether the message's text is worth searching for a meeting.

    A promotion holds none. Bulk mail must name the reader's appointment, or call its readers together.
    """
    subject, opening = lowered(message.subject), lowered(message.text[:OPENING])
    if PROMOTION.search(f"{subject}\n{opening}") and not OWN_APPOINTMENT.search(subject):
        return False
    is_called = GATHERING.search(subject) or ASSEMBLY.search(opening)
    return not message.is_bulk or bool(is_called or OWN_APPOINTMENT.search(f"{subject}\n{opening}"))


def features_of(slots: list[Slot], lines: list[ProseLine], message: Message) -> list[Features]:
    if not slots:
        return []
    opening = "\n".join(line.text for line in lines)[:OPENING]
    shared = {
        **found(IN_SUBJECT, "subject", lines[0].text),
        **found(IN_OPENING, "opening", opening),
        "bulk": message.is_bulk,
        "machine": message.has_machine_sender,
        "reply": message.is_reply,
        **steps("recipients", len(message.to) + len(message.cc), 0, 1, 8, 40),
        **steps("lines", sum(not line.is_forwarded for line in lines), 6, 15, 40),
        **steps("times", len({slot.start for slot in slots}), 1, 2, 5),
    }
    subject = bag(stems(lines[0].text), "s:")
    return [
        Features(signals(shared | marks_of(slot, slots, lines)), (subject, *words_of(slot, lines)))
        for slot in slots
    ]


def marks_of(slot: Slot, slots: list[Slot], lines: list[ProseLine]) -> dict[str, object]:
    line, time = lines[slot.index], slot.time
    before, after = line.text[: time.clock.start], line.text[time.clock.start :]
    clause = CLAUSE_START.split(before)[-1] + CLAUSE_END.split(after)[0]
    around = " ".join(other.text for other in lines[max(1, slot.index - 2) : slot.index + 3])
    others = [other for other in slots if other.start != slot.start]
    in_clause, in_line = found(IN_CLAUSE, "clause", clause), found(IN_LINE, "line", line.text)
    starts = [time.clock.start, *([time.day.start] if time.day and time.day in line.days else [])]
    is_limit = any(follows(LIMIT, line.text, start) for start in starts)
    is_ruled_out = is_limit or any(in_clause[f"{name} in clause"] for name in AGAINST)
    is_named = any(in_line[f"{name} in line"] for name in ("gathering", "agreeing", "appointment", "soon"))
    return {
        **in_clause,
        **in_line,
        "named, with nothing against": DECISIVE * (is_named and not is_ruled_out),
        "limit": DECISIVE * is_limit,
        "ruled out": DECISIVE * is_ruled_out,
        **found({"gathering": GATHERING, "agreeing": AGREEING}, "around", around),
        "labelled": WHEN.match(line.text),
        "request": is_request(line.written),
        "called off": is_called_off(line),
        "called off, with another time": is_called_off(line) and others,
        "replaces a time": time.is_moved,
        "another replaces a time": any(
            o.time.is_moved or NEW_TIME.search(lines[o.index].text) for o in others
        ),
        "no day": not time.day,
        "own day": time.day in line.days,
        "range": time.until,
        "open-ended": not time.until and follows(OPEN_ENDED, line.text, time.clock.start),
        "odd minute": slot.start.minute % 5,
        "odd hour": not 7 <= slot.start.hour <= 21,
        "forwarded": line.is_forwarded,
        "first": slot.start == slots[0].start,
        "repeated": len(slots) - len(others) > 1,
        **steps("line", slot.index, 0, 4, 10, 25),
        **steps("days ahead", (slot.start.date() - line.sent).days, 0, 14, 60),
    }


def words_of(slot: Slot, lines: list[ProseLine]) -> tuple[set[str], ...]:
    """Returns the words of its line, of the lines around it, and of those that lead up to the time."""
    text = lines[slot.index].text
    around = " ".join(line.text for line in lines[max(1, slot.index - 2) : slot.index + 2])
    return bag(stems(text)), bag(stems(around), "a:"), bag(stems(text[: slot.time.clock.start])[-2:], "b:")


def found(patterns: dict[str, re.Pattern[str]], place: str, text: str) -> dict[str, object]:
    return {f"{name} in {place}": pattern.search(text) for name, pattern in patterns.items()}
