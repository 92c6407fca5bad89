"""Builds raw messages from a HEY thread's Markdown entries, and header-only ones for old threads."""

import re
from html import escape

from markdown_it import MarkdownIt

from apps.mail.connectors.compose import address_list, compose
from apps.mail.connectors.hey.records import Contact, Entry, Posting
from apps.mail.reading.limits import MAX_PART_BYTES
from apps.mail.reading.subjects import REPLY_PREFIX

MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
ONLY_A_PREVIEW = "HEY gave only its preview"


def as_mail(entry: Entry, earlier: list[Entry], posting: Posting) -> tuple[bytes, list[str]]:
    """Returns the message, and what it leaves out."""
    # Some HTML mail comes as nothing but "📎 attachment".
    has_body = bool(re.sub(r"(?m)^\s*📎.*$", "", entry.body).strip())
    body = MARKDOWN.render(entry.body[: MAX_PART_BYTES + 1]) if has_body else escape(entry.summary)
    # Older releases name no recipients. A reply then goes to those who wrote before it.
    writers = dict.fromkeys(other.author for other in earlier if other.author[1] != entry.author[1])
    is_unmarked_reply = earlier and not REPLY_PREFIX.match(posting.name)
    headers = {
        "From": address_list([entry.author]),
        "To": address_list(people(entry.recipients.to) or writers),
        "Cc": address_list(people(entry.recipients.cc)),
        "Subject": f"Re: {posting.name}" if is_unmarked_reply else posting.name,
    }
    is_whole = has_body or (entry.body_state in ("hydrated", "bodyless") and not entry.summary)
    raw = compose(headers, entry.created_at or posting.active_at, body, "html")
    return raw, [] if is_whole else [ONLY_A_PREVIEW]


def people(contacts: list[Contact]) -> list[tuple[str, str]]:
    return [(contact.name, contact.email_address) for contact in contacts]


def as_headers(posting: Posting, own_addresses: set[str], *, is_sent: bool) -> bytes:
    """Returns what a row says of an old thread. A row of Sent stands for the reader's reply in it."""
    if is_sent:
        everyone = people([posting.creator, *posting.contacts])
        others = dict.fromkeys(
            person for person in everyone if person[1] and person[1].lower() not in own_addresses
        )
        headers = {
            "From": min(own_addresses, default=""),
            "To": address_list(others),
            "Subject": f"Re: {posting.name}",
        }
    else:
        headers = {"From": address_list(people([posting.creator])), "Subject": posting.name}
    return compose(headers, posting.active_at, "")
