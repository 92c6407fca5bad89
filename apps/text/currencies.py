"""Works out which currency a sign means, from the message and its sender."""

import re

from babel.numbers import get_territory_currencies

from apps.text.folding import fold
from apps.text.lexicon import languages, split
from apps.text.locales import locale_data

# Babel does not say which meaning of a sign is the usual one, and lacks some that people write.
USUAL_SIGNS = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU",
    "£": "GBP",
    **dict.fromkeys(("kr", "Kr"), "SEK NOK DKK ISK"),
    **dict.fromkeys(("¥", "￥"), "JPY CNY"),
    **dict.fromkeys(("Rs", "RS"), "INR PKR LKR NPR"),
    **dict.fromkeys(("Eur", "eur", "EURO"), "EUR"),
    **{f"{country}$": f"{country}D" for country in ("US", "CA", "AU", "NZ", "HK", "SG")},
    **dict.fromkeys(("U$S", "U$D", "usd", "$ US", "$US"), "USD"),
    **dict.fromkeys(("C$", "CDN$", "$ CA", "$CA"), "CAD"),
    **dict.fromkeys(("MX$", "Mex$", "MN", "M.N", "mxn"), "MXN"),
    **dict.fromkeys(("Fr.", "SFr."), "CHF"),
    **{"AR$": "ARS", "A$": "AUD", "S$": "SGD", "NT$": "TWD", "円": "JPY", "元": "CNY", "원": "KRW"},
    **{
        "Ft": "HUF",
        "Rp": "IDR",
        "RM": "MYR",
        "TL": "TRY",
        "KD": "KWD",
        "JD": "JOD",
        "RO": "OMR",
        "BD": "BHD",
        "DT": "TND",
        "Gs": "PYG",
        "lei": "RON",
        "грн": "UAH",
        "руб": "RUB",
    },
}
NAMES = {
    spelling: USUAL_SIGNS.get(meaning, meaning)
    for language in languages().values()
    for name, meaning in language.get("currency_names", {}).items()
    for spelling in (name, name.capitalize())
}
SIGNS = {sign: tuple(codes.split()) for sign, codes in (locale_data()["signs"] | USUAL_SIGNS | NAMES).items()}
# These currency codes are far more often words.
WORDS = re.compile("ALL|AMD|BAD|BAN|BOB|CUP|GEL|MAD|MOP|PEN|PHP|SOS|TOP|TRY|XXX|ESP|USS|DEM|MRU|SIT|ATS")
CODES = frozenset(code for code in locale_data()["currencies"].split() if not WORDS.fullmatch(code))
# These mean money only before a figure with cents.
UNSURE_SIGNS = {"R": ("ZAR",), **{code: (code,) for code in ("PHP", "TRY", "PEN", "MAD", "BOB", "GEL")}}
CODE = re.compile(r"\b[A-Z]{3}\b")
# These are sold to anybody, so they name no country.
VANITY_DOMAINS = ("co", "io", "ai", "tv", "me", "fm", "cc", "ly", "to", "ws")


def whole_words(entry: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(split(entry))})(?![a-z])")


# A place counts only in its own language, since anybody can fly to Mexico. English is last, as the default.
HINTS = [
    (
        whole_words(language["language"]["common"]),
        {tuple(codes.split()): whole_words(hint) for codes, hint in language["currency_hints"].items()},
    )
    for language in reversed(languages().values())
    if "currency_hints" in language
]


def narrowed(meanings: tuple[str, ...], text: str, domain: str) -> tuple[str, ...]:
    """Returns the meanings of a sign that a code, the sender's country or the message's words leave."""
    if len(meanings) == 1:
        return meanings
    if named := [code for code in CODE.findall(text) if code in meanings]:
        return (named[0],)
    if local := [code for code in currencies_at(domain) if code in meanings]:
        return (local[0],)
    folded = fold(text)
    counted = ((len(set(common.findall(folded))), hints) for common, hints in HINTS)
    count, hints = max(counted, key=lambda pair: pair[0])
    hints = hints if count >= 2 else HINTS[-1][1]
    fitting = (codes for codes, hint in hints.items() if codes[0] in meanings and hint.search(folded))
    return next(fitting, meanings)


def currencies_at(domain: str) -> list[str]:
    country = domain.rpartition(".")[2]
    if len(country) != 2 or (country in VANITY_DOMAINS and not domain.endswith(".com.co")):
        return []
    return list(get_territory_currencies(country.upper()))


def likeliest(possible: tuple[str, ...], sender_currency: str, home: str) -> str:
    return next((code for code in (sender_currency, home) if code in possible), possible[0])
