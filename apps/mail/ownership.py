"""Marks the mail that the reader wrote as outgoing, and infers their addresses if they have given none."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Q

from apps.core.addresses import canonical
from apps.core.models import Preferences
from apps.mail.changes import note_changed
from apps.mail.models import Copy, Envelope, Message, Source, messages_from

SAMPLE = 2000  # The newest messages are enough to tell.
LEAST_SENDERS = 2  # Sent mail in a folder of another name has one sender, who writes to others.
LEAST_SHARE = 0.2


def mark_outgoing() -> None:
    """Brings `outgoing` up to date. It can change whenever the reader adds or removes an address."""
    infer_addresses()
    preferences = Preferences.load()
    filed = Copy.objects.filter(in_sent_folder=True).values_list("message", flat=True)
    filed_envelopes = Envelope.objects.filter(in_sent_folder=True).values_list("pk", flat=True)
    for rows, filed_as_sent in ((Message.objects.all(), filed), (Envelope.objects.all(), filed_envelopes)):
        senders = rows.values_list("sender_email", flat=True).distinct()
        authors = rows.filter(original_sender__gt="").values_list("original_sender", flat=True).distinct()
        own, sent_ids = list(filter(preferences.is_own, {*senders, *authors})), set(filed_as_sent)
        is_from_own = Q(sender_email__in=own) | Q(original_sender__in=own)
        candidates = rows.filter(Q(outgoing=True) | is_from_own | Q(pk__in=filed_as_sent))
        for mail in list(candidates.only("outgoing", "sender_email", "original_sender", "to", "headers")):
            if mail.outgoing != mail.is_written_by(preferences, in_sent_folder=mail.pk in sent_ids):
                with transaction.atomic():
                    rows.filter(pk=mail.pk).update(outgoing=not mail.outgoing)
                    note_changed([mail.pk] if isinstance(mail, Message) else [])


def infer_addresses() -> None:
    preferences = Preferences.load()
    sources = [] if preferences.given_addresses else Source.objects.all()
    inferred = "\n".join(sorted({address for source in sources for address in likely_addresses(source)}))
    if inferred != preferences.inferred_addresses:
        Preferences.objects.update(inferred_addresses=inferred)


def likely_addresses(source: Source) -> set[str]:
    """Returns who signs its Sent folder, and whom the most different senders write to."""
    newest = messages_from([source.pk]).order_by("-received_at")
    filed = source.copies.filter(in_sent_folder=True).values("message")
    signers = list(newest.filter(pk__in=filed).values_list("sender_email", flat=True)[:SAMPLE])
    likely = {
        address
        for address in set(signers)
        if address and signers.count(address) >= LEAST_SHARE * len(signers)
    }

    senders_to: dict[str, set[str]] = defaultdict(set)
    senders_only_to: dict[str, set[str]] = defaultdict(set)
    spelling: dict[str, str] = {}
    for message in newest.exclude(pk__in=filed).only("sender_email", "to", "cc", "headers")[:SAMPLE]:
        named = {*message.to, *message.cc}
        for address in (each for each in {*named, *message.delivered_to} if not is_list(each, message)):
            key = canonical(address)
            spelling[key] = min(address, spelling.get(key, address), key=lambda each: (len(each), each))
            senders_to[key].add(message.sender_email)
            senders_only_to[key].update([message.sender_email] if named == {address} else [])
    least = max(LEAST_SHARE * len(set().union(*senders_to.values())), LEAST_SENDERS)
    first, second, *_ = [*sorted(senders_to, key=lambda key: -len(senders_to[key])), "", ""]
    # A wrong guess would hide that address's mail as the reader's own, so a close one is not made.
    found = {first} if len(senders_to[first]) >= max(1.25 * len(senders_to[second]), least) else set()
    # Mail that names nobody else is the reader's, also where a shared address gets more.
    found |= {key for key, senders in senders_only_to.items() if len(senders) >= least}
    return likely | {spelling[key] for key in found - set(map(canonical, likely))}


def is_list(address: str, message: Message) -> bool:
    return address.replace("@", ".") == message.list_id or address in message.headers.get("list-post", "")
