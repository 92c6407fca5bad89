"""Builds a draft reply as a mailto link or an .eml file, for the reader's own mail program to send.

Code addresses it, never the model.
"""

import re
from email import policy
from email.message import EmailMessage
from urllib.parse import quote, urlencode

from apps.core.addresses import ADDRESS
from apps.core.text import one_line
from apps.mail.models import Message
from apps.mail.reading.subjects import REPLY_PREFIX
from apps.runs.models import Json
from apps.text.lexicon import either

DRAFT = "reply.eml"
NO_REPLY = re.compile(either("senders.no_reply"))
PLAIN_ID = re.compile(r"[!-;=?-~]{1,200}")


def draft_reply(message: Message, text: str) -> Json:
    reply_to = ADDRESS.findall(message.headers.get("reply-to", ""))[:1]
    addresses = message.to[:20] if message.outgoing else reply_to or [message.sender_email]
    to = ",".join(filter(ADDRESS.fullmatch, addresses))
    subject = one_line(
        message.subject if REPLY_PREFIX.match(message.subject) else f"Re: {message.subject}", 200
    )
    references = list(filter(PLAIN_ID.fullmatch, [*message.references[-10:], message.message_id]))
    fields = {"subject": subject, "body": "\r\n".join(text.splitlines())}
    if message.message_id in references:
        # Mail programs cut a long link, and the first and the last id are enough for a thread.
        ends = dict.fromkeys([references[0], references[-1]])
        fields |= {"In-Reply-To": f"<{references[-1]}>", "References": " ".join(f"<{each}>" for each in ends)}
    query = urlencode({name: value for name, value in fields.items() if value}, quote_via=quote)
    return {
        "to": to,
        "subject": subject,
        "text": text,
        "references": references,
        "mailto": f"mailto:{quote(to, safe='@,')}?{query}",
    }


def can_reply(message: Message) -> bool:
    if message.outgoing:
        return bool(message.to)
    address = next(iter(ADDRESS.findall(message.headers.get("reply-to", ""))), message.sender_email)
    return bool(ADDRESS.fullmatch(address)) and not (NO_REPLY.search(address.lower()) or message.is_report)


def nudge_text(request: str) -> str:
    """Returns the body of a reminder. It only quotes, as the reader may not have written in English."""
    return f"\n\n> {request}"


def as_eml(draft: Json) -> bytes:
    mail = EmailMessage(policy.SMTPUTF8)
    # Without its `=?`, a sender's subject cannot be decoded into a line break and a header of their own.
    mail["To"], mail["Subject"] = (draft[name].replace("=?", "= ?") for name in ("to", "subject"))
    mail["X-Unsent"] = "1"  # Mail programs then open it for editing.
    if references := [f"<{name}>" for name in draft["references"] if "=?" not in name]:
        mail["In-Reply-To"], mail["References"] = references[-1], " ".join(references)
    mail.set_content(draft["text"])
    return mail.as_bytes()
