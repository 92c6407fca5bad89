"""Finds a bounce's failed recipients, in its headers or its text, and writes its summary."""

import re

from apps.core.addresses import ADDRESS
from apps.core.text import one_line
from apps.text.folding import lowered
from apps.text.lexicon import either, words
from apps.triage.builtin.reading import OPENING, Reading

STILL_TRYING = words("kinds.delay")
SUBJECT_LINE = re.compile(rf"(?im)^{either('quotes.subject')} ?: *(.+)")
MOST_NAMED = 2


def bounce_summary(reading: Reading) -> str:
    """Returns a sentence that says whom a bounced message did not reach.

    It is empty for any other message, and for a warning that delivery is only late.
    """
    if not (failed := failed_recipients(reading)):
        return ""
    others = f" and {len(failed) - MOST_NAMED} more" if failed[MOST_NAMED:] else ""
    subject = SUBJECT_LINE.search(f"{reading.message.quoted}\n{reading.message.text}")
    about = f": “{one_line(subject[1], 80)}”" if subject else ""
    return f"Your message did not reach {', '.join(failed[:MOST_NAMED])}{others}{about}."


def failed_recipients(reading: Reading) -> list[str]:
    message = reading.message
    if "x-failed-recipients" in message.headers or "report-type" in message.headers:
        stated = message.headers.get("x-failed-recipients", "").split(",")
        return [name.strip() for name in stated if name.strip()]
    # Some firms send ordinary mail as postmaster.
    if not message.is_report or not (
        reading.cues["bounce"] or message.sender_email.startswith("mailer-daemon@")
    ):
        return []
    text = lowered(message.text[:OPENING])
    own = {*message.to, message.sender_email}
    # Servers set the address that failed at the start of a line, and may repeat all the others before it.
    leading = [found[0] for line in text.split("\n") if (found := ADDRESS.match(line.lstrip("<* ")))]
    failed = next((address for address in leading or ADDRESS.findall(text) if address not in own), None)
    if not failed:
        return []
    # The reader's own subject and words, further on, may speak of a delay too.
    explanation = SUBJECT_LINE.sub("", text.partition(failed)[0])
    return (
        [] if STILL_TRYING.search(f"{lowered(message.subject).partition(':')[0]} {explanation}") else [failed]
    )
