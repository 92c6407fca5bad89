"""Picks out of a message's links its main one, and the one that unsubscribes."""

import re

from apps.core.text import one_line
from apps.mail.models import Message
from apps.text.folding import lowered
from apps.text.lexicon import words
from apps.text.links import URL, Link, host_of

MAIN, OPENS = words("links.main"), words("links.opens")
UNSUBSCRIBE, SMALL_PRINT = words("links.unsubscribe"), words("links.small_print", "links.unsubscribe")
BRACKETED = re.compile(r"<\s*([^<>\s]+)\s*>")
MAILTO = re.compile(r"mailto:[\w.+=%-]+@[\w.-]+(?:\?subject=[\w.+=%:-]*)?", re.I)
LEAD_IN = 80


def labelled_links(message: Message) -> list[Link]:
    """Returns each link with its own text, or for plain mail with the words before it."""
    links = [Link(text, link) for text, link, _ in message.anchors if link]
    end = 0
    for url in () if links else URL.finditer(message.text[:20_000]):
        before = message.text[max(end, url.start() - LEAD_IN) : url.start()].rstrip(" \n:(<[")
        links.append(Link(re.split(r"\n|[.!?] ", before)[-1], url[0]))
        end = url.end()
    return [link for link in links if host_of(link.link)]


def main_link(message: Message) -> Link | None:
    """Returns the link by which a bill is paid or a notice dealt with."""
    links = [link for link in labelled_links(message) if not SMALL_PRINT.search(lowered(link.title))]
    for phrases in (MAIN, OPENS):
        if found := next((link for link in links if phrases.search(lowered(link.title))), None):
            return Link(one_line(found.title, 30), found.link)
    return Link("Open", links[0].link) if len({link.link for link in links}) == 1 else None


def unsubscribe_link(message: Message) -> str | None:
    stated = BRACKETED.findall(message.headers.get("list-unsubscribe", ""))
    in_text = [link.link for link in labelled_links(message) if UNSUBSCRIBE.search(lowered(link.title))]
    # Of a mailto only the address and subject are kept, so that no sender can dictate a message.
    by_mail = [found[0] for each in stated if (found := MAILTO.match(each))]
    return next(iter([*filter(host_of, stated), *in_text[-1:], *by_mail]), None)
