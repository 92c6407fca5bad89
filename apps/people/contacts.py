"""Says with whom a message puts the reader in contact."""

from datetime import datetime
from typing import NamedTuple

from apps.core.addresses import canonical
from apps.mail.models import MailHeaders

MOST_RECIPIENTS = 50
NOBODY = ""  # Apple Mail does not say to whom the reader wrote.


class Entry(NamedTuple):
    """A `Contact` as history reads it, with its correspondent's key."""

    key: str
    at: datetime
    outgoing: bool
    header_id: str
    in_reply_to: str
    subject: str
    sender_name: str


def list_key(list_id: str) -> str:
    return f"<{list_id}>"


def entries_of(mail: MailHeaders) -> list[Entry]:
    if not mail.outgoing:
        keys = [canonical(mail.sender_email)]
    elif mail.is_auto_reply:
        keys = [NOBODY]  # An automatic reply shows no interest of the reader's.
    else:
        keys = [canonical(address) for address in [*mail.to, *mail.cc][:MOST_RECIPIENTS]] or [NOBODY]
    keys += [list_key(mail.list_id)] if mail.list_id else []
    is_blank = mail.outgoing and mail.is_auto_reply
    parent, subject = ("", "") if is_blank else (next(reversed(mail.references), ""), mail.subject[:200])
    return [
        Entry(key, mail.received_at, mail.outgoing, mail.message_id, parent, subject, mail.sender)
        for key in dict.fromkeys(keys)
    ]
