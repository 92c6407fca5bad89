"""Generates and loads locales.json, which holds Babel's month names, day names and currency signs.

Babel takes 100 MB to load them all, so `make train` copies what we use into locales.json.
"""

import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, Literal

from babel import localedata
from babel.core import get_global
from babel.dates import get_day_names, get_month_names
from babel.languages import get_official_languages
from babel.numbers import get_currency_symbol, get_decimal_symbol, get_territory_currencies, list_currencies

from apps.text.folding import lowered
from apps.text.lexicon import languages

FILE = Path(__file__).with_name("locales.json")
CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")
SHORTEST_MONTH, SHORTEST_WEEKDAY = 4, 5  # A shorter name is too often a word of another language.


@cache
def locale_data() -> dict[str, Any]:
    return dict(json.loads(FILE.read_bytes()))


def month_names(locale: str, width: Literal["wide", "abbreviated"]) -> dict[str, int]:
    names = (get_month_names(width, context, locale) for context in CONTEXTS)
    return {lowered(name).rstrip("."): number for each in names for number, name in each.items()}


def weekday_names(locale: str) -> dict[str, int]:
    names = (get_day_names("wide", context, locale) for context in CONTEXTS)
    return {lowered(name): number for each in names for number, name in each.items()}


def names_from_babel(language: str) -> dict[str, dict[str, int]]:
    months = month_names(language, "abbreviated") | month_names(language, "wide")
    return {"months": months, "weekdays": weekday_names(language)}


def names_in(language: str) -> dict[str, dict[str, int]]:
    """Returns the months and weekdays of a language that has word lists, even if it was added just now."""
    return locale_data()["languages"].get(language) or names_from_babel(language)


def from_babel() -> dict[str, Any]:
    spoken: dict[str, float] = defaultdict(float)
    signs, decimal_comma = defaultdict(set), set()
    for territory, usage in sorted(get_global("territory_languages").items()):
        official = list(filter(localedata.exists, get_official_languages(territory, de_facto=True)))
        for language in official:
            spoken[language] += usage[language]["population_percent"]
            locale = f"{language}_{territory}" if localedata.exists(f"{language}_{territory}") else language
            for currency in get_territory_currencies(territory):
                signs[get_currency_symbol(currency, locale).strip("\u200b\u200f.")].add(currency)
                if get_decimal_symbol(locale) == ",":
                    decimal_comma.add(currency)
    # Where two languages differ about a name, the one that more countries speak comes last and holds.
    by_reach = sorted(spoken, key=lambda language: (spoken[language], language))
    months = {name: n for language in by_reach for name, n in month_names(language, "wide").items()}
    weekdays = {name: n for language in by_reach for name, n in weekday_names(language).items()}
    return {
        "months": {name: n for name, n in months.items() if name.isalpha() and len(name) >= SHORTEST_MONTH},
        "weekdays": {
            name: n for name, n in weekdays.items() if name.isalpha() and len(name) >= SHORTEST_WEEKDAY
        },
        "signs": {sign: " ".join(sorted(codes)) for sign, codes in signs.items() if is_distinct(sign, codes)},
        "currencies": " ".join(sorted(list_currencies())),
        "decimal_comma": sorted(decimal_comma),
        "languages": {language: names_from_babel(language) for language in languages()},
    }


def is_distinct(sign: str, codes: set[str]) -> bool:
    """Tells whether a currency sign is unlikely to mean anything else.

    One or two Latin letters, such as Le or SR, are more often something else.
    """
    return bool(sign) and sign not in codes and not (sign.isascii() and sign.isalpha() and len(sign) < 3)


def write() -> None:
    FILE.write_text(json.dumps(from_babel(), ensure_ascii=False, indent=0, sort_keys=True) + "\n", "utf-8")
