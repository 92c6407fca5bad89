"""What a currency sign can mean, and what in a message narrows it down."""

import re

from babel.numbers import get_territory_currencies, list_currencies

from apps.triage.builtin.folding import fold, words

PESOS = ("MXN", "ARS", "CLP", "COP", "UYU")
DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD")
CROWNS = ("SEK", "NOK", "DKK", "ISK")
# A sign with several meanings lists the usual one first.
SIGNS: dict[str, tuple[str, ...]] = {
    "$": DOLLARS + PESOS,
    **dict.fromkeys(("dollars", "Dollar", "dólares", "dolares"), DOLLARS),
    "pesos": PESOS,
    **dict.fromkeys(("kr", "Kr", "kronor", "kroner"), CROWNS),
    **dict.fromkeys(("¥", "￥"), ("JPY", "CNY")),
    **dict.fromkeys(("Rs", "RS", "rupees"), ("INR", "PKR", "LKR", "NPR")),
    **dict.fromkeys(("€", "euro", "euros", "Euro", "Euros", "EURO", "Eur", "eur"), ("EUR",)),
    **{f"{country}$": (f"{country}D",) for country in ("US", "CA", "AU", "NZ", "HK", "SG")},
    **dict.fromkeys(("U$S", "U$D", "usd", "$ US", "$US"), ("USD",)),
    **dict.fromkeys(("C$", "CDN$", "$ CA", "$CA"), ("CAD",)),
    **dict.fromkeys(("MX$", "Mex$", "MN", "M.N", "mxn"), ("MXN",)),
    **dict.fromkeys(("R$", "reais"), ("BRL",)),
    **dict.fromkeys(("Fr.", "SFr.", "Franken", "francs"), ("CHF",)),
    **dict.fromkeys(("円", "yen"), ("JPY",)),
    **dict.fromkeys(("£", "quid"), ("GBP",)),
    "bucks": DOLLARS,
    "AR$": ("ARS",),
    "A$": ("AUD",),
    "S$": ("SGD",),
    "NT$": ("TWD",),
    "RD$": ("DOP",),
    "S/": ("PEN",),
    "₹": ("INR",),
    "₩": ("KRW",),
    "₪": ("ILS",),
    "₺": ("TRY",),
    "₱": ("PHP",),
    "₦": ("NGN",),
    "฿": ("THB",),
    "Kč": ("CZK",),
    "zł": ("PLN",),
}
# Currency codes that are far more often words.
WORDS = re.compile("ALL|AMD|BAD|BAN|BOB|CUP|GEL|MAD|MOP|PEN|PHP|SOS|TOP|TRY|XXX|ESP|USS|DEM|MRU|SIT|ATS")
CODES = frozenset(code for code in list_currencies() if not WORDS.fullmatch(code))
CODE = re.compile(r"\b[A-Z]{3}\b")
# Sold to anybody, so they name no country.
VANITY_DOMAINS = ("co", "io", "ai", "tv", "me", "fm", "cc", "ly", "to", "ws")

SPANISH = re.compile(r"\b(?:el|los|del|tu|su|por|con|una|gracias|las|hola|ya)\b")
# Taxes and payment systems. A place counts only in its own language: anybody can fly to Mexico.
IN_SPANISH = {
    ("MXN",): words(r"m\.n|rfc|sat|isr|cfdi|spei|clabe|oxxo|cdmx|mexico|mexicanos|monterrey|guadalajara"),
    ("ARS",): words(r"cuit|cuil|cbu|afip|argentin\w+|buenos aires"),
    ("COP",): words(r"nit|dian|pse|nequi|colombia\w*|bogota|medellin"),
    ("CLP",): words(r"chile\w*|sii|webpay|boleta electronica"),
    ("UYU",): words(r"uruguay\w*|montevideo"),
    PESOS: words(r"iva|pesos"),
}
FRENCH = re.compile(r"\b(?:votre|vous|les|est|une|pour|merci|bonjour|avec|dans|nous)\b")
IN_ANY_LANGUAGE = {
    ("CAD",): words(r"hst|qst|tvq|interac|canadian dollars|(?:on|qc|bc|ab|mb|ns),? +[a-z]\d[a-z] ?\d[a-z]\d"),
    ("AUD",): words(r"abn|bpay|bsb|payid|eftpos|pty ltd|australian|(?:nsw|vic|qld) \d{4}"),
    ("USD",): words(r"sales tax|ach|zelle|fdic|u\.?s\.? dollars"),
    ("AUD", "CAD", "NZD", "SGD"): words(r"gst"),
    ("NOK",): words(r"mva|vipps|norge|takk"),
    ("DKK",): words(r"cvr|mobilepay|danmark|tak for"),
    ("SEK",): words(r"swish|bankgiro|sverige|kvitto|tack for"),
    ("CNY",): words(r"rmb|yuan|alipay"),
}


def narrowed(meanings: tuple[str, ...], text: str, domain: str) -> tuple[str, ...]:
    """The meanings of a sign that a code, the sender's country or the message's words leave."""
    if len(meanings) == 1:
        return meanings
    if named := [code for code in CODE.findall(text) if code in meanings]:
        return (named[0],)
    if local := [code for code in currencies_at(domain) if code in meanings]:
        return (local[0],)
    folded = fold(text)
    if "CAD" in meanings and len(set(FRENCH.findall(folded))) >= 2:
        return ("CAD",)
    hints = IN_SPANISH if len(set(SPANISH.findall(folded))) >= 2 else IN_ANY_LANGUAGE
    fitting = (codes for codes, hint in hints.items() if codes[0] in meanings and hint.search(folded))
    return next(fitting, meanings)


def currencies_at(domain: str) -> list[str]:
    country = domain.rpartition(".")[2]
    if len(country) != 2 or (country in VANITY_DOMAINS and not domain.endswith(".com.co")):
        return []
    return list(get_territory_currencies(country.upper()))


def likeliest(possible: tuple[str, ...], sender_currency: str, home: str) -> str:
    return next((code for code in (sender_currency, home) if code in possible), possible[0])
