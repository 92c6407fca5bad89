"""Extracts the schema.org items that shops and airlines put in an HTML part, as JSON-LD or microdata."""

import json
from contextlib import suppress
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from apps.core.text import one_line

MAX_ITEMS = 20
MAX_DEPTH = 10
MAX_VALUE_LENGTH = 500


def read_markup(tree: LexborHTMLParser) -> list[dict[str, Any]]:
    items: list[Any] = []
    for script in tree.css('script[type="application/ld+json" i]')[:MAX_ITEMS]:
        with suppress(ValueError, RecursionError):
            # Numbers stay text, so that an amount is never a float.
            found = json.loads(
                script.text(), strict=False, parse_float=str, parse_int=str, parse_constant=str
            )
            found = found.get("@graph", found) if isinstance(found, dict) else found
            items += found if isinstance(found, list) else [found]
    for scope in tree.css("[itemscope]:not([itemprop])")[:MAX_ITEMS]:
        with suppress(RecursionError):
            items.append(microdata(scope))
    return [cleaned(item) for item in items[:MAX_ITEMS] if isinstance(item, dict) and item.get("@type")]


def microdata(scope: LexborNode) -> dict[str, Any]:
    item: dict[str, Any] = {"@type": (scope.attributes.get("itemtype") or "").rpartition("/")[2]}
    stack = list(scope.iter())[::-1]
    while stack:
        node = stack.pop()
        attributes = node.attributes
        if (name := attributes.get("itemprop")) and name not in item:
            stated = attributes.get("content") or attributes.get("datetime") or attributes.get("href")
            item[name] = microdata(node) if "itemscope" in attributes else stated or node.text()
        elif "itemscope" not in attributes:
            stack += list(node.iter())[::-1]
    return item


def cleaned(value: Any, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {one_line(name, 100): cleaned(member, depth + 1) for name, member in value.items()}
    if isinstance(value, list):
        return [cleaned(member, depth + 1) for member in value]
    return one_line(value, MAX_VALUE_LENGTH) if isinstance(value, str) else value
