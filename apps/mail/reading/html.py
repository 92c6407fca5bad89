"""Turns an HTML part into its visible text, links and headings."""

from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from apps.core.text import printable
from apps.mail.reading.limits import MOST_ANCHORS
from apps.mail.reading.markup import read_markup
from apps.mail.reading.visibility import TextStyle, apply_style_sheets, is_legible

NOT_CONTENT = {"head", "iframe", "img", "noscript", "script", "style", "svg", "template", "title"}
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
WEB = ("http://", "https://")
CELLS = {"td", "th"}
BREAKING = {*PARAGRAPHS, *LINES, *CELLS, "br"}
ANCHORED = {"a", "b", "h1", "h2", "h3", "h4", "strong"}
LONGEST_ANCHOR, MOST_PIECES = 200, 60


@dataclass(frozen=True)
class VisibleContent:
    text: str  # This is only the visible text.
    links: list[str]  # These are the addresses of the visible links.
    hides_text: bool
    markup: list[dict[str, Any]]
    anchors: list[list[Any]]


class TextLayout:
    """Collects text as a browser lays it out, with `>` before quoted lines."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.pending: list[str] = []
        self.quote_depth = 0
        self.preformatted = 0

    def add(self, text: str) -> None:
        if not self.preformatted:
            self.pending.append(text)
            return
        first, *others = text.split("\n")
        self.pending.append(first)
        for line in others:
            self.end_line(even_if_empty=True)
            self.pending.append(line)

    def end_line(self, *, even_if_empty: bool = False) -> None:
        line = ""
        if self.pending:
            line = " ".join("".join(self.pending).split())
            self.pending.clear()
        if line or even_if_empty:
            self.lines.append(f"> {line}" if self.quote_depth else line)

    def cross(self, tag: str, direction: int) -> None:
        """Handles an element's opening (1) or closing (-1) tag."""
        if tag in CELLS:
            if self.pending:
                self.pending.append(" ")
        elif tag in LINES:
            self.end_line()
        elif tag in PARAGRAPHS:
            self.end_line()
            self.lines.append("> " if self.quote_depth else "")
            self.quote_depth += direction * (tag == "blockquote")
            self.preformatted += direction * (tag == "pre")
        elif direction == 1:
            self.end_line(even_if_empty=True)


class Anchors:
    """Collects the visible links and headings in order, each as [text, link, whether it is set off]."""

    def __init__(self) -> None:
        self.found: list[list[Any]] = []
        self.texts: list[str] = []  # This is the text since the outermost of them was opened.
        # Each has where its text and its finds start, and its link.
        self.open: list[tuple[int, int, str]] = []

    def enter(self, link: str) -> None:
        self.open.append((len(self.texts), len(self.found), link))

    def leave(self, tag: str) -> None:
        start, first, link = self.open.pop()
        text = printable(" ".join("".join(self.texts[start : start + MOST_PIECES]).split()))[:LONGEST_ANCHOR]
        inner = self.found[first:]
        if not self.open:
            self.texts.clear()
        if not text or first >= MOST_ANCHORS:
            return
        if tag == "a":
            # A linked block is named by its heading.
            self.found[first:] = [[inner[0][0] if inner else text, link, bool(inner)]] if link else inner
        elif links := [anchor for anchor in inner if anchor[1]]:
            links[0][2] = links[0][2] or 2 * len(links[0][0]) > len(text)
        else:
            self.found[first:] = [[text, "", True]]


def read_html(html: str) -> VisibleContent:
    tree = LexborHTMLParser(html)
    look = apply_style_sheets(tree)
    lines, anchors, links, hidden = TextLayout(), Anchors(), [], []
    # These are the open elements. A stack is needed, since mail nests deeper than Python recurses.
    stack: list[tuple[LexborNode, str, TextStyle]] = []
    node = tree.root
    while node is not None or stack:
        if node is None:
            node, tag, look = stack.pop()
            if tag in BREAKING:
                lines.cross(tag, -1)
                anchors.texts += " " * bool(anchors.open)
            if tag in ANCHORED:
                anchors.leave(tag)
        elif (tag := node.tag or "") == "-text":
            text = node.text_content or ""
            if not is_legible(look):
                hidden.append(text)
                text = " "
            lines.add(text)
            if anchors.open:
                anchors.texts.append(text)
        elif tag not in NOT_CONTENT and node.is_element_node:
            attributes = node.attributes
            if inner := look.inside(tag, attributes) if attributes else look:
                href = (attributes.get("href") or "").strip() if tag == "a" else ""
                if tag in BREAKING:
                    lines.cross(tag, 1)
                elif href.startswith(WEB):
                    links.append(href)
                if tag in ANCHORED:
                    anchors.enter(printable(href) if href.startswith(WEB) else "")
                stack.append((node, tag, look))
                node, look = node.first_child, inner
                continue
            hidden.append(node.text())
        node = node.next
    lines.end_line()
    hides_text = any(character.isalnum() for text in hidden for character in text)
    return VisibleContent(
        printable("\n".join(lines.lines)), links, hides_text, read_markup(tree), anchors.found
    )
