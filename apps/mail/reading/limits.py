"""Defines the size and time limits on parsing a message, and what to say when one is passed.

Past a limit, the headers and what fits are kept, and the message says what was left out.
"""

MAX_MESSAGE_BYTES = 50_000_000
MAX_LINES = 1_000_000  # The MIME parser makes an object of each.
MAX_HEADER_BYTES = 2_000_000
MAX_SUBJECT_LENGTH = 1000
MAX_PART_BYTES = 2_000_000
MAX_TEXT_LENGTH = 100_000
MAX_MIME_DEPTH = 50
MOST_ANCHORS = 120
MAX_PDFS = 10
MAX_PDF_BYTES = 20_000_000
MAX_PDF_PAGES = 100
MAX_SECONDS = 10  # A body gets this long, and its PDFs as much again.
USUAL_SECONDS = 2  # A slower message is read again, alone.

TOO_LONG = "It is too long to read whole"
SUBJECT_TOO_LONG = "Its subject is too long to show whole"
HEADERS_TOO_LONG = "Its headers are too long to read whole"
TOO_FREQUENT = "Its event repeats by the hour, minute or second, and is shown at most once a day"
TOO_DEEP = "Its body is damaged or nested too deeply"
TOO_SLOW = "Its body took too much time or memory to read"
PDF_TOO_SLOW = "Its PDFs took too much time or memory to read"
ENCRYPTED = "It is encrypted, so its text cannot be read here"
DAMAGED_WRAPPER = "Its winmail.dat or S/MIME wrapper is damaged"
TOO_MANY_PDFS = f"Only {MAX_PDFS} of its PDFs were read"
PDF_TOO_BIG = f"A PDF of over {MAX_PDF_BYTES // 1_000_000} MB was not read"


def left_out_sentence(omissions: list[str]) -> str:
    return f"{'. '.join(dict.fromkeys(omissions))}; open it in your mail program." if omissions else ""
