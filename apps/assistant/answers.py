"""Checks the assistant's reply: drops links, unfounded sentences and citations of mail it was not shown."""

import re

from django.utils import timezone

from apps.assistant.draft_formats import draft_reply
from apps.assistant.tools import READING, read_messages, search_mail
from apps.core.models import Preferences
from apps.core.text import counted, one_line, printable
from apps.mail.models import Message
from apps.runs.context import RunContext
from apps.runs.models import Json
from apps.text.sentences import sentences
from apps.triage.prose_check import is_supported_by

SHOWN_ID = re.compile(r'(?<!\\)"id": (\d+)')
# This drops even a link that stands in a message, since that is how a sender would plant one.
WEB_LINK = re.compile(r"://|www\.|\w\.\w+[/?#]\S|\b(?:mailto|data|javascript):\S", re.I)
FIGURE = re.compile(
    r'"(?:amount|charged|paid|due|refund|received|spent|outstanding|presumed_paid)": "(-?[\d.]+)"'
)
MAX_CITES = 20
TOOL_NAMES = {tool.__name__ for tool in READING}


def verified_answer(run: RunContext, claim: Json, question: str, results: list[Json]) -> Json:
    """Returns the model's answer without unseen citations, or sentences with links or unfounded figures."""
    shown = {int(pk) for result in results for pk in SHOWN_ID.findall(result["content"])}
    claimed = claim["cites"] if isinstance(claim.get("cites"), list) else []
    cites = list(dict.fromkeys(int(pk) for pk in claimed if str(pk) in map(str, shown)))[:MAX_CITES]
    computed = "\n".join(
        r["content"] for r in results if r["name"] not in (read_messages.__name__, search_mail.__name__)
    )
    known = " ".join([question, computed, *(f"${amount}" for amount in FIGURE.findall(computed))])
    # Its own days, such as "tomorrow", count from today.
    now = Message(sent_at=timezone.now(), subject=question)
    sources, zone = [*Message.objects.filter(pk__in=cites), now], Preferences.load().zone
    lines = sentences(printable(claim["text"])[:3000])
    kept = [
        line for line in lines if not WEB_LINK.search(line) and is_supported_by(line, sources, zone, known)
    ]
    if dropped := len(lines) - len(kept):
        run.emit(
            "claim.dropped",
            f"Dropped {counted(dropped, 'sentence')} with a link or an unfounded figure.",
            passages=dropped,
        )
        kept.append(
            f"({counted(dropped, 'sentence')} left out: a link, or a figure that your mail does not hold.)"
        )
    if not shown and all(result["name"] in TOOL_NAMES for result in results):
        kept.append("No message was found.")
    return {
        "text": " ".join(kept),
        "cites": citations(cites),
        "draft": draft_of(claim.get("draft"), shown),
        "by": "model",
    }


def draft_of(claim: object, shown: set[int]) -> Json | None:
    if not isinstance(claim, dict) or str(claim.get("id")) not in map(str, shown):
        return None
    words = re.split(r"(\s+)", printable(str(claim.get("text") or ""))[:3000])
    text = "".join("[link removed]" if WEB_LINK.search(word) else word for word in words)
    message = Message.objects.filter(pk=claim["id"]).first()
    return draft_reply(message, text) if message else None


def citations(ids: list[int]) -> list[Json]:
    stored, zone = Message.objects.in_bulk(ids), Preferences.load().zone
    return [
        {
            "id": m.pk,
            "sender": m.sender,
            "subject": one_line(m.subject, 200),
            "received_at": m.received_at.astimezone(zone).isoformat(timespec="seconds"),
        }
        for m in (stored[pk] for pk in ids if pk in stored)
    ]
