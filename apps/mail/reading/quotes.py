"""Sets a reply's own words apart from the history that it quotes."""

import re
from itertools import takewhile

from apps.mail.reading.subjects import FORWARD_PREFIX, REPLY_PREFIX, topic_of
from apps.text.lexicon import either
from apps.text.passages import split_forwarded

FORWARD_LINE = re.compile(rf"-* ?{either('quotes.forwarded')}:? ?-*", re.I)
FORWARDED = re.compile(rf"[-_ ]*{either('quotes.forwarded', 'quotes.forwarded_by')}", re.I)
ATTRIBUTION = re.compile(rf"(?=.*(\d{{4}}|\d:\d\d|@)){either('quotes.attribution')}:", re.I)
# In any language, an attribution has a day or a time and an address, and ends in a colon.
DATED = re.compile(r"\d:\d\d|\b(?:19|20)\d\d(?!\d)")
ANY_ATTRIBUTION = re.compile(r".{0,200}<\s?[^\s<>@]+@[^\s<>]+\s?>.{0,120}[:：]")
ORIGINAL_MESSAGE = re.compile(rf"-{{2,}} ?{either('quotes.original')} ?-{{2,}}", re.I)
RULE = re.compile(r"[_-]{5,}|-{2,}[^-]{1,40}-{2,}")
FIELD = re.compile(r"\*?([^\W\d_][^\d:：*<>@]{0,19}?) ?[:：]\*? ?(?!//)(.*)")
FROM_LABEL, SUBJECT_LABEL = (re.compile(either(f"quotes.{label}"), re.I) for label in ("from", "subject"))
LOOK_AHEAD = 7
MOST_HEADER_LINES = 40


def split_quoted(text: str, subject: str, *, is_reply: bool, author: str = "") -> tuple[str, str]:
    """Returns the own text and the quoted text. Answers between or below quoted lines are own text."""
    # What is forwarded is the point of the message, and a newsletter's block quotes are its own.
    if FORWARD_PREFIX.match(subject) or not (is_reply or "\n>" in text):
        return text, ""
    lines = text.split("\n")
    own: list[str] = []
    quoted: list[str] = []
    position, is_marked = 0, False
    while position < len(lines):
        line = lines[position]
        if FORWARD_LINE.fullmatch(line):
            own += lines[position:]
            break
        heading = 0 if line.startswith(">") else heading_length(lines, position, subject)
        below = lines[position + heading : position + heading + LOOK_AHEAD]
        if is_header_block := bool(heading and not attribution_length(lines[position : position + 2])):
            below = list(filter(None, below))[:1]
        if heading and not any(each.startswith(">") for each in below):
            if is_reply:
                answers, history = signed_answers(lines[position + heading :], author, subject)
                own += answers
                quoted += [*lines[position : position + heading], *history]
                break
            heading = 0  # Someone is being cited, not answered.
        elif is_header_block and not is_reply:
            heading = 0
        is_reply = is_reply or bool(heading)
        is_marked = is_marked or line.startswith(">")
        length = heading or 1
        (quoted if heading or (is_reply and line.startswith(">")) else own).extend(
            lines[position : position + length]
        )
        position += length
    if REPLY_PREFIX.match(subject) and not is_marked:
        own, history = split_stamped(own, author, subject)
        quoted = [*history, *quoted]
    return "\n".join(own).strip(), "\n".join(quoted).strip()


def split_stamped(lines: list[str], author: str, subject: str) -> tuple[list[str], list[str]]:
    """Lotus Notes and GroupWise put a name and a time above the history, with no From and no marks."""
    text = "\n".join(lines)
    written, earlier = split_forwarded(text)
    if not earlier or not written or FORWARDED.match(earlier):
        return lines, []
    answers, history = signed_answers(text[len(written) :].split("\n"), author, subject)
    return [written, *answers], history


def heading_length(lines: list[str], position: int, subject: str) -> int:
    """Returns how many lines here introduce earlier mail: an attribution, or a block of its headers."""
    line = lines[position]
    if RULE.fullmatch(line):
        start = position + 1 + (lines[position + 1 : position + 2] == [""])
        if block := header_block_length(lines[start : start + MOST_HEADER_LINES], subject):
            return start - position + block
        return int(bool(ORIGINAL_MESSAGE.fullmatch(line)))
    return attribution_length(lines[position : position + 2]) or header_block_length(
        lines[position : position + MOST_HEADER_LINES], subject
    )


def attribution_length(lines: list[str]) -> int:
    """Returns how many lines an "On Monday, Ana wrote:" takes here. Mail programs wrap it."""
    for length in (1, 2):
        candidate = " ".join(lines[:length])
        if not candidate.endswith((":", "：")):
            continue
        if ATTRIBUTION.fullmatch(candidate):
            return length
        is_whole_below = length == 2 and attribution_length(lines[1:])
        if DATED.search(candidate if length == 1 else lines[0]) and ANY_ATTRIBUTION.fullmatch(candidate):
            return 0 if is_whole_below else length
    return 0


def header_block_length(lines: list[str], subject: str) -> int:
    """Knows From, Sent, To and Subject by their labels, and in any other language by their values."""
    if not lines or not (first := FIELD.fullmatch(lines[0])):
        return 0
    fields = [
        (n, field) for n, line in enumerate(takewhile(bool, lines), 1) if (field := FIELD.fullmatch(line))
    ]
    # It must have a subject, since an itinerary has From and Date too.
    by_label = [n for n, field in fields[2:] if SUBJECT_LABEL.fullmatch(field[1])]
    if by_label and FROM_LABEL.fullmatch(first[1]):
        return by_label[0]
    if len(fields) < 3 or fields[1][0] != 2 or not any(DATED.search(field[2]) for _, field in fields):
        return 0
    topic = topic_of(subject)
    by_value = [n for n, field in fields[1:] if topic and topic_of(field[2]) == topic]
    names_two_people = (
        "@" in first[2] and len(fields) >= 4 and any("@" in field[2] for _, field in fields[1:])
    )
    return fields[-1][0] if by_value or names_two_people else 0


def signed_answers(history: list[str], author: str, subject: str) -> tuple[list[str], list[str]]:
    """Sets apart the passages that start with the author's name or initials, as in "[Ana] Agreed"."""
    names = re.findall(r"[^\W\d_]+", " ".join(author.partition(" via ")[0].split(",")[::-1]))
    if not names or "@" in author:
        return [], history
    initials = f"{names[0][0]}{names[-1][0]}".upper()
    name = "|".join([" ".join(names), names[0], *([initials] if names[1:] else [])])
    # A bare "Ana:" is left alone, since that is also how the earlier writer would address her.
    tag = re.compile(
        rf"\[(?i:{name}):?\]:?|<(?i:{name})>|^(?:{name}) ?>+" + rf"|^{initials}:" * bool(names[1:])
    )
    answers: list[str] = []
    rest: list[str] = []
    is_answer = False
    for position, line in enumerate(history):
        if heading_length(history, position, subject):  # The tags below are from an earlier round.
            return answers, rest + history[position:]
        if found := tag.search(line):
            rest.append(line[: found.start()].strip())
            answers += ["", line[found.end() :].strip()]
        else:
            # An answer goes on in the next line only where it was wrapped.
            is_answer = is_answer and bool(line) and not answers[-1].endswith((".", "?", "!"))
            (answers if is_answer else rest).append(line)
        is_answer = is_answer or bool(found)
    return answers, rest
