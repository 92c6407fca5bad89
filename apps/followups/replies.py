"""Finds the reader's replies to a message among the loaded threads."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta
from operator import attrgetter

from apps.followups.message_facts import MessageFacts

AT_ONCE = timedelta(minutes=5)
MOST_REPLIES = 100  # Only so many are looked at for each message, so that time stays linear.


class Threads:
    """Holds the loaded messages by thread, in order of arrival."""

    def __init__(self, messages: list[MessageFacts]) -> None:
        self.messages: dict[str, list[MessageFacts]] = defaultdict(list)
        self.sent: dict[str, list[MessageFacts]] = defaultdict(list)
        for each in messages:
            self.messages[each.message.thread].append(each)
            if each.message.outgoing and not each.is_automatic:
                self.sent[each.message.thread].append(each)

    def replies_after(self, earlier: MessageFacts, thread: str = "") -> Iterator[MessageFacts]:
        """Yields the reader's later messages in its thread, or in the one given."""
        sent = self.sent[thread or earlier.message.thread]
        first = bisect_right(sent, earlier.at, key=attrgetter("at"))
        for reply in sent[first : first + MOST_REPLIES]:
            # The reader may also type that they are away, but not as quickly as a responder does.
            if not (reply.at - earlier.at < AT_ONCE and reply.message.is_away_notice):
                yield reply

    def answer_to(self, request: MessageFacts, threads: Iterable[str]) -> MessageFacts | None:
        """Returns the reader's reply to a request, if any. Forwarding it to somebody else is no answer."""
        for reply in (reply for thread in threads for reply in self.replies_after(request, thread)):
            if request.message.answer_addresses & {*reply.message.to, *reply.message.cc}:
                return reply
        return None
