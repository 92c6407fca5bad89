"""Finds the URLs in a text, tells which are safe to show as links, and names the real host of each."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

URL = re.compile(r"https?://[^\s<>\"]*[^\s<>\".,;:!?)\]']")
# A browser reads a backslash or a control code in its own way, and so may go to another host.
PLAIN_URL = re.compile(r"https?://[^\s\\\x00-\x1f\x7f]{1,4000}", re.I)
HOST = re.compile(r"[a-z\d._-]+|[a-f\d:]+")


@dataclass(frozen=True)
class Link:
    title: str
    link: str

    @property
    def host(self) -> str:
        return host_of(self.link)


def host_of(url: str) -> str:
    """Returns a link's host, or "" if the link must not be offered. Look-alike letters are spelt out."""
    try:
        name = (urlsplit(url).hostname or "") if PLAIN_URL.fullmatch(url) else ""
        host = name.encode("idna").decode()
    except ValueError:
        return ""
    return host if HOST.fullmatch(host) else ""


def pieces(text: str) -> list[Link]:
    """Splits a text at its links. A piece that is no link has an empty one."""
    found, end = [], 0
    for url in (each for each in URL.finditer(text) if host_of(each[0])):
        found += [Link(text[end : url.start()], ""), Link(url[0], url[0])]
        end = url.end()
    return [*found, Link(text[end:], "")]
