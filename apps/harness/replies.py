"""Extracts the text and the JSON from a model's reply, without its reasoning."""

import json
import re
from typing import Any

# Some servers put the opening tag in the prompt, so only the closing one is certain.
REASONING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*\Z", re.S)
OPENING = re.compile(r"[{\[]")


def without_reasoning(reply: str) -> str:
    return REASONING.sub("", reply)


def json_values(reply: str) -> list[Any]:
    """Returns each whole JSON object or array in a reply, whatever reasoning or prose surrounds it.

    Of a value that was cut off, only its whole members are kept: repairing it would invent an ending.
    """
    text = without_reasoning(reply)
    decoder = json.JSONDecoder(strict=False)
    values = []
    position = 0
    while opening := OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
            values.append(value)
        except ValueError:
            position = opening.end()
        except RecursionError:
            break
    return values
