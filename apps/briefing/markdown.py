import re

from apps.briefing.outline import outline, tally, warnings, when
from apps.runs.models import Json

# Also `:` and `@`, and the dot of `www.`, which some viewers would turn into links.
MARKUP = re.compile(r"[\\`*_\[\]<>|~&#!$@]|:(?=//)|(?<=www)\.", re.I)


def escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def as_markdown(digest: Json) -> str:
    lines = [
        *(f"> {escaped(warning)}\n" for warning in warnings(digest)),
        f"# {escaped(digest['headline'])}\n",
        f"{when(digest['generated_at'])}. {tally(digest)}\n",
        *(f"> {escaped(notice)}\n" for notice in digest["notices"]),
    ]
    for part in outline(digest):
        lines += [f"## {escaped(part.title)}", ""]
        for item in part.items:
            heading = f"- **{escaped(item.title) or '(no subject)'}**" + (
                f" ({escaped(item.about)})" * bool(item.about)
            )
            lines.append(f"{heading}: {escaped(item.text)}" if item.text else heading)
        lines.append("")
    return "\n".join(lines)
