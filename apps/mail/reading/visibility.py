"""Works out from an HTML part's CSS and attributes which of its text a person would not see."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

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
ONE_CLASS = re.compile(r"\.[\w-]+")
NAMED_COLOURS = {"white": "#ffffff", "black": "#000000"}

Colour = tuple[int, ...]
WHITE: Colour = (255, 255, 255)


class TextStyle(NamedTuple):
    """Describes how text is drawn at one place in the tree, as far as its styles say."""

    colour: Colour | None = None
    background: Colour | None = WHITE
    tiny: bool = False

    def inside(self, tag: str, attributes: dict[str, str | None]) -> "TextStyle | None":
        """Returns the look within an element, or None if it hides all that it holds."""
        if "hidden" in attributes:
            return None
        get = attributes.get
        return restyled(
            self, tag == "a", get("style"), get("color"), get("bgcolor"), "background" in attributes
        )


# Both are cached, since a newsletter repeats a few styles hundreds of times.
@lru_cache(maxsize=512)
def is_legible(look: TextStyle) -> bool:
    if look.tiny or look.colour == ():
        return False
    if not look.colour or not look.background:
        return True
    return max(abs(a - b) for a, b in zip(look.colour, look.background, strict=True)) > 12


@lru_cache(maxsize=512)
def restyled(
    outer: TextStyle, is_link: bool, style: str | None, ink: str | None, paper: str | None, has_picture: bool
) -> TextStyle | None:
    rules = declared(style or "")
    if hides(rules):
        return None
    colour, background, tiny = None if is_link else outer.colour, outer.background, outer.tiny
    if ink := rules.get("color") or ink:
        colour = parse_colour(ink)
    paper = rules.get("background-color") or paper
    if "background-image" in rules or has_picture:
        background = None
    elif paper and paper not in ("transparent", "none", "inherit"):
        background = parse_colour(paper)
    # Layouts set a zero size on a cell and a real one on the text inside it.
    if size := rules.get("font-size"):
        tiny = bool(TINY.fullmatch(size)) or (tiny and not ABSOLUTE_SIZE.fullmatch(size))
    return TextStyle(colour, background, tiny)


def declared(style: str) -> dict[str, str]:
    """Returns the last value of each property, with the two shorthands that matter spelled out."""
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
    """Returns red, green and blue; () for a transparent colour; None for one that we do not know."""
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


def apply_style_sheets(tree: LexborHTMLParser) -> TextStyle:
    """Copies the rules that could hide text, or reveal it, onto their elements. Returns the page's look."""
    sheet = re.sub(r"/\*.*?(?:\*/|\Z)", "", "".join(node.text() for node in tree.css("style")), flags=re.S)
    rules = [
        (selector.strip(), declarations)
        for selectors, declarations in top_level_rules(sheet)
        if AFFECTS_VISIBILITY.search(declarations)
        for selector in selectors.split(",")
        if ":" not in selector  # This leaves out :hover and the like.
    ]
    if len(rules) > MAX_STYLE_RULES:
        return TextStyle(background=None)  # The background is unknown, so no text counts as blending into it.
    # Most of a template's classes go unused, and each search walks the whole tree.
    used = " ".join({node.attrs["class"] or "" for node in tree.css("[class]")}).lower() if rules else ""
    rules = [rule for rule in rules if not ONE_CLASS.fullmatch(rule[0]) or rule[0][1:].lower() in used]
    # The strongest come first: each goes in front of the last, and the later in a style attribute wins.
    rules.sort(key=lambda rule: specificity(rule[0]))
    for selector, declarations in reversed(rules):
        with suppress(SelectolaxError):
            for node in tree.css(selector):
                node.attrs["style"] = f"{declarations};{node.attrs.get('style') or ''}"[-2000:]
    return TextStyle()


def specificity(selector: str) -> tuple[int, int, int]:
    return selector.count("#"), selector.count(".") + selector.count("["), len(selector.split())


def top_level_rules(sheet: str) -> list[tuple[str, str]]:
    """Returns (selectors, declarations), leaving out rules inside @media: those hold on some screens only."""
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
