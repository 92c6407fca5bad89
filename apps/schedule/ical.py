"""Reads iCalendar text into components.

The icalendar library refuses a whole part for one bad line, expands a sender's zone rules without limit,
and remembers those zones by name from one message to the next.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime

FOLD = re.compile(r"\r?\n[ \t]")
LINE = re.compile(r'([\w-]++)((?:;(?:"[^"]*+"|[^":])*+)?+):(.*)')
PARAMETER = re.compile(r';([\w-]++)=("[^"]*+"|[^;]*+)')
ESCAPE = re.compile(r"\\([\\;,nN])")
STAMP = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?)?")


@dataclass(frozen=True)
class Property:
    value: str
    parameters: dict[str, str]


@dataclass
class Component:
    name: str
    properties: dict[str, list[Property]] = field(default_factory=dict)
    children: list["Component"] = field(default_factory=list)

    def every(self, name: str) -> list[Property]:
        return self.properties.get(name, [])

    def text(self, name: str) -> str:
        value = next((found.value for found in self.every(name)), "")
        return ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], value)

    def parts(self, name: str) -> list["Component"]:
        return [child for child in self.children if child.name == name]


def read_calendar(text: str) -> Component:
    calendar = Component("VCALENDAR")
    opened = [calendar]
    for line in FOLD.sub("", text).split("\n"):
        if not (found := LINE.match(line)):
            continue
        name, value = found[1].upper(), found[3].strip()
        if name == "BEGIN" and value.upper() != "VCALENDAR":
            opened[-1].children.append(child := Component(value.upper()))
            opened.append(child)
        elif name == "END" and len(opened) > 1:
            opened.pop()
        else:
            parameters = {key.upper(): given.strip('"') for key, given in PARAMETER.findall(found[2])}
            opened[-1].properties.setdefault(name, []).append(Property(value, parameters))
    return calendar


def wall_clock(value: str) -> datetime:
    """Returns a date or time as written, without its zone."""
    if not (found := STAMP.match(value.strip())):
        raise ValueError("Not a date")
    year, month, day, hour, minute, second = (int(number or 0) for number in found.groups())
    return datetime(year, month, day, hour, minute, second)  # noqa: DTZ001
