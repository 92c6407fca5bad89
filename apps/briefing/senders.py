"""Lists who writes to the reader, with unsubscribe links, and picks senders to mute or mark important."""

from collections import Counter
from dataclasses import dataclass, field

from apps.core.chunks import chunks
from apps.core.text import counted
from apps.joins.models import Judge
from apps.mail.links import unsubscribe_link
from apps.mail.models import Message
from apps.people.history_store import answered_messages
from apps.triage.models import Judgment, SenderRule, Verdict

REVIEWED = 8  # A review of this many of each kind takes about a minute.
LEAST_NOISE = 2
SEARCHED_FOR_A_LINK = 5


@dataclass
class Sender:
    sender_email: str
    name: str = ""
    ids: list[int] = field(default_factory=list)  # These are their messages, oldest first.
    answered: int = 0
    buckets: Counter[str] = field(default_factory=Counter)
    rule: str = ""
    is_suspicious: bool = False
    unsubscribe: str | None = None

    @property
    def latest(self) -> int:
        return self.ids[-1]

    @property
    def messages(self) -> int:
        return self.buckets.total()

    @property
    def bucket(self) -> str:
        """Returns where most of their mail goes, or of equals the higher."""
        return min(self.buckets, key=lambda bucket: (-self.buckets[bucket], bucket))


def all_senders() -> list[Sender]:
    """Returns every sender of judged mail, the busiest first."""
    senders: dict[str, Sender] = {}
    answered = answered_messages()
    received = Verdict.objects.filter(message__outgoing=False).exclude(message__sender_email="")
    fields = ("pk", "message__sender_email", "message__sender", "bucket", "suspicious")
    for pk, address, name, bucket, suspicious in received.order_by("message__received_at", "pk").values_list(
        *fields
    ):
        sender = senders.setdefault(address, Sender(address))
        sender.name, sender.is_suspicious = name, suspicious
        sender.ids.append(pk)
        sender.buckets[bucket] += 1
        sender.answered += pk in answered
    for address, effect in SenderRule.objects.filter(match=SenderRule.Match.ADDRESS).values_list(
        "pattern", "effect"
    ):
        if address in senders:
            senders[address].rule = effect
    return sorted(senders.values(), key=lambda sender: (-sender.messages, sender.sender_email))


def with_unsubscribe_links(senders: list[Sender]) -> list[Sender]:
    """Gives each sender the newest unsubscribe link in their recent mail.

    Suspicious or forged messages are skipped, as their links would lead to a stranger.
    """
    by_message = {pk: sender for sender in senders for pk in sender.ids[-SEARCHED_FOR_A_LINK:]}
    for ids in chunks(list(reversed(by_message)), 100):
        trusted = Message.objects.filter(pk__in=ids, verdict__suspicious=False).order_by(
            "-received_at", "-pk"
        )
        for message in trusted.only("headers", "anchors", "text"):
            sender = by_message[message.pk]
            if not sender.unsubscribe and not message.failed_authentication:
                sender.unsubscribe = unsubscribe_link(message)
    return senders


def to_review(senders: list[Sender]) -> tuple[list[Sender], list[Sender]]:
    """Returns the likely important people, and the noisiest mailings."""
    open_to_it = [sender for sender in senders if not sender.rule and not sender.is_suspicious]
    people = [each for each in open_to_it if each.answered or each.buckets["action"] > 1]
    people.sort(key=lambda sender: (-sender.answered, -sender.buckets["action"]))
    noisy = [s for s in open_to_it if not s.answered and LEAST_NOISE <= s.buckets["noise"] == s.messages]
    return people[:REVIEWED], with_unsubscribe_links(noisy[:REVIEWED])


def accuracy_sentence() -> str:
    """Returns a sentence on how the built-in classifier sorted the mail that the reader answered.

    It gives what `eval --replies` measures, from the stored first verdicts, which saw only older mail too.
    """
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
