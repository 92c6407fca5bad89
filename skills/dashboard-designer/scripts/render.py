"""Writes dashboard.html from outline.json and the template, all in the working folder."""

import json
from html import escape
from pathlib import Path
from string import Template


def element(tag: str, text: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f'<{tag}{attribute} dir="auto">{escape(text)}</{tag}>' if text else ""


def item_html(item: dict[str, str]) -> str:
    title = element("h3", item["title"] or "(no subject)")
    return f"<li>{title}{element('p', item['text'])}{element('p', item['about'], 'about')}</li>"


def part_html(key: str, title: str, items: list[dict[str, str]]) -> str:
    listing = "\n".join(map(item_html, items))
    return f'<section class="{escape(key)}">{element("h2", title)}<ul>\n{listing}\n</ul></section>'


def main() -> None:
    outline = json.loads(Path("outline.json").read_bytes())
    warnings, notices = (
        "\n".join(element("p", text, kind) for text in outline[kind]) for kind in ("warnings", "notices")
    )
    # One pass over the template, so a $name in someone's mail stays as they wrote it.
    page = Template(Path("assets/template.html").read_text("utf-8-sig")).safe_substitute(
        {name: escape(outline[name]) for name in ("headline", "dateline", "tally")},
        warnings=warnings,
        notices=notices,
        alerts=f"{warnings}\n{notices}",
        parts="\n".join(part_html(**part) for part in outline["parts"]),
    )
    Path("dashboard.html").write_bytes(page.encode())


if __name__ == "__main__":
    main()
