from bs4.dammit import UnicodeDammit


def to_text(data: bytes, declared: str | None = None) -> str:
    known = [declared] if declared else []
    return UnicodeDammit(data, known, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
