"""Extracts the text of a PDF attachment."""

from contextlib import closing

import pypdfium2

from apps.mail.reading.limits import MAX_PDF_PAGES, MAX_TEXT_LENGTH


def read_pdf(data: bytes) -> tuple[str, str]:
    """Returns a PDF's text, and what was left out."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            pages = range(min(len(document), MAX_PDF_PAGES))
            text = "\n\n".join(document[number].get_textpage().get_text_bounded() for number in pages)
            is_cut = len(document) > MAX_PDF_PAGES or len(text) > MAX_TEXT_LENGTH
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        return "", "A PDF is locked with a password" if locked else "A PDF is damaged"
    if not text.strip():
        return "", "A PDF is only pictures"
    return text[:MAX_TEXT_LENGTH], "Only the start of a long PDF was read" if is_cut else ""
