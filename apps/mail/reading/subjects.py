"""Recognises and strips the prefixes of a subject, such as Re: and Fwd:."""

import re

from apps.text.lexicon import either

LIST_TAGS = r"(?:\s*\[[^\]]*\])*"
COLON = r"(?:\[\d+\])?\s*[:：]"  # Some programs count the replies, as in "Re[2]:".
REPLY_PREFIX = re.compile(rf"{LIST_TAGS}\s*{either('quotes.reply_prefix')}{COLON}", re.I)
FORWARD_PREFIX = re.compile(rf"{LIST_TAGS}\s*{either('quotes.forward_prefix')}{COLON}", re.I)
AUTO_REPLY_PREFIX = re.compile(rf"\W*{either('quotes.auto_reply_prefix')}\s*[:\]]", re.I)
RECEIPT_PREFIX = re.compile(rf"{either('quotes.receipt_prefix')} ?:", re.I)
PREFIXES = re.compile(rf"^(?:\s*{either('quotes.reply_prefix', 'quotes.forward_prefix')}{COLON})+", re.I)
# This is part of each stored message's identity, so it cannot change.
ANY_PREFIXES = re.compile(r"^(?:\s*(?:(?:re|fwd?|aw|wg)\s*:|\[[^\]]*\]))+", re.I)


def bare_subject(subject: str) -> str:
    """Returns the subject without the Re:, Fwd: and [list] that gather in front of it."""
    return ANY_PREFIXES.sub("", subject).strip()


def without_prefixes(subject: str) -> str:
    """Returns the subject without any language's Re: and Fwd:, and with its tags."""
    return PREFIXES.sub("", subject).strip()


def topic_of(subject: str) -> str:
    """Returns what all the subjects of one conversation have in common."""
    return bare_subject(without_prefixes(bare_subject(subject[:200]))).casefold()
