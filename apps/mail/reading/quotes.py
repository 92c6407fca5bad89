"""Sets a reply's own words apart from the history that it quotes."""

import re
from itertools import takewhile

from apps.mail.reading.subjects import FORWARD_PREFIX, REPLY_PREFIX, topic_of
from apps.text.lexicon import either
from apps.text.passages import split_forwarded

FORWARD_LINE = re.compile(rf"-* ?{either('quotes.forwarded')}:? ?-*", re.I)
FORWARDED = re.compile(rf"[-_ ]*{either('quotes.forwarded', 'quotes.forwarded_by')}", re.I)
ATTRIBUTION = re.compile(rf"(?=.*(\d{{4}}|\d:\d\d|@)){either('quotes.attribution')}:", re.I)
# In any language, an attribution has a year, a time and an address, and ends in a colon.
YEAR_AND_TIME = re.compile(r"(?=.*(?<!\d)(?:19|20)\d\d(?!\d)).*\d[:.]\d\d(?![.\d])")
STAMP = re.compile(r"\d[/.-]\d{2,4},? (?:at )?\d\d?:\d\d")
ANY_ATTRIBUTION = re.compile(r".{0,200}<\s?[^\s<>@]+@[^\s<>]+\s?>.{0,120}[:：]")
ORIGINAL_MESSAGE = re.compile(rf"-{{2,}} ?{either('quotes.original')} ?-{{2,}}", re.I)
RULE = re.compile(r"[_-]{5,}|-{2,}[^-]{1,40}-{2,}")
FIELD = re.compile(r"\*?([^\W\d_][^\d:：*<>@]{0,19}?) ?[:：]\*? ?(?!//)(.*)")
FROM_LABEL, SUBJECT_LABEL = (re.compile(either(f"quotes.{label}"), re.I) for label in ("from", "subject"))
LOOK_AHEAD = 7
NARROWEST_WRAP = 65
MOST_HEADER_LINES = 40


def split_quoted(text: str, subject: str, *, is_reply: bool, author: str = "") -> tuple[str, str]:
    """Returns the own text and the quoted text. Answers between or below quoted lines are own text."""
    # What is forwarded is the point of the message, and a newsletter's block quotes are its own.
    if FORWARD_PREFIX.match(subject) or not (is_reply or "\n>" in text):
        return text, ""
    lines = text.split("\n")
    own: list[str] = []
    quoted: list[str] = []
    position = 0
    while position < len(lines):
        if FORWARD_LINE.fullmatch(lines[position]):
            own += lines[position:]
            break
        heading = 0 if lines[position].startswith(">") else heading_length(lines, position, subject)
        is_marked = bool(heading) and is_marked_below(lines, position, heading)
        if heading and not is_marked and is_reply:
            answers, history = signed_answers(lines[position + heading :], author, subject)
            own += answers
            quoted += [*lines[position : position + heading], *history]
            break
        # Without marks, and outside a reply, someone is being cited and not answered.
        is_reply, length = is_reply or is_marked, heading if is_marked else 1
        is_quoted = is_marked or (is_reply and is_quoted_line(lines, position))
        (quoted if is_quoted else own).extend(lines[position : position + length])
        position += length
    if REPLY_PREFIX.match(subject) and not any(line.startswith(">") for line in quoted):
        own, history = split_stamped(own, author, subject)
        quoted = [*history, *quoted]
    return "\n".join(own).strip(), "\n".join(quoted).strip()


def is_marked_below(lines: list[str], position: int, heading: int) -> bool:
    below = lines[position + heading : position + heading + LOOK_AHEAD]
    if not attribution_length(lines[position : position + 2]):
        below = list(filter(None, below))[:1]  # Marks further down may belong to the earlier message.
    return any(line.startswith(">") for line in below)


def is_quoted_line(lines: list[str], position: int) -> bool:
    """Tells whether the line at this position is quoted.

    Some programs wrap a quoted line again, and leave its last word or two without a mark.
    """
    if lines[position].startswith(">"):
        return True
    if not 0 < position < len(lines) - 1:
        return False
    above, line, below = lines[position - 1 : position + 2]
    is_between = above.startswith(">") and below.startswith(">")
    is_scrap = len(line.split()) <= 2 and line[:1].islower() and not line.endswith("?")
    return is_between and is_scrap and is_wrapped(above, line)


def is_wrapped(above: str, line: str) -> bool:
    return not above.endswith((".", "?", "!", ":", ";")) and len(above) + len(line) >= NARROWEST_WRAP


def split_stamped(lines: list[str], author: str, subject: str) -> tuple[list[str], list[str]]:
    """Splits the lines into own text and history, at a name with a time.

    Lotus Notes and GroupWise put a name and a time above the history, with no From and no marks.
    """
    text = "\n".join(lines)
    written, earlier = split_forwarded(text)
    if not written or not STAMP.search(earlier, 0, 200) or FORWARDED.match(earlier):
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
        if YEAR_AND_TIME.match(lines[0][:300]) and ANY_ATTRIBUTION.fullmatch(candidate):
            return 0 if is_whole_below else length
    return 0


def header_block_length(lines: list[str], subject: str) -> int:
    """Returns how many lines a block of quoted headers takes here.

    It knows From, Sent, To and Subject by their labels, and in any other language by their values.
    """
    if not lines or not (first := FIELD.fullmatch(lines[0])):
        return 0
    fields = [
        (n, field) for n, line in enumerate(takewhile(bool, lines), 1) if (field := FIELD.fullmatch(line))
    ]
    # It must have a subject, since an itinerary has From and Date too.
    by_label = [n for n, field in fields[2:] if SUBJECT_LABEL.fullmatch(field[1])]
    if by_label and FROM_LABEL.fullmatch(first[1]):
        return by_label[0]
    dated = [n for n, field in fields if YEAR_AND_TIME.match(field[2][:100])]
    if len(fields) < 4 or fields[1][0] != 2 or not dated or dated[0] == 1:
        return 0
    topic = topic_of(subject)
    by_value = [n for n, field in fields[1:] if topic and topic_of(field[2]) == topic]
    names_two_people = "@" in first[2] and any("@" in field[2] for _, field in fields[1:])
    return fields[-1][0] if by_value or names_two_people else 0


def signed_answers(history: list[str], author: str, subject: str) -> tuple[list[str], list[str]]:
    """Sets apart the passages that start with the author's name or initials, as in "[Ana] Agreed"."""
    names = re.findall(r"[^\W\d_]+", " ".join(author.partition(" via ")[0].split(",")[::-1]))
    if not names or "@" in author:
        return [], history
    initials = f"{names[0][0]}{names[-1][0]}".upper()
    name = "|".join([re.escape(author), " ".join(names), names[0], *([initials] if names[1:] else [])])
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
            is_answer = (
                is_answer and bool(line) and (line[0].islower() or is_wrapped(history[position - 1], line))
            )
            (answers if is_answer else rest).append(line)
        is_answer = is_answer or bool(found)
    return answers, rest
