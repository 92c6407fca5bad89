"""Works out what can be told only by setting newly stored mail beside the rest."""

from django.db.models import Max, Min

from apps.mail.inline_answers import recover_inline_answers
from apps.mail.models import Source
from apps.mail.subject_threads import adopt_orphans


def link_replies(source: Source) -> None:
    """A new message may be what an older stored reply answers, so all that follows it is looked at."""
    unlinked = source.copies.filter(pk__gt=source.linked_through)
    found = unlinked.aggregate(since=Min("message__received_at"), last=Max("pk"))
    if found["since"]:
        adopt_orphans(found["since"])
        recover_inline_answers(found["since"])
        Source.objects.filter(pk=source.pk).update(linked_through=found["last"])
