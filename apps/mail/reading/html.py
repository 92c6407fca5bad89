import re
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from apps.core.text import printable
from apps.mail.reading.markup import read_markup
from apps.mail.reading.visibility import Look, apply_style_sheets

NOT_CONTENT = {"head", "iframe", "noscript", "script", "style", "svg", "template", "title"}
PARAGRAPHS = {"blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "p", "pre"}
LINES = {
    "address",
    "article",
    "dd",
    "div",
    "dt",
    "footer",
    "header",
    "li",
    "ol",
    "section",
    "table",
    "tr",
    "ul",
}


@dataclass(frozen=True)
class Page:
    text: str  # what is visible
    links: list[str]  # of visible links
    hides_text: bool
    markup: list[dict[str, Any]]


class Lines:
    """Collects text as a browser lays it out, with `>` before quoted lines."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.pending: list[str] = []
        self.quote_depth = 0
        self.preformatted = 0

    def add(self, text: str) -> None:
        first, *others = text.split("\n") if self.preformatted else [text]
        self.pending.append(first)
        for line in others:
            self.end_line(even_if_empty=True)
            self.pending.append(line)

    def end_line(self, *, even_if_empty: bool = False) -> None:
        line = " ".join("".join(self.pending).split())
        self.pending.clear()
        if line or even_if_empty:
            self.lines.append(f"> {line}" if self.quote_depth else line)

    def cross(self, tag: str, direction: int) -> None:
        """Pass an element's opening (1) or closing (-1) tag."""
        if tag in LINES or tag in PARAGRAPHS:
            self.end_line()
        if tag in PARAGRAPHS or (tag == "br" and direction == 1):
            self.end_line(even_if_empty=True)
        if tag in ("td", "th"):
            self.pending.append(" ")
        self.quote_depth += direction * (tag == "blockquote")
        self.preformatted += direction * (tag == "pre")


def read_html(html: str) -> Page:
    tree = LexborHTMLParser(html)
    page = apply_style_sheets(tree)
    lines, links, hidden = Lines(), [], []
    # A stack, since mail nests deeper than Python recurses. A string on it is a closing tag.
    stack: list[tuple[LexborNode, Look] | str] = [(tree.root, page)] if tree.root else []
    while stack:
        entry = stack.pop()
        if isinstance(entry, str):
            lines.cross(entry, -1)
            continue
        node, outer = entry
        tag = node.tag or ""
        if node.is_text_node:
            lines.add((node.text_content or "") if outer.legible else " ")
            hidden += [] if outer.legible else [node.text_content or ""]
        elif not node.is_element_node or tag in NOT_CONTENT:
            continue
        elif look := outer.inside(node):
            if tag == "a" and re.match(r"https?://", href := (node.attributes.get("href") or "").strip()):
                links.append(href)
            lines.cross(tag, 1)
            stack.append(tag)
            stack.extend((child, look) for child in reversed(list(node.iter(include_text=True))))
        else:
            hidden.append(node.text())
    lines.end_line()
    hides_text = any(character.isalnum() for text in hidden for character in text)
    return Page(printable("\n".join(lines.lines)), links, hides_text, read_markup(tree))
