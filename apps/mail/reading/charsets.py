import webencodings


def to_text(data: bytes, declared: str | None = None) -> str:
    """Decodes as browsers do. Text that names no charset, an unknown one or ASCII is taken for UTF-8."""
    encoding = webencodings.lookup(declared) if declared and declared != "us-ascii" else None
    return str(webencodings.decode(data, encoding or webencodings.UTF8)[0])
