"""Finds a newsletter's headlines, each with its own link if it has one."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from apps.mail.models import Message
from apps.text.folding import fold, lowered
from apps.text.lexicon import folded_words, words
from apps.text.links import URL, Link, host_of
from apps.text.topics import topic_words

MOST_HEADLINES = 15
LEAST_WORDS, LONGEST = 3, 160
LEAST_PLAIN_WORDS = 5  # A link that is not set off from the text must say more to be a headline.
STORY_FROM = 60  # A longer line is a story, and not its label.
READ_LENGTH, OPENING = 40_000, 20
NO_HEADLINE = words("letters.button", "links.unsubscribe", "links.chrome")
SMALL_PRINT = words("letters.footer", "links.small_print")
SALES_TALK = folded_words("links.sales_talk")
SPONSORED, FURTHER = words("links.sponsored"), words("links.further")
BULLET = re.compile(r"^[^\w„«“\"'¿¡$]{0,80}(?:\d\d?[.)] )?")
# A full stop, a last word that leads on to a link, markup or an address shows it to be no headline.
NOT_A_TITLE = re.compile(r"[a-z]{3}[.!] [A-Z]|[\w)]{3}\.+$|,$| (?:to|at|on|here)$|<\S|\S>|=|://|www\.|\w@\w")
WORD = re.compile(r"[^\W\d_]{2,}")


class HeadlineCandidate(NamedTuple):
    title: str
    link: str
    is_set_off: bool


class Lines:
    """Holds a message's lines, which show what stands around a headline."""

    def __init__(self, message: Message) -> None:
        text = URL.sub("", f"{message.text[:READ_LENGTH]}\n{message.signature}")
        self.lines = [line for raw in text.split("\n") if (line := trimmed(raw))]
        self.openings = {line[:OPENING]: at for at, line in reversed(list(enumerate(self.lines)))}
        self.read = 0

    def place_of(self, title: str) -> int | None:
        return self.openings.get(title[:OPENING])

    def below(self, title: str) -> str:
        """Returns the next line, if the title has a line to itself."""
        at = self.place_of(title)
        return "".join(self.lines[at + 1 : at + 2]) if at is not None and self.lines[at] == title else ""

    def heads_a_story(self, title: str) -> bool:
        return len(self.below(title)) > STORY_FROM

    def title_above(self, button: str) -> str:
        """Returns the last short line with a story below it, before the next line that has this button."""
        start = self.read
        end = next((at for at in range(start, len(self.lines)) if button in self.lines[at]), None)
        if end is None:
            return ""
        self.read = end + 1
        above = (line for line in reversed(self.lines[start:end]) if len(line) <= 2 * STORY_FROM)
        return next((line for line in above if not NOT_A_TITLE.search(line) and self.heads_a_story(line)), "")

    def is_advert(self, title: str) -> bool:
        """Tells whether the title is an advert's.

        An advert is labelled as one in its own line, the short one above or the start of the one below.
        """
        if (at := self.place_of(title)) is None:
            return bool(SPONSORED.search(lowered(title)))
        above = [line for line in self.lines[max(at - 1, 0) : at] if len(line) < STORY_FROM]
        below = [line[:25] for line in self.lines[at + 1 : at + 2] if len(line) > STORY_FROM]
        return any(SPONSORED.search(lowered(line)) for line in (*above, self.lines[at][:200], *below))


def find_headlines(message: Message) -> list[Link]:
    lines = Lines(message)
    candidates = from_anchors(message, lines) if message.anchors else from_text(message.text[:READ_LENGTH])
    usable = [
        each
        for each in candidates
        if is_headline(each.title, message)
        and not is_small_print(each, lines)
        and lines.place_of(each.title) is not None
        and (host_of(each.link) if each.link else lines.heads_a_story(each.title))
        and not lines.is_advert(each.title)
    ]
    chosen = [each for each in usable if each.is_set_off or len(each.title.split()) >= LEAST_PLAIN_WORDS]
    # A link that many titles share is the sender's home page.
    uses = Counter(link for _, link in {(each.title, each.link) for each in chosen})
    is_forged = message.failed_authentication
    by_title: dict[str, Link] = {}
    for each in chosen:
        link = each.link if uses[each.link] <= 2 and not is_forged else ""
        is_second_link = link and any(link == other.link for other in by_title.values())
        if not is_second_link and (link or lines.heads_a_story(each.title)):
            by_title.setdefault(each.title, Link(each.title, link))
    headlines = list(by_title.values())[:MOST_HEADLINES]
    # A letter's one bold line is no story, unless the subject is about it too.
    is_alone = len(headlines) == 1 and set(topic_words(message.subject)).isdisjoint(
        topic_words(headlines[0].title)
    )
    return [] if is_alone else headlines


def is_small_print(candidate: HeadlineCandidate, lines: Lines) -> bool:
    """Tells whether the candidate is footer text, such as a privacy notice.

    News can be about privacy too, and then it is set off, with its story below it.
    """
    below = lines.below(candidate.title)
    is_news = candidate.is_set_off and len(below) > STORY_FROM and not SMALL_PRINT.search(lowered(below))
    return bool(SMALL_PRINT.search(lowered(candidate.title))) and not (is_news and candidate.link)


def from_anchors(message: Message, lines: Lines) -> Iterator[HeadlineCandidate]:
    """Yields candidates from HTML links. A heading that is no link takes the "read more" link below it."""
    heading = ""
    for text, link, is_set_off in message.anchors:
        title = trimmed(text)
        if link and FURTHER.match(lowered(title)):
            yield HeadlineCandidate(lines.title_above(title) or heading, link, True)
            heading = ""
        elif link and is_headline(title, message):
            yield HeadlineCandidate(title, link, is_set_off)
        elif not link:
            yield HeadlineCandidate(heading, "", True)
            heading = title
    yield HeadlineCandidate(heading, "", True)


def from_text(text: str) -> Iterator[HeadlineCandidate]:
    """Yields candidates from plain text.

    In plain text a headline opens the paragraph that has its link, or stands alone before that.
    """
    before = ""
    for paragraph in text.split("\n\n"):
        end = 0
        for url in URL.finditer(paragraph):
            lines = [line for raw in paragraph[end : url.start()].split("\n") if (line := trimmed(raw))]
            # A line that the next one continues in lowercase is wrapped prose.
            is_title = lines and not NOT_A_TITLE.search(lines[0]) and not "".join(lines[1:2])[:1].islower()
            is_own = is_title and not FURTHER.match(lowered(lines[0])) and (not before or len(lines) == 1)
            yield HeadlineCandidate(lines[0] if is_own else before, url[0], True)
            end, before = url.end(), ""
        is_title = not end and "\n" not in paragraph.strip() and not NOT_A_TITLE.search(paragraph.strip())
        before = trimmed(paragraph) if is_title and len(paragraph) <= LONGEST else ""


def trimmed(line: str) -> str:
    return BULLET.sub("", line).strip(" \n*=_#:(<[|–—-")


def is_headline(title: str, message: Message) -> bool:
    if len(title) > LONGEST or len(WORD.findall(title)) < LEAST_WORDS:
        return False
    if title[:2].islower() or NOT_A_TITLE.search(title) or fold(title) in fold(message.sender):
        return False
    return not (NO_HEADLINE.search(lowered(title)) or SALES_TALK.search(fold(title)))
