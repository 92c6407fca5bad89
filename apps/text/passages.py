"""Splits a message's own text from forwarded text, patches and small print."""

import re

from apps.text.folding import lowered
from apps.text.lexicon import either
from apps.text.sentences import READ_LENGTH

DIVIDER = re.compile(
    rf"(?m)^(?:[-_ ]{{2,}}{either('quotes.forwarded', 'quotes.forwarded_by', 'quotes.original')}"
    rf"|{either('quotes.forwarded')}:?$)"
)
HEADER_LINE = re.compile(rf"(?m)^\*?{either('quotes.from', 'quotes.to')} ?:")
SUBJECT_LINE = re.compile(rf"(?m)^\*?{either('quotes.subject')} ?:.*")
SENDER_AND_DATE = re.compile(rf"(?m)^{either('quotes.from')} ?: .*@.*\n{either('quotes.date')} ?:")
LONGEST_HEADERS = 2500
# Some programs put the earlier sender and the time above the headers, without a label.
STAMP = re.compile(
    r"(?m)^(?:[^\n.?!]{3,60}\n{1,2})?"
    r".{0,80}\d[/.-]\d{2,4},? (?:at )?\d\d?:\d\d.{0,20}\n\s*(?:.{0,60}\n\s*)?\Z"
)
# In a language that has no file, an attribution still ends in a colon after an address or a time.
ATTRIBUTION = re.compile(
    rf"(?m)^(?:.{{0,200}}\b{either('quotes.wrote')} ?:|.{{0,200}}(?:\d:\d\d.{{0,80}}@|@\S+>).{{0,30}}:)$"
)
PATCH = re.compile(
    r"(?m)^(?:diff --git |---$(?=(?s:.*?)\n \S+ +\| |(?s:.*)\ndiff --git )|--- a/|@@ -\d|index: )"
)
TRAILER = re.compile(r"(?m)^(?:[a-z-]+-by|fixes|link|closes|cc|from): .*(?:@|://|\(\").*$")
FOOTER = re.compile(rf"(?m)^-- ?$|^©|\b{either('letters.footer')}")
SHORTEST_BODY = 60
FOOTER_REACH = 3000


def split_forwarded(text: str) -> tuple[str, str]:
    """Returns the sender's own words, and the earlier mail that follows them without quotation marks."""
    text = text[:READ_LENGTH]
    lower = lowered(text)
    divider = DIVIDER.search(lower)
    end = divider.start() if divider else len(text)
    last = SUBJECT_LINE.search(lower, 0, end) or SENDER_AND_DATE.search(lower, 0, end)
    if last and (
        first := HEADER_LINE.search(lower, max(last.start() - LONGEST_HEADERS, 0), last.end() + 200)
    ):
        end = min(first.start(), last.start())
        if stamp := STAMP.search(lower, max(end - 220, 0), end):
            # The line above a stamp is the earlier sender's name, unless the text opens with it.
            end = stamp.start() or lower.rfind("\n", 0, lower.find(":", 0, end)) + 1
    return text[:end].rstrip(), text[end:]


def forwarded_body(forwarded: str) -> str:
    """Returns what stands below the headers of forwarded mail."""
    subject = SUBJECT_LINE.search(lowered(forwarded), 0, LONGEST_HEADERS)
    body = forwarded[subject.end() :] if subject else forwarded.partition("\n")[2]
    return re.sub(r"\A(?:\s*[\w-]{2,12} ?: .*)+", "", body).strip()


def prose(text: str) -> str:
    """Returns the text without quoted lines, their attributions, a patch and its trailers."""
    lower = lowered(text)
    if patch := PATCH.search(lower):
        text, lower = text[: patch.start()], lower[: patch.start()]
    lines = zip(text.split("\n"), lower.split("\n"), strict=True)
    return "\n".join("" if is_quote_or_trailer(low) else line for line, low in lines).strip()


def is_quote_or_trailer(line: str) -> bool:
    # The cheap tests come first, since few lines pass them.
    if line.endswith(":"):
        return bool(ATTRIBUTION.match(line))
    return line.startswith(">") or (": " in line and bool(TRAILER.match(line)))


def has_patch(text: str) -> bool:
    return "\ndiff --git " in text or "\n+++ " in text


def before_footer(text: str) -> str:
    """Cuts off the small print, which is alike on a bill and on an advertisement."""
    footer = FOOTER.search(lowered(text[:FOOTER_REACH]), SHORTEST_BODY)
    if not footer:
        return text
    line_start = text.rfind("\n", 0, footer.start()) + 1
    return text[: line_start if line_start >= SHORTEST_BODY else footer.start()]
