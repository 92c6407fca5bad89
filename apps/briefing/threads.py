"""Open loops: what the reader has answered, what they are waiting for, and what they promised."""

import re
from collections import defaultdict
from datetime import datetime

from django.db.models import Q

from apps.briefing.marks import marks_at
from apps.briefing.models import Mark
from apps.core.addresses import ADDRESS
from apps.core.clock import Window
from apps.mail.models import Message, messages_from
from apps.mail.reading.subjects import REPLY_PREFIX, bare_subject
from apps.runs.models import Json
from apps.triage.models import OwnWords

BOUNCE = re.compile(r"(mailer-daemon|postmaster)@")
LIGHT = ("thread", "received_at", "to", "cc", "headers", "subject", "sender_email", "references")


def conversations(message: Message, people: set[str]) -> list[object]:
    """Its thread, and for a reply that lost its references, its subject with each of these people."""
    subject = bare_subject(message.subject).casefold()
    return [message.thread, *((person, subject) for person in people if subject)]


def replied_in(message: Message, people: set[str]) -> list[object]:
    is_orphan = not message.references and REPLY_PREFIX.match(message.subject)
    return conversations(message, people if is_orphan else set())


def recipients(message: Message) -> set[str]:
    return {*message.to, *message.cc}


class Threads:
    def __init__(self, window: Window, source_ids: list[int]) -> None:
        self.window, self.covered = window, messages_from(source_ids)
        self.so_far = Message.objects.filter(received_at__lte=window.until).order_by("received_at", "pk")
        # A reply closes a request whichever inbox it was sent from.
        self.replies: dict[object, list[Message]] = defaultdict(list)
        for message in self.so_far.filter(outgoing=True).only(*LIGHT):
            for conversation in [] if message.is_auto_reply else replied_in(message, recipients(message)):
                self.replies[conversation].append(message)

    def answer_to(self, message: Message) -> Message | None:
        """Forwarding it to somebody else is no answer."""
        reply_to = ADDRESS.findall(message.headers.get("reply-to", "").lower())
        askers = {message.sender_email, *reply_to}
        replies = (reply for key in conversations(message, askers) for reply in self.replies.get(key, []))
        return next(
            (r for r in replies if r.received_at > message.received_at and askers & recipients(r)), None
        )

    def waiting(self) -> list[Json]:
        """The latest request in each thread that nobody has written in since."""
        asked = self.own_words(~Q(request=""))
        received = self.so_far.filter(
            Q(thread__in=self.so_far.filter(own_words__request__gt="").values("thread"))
            | Q(references=[], subject__regex=r"^.{2,3} ?:"),
            outgoing=False,
        )
        heard: dict[object, datetime] = {}
        for message in received.only(*LIGHT, "text") if asked else []:
            if not message.is_away_notice and not BOUNCE.match(message.sender_email):
                heard |= dict.fromkeys(replied_in(message, {message.sender_email}), message.received_at)

        def is_unanswered(sent: Message) -> bool:
            keys = conversations(sent, recipients(sent))
            return all(heard.get(key, sent.received_at) <= sent.received_at for key in keys)

        marks = marks_at(self.window.until, Mark.Loop.WAITING, [words.pk for words in asked])
        return [
            self.as_json(words.message, words.request)
            for words in asked
            if (marks[words.pk] == Mark.State.OPEN if words.pk in marks else is_unanswered(words.message))
        ]

    def promised(self) -> list[Json]:
        """A promise counts as kept once the reader writes in its thread again."""
        made = self.own_words(~Q(promise=""))
        marks = marks_at(self.window.until, Mark.Loop.PROMISED, [words.pk for words in made])

        def is_last_word(sent: Message) -> bool:
            return all(reply.received_at <= sent.received_at for reply in self.replies[sent.thread])

        promises = [
            {**self.as_json(words.message, words.promise), "due": words.due and words.due.isoformat()}
            for words in made
            if (marks[words.pk] == Mark.State.OPEN if words.pk in marks else is_last_word(words.message))
        ]
        return sorted(promises, key=lambda promise: (not promise["due"], promise["due"] or ""))

    def own_words(self, having: Q) -> list[OwnWords]:
        """The latest in each thread."""
        sent = self.covered.filter(outgoing=True, received_at__lte=self.window.until)
        found = OwnWords.objects.filter(having, message__in=sent).select_related("message")
        fields = ["request", "promise", "due", *(f"message__{f}" for f in (*LIGHT, "message_id", "sent_at"))]
        in_order = found.only(*fields).order_by("message__received_at", "pk")
        return list({words.message.thread: words for words in in_order}.values())

    def as_json(self, message: Message, text: str) -> Json:
        return {
            "id": message.pk,
            "thread": message.thread,
            "message_id": message.message_id or None,
            "to": ", ".join(message.to),
            "subject": message.subject,
            "sent_at": self.window.iso(message.sent_at),
            "text": text,
        }
