"""Groups related requests, so that each group becomes one open item with one card."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import timedelta

from apps.followups.message_facts import MessageFacts
from apps.joins.keys import Index, Keys
from apps.text.topics import details, differ, likeness

RESENT_WITHIN = timedelta(days=30)
SERIES_WITHIN = timedelta(hours=1)
ALIKE_FROM = 0.6

Pair = tuple[MessageFacts, MessageFacts]


class RequestGroups:
    """Groups into one matter the requests of a thread, patch series or run of notices, and their repeats.

    Repeats are one request made more than once, so what settles one of them settles the earlier ones.
    """

    def __init__(self, requests: list[MessageFacts]) -> None:
        """Groups the requests, which must be in order of arrival."""
        same, related = [], []
        for earlier, later in candidate_pairs(requests):
            if is_repeat(earlier, later):
                same.append((earlier, later))
            elif belong_together(earlier, later):
                related.append((earlier, later))
        self.repeats = {each: group for group in groups_of(requests, same) for each in group}
        self.all = groups_of(requests, same + related)


def candidate_pairs(requests: list[MessageFacts]) -> Iterator[Pair]:
    index: Index[MessageFacts] = Index()
    for request in requests:
        keys = Keys()
        keys.share(f"thread {request.message.thread}", *request.joined_keys, *request.likeness_keys)
        yield from ((earlier, request) for earlier in index.candidates(keys))
        index.add(keys, request)


def groups_of(requests: list[MessageFacts], pairs: Iterable[Pair]) -> list[list[MessageFacts]]:
    parents = {request: request for request in requests}

    def root_of(request: MessageFacts) -> MessageFacts:
        while parents[request] is not request:
            parents[request] = parents[parents[request]]
            request = parents[request]
        return request

    for earlier, later in pairs:
        parents[root_of(later)] = root_of(earlier)
    groups = defaultdict(list)
    for request in requests:
        groups[root_of(request)].append(request)
    return list(groups.values())


def is_repeat(earlier: MessageFacts, later: MessageFacts) -> bool:
    if earlier.payments and later.payments:
        return {each.transaction_id for each in earlier.payments} == {
            each.transaction_id for each in later.payments
        }
    if earlier.delivery and later.delivery:
        return earlier.delivery.delivery_id == later.delivery.delivery_id
    if earlier.event and later.event and earlier.is_invitation and later.is_invitation:
        # Colleagues may call different meetings for one time, which the schedule cannot tell apart.
        is_one = earlier.event.event.uid or earlier.message.author_email == later.message.author_email
        return bool(is_one) and earlier.event.event_id == later.event.event_id
    deadlines = {earlier.judgment.deadline, later.judgment.deadline} - {None}
    # "Could you take a look?" may be about anything, unless the rest is the same too.
    is_plain = later.request_words or earlier.message.text == later.message.text
    return len(deadlines) < 2 and bool(is_plain) and is_sent_again(earlier, later)


def is_sent_again(earlier: MessageFacts, later: MessageFacts) -> bool:
    pair = earlier, later
    if earlier.message.author_email != later.message.author_email or later.at - earlier.at > RESENT_WITHIN:
        return False
    if any(each.payments or each.patch_tag or each.traits.machine or each.message.is_report for each in pair):
        return False
    if earlier.event and later.event and earlier.event.event_id != later.event.event_id:
        return False
    subjects = [details(each.topic) for each in pair]
    asked = [details(each.traits.request or each.judgment.summary) for each in pair]
    # "Please sign the attached" is another request under another subject.
    is_other_subject = subjects[0] - subjects[1] - asked[1] and subjects[1] - subjects[0] - asked[0]
    is_nested = bool(earlier.request_words) == bool(later.request_words) and not differ(*asked)
    return is_nested and not is_other_subject and bool((subjects[0] | asked[0]) & (subjects[1] | asked[1]))


def belong_together(earlier: MessageFacts, later: MessageFacts) -> bool:
    if earlier.message.thread == later.message.thread:
        return True
    if {each.transaction_id for each in earlier.payments} & {each.transaction_id for each in later.payments}:
        return True
    if earlier.patch_tag and later.patch_tag:
        is_numbered = "/" in earlier.patch_tag and earlier.patch_tag != later.patch_tag
        return earlier.topic == later.topic or (is_numbered and later.at - earlier.at <= SERIES_WITHIN)
    if earlier.is_notice and later.is_notice:
        return (
            earlier.topic == later.topic or likeness(earlier.subject_words, later.subject_words) >= ALIKE_FROM
        )
    return is_sent_again(earlier, later)
