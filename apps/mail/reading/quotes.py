"""Sets a reply's own words apart from the history that it quotes."""

import re

FORWARD_SUBJECT = re.compile(r"\s*(fwd?|wg|rv|tr|enc)\s*:", re.I)
ATTRIBUTION = re.compile(
    r"(on|el|am|le|em) .{0,200}\d.{0,200}(wrote|escribió|schrieb|a écrit|escreveu)\b.{0,200}:", re.I
)
ORIGINAL_MESSAGE = re.compile(
    r"-{2,} ?(original message|reply message|mensaje original|ursprüngliche nachricht|message d'origine"
    r"|mensagem original) ?-{2,}",
    re.I,
)
HEADER_BLOCK = re.compile(
    r"(from|de|von) ?: .*\n(.*\n)?(sent|date|enviado|gesendet|envoyé|fecha|data)\b", re.I
)


def split_quoted(text: str, subject: str, *, is_reply: bool) -> tuple[str, str]:
    """(own text, quoted text). Answers written between or below quoted lines are own text."""
    # What is forwarded is the point of the message, and a newsletter's block quotes are its own.
    if FORWARD_SUBJECT.match(subject):
        return text, ""
    lines = text.split("\n")
    own: list[str] = []
    quoted: list[str] = []
    position = 0
    while position < len(lines):
        ahead = lines[position : position + 4]
        attribution = attribution_length(ahead)
        history_is_marked = any(line.startswith(">") for line in ahead[attribution:])
        starts_history = ORIGINAL_MESSAGE.fullmatch(ahead[0]) or (attribution and not history_is_marked)
        if starts_history or (is_reply and HEADER_BLOCK.match("\n".join(ahead))):
            quoted += lines[position:]
            break
        is_reply = is_reply or bool(attribution)
        length = attribution or 1
        (quoted if attribution or (is_reply and ahead[0].startswith(">")) else own).extend(ahead[:length])
        position += length
    return "\n".join(own).strip(), "\n".join(quoted).strip()


def attribution_length(lines: list[str]) -> int:
    """How many lines an "On Monday, Ana wrote:" takes here. Mail programs wrap it."""
    for length in (1, 2):
        candidate = " ".join(lines[:length])
        if candidate.endswith(":") and ATTRIBUTION.fullmatch(candidate):
            return length
    return 0
