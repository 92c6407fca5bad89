"""Who writes to the reader, how much, and whether the reader answers."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from apps.core.chunks import chunks
from apps.core.text import counted
from apps.joins.models import Judge
from apps.mail.links import unsubscribe_link
from apps.mail.models import Message
from apps.people.records import answered_messages
from apps.triage.models import Judgment, SenderRule, Verdict

REVIEWED = 8  # A review of this many of each kind takes about a minute.
LEAST_NOISE = 2


@dataclass
class Sender:
    sender_email: str
    name: str = ""
    latest: int = 0  # This is the id of their latest message.
    answered: int = 0
    buckets: Counter[str] = field(default_factory=Counter)
    rule: str = ""
    is_suspicious: bool = False
    unsubscribe: str | None = None

    @property
    def messages(self) -> int:
        return self.buckets.total()

    @property
    def bucket(self) -> str:
        """Returns where most of their mail goes, or of equals the higher."""
        return min(self.buckets, key=lambda bucket: (-self.buckets[bucket], bucket))


def all_senders() -> list[Sender]:
    """Returns the busiest first."""
    senders: dict[str, Sender] = defaultdict(lambda: Sender(""))
    answered = answered_messages()
    received = Verdict.objects.filter(message__outgoing=False).exclude(message__sender_email="")
    fields = ("pk", "message__sender_email", "message__sender", "bucket", "suspicious")
    for pk, address, name, bucket, suspicious in received.order_by("pk").values_list(*fields):
        sender = senders[address]
        sender.sender_email, sender.name, sender.latest, sender.is_suspicious = address, name, pk, suspicious
        sender.buckets[bucket] += 1
        sender.answered += pk in answered
    for address, effect in SenderRule.objects.filter(match=SenderRule.Match.ADDRESS).values_list(
        "pattern", "effect"
    ):
        if address in senders:
            senders[address].rule = effect
    return sorted(senders.values(), key=lambda sender: (-sender.messages, sender.sender_email))


def with_unsubscribe_links(senders: list[Sender]) -> list[Sender]:
    """A suspicious message's link would only confirm the reader's address."""
    by_message = {sender.latest: sender for sender in senders if not sender.is_suspicious}
    for ids in chunks(by_message, 100):
        for message in Message.objects.filter(pk__in=ids).only("headers", "anchors", "text"):
            by_message[message.pk].unsubscribe = unsubscribe_link(message)
    return senders


def to_review(senders: list[Sender]) -> tuple[list[Sender], list[Sender]]:
    """Returns the likely important people, and the noisiest mailings."""
    open_to_it = [sender for sender in senders if not sender.rule and not sender.is_suspicious]
    people = [each for each in open_to_it if each.answered or each.buckets["action"] > 1]
    people.sort(key=lambda sender: (-sender.answered, -sender.buckets["action"]))
    noisy = [s for s in open_to_it if not s.answered and LEAST_NOISE <= s.buckets["noise"] == s.messages]
    return people[:REVIEWED], with_unsubscribe_links(noisy[:REVIEWED])


def trust_sentence() -> str:
    """Gives what `eval --replies` measures, from the stored first verdicts, which saw only older mail too."""
    answered = answered_messages()
    first = Judgment.objects.filter(judge=Judge.BUILTIN, message__outgoing=False)
    rows = first.values_list("message", "bucket", "message__traits__suspicion")
    buckets = {pk: "noise" if suspicion else bucket for pk, bucket, suspicion in rows}
    replied = Counter(bucket for pk, bucket in buckets.items() if pk in answered)
    if not replied:
        return (
            "No reply of yours has been read yet, so the sorting cannot be checked against what you answer."
        )
    share = sum(bucket == "action" for bucket in buckets.values()) / len(buckets)
    return (
        f"Of the {counted(replied.total(), 'message')} that you went on to answer, the built-in sorting put "
        f"{replied['action']} in Needs you and {replied['noise']} in Noise. "
        f"It puts {share:.0%} of all your mail in Needs you."
    )
