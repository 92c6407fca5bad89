"""Turns a message into history entries, one for each correspondent or mailing list."""

from datetime import datetime
from typing import NamedTuple

from apps.core.addresses import canonical
from apps.core.models import Preferences
from apps.mail.models import MailHeaders

MOST_RECIPIENTS = 50
NOBODY = ""  # Apple Mail does not say to whom the reader wrote.


class HistoryEntry(NamedTuple):
    """Holds a `Contact` as history reads it, with its correspondent's key."""

    key: str
    at: datetime
    outgoing: bool
    header_id: str
    in_reply_to: str
    subject: str
    sender_name: str


def list_key(list_id: str) -> str:
    return f"<{list_id}>"


def group_key(mail: MailHeaders) -> str:
    """Returns the key of the first address in To, taken as a list's. A list's id is usually spelt so."""
    return list_key(next(iter(mail.to), "").replace("@", "."))


def entries_of(mail: MailHeaders, reader: Preferences) -> list[HistoryEntry]:
    """Returns the sender's entry first, or for sent mail the recipients'."""
    if not mail.outgoing:
        # A firm's or a club's group address works as a list, though its mail has no list headers.
        is_to_group = mail.to and not mail.list_id and not any(map(reader.is_own, [*mail.to, *mail.cc]))
        keys = [canonical(mail.sender_email), *([group_key(mail)] if is_to_group else [])]
    elif mail.is_auto_reply:
        keys = [NOBODY]  # An automatic reply shows no interest of the reader's.
    elif mail.original_sender:
        keys = [NOBODY]  # Anyone can claim to pass on the reader's post, so it makes no recipient known.
    else:
        keys = [canonical(address) for address in [*mail.to, *mail.cc][:MOST_RECIPIENTS]] or [NOBODY]
    keys += [list_key(mail.list_id)] if mail.list_id else []
    is_blank = mail.outgoing and mail.is_auto_reply
    parent, subject = ("", "") if is_blank else (next(reversed(mail.references), ""), mail.subject[:200])
    return [
        HistoryEntry(key, mail.received_at, mail.outgoing, mail.message_id, parent, subject, mail.sender)
        for key in dict.fromkeys(keys)
    ]
