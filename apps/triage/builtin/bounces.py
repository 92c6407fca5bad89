"""Says whom a message of the reader's did not reach, from a standard report or from a server's own words."""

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
    """Returns nothing for any other message, and for a warning that delivery is only late."""
    if not (failed := failed_recipients(reading)):
        return ""
    others = f" and {len(failed) - MOST_NAMED} more" if failed[MOST_NAMED:] else ""
    subject = SUBJECT_LINE.search(f"{reading.message.quoted}\n{reading.message.text}")
    about = f": “{one_line(subject[1], 80)}”" if subject else ""
    return f"Your message did not reach {', '.join(failed[:MOST_NAMED])}{others}{about}."


def failed_recipients(reading: Reading) -> list[str]:
    message = reading.message
    if "x-failed-recipients" in message.headers or "report-type" in message.headers:
        return ADDRESS.findall(message.headers.get("x-failed-recipients", "").lower())
    if not message.is_report or not reading.cues["bounce"]:
        return []
    text = lowered(message.content[:OPENING])
    if STILL_TRYING.search(text):
        return []
    # Servers set the address that failed at the start of a line, and may repeat all the others before it.
    leading = [found[0] for line in text.split("\n") if (found := ADDRESS.match(line.lstrip("<* ")))]
    own = {*message.to, message.sender_email}
    return [address for address in leading or ADDRESS.findall(text) if address not in own][:1]
