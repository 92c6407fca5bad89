"""Finds the amounts of money that stand in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from babel.numbers import get_currency_precision
from price_parser.parser import parse_number

from apps.text.currencies import CODES, SIGNS, UNSURE_SIGNS, likeliest, narrowed
from apps.text.lexicon import either
from apps.text.locales import locale_data

SIGN = "|".join(re.escape(sign) for sign in sorted(SIGNS, key=len, reverse=True))
NUMBER = re.compile(
    r"(?=\d)(?<![\d'’])(?<!\d[.,])(?:\d{1,3}(?:[ \xa0\u202f.,'’]\d{3}(?!\d)|,\d\d(?=,\d\d)){1,6}|\d+)"
    r"(?:[.,]\d{1,3})?(?![\d%]|\.\d)"
)
SIGN_BEFORE = re.compile(
    rf"(?:(?<![A-Za-z])(?:([A-Z]{{3}})[.:]? ?\$?|({SIGN})\.?)|\$)[^\S\n]{{0,3}}(?:(?<![A-Z])[-−]|\*)?\Z"
)
SIGN_AFTER = re.compile(rf"(?:[.,][-–]{{1,2}})?[^\S\n]?\(?(?:([A-Z]{{3}})|({SIGN}))(?![A-Za-z\d])")
ANY_SIGN = re.compile(rf"(?<![A-Za-z])(?:([A-Z]{{3}})|({SIGN}))(?![A-Za-z])")
UNSURE_BEFORE = re.compile(rf"(?<![A-Za-z])({'|'.join(UNSURE_SIGNS)}) ?\Z")
NUMBER_FOLLOWS = re.compile(r"\.? ?\d")
CENTS = re.compile(r"[.,]\d\d$")
SCALE = re.compile(rf"(?: ?(?:-|to) ?\$?[\d.,]{{1,8}})? ?{either('amounts.scale')}\b(?![./]\w|')", re.I)
THREE_DECIMALS = re.compile(r"(.+)([.,])\d{3}")
MAX_DIGITS = 18


@dataclass(frozen=True)
class Amount:
    value: Decimal
    currencies: tuple[str, ...]  # These are the codes that its sign can mean.
    start: int
    end: int

    def possible(self, text: str, domain: str = "") -> tuple[str, ...]:
        """Returns what its sign can still mean, given the message and the sender's domain."""
        return narrowed(self.currencies, text, domain)

    def currency(self, text: str, home: str, *, sender_currency: str = "", domain: str = "") -> str:
        """Returns the amount's likeliest currency code.

        An ambiguous sign is settled by the message, then the sender's rule, then the reader's home.
        """
        return likeliest(self.possible(text, domain), sender_currency, home)


def find_amounts(text: str) -> list[Amount]:
    return [amount for amount in find_figures(text) if amount.value and amount.currencies]


def find_figures(text: str) -> Iterator[Amount]:
    """Yields the amounts, and also zeros, and numbers with cents but no sign."""
    taken = 0  # A sign belongs to one number.
    for number in NUMBER.finditer(text):
        start, end = number.span()
        sign, has_cents = SIGN_AFTER.match(text, end), CENTS.search(number[0])
        before = meanings(SIGN_BEFORE.search(text, max(start - 8, taken), start))
        if not before and has_cents and (unsure := UNSURE_BEFORE.search(text, max(start - 4, taken), start)):
            before = UNSURE_SIGNS[unsure[1]]
        # In "Visa 4417 € 38,85" and "€ 5,00 € 7,00" the sign is the next number's.
        if sign and (before or not has_cents) and NUMBER_FOLLOWS.match(text, sign.end()):
            sign = None
        after = meanings(sign)
        taken = sign.end() if sign and after else end
        # In "$40 CAD" the code narrows the sign.
        currencies = tuple(code for code in after if code in before) or before or after
        # "$3.6MM" is not $3.60, and nobody is billed in millions that are rounded so.
        if not (currencies or has_cents) or (not after and SCALE.match(text, end)):
            continue
        if (value := parse_amount(number[0], next(iter(currencies), ""))) is not None:
            yield Amount(value, currencies, start, end)


def first_sign(text: str) -> tuple[str, ...]:
    """Returns what the first currency sign can mean, for a table that names it once, in a heading."""
    return next(filter(None, map(meanings, ANY_SIGN.finditer(text))), ())


def parse_amount(text: str, currency: str = "") -> Decimal | None:
    """Returns the first number in the text, written 1,500.00 or 1.500,00 or 1'500.00.

    The currency settles whether 8.250 is eight and a quarter, as it is in dinars.
    """
    number = NUMBER.search(text)
    if not number or len(number[0]) > MAX_DIGITS:
        return None
    digits = re.sub(r"['’\s]", "", number[0])
    if parts := THREE_DECIMALS.fullmatch(digits):
        whole, mark = parts.groups()
        is_usual_mark = get_currency_precision(currency) == 3 and (
            mark == "." or currency in locale_data()["decimal_comma"]
        )
        can_group = 0 < int(re.split(r"[.,]", whole)[0]) < 1000 and not set(whole) & ({".", ","} - {mark})
        if mark not in whole and (is_usual_mark or not can_group):
            return parse_number(digits, decimal_separator=mark)
    return parse_number(digits)


def typed_amount(text: str, currency: str) -> Decimal | None:
    """Parses an amount that a person typed.

    Returns None unless the text is one number, with nothing beside it but this currency's sign or code.
    """
    sign = ANY_SIGN.search(text)
    if sign and currency in meanings(sign):
        text = text.replace(sign[0], "", 1)
    text = re.sub(r"^(?=[.,]\d)", "0", text.strip())
    return parse_amount(text, currency) if NUMBER.fullmatch(text) else None


def meanings(sign: re.Match[str] | None) -> tuple[str, ...]:
    if not sign:
        return ()
    if sign[1] in CODES:
        return (sign[1],)
    return SIGNS.get(sign[2] or ("$" if "$" in sign[0] else ""), ())


def in_minor_units(value: Decimal, currency: str) -> Decimal:
    """Pads a value to its currency's decimals, so that 12.5 dollars is 12.50. It never rounds."""
    return value + Decimal(0).scaleb(-get_currency_precision(currency))


def passage_around(text: str, amount: Amount) -> str:
    """Returns the amount's line, with the label above it when it stands alone."""
    start = text.rfind("\n", 0, amount.start) + 1
    end = (text + "\n").find("\n", amount.end)
    if not re.search(r"[^\W\d]{4}", text[start:end]):
        start = text.rfind("\n", 0, len(text[:start].rstrip())) + 1
    return " ".join(text[max(start, amount.start - 100) : min(end, amount.end + 80)].split())
