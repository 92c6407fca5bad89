"""Finds the amounts of money that stand in a text."""

import re
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import get_currency_precision, list_currencies
from price_parser.parser import parse_number

DOLLARS = ("USD", "CAD", "AUD", "NZD", "MXN", "SGD", "HKD", "ARS", "CLP", "COP", "TWD", "UYU")
# A sign with several meanings lists the usual one first.
SIGNS: dict[str, tuple[str, ...]] = {
    "$": DOLLARS,
    "dollars": DOLLARS,
    "kr": ("SEK", "NOK", "DKK", "ISK"),
    "¥": ("JPY", "CNY"),
    "Rs": ("INR", "PKR", "LKR", "NPR"),
    **dict.fromkeys(("€", "euro", "euros", "Euro"), ("EUR",)),
    **{f"{country}$": (f"{country}D",) for country in ("US", "CA", "AU", "NZ", "HK")},
    "A$": ("AUD",),
    "C$": ("CAD",),
    "MX$": ("MXN",),
    "R$": ("BRL",),
    "£": ("GBP",),
    "₹": ("INR",),
    "₩": ("KRW",),
    "Fr.": ("CHF",),
    "Kč": ("CZK",),
    "zł": ("PLN",),
}
# Currency codes that are far more often words.
WORDS = {
    "ALL",
    "AMD",
    "BAD",
    "BAN",
    "BOB",
    "CUP",
    "GEL",
    "MAD",
    "MOP",
    "PEN",
    "PHP",
    "SOS",
    "TOP",
    "TRY",
    "XXX",
}
CODES = frozenset(list_currencies()) - WORDS

SIGN = "|".join(re.escape(sign) for sign in sorted(SIGNS, key=len, reverse=True))
NUMBER = re.compile(
    r"(?<![\d,'’])(?<!\d\.)(?:\d{1,3}(?:[ .,'’]\d{3}|,\d\d(?=,\d\d))+|\d+)(?:[.,]\d\d?)?(?![\d%])"
)
SIGN_BEFORE = re.compile(rf"(?<![A-Za-z])(?:([A-Z]{{3}}) ?\$?|({SIGN})\.?) ?-?$")
SIGN_AFTER = re.compile(rf" ?(?:([A-Z]{{3}})|({SIGN}))(?![A-Za-z\d])")
MAX_DIGITS = 18


@dataclass(frozen=True)
class Amount:
    value: Decimal
    currencies: tuple[str, ...]  # what its sign can mean
    start: int
    end: int

    def currency(self, text: str, home: str) -> str:
        """An ambiguous sign is settled by a code elsewhere in the message, then by the reader's home."""
        named = (code for code in self.currencies if re.search(rf"\b{code}\b", text))
        return next(named, home if home in self.currencies else self.currencies[0])


def find_amounts(text: str) -> list[Amount]:
    amounts = []
    for number in NUMBER.finditer(text):
        before = meanings(SIGN_BEFORE.search(text, max(number.start() - 10, 0), number.start()))
        after = meanings(SIGN_AFTER.match(text, number.end()))
        # In "$40 CAD" the code narrows the sign.
        currencies = tuple(code for code in after if code in before) or before or after
        if currencies and (value := parse_amount(number[0])):
            amounts.append(Amount(value, currencies, number.start(), number.end()))
    return amounts


def parse_amount(text: str) -> Decimal | None:
    """The first number in the text, written 1,500.00 or 1.500,00 or 1'500.00."""
    number = NUMBER.search(text)
    return parse_number(re.sub("['’]", "", number[0])) if number and len(number[0]) <= MAX_DIGITS else None


def meanings(sign: re.Match[str] | None) -> tuple[str, ...]:
    if not sign:
        return ()
    if sign[1] in CODES:
        return (sign[1],)
    return SIGNS.get(sign[2] or ("$" if "$" in sign[0] else ""), ())


def in_minor_units(value: Decimal, currency: str) -> Decimal:
    """12.5 dollars as 12.50. It pads, and never rounds."""
    return value + Decimal(0).scaleb(-get_currency_precision(currency))


def passage_around(text: str, amount: Amount) -> str:
    """The amount's line, with the label above it when it stands alone."""
    start = text.rfind("\n", 0, amount.start) + 1
    end = (text + "\n").find("\n", amount.end)
    if not re.search(r"[^\W\d]{4}", text[start:end]):
        start = text.rfind("\n", 0, len(text[:start].rstrip())) + 1
    return " ".join(text[max(start, amount.start - 100) : min(end, amount.end + 80)].split())
