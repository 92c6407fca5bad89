"""Allows only the `hey` commands that read.

It has no read-only login, and its nouns mix reads with writes.
"""

import re
from collections.abc import Sequence

from apps.mail.connectors.base import CommandRefused

BOX_KINDS = ("imbox", "feedbox", "trailbox", "asidebox", "laterbox", "bubblebox")
ID = "[0-9]+"
ACCOUNT = ("--account", f"all|{ID}")
PAGE = r"--page=[!-~]+"
PAGED = [
    ("box", "view", "|".join(BOX_KINDS), *ACCOUNT),
    ("bundle", "view", ID, *ACCOUNT),
    ("contact", "threads", ID, *ACCOUNT),
    ("thread", "list", "--in", "sent", *ACCOUNT),
]
# Each word has its own pattern, so that no word can be added.
ALLOWED_SHAPES = [
    ("version",),
    ("auth", "status"),
    ("account", "list"),
    ("account", "senders", *ACCOUNT),
    ("screener", "list", "--count", *ACCOUNT),
    ("box", "list", *ACCOUNT),
    ("thread", "read", ID, "--allow-partial", *ACCOUNT),
    *PAGED,
    *((*shape, PAGE) for shape in PAGED),
]


def check(words: Sequence[str]) -> None:
    for shape in ALLOWED_SHAPES:
        if len(shape) == len(words) and all(map(re.fullmatch, shape, words)):
            return
    raise CommandRefused(f"`hey {' '.join(words)}` is not a read command")
