"""Open loops: what the reader has answered, what they are waiting for, and what they promised."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.db.models.functions import Left

from apps.briefing.marks import marks_at
from apps.briefing.models import Mark
from apps.core.clock import Window
from apps.mail.models import LONGEST_AWAY_NOTICE, Message, messages_from
from apps.runs.models import Json
from apps.triage.models import OwnWords

AT_ONCE = timedelta(minutes=5)
LIGHT = ("thread", "received_at", "to", "cc", "headers", "subject", "sender_email", "references", "outgoing")


def with_openings(messages: QuerySet[Message]) -> Iterator[Message]:
    """Yields them with just enough of their text to tell an away notice."""
    for message in messages.only(*LIGHT).annotate(opening=Left("text", LONGEST_AWAY_NOTICE + 1)):
        message.text = message.opening
        yield message


def is_automatic(message: Message) -> bool:
    """An automatic reply, a read receipt or a bounce answers nothing, whoever sends it."""
    is_generated = message.outgoing and message.is_generated
    return is_generated or message.is_auto_reply or message.is_read_receipt or message.is_report


class Threads:
    def __init__(self, window: Window, source_ids: list[int]) -> None:
        self.window, self.covered = window, messages_from(source_ids)
        self.so_far = Message.objects.filter(received_at__lte=window.until).order_by("received_at", "pk")
        # A reply closes a request whichever inbox it was sent from.
        self.sent: dict[str, list[Message]] = defaultdict(list)
        for message in with_openings(self.so_far.filter(outgoing=True)):
            self.sent[message.thread].append(message)

    def replies_after(self, message: Message) -> Iterator[Message]:
        for reply in self.sent[message.thread]:
            delay = reply.received_at - message.received_at
            # The reader may also type that they are away, but not as quickly as a responder does.
            if (
                delay > timedelta()
                and not is_automatic(reply)
                and not (delay < AT_ONCE and reply.is_away_notice)
            ):
                yield reply

    def answer_to(self, message: Message) -> Message | None:
        """Forwarding it to somebody else is no answer."""
        replies = self.replies_after(message)
        return next((reply for reply in replies if message.answer_addresses & {*reply.to, *reply.cc}), None)

    def waiting(self) -> list[Json]:
        """The latest request in each thread that nobody has written in since."""
        asked = self.own_words(~Q(request=""))
        threads = self.so_far.filter(own_words__request__gt="").values("thread")
        received = with_openings(self.so_far.filter(thread__in=threads, outgoing=False))
        typed = (message for message in received if not (is_automatic(message) or message.is_away_notice))
        heard = {message.thread: message.received_at for message in typed} if asked else {}

        def is_unanswered(sent: Message) -> bool:
            return heard.get(sent.thread, sent.received_at) <= sent.received_at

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
            return not any(self.replies_after(sent))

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
