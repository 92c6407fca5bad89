"""Renders a briefing as Markdown, with the text from mail escaped."""

import re

from apps.briefing.outline import outline, tally, warnings, when
from apps.briefing.types import Briefing

# This also matches `:` and `@`, and the dot of `www.`, which some viewers would turn into links.
MARKUP = re.compile(r"[\\`*_\[\]<>|~&#!$@]|:(?=//)|(?<=www)\.", re.I)


def escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def as_markdown(briefing: Briefing) -> str:
    lines = [
        *(f"> {escaped(warning)}\n" for warning in warnings(briefing)),
        f"# {escaped(briefing.headline)}\n",
        f"{when(briefing.generated_at)}. {tally(briefing)}\n",
        *(f"> {escaped(notice)}\n" for notice in briefing.notices),
    ]
    for part in outline(briefing):
        lines += [f"## {escaped(part.title)}", ""]
        for item in part.items:
            heading = f"- **{escaped(item.title) or '(no subject)'}**" + (
                f" ({escaped(item.about)})" * bool(item.about)
            )
            lines.append(f"{heading}: {escaped(item.text)}" if item.text else heading)
        lines.append("")
    return "\n".join(lines)
