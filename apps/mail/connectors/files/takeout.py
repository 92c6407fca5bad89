"""Reads the X-Gmail-Labels of a Google Takeout file, which holds all of Gmail's folders in one."""

import csv
from dataclasses import replace

from apps.mail.connectors.base import Listed
from apps.mail.connectors.folder_names import role_by_name
from apps.mail.models import Shelf
from apps.mail.reading.headers import Headers

TABS = {
    "category personal": Shelf.PRIMARY,
    **{f"category {tab}": tab for tab in (Shelf.PROMOTIONS, Shelf.SOCIAL, Shelf.UPDATES, Shelf.FORUMS)},
}


def labels_in(headers: Headers) -> set[str]:
    row = next(csv.reader([headers.text("x-gmail-labels", 4000).lower()]), [])
    return {label.strip().replace("_", " ") for label in row}


def is_unwanted(labels: set[str]) -> bool:
    """Tells whether the labels mark spam, trash, a draft or a chat.

    A label of the reader's own may be called Junk or Concept, but then the message is in the inbox too.
    """
    roles = set(map(role_by_name, labels))
    is_elsewhere = "chat" in labels or bool(roles & {"junk", "trash", "drafts"})
    return bool(labels & {"spam", "trash"}) or (is_elsewhere and "inbox" not in roles)


def as_labelled(copy: Listed, headers: Headers) -> Listed:
    if not (labels := labels_in(headers)):
        return copy
    roles = set(map(role_by_name, labels))
    # In a language that we do not know, the inbox's label would be missed, and every request closed.
    is_filed = "archive" in roles or bool(labels & {"opened", "unread"})
    flags = {
        "seen": "opened" in labels,
        "flagged": "starred" in labels,
        "archived": is_filed and "inbox" not in roles,
        "deleted": is_unwanted(labels),
    }
    return replace(
        copy,
        flags=[*copy.flags, *filter(flags.get, flags)],
        in_sent_folder=copy.in_sent_folder or "sent" in roles,
        remote_thread=headers.raw("x-gm-thrid")[:64],
        shelf=next((tab for label, tab in TABS.items() if label in labels), ""),
    )
