"""Open loops: what the reader has answered, and what they are waiting for."""

from collections import defaultdict

from apps.core.clock import Window
from apps.core.models import ADDRESS
from apps.mail.models import Message, messages_from
from apps.runs.models import Json
from apps.triage.builtin.requests import is_request
from apps.triage.builtin.sentences import sentences


class Threads:
    def __init__(self, window: Window, source_ids: list[int]) -> None:
        self.window = window
        so_far = Message.objects.filter(received_at__lte=window.until).order_by("received_at", "pk")
        # A reply closes a request whichever inbox it was sent from.
        self.replies: dict[str, list[Message]] = defaultdict(list)
        for message in so_far.filter(outgoing=True).only("thread", "received_at", "to", "cc", "headers"):
            if not message.is_auto_reply:
                self.replies[message.thread].append(message)
        threads_joined = so_far.filter(outgoing=True).values("thread")
        received = so_far.filter(outgoing=False, thread__in=threads_joined).only(
            "thread", "received_at", "headers"
        )
        self.last_heard = {
            message.thread: message.received_at for message in received if not message.is_auto_reply
        }
        self.covered = messages_from(source_ids)

    def is_answered(self, message: Message) -> bool:
        """Forwarding it to somebody else is no answer."""
        reply_to = ADDRESS.findall(message.headers.get("reply-to", "").lower())
        askers = {message.sender_email, *reply_to}
        return any(
            reply.received_at > message.received_at and askers & {*reply.to, *reply.cc}
            for reply in self.replies.get(message.thread, [])
        )

    def waiting(self) -> list[Json]:
        last_words = [
            sent[-1].pk
            for thread, sent in self.replies.items()
            if thread not in self.last_heard or self.last_heard[thread] < sent[-1].received_at
        ]
        return [
            {
                "id": message.pk,
                "thread": message.thread,
                "message_id": message.message_id or None,
                "to": ", ".join(message.to),
                "subject": message.subject,
                "sent_at": self.window.iso(message.sent_at),
            }
            for message in self.covered.filter(pk__in=last_words).order_by("received_at", "pk")
            if any(map(is_request, sentences(message.text)))
        ]
