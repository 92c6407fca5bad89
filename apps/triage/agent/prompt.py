"""Builds the source agent's prompt for a batch: the reader, and a line of JSON for each message."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from apps.core.models import Preferences
from apps.core.text import counted, json_line, one_line
from apps.mail.models import Message
from apps.runs.models import Json
from apps.schedule.finder import from_calendar
from apps.triage.agent.extracts import EXTRACT_LENGTH, LINE_LENGTH, WHOLE_LENGTH, extract_of
from apps.triage.assessments import Assessment
from apps.triage.builtin.impersonation import addresses_an_ai
from apps.triage.examples import Example, similar
from apps.triage.models import Verdict

EARLIER_LENGTH = 90


@dataclass
class Prompt:
    reader: Preferences
    zone: ZoneInfo
    examples: list[Example] = field(default_factory=list)

    @property
    def heading(self) -> str:
        reader = {
            "name": one_line(self.reader.name, 80),
            "about": one_line(self.reader.about, 300),
            "addresses": sorted(self.reader.own_addresses)[:3],
            "time_zone": self.zone.key,
            "home_currency": self.reader.currency,
            "interests": self.reader.interest_list[:12],
        }
        return f"Reader: {json_line(reader)}\nMessages:"

    def text(self, entries: list[Json]) -> str:
        """Returns the prompt.

        Each message is one line of JSON, so that no text can pose as another's start.
        """
        return "\n".join([self.heading, *map(json_line, entries)])

    def entries(self, batch: Sequence[Assessment], whole: Collection[int] = ()) -> list[Json]:
        """Returns what the model is shown of each message.

        `whole` holds the ids of the messages that the model has asked to read in full.
        """
        numbers = {first.message.pk: str(number) for number, first in enumerate(batch, 1)}
        return [
            {"id": str(number), **self.entry(first, numbers, is_whole=first.message.pk in whole)}
            for number, first in enumerate(batch, 1)
        ]

    def entry(self, first: Assessment, numbers: dict[int, str], *, is_whole: bool) -> Json:
        message, traits = first.message, first.traits
        is_line = first.bucket == "noise" and "action" in traits.ruled_out and not first.payments
        length = WHOLE_LENGTH if is_whole else LINE_LENGTH if is_line else EXTRACT_LENGTH
        extract = extract_of(message, message.day_sent(self.zone), length)
        invitation, thread = from_calendar(message, self.zone), thread_fields(message, numbers)
        facts = {"payment": first.payment, "meeting": first.meeting, "deadline": first.judgment.deadline}
        name = message.sender.removesuffix(message.sender_email)
        return {
            "from": one_line(f"{name} <{message.sender_email}>", 120),
            "relation": traits.get_familiarity_display(),
            "to": addressing(message, traits.reach),
            "sent": f"{message.sent_at.astimezone(self.zone):%a %Y-%m-%d %H:%M %Z}",
            "subject": one_line(message.subject, 200),
            "bulk": message.is_bulk,
            **thread,
            "reader_sorted_similar_mail": [
                {"subject": one_line(example.message.subject, 80), "as": example.bucket}
                for _, example in similar(self.examples, message)[:2]
                if not addresses_an_ai(example.message)
            ],
            "filed_in": message.get_shelf_display(),
            "invitation": invitation and invitation.model_dump(include={"start", "rsvp", "cancelled"}),
            "text": extract.text,
            "forwarded": extract.forwarded,
            "attached": extract.attached,
            "quoted": extract.quoted if is_whole or not (is_line or thread.keys() - {"answered"}) else "",
            "may_hold": [kind for kind, fact in facts.items() if fact],
            "cut": extract.is_cut and not is_whole,
        }


def addressing(message: Message, reach: str) -> str:
    """Says how the reader is addressed, and among how many. It is empty for mail to them alone."""
    count = len({*message.to, *message.cc})
    others = counted(count - 1, "other")
    match reach:
        case "list":
            return "a discussion list"
        case "copied":
            return f"the reader in Cc, and {others}"
        case "alias":
            return one_line(message.to[0], 60)
        case "unnamed":
            return f"{counted(count, 'other')}, not the reader by name" if count else "undisclosed"
    if count <= 1:
        return ""
    return f"the reader, with {others} in Cc" if reach == "alone" else f"the reader and {others}"


def thread_fields(message: Message, numbers: dict[int, str]) -> Json:
    """Says what came before a stored message, and whether the reader has written since."""
    if not message.pk:
        return {}
    thread = Message.objects.filter(thread=message.thread)
    is_answered = thread.filter(outgoing=True, received_at__gt=message.received_at).exists()
    fields: Json = {"answered": True} if is_answered else {}
    last = thread.filter(received_at__lt=message.received_at).order_by("received_at").last()
    if not last:
        return fields
    if last.pk in numbers:
        return {"follows": numbers[last.pk], **fields}
    # Muted mail goes to no model, and mail that addresses one shares no prompt with other mail.
    is_withheld = addresses_an_ai(last) or Verdict.objects.filter(pk=last.pk, muted=True).exists()
    if is_withheld:
        return fields
    writer = "The reader" if last.outgoing else one_line(last.sender, 40)
    words = extract_of(last, last.sent_at.date(), EARLIER_LENGTH).text
    return {"earlier": f"{writer}: {words}", **fields}
