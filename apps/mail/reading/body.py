"""Walks a message's MIME parts, and collects their text, links, calendars, PDFs and delivery reports."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from email.message import Message as Mime
from typing import Any, cast

from apps.mail.reading import limits
from apps.mail.reading.charsets import to_text
from apps.mail.reading.headers import Headers, decoded

META_CHARSET = re.compile(rb"<meta[^>]{0,100}charset=[\"']?([\w-]+)", re.I)
FIGURE = re.compile(r"[\d@]|\w\.\w")
BY_SUFFIX = {".ics": "calendar", ".pdf": "pdf"}
BY_NAME = {"winmail.dat": "tnef", "smime.p7m": "smime"}
BY_TYPE = {
    "application/ics": "calendar",
    "application/ms-tnef": "tnef",
    "application/pdf": "pdf",
    "application/pgp-encrypted": "encrypted",
    "application/vnd.ms-tnef": "tnef",
    "application/x-microsoft-rpmsg-message": "encrypted",
    "application/x-pdf": "pdf",
    "text/calendar": "calendar",
}
SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
PGP_BLOCK = re.compile(r"^-----BEGIN PGP MESSAGE-----\s*$.*?^-----END PGP MESSAGE-----", re.M | re.S)
REPORT = re.compile(r"message/(?:global-)?(delivery-status|disposition-notification)")


@dataclass
class Body:
    text: str = ""
    hides_text: bool = False
    links: list[str] = field(default_factory=list)
    anchors: list[list[Any]] = field(default_factory=list)
    forwarded: list[str] = field(default_factory=list)
    calendars: list[str] = field(default_factory=list)
    markup: list[dict[str, Any]] = field(default_factory=list)
    pdfs: list[bytes] = field(default_factory=list)
    attached: str = ""  # This is the text of those PDFs.
    omissions: list[str] = field(default_factory=list)
    is_copy: bool = False  # Its text may repeat that of the part beside it.
    report_type: str = ""  # It is a delivery report or a read receipt.
    failed_recipients: list[str] = field(default_factory=list)
    returned: str = ""  # This is the message that the report is about.


def role_of(content_type: str, filename: str, is_attachment: bool) -> str | None:
    """Returns what we read a part as, such as text, calendar or pdf, or None if it need not be fetched."""
    name = filename.lower()
    if role := BY_TYPE.get(content_type) or BY_NAME.get(name) or BY_SUFFIX.get(name[-4:]):
        return role
    if content_type in SMIME and not name:  # Under another name, it is a signed attachment.
        return "smime"
    # A multipart that lacks its boundary is left as one piece of text.
    is_text = content_type in ("text/plain", "text/html") or content_type.startswith("multipart/")
    return "text" if is_text and not is_attachment else None


def read_part(part: Mime, depth: int = 0) -> Body:
    if depth > limits.MAX_MIME_DEPTH:
        return Body(omissions=[limits.TOO_DEEP])
    if REPORT.fullmatch(part.get_content_type()):
        return Body()
    if not part.is_multipart():
        return read_leaf(part, depth)
    children = cast(list[Mime], part.get_payload())
    bodies = [read_part(child, depth + 1) for child in children]
    body = Body(hides_text=any(each.hides_text for each in bodies))
    for name in ("links", "anchors", "forwarded", "calendars", "markup", "pdfs", "omissions"):
        setattr(body, name, [item for each in bodies for item in getattr(each, name)])
    if part.get_content_type() == "message/rfc822":
        body.forwarded.insert(0, f"{forward_heading(children[0])}\n\n{bodies[0].text}")
    elif part.get_content_subtype() == "alternative":
        body.text = best_alternative(children, bodies)
    else:
        outer = set(" ".join(each.text for each in bodies if not each.is_copy).split())
        texts = (each.text for each in bodies if not (each.is_copy and repeats(each.text, outer)))
        body.text = "\n\n".join(text for text in texts if text.strip())
    report = next(filter(None, (REPORT.fullmatch(child.get_content_type()) for child in children)), None)
    if report and part.get_content_subtype() == "report":
        failed = [
            name for child in children if child.get_content_type() == report[0] for name in failed_in(child)
        ]
        # The returned message is the reader's own, so its bills and invitations are not theirs to act on.
        returned = "\n\n".join(body.forwarded)
        return Body(body.text, report_type=report[1], failed_recipients=failed, returned=returned)
    return body


def repeats(text: str, known: set[str]) -> bool:
    words = text.split()
    return sum(word in known for word in words) >= 0.8 * len(words)


def failed_in(report: Mime) -> Iterator[str]:
    """Yields the recipients that delivery failed for.

    A delivery report has a block of fields for each recipient (RFC 3464).
    """
    for block in re.split(r"\n\s*\n", report.as_string()):
        fields = Headers(block.encode(errors="replace"))
        if fields.raw("action").lower().startswith("failed"):
            stated = [
                fields.raw(f"{kind}-recipient").rpartition(";")[2].strip(" <>")
                for kind in ("original", "final")
            ]
            # Exchange wraps the name of a colleague who has left in an address that nobody could read.
            usable = (each for each in stated if "@" in each and not each.upper().startswith("IMCEA"))
            yield next(usable, fields.text("x-display-name") or stated[1])


def read_wrapped(role: str, data: bytes, depth: int) -> Body:
    from apps.mail.reading import smime, tnef  # They are slow to load, and most mail needs neither.

    try:
        inner = tnef.unpack(data) if role == "tnef" else smime.unwrap(data)
    except Exception:  # Their libraries raise whatever the bytes lead to, and the other parts still count.
        return Body(omissions=[limits.DAMAGED_WRAPPER])
    if inner is None:
        return Body(omissions=[limits.ENCRYPTED])
    return replace(read_part(inner, depth + 1), is_copy=role == "tnef")


def read_leaf(part: Mime, depth: int) -> Body:
    kind = part.get_content_type()
    role = role_of(kind, decoded(part.get_filename(""), 1000), part.get_content_disposition() == "attachment")
    if not role:
        return Body()
    if role == "encrypted":
        return Body(omissions=[limits.ENCRYPTED])
    if encoding := part["content-transfer-encoding"]:  # Python takes "base64 " for an unknown one.
        part.replace_header("content-transfer-encoding", str(encoding).strip())
    data = cast(bytes, part.get_payload(decode=True))
    if role in ("tnef", "smime"):
        return read_wrapped(role, data, depth)
    if role == "pdf":
        if not data.strip():  # Apple Mail's .partial.emlx files leave it empty.
            return Body(omissions=["A PDF is missing from this copy"])
        return Body(omissions=[limits.PDF_TOO_BIG]) if len(data) > limits.MAX_PDF_BYTES else Body(pdfs=[data])
    charset = part.get_content_charset()
    if kind == "text/html" and not charset and (meta := META_CHARSET.search(data[:4000])):
        charset = meta[1].decode().lower()
    content = to_text(data[: limits.MAX_PART_BYTES], charset)
    if role == "calendar":
        omissions = [limits.TOO_LONG] if len(content) > limits.MAX_TEXT_LENGTH else []
        return Body(calendars=[content[: limits.MAX_TEXT_LENGTH]], omissions=omissions)
    omissions = [limits.TOO_LONG] if len(data) > limits.MAX_PART_BYTES else []
    if kind != "text/html":
        content, blocks = PGP_BLOCK.subn("", content) if "-----BEGIN PGP" in content else (content, 0)
        omissions += [limits.ENCRYPTED] if blocks else []
        return Body(unflowed(content, part), omissions=omissions)
    from apps.mail.reading.html import read_html  # Only the process that reads bodies needs the parser.

    page = read_html(content)
    return Body(page.text, page.hides_text, page.links, page.anchors, markup=page.markup, omissions=omissions)


def unflowed(text: str, part: Mime) -> str:
    """Joins the lines of format=flowed text, where a line that ends in a space goes on in the next."""
    if str(part.get_param("format")).lower() != "flowed":
        return text
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    soft_break = re.compile(r"^(?!>|-- \r?$)(.+) \r?\n(?![>\r\n]|-- \r?$)", re.M)
    return soft_break.sub(lambda line: line[1] + joint, text)


def best_alternative(parts: list[Mime], bodies: list[Body]) -> str:
    """Returns the text of a multipart/alternative.

    The HTML is what the reader sees. The plain part marks quotes better, so it is taken if it agrees.
    """
    plain, shown = "", Body()
    for part, body in zip(parts, bodies, strict=True):
        if part.get_content_type() == "text/plain":
            plain = plain or body.text
        elif body.text.strip() and not shown.text:
            shown = body
    if not shown.text:
        return "" if any(body.hides_text for body in bodies) else plain
    return plain if not shown.hides_text and agree(plain, shown.text) else shown.text


def agree(*texts: str) -> bool:
    """Tells whether two texts say the same.

    They must be about as long, with mostly the same words and just the same numbers, addresses and links.
    """
    shorter, longer = sorted(len("".join(text.split())) for text in texts)
    first, second = (set(text.casefold().split()) for text in texts)
    differing = first ^ second
    return (
        longer <= 1.25 * shorter
        and len(differing) <= len(first & second)
        and not any(map(FIGURE.search, differing))
    )


def forward_heading(message: Mime) -> str:
    names = [name for name in ("From", "Date", "Subject") if name in message]
    return "\n".join(
        ["Forwarded message", *(f"{name}: {decoded(str(message[name]), 300)}" for name in names)]
    )
