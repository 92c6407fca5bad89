"""Sets a signature apart, whose phone numbers and legal notices would pass for content."""

import re

MAX_LINES = 15
MAX_CARD_LINE = 70
DELIMITER = re.compile(
    r"--|(sent from|get outlook for|enviado desde|enviado do|envoyé de) (my |mi |meu |mon )?"
    r"(iphone|ipad|android|ios|samsung|galaxy|phone|mobile|outlook|yahoo mail)\b.{0,30}"
    r"|von meinem .{3,30} gesendet",
    re.I,
)
LEGAL_NOTICE = re.compile(
    r"(confidentiality notice|disclaimer)\s*:"
    r"|(this|the information in this) (e-?mail|message)\b.{0,120}\b(confidential\b.{0,200}|solely for the )"
    r"(intended|privileged|use of)"
    r"|diese e-?mail\b.{0,60}vertrauliche|este (mensaje|correo)\b.{0,120}confidencial.{0,200}destinatario"
    r"|ce (message|courriel)\b.{0,120}confidentiel.{0,200}destinataire"
    r"|esta mensagem\b.{0,120}confidencia.{0,200}destinatário",
    re.I,
)
SIGN_OFF = re.compile(
    r"((best|kind|warm) (regards|wishes)|regards|best|sincerely|cheers|(many )?thanks|saludos|un saludo"
    r"|atentamente|(mit freundlichen|viele|beste) grü(ß|ss)en?|(bien )?cordialement|atenciosamente)[,.!]?",
    re.I,
)
# No signature has a postscript, a question, a price or a dated deadline.
CONTENT = re.compile(r"^p\.? ?s\b|\?(\s|$)|[$€£₹]|\d[.,]\d\d(?![\d.])|\b(by|before|due) \w+", re.I | re.M)


def split_signature(text: str) -> tuple[str, str]:
    """(text, signature). In doubt, it is text."""
    lines = text.split("\n")
    for start in range(max(len(lines) - MAX_LINES, 1), len(lines)):
        rest = "\n".join(lines[start:])
        if starts_signature(lines, start) and not CONTENT.search(rest):
            return "\n".join(lines[:start]).strip(), rest.strip()
    return text, ""


def starts_signature(lines: list[str], start: int) -> bool:
    if DELIMITER.fullmatch(lines[start]) or LEGAL_NOTICE.match(" ".join(lines[start : start + 4])):
        return True
    # The sign-off and the name under it stay with the text; the business card below them does not.
    above = [line for line in lines[max(start - 4, 0) : start] if line]
    if len(above) < 2 or not SIGN_OFF.fullmatch(above[-2]) or not lines[start]:
        return False
    for position in range(start, len(lines)):
        if LEGAL_NOTICE.match(" ".join(lines[position : position + 4])):
            break
        if len(lines[position]) > MAX_CARD_LINE or re.search(r"(\w+ ){3}\w+[.!]$", lines[position]):
            return False
    return True
