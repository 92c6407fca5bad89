"""Reads the stored newsletter headlines, and spots those that repeat."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import urlsplit

from apps.core.chunks import chunks
from apps.newsletters.models import Headline
from apps.text.links import Link
from apps.text.topics import details


def headlines_of(message_ids: Iterable[int]) -> dict[int, list[Link]]:
    found = defaultdict(list)
    for ids in chunks(message_ids):
        for pk, title, link in Headline.objects.filter(message__in=ids).values_list(
            "message", "title", "link"
        ):
            found[pk].append(Link(title, link))
    return found


class Repeats:
    """Recognises a repeated headline by its words, or by the page that it leads to."""

    def __init__(self) -> None:
        self.seen: set[object] = set()

    def is_first(self, headline: Link) -> bool:
        url = urlsplit(headline.link)
        query = "&".join(part for part in url.query.split("&") if not part.startswith(("utm_", "ref=")))
        names: set[object] = {frozenset(details(headline.title)) or headline.title}
        names.update([(url.hostname, url.path.rstrip("/"), query, url.fragment)] if headline.link else [])
        is_first = self.seen.isdisjoint(names)
        self.seen |= names
        return is_first
