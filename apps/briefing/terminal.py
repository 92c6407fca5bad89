"""Prints a briefing in the terminal."""

import textwrap

from rich.console import Console
from rich.text import Text

from apps.briefing.morning import morning_outline, news_line
from apps.briefing.outline import outline, tally, warnings
from apps.briefing.types import Briefing

MAX_WIDTH = 100


def print_briefing(briefing: Briefing, *, in_full: bool) -> None:
    console = Console()

    def paragraph(text: str, style: str = "", indent: int = 0) -> None:
        # A Text object keeps anything in a message from being read as rich's markup.
        for line in textwrap.wrap(text, min(console.width, MAX_WIDTH) - indent):
            console.print(Text(" " * indent + line, style), soft_wrap=True)

    for warning in warnings(briefing):
        paragraph(f"! {warning}", "bold red")
    paragraph(briefing.headline, "bold")
    paragraph(tally(briefing) if in_full else news_line(briefing), "dim")
    for notice in briefing.notices:
        paragraph(notice, "yellow")
    for part in outline(briefing) if in_full else morning_outline(briefing):
        console.line()
        paragraph(part.title, "bold cyan")
        for item in part.items:
            if item.text:
                paragraph(f"- {item.title}", "bold")
                paragraph(item.text, indent=2)
                paragraph(item.about, "dim", indent=2)
            else:
                paragraph(f"- {item.title} ({item.about})" if item.about else f"- {item.title}")
    if not in_full:
        paragraph("`nexo-mail triage --full` prints everything.", "dim")
