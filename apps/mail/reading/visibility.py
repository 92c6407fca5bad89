"""Removes the text of an HTML part that a person would not see."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

MAX_STYLE_RULES = 500
OFF_SCREEN = re.compile(r"-\d{3,}[a-z]*")
HIDING_VALUES = {
    "display": re.compile("none"),
    "visibility": re.compile("hidden|collapse"),
    "opacity": re.compile(r"0|0?\.0\d*"),
    **dict.fromkeys(("left", "top", "margin-left", "text-indent"), OFF_SCREEN),
}
TINY = re.compile(r"0*\.?0+[a-z%]*|[012](?:\.\d+)?p[xt]")
ABSOLUTE_SIZE = re.compile(r"[\d.]+(?:px|pt|rem)|[a-z-]+")
FONT_SIZE = re.compile(r"(?<![\w.])(?:[\d.]+(?:px|pt|r?em|%)|0)")
AFFECTS_VISIBILITY = re.compile(r"display|visibility|opacity|font|background|color|overflow", re.I)
NAMED_COLOURS = {"white": "#ffffff", "black": "#000000"}

Colour = tuple[int, ...]
WHITE: Colour = (255, 255, 255)


class Look:
    """How text is drawn at one place in the tree, as far as its styles say."""

    __slots__ = ("background", "colour", "tiny")

    def __init__(self, colour: Colour | None = None, background: Colour | None = WHITE, tiny: bool = False):
        self.colour, self.background, self.tiny = colour, background, tiny

    @property
    def legible(self) -> bool:
        if self.tiny or self.colour == ():
            return False
        if not self.colour or not self.background:
            return True
        return max(abs(a - b) for a, b in zip(self.colour, self.background, strict=True)) > 12

    def inside(self, node: LexborNode) -> "Look | None":
        """The look within this element, or None if it hides all that it holds."""
        attributes = node.attributes
        if not attributes:
            return self
        rules = declared(attributes.get("style") or "")
        if "hidden" in attributes or hides(rules):
            return None
        look = Look(None if node.tag == "a" else self.colour, self.background, self.tiny)
        if colour := rules.get("color") or attributes.get("color"):
            look.colour = parse_colour(colour)
        background = rules.get("background-color") or attributes.get("bgcolor")
        if "background-image" in rules or "background" in attributes:
            look.background = None
        elif background and background not in ("transparent", "none", "inherit"):
            look.background = parse_colour(background)
        # Layouts set a zero size on a cell and a real one on the text inside it.
        if size := rules.get("font-size"):
            look.tiny = bool(TINY.fullmatch(size)) or (self.tiny and not ABSOLUTE_SIZE.fullmatch(size))
        return look


def declared(style: str) -> dict[str, str]:
    """The last value of each property, with the two shorthands that matter spelled out."""
    rules = {}
    for declaration in style.lower().replace("!important", "").split(";"):
        name, _, value = (part.strip() for part in declaration.partition(":"))
        if name == "font" and (size := FONT_SIZE.search(value)):
            name, value = "font-size", size[0]
        rules["background-color" if name == "background" else name] = "".join(value.split())
    return rules


def hides(rules: dict[str, str]) -> bool:
    if any(name in HIDING_VALUES and HIDING_VALUES[name].fullmatch(value) for name, value in rules.items()):
        return True
    sizes = (rules.get(name) for name in ("height", "max-height", "width", "max-width"))
    return rules.get("overflow") == "hidden" and any(size in ("0", "0px", "1px") for size in sizes)


def parse_colour(value: str) -> Colour | None:
    """Red, green and blue; () for a transparent one; None for one that we do not know."""
    value = NAMED_COLOURS.get(value.lower(), value.lower())
    if value == "transparent" or re.fullmatch(r"rgba\(.*,0(\.0+)?\)", value):
        return ()
    if re.fullmatch(r"#[0-9a-f]{3}", value):
        return tuple(int(digit * 2, 16) for digit in value[1:])
    if re.fullmatch(r"#[0-9a-f]{6}", value):
        return tuple(bytes.fromhex(value[1:]))
    if channels := re.fullmatch(r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(?:,1)?\)", value):
        return tuple(map(int, channels.groups()))
    return None


def apply_style_sheets(tree: LexborHTMLParser) -> Look:
    """Copy the rules that could hide text, or reveal it, onto their elements. Returns the page's own look."""
    sheet = re.sub(r"/\*.*?(?:\*/|\Z)", "", "".join(node.text() for node in tree.css("style")), flags=re.S)
    rules = [
        (selector.strip(), declarations)
        for selectors, declarations in top_level_rules(sheet)
        if AFFECTS_VISIBILITY.search(declarations)
        for selector in selectors.split(",")
        if ":" not in selector  # :hover and the like
    ]
    if len(rules) > MAX_STYLE_RULES:
        return Look(background=None)  # unknown, so no text counts as blending into it
    # The strongest first: each goes in front of the last, and what comes later in a style attribute wins.
    rules.sort(key=lambda rule: specificity(rule[0]))
    for selector, declarations in reversed(rules):
        with suppress(SelectolaxError):
            for node in tree.css(selector):
                node.attrs["style"] = f"{declarations};{node.attributes.get('style') or ''}"[-2000:]
    return Look()


def specificity(selector: str) -> tuple[int, int, int]:
    return selector.count("#"), selector.count(".") + selector.count("["), len(selector.split())


def top_level_rules(sheet: str) -> list[tuple[str, str]]:
    """(selectors, declarations), leaving out rules inside @media: those hold on some screens only."""
    rules, depth, selectors = [], 0, ""
    pieces = re.split(r"([{}])", sheet)
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            depth, selectors = depth + 1, text if depth == 0 else ""
        else:
            if selectors:
                rules.append((selectors, text))
            depth, selectors = max(depth - 1, 0), ""
    return rules
