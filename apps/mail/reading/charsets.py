"""Decodes the bytes of a message into text, by their declared charset."""

import codecs

import webencodings

# Mail programs write these, but browsers refuse or never knew them.
MAIL_ONLY = {
    "cp437": "cp437",
    "cp850": "cp850",
    "cp932": "cp932",
    "cp949": "cp949",
    "hz-gb-2312": "hz",
    "ibm437": "cp437",
    "ibm850": "cp850",
    "iso-2022-jp": "iso2022_jp_ext",
    "iso-2022-kr": "iso2022_kr",
    "latin-1": "cp1252",
    "unicode-1-1-utf-7": "utf-7",
    "utf-7": "utf-7",
    "us-ascii": "utf-8",
}


def to_text(data: bytes, declared: str | None = None) -> str:
    """Decodes as browsers do. Text that names no charset, an unknown one or ASCII is taken for UTF-8."""
    if declared in MAIL_ONLY:
        encoding = webencodings.Encoding(declared, codecs.lookup(MAIL_ONLY[declared]))
    else:
        encoding = webencodings.lookup(declared or "") or webencodings.UTF8
    return str(webencodings.decode(data, encoding)[0])
