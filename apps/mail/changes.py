"""Records which messages have changed, so that only their payments, events and items are rebuilt."""

from collections.abc import Iterable

from apps.mail.models import Change


def note_changed(message_ids: Iterable[int]) -> None:
    """Records that these messages have changed.

    Call it in the transaction that makes the change, so that no crash can lose the note.
    """
    Change.objects.bulk_create([Change(message_id=pk) for pk in set(message_ids)])
