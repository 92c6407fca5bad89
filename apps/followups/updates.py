"""Works out which requests a later message withdraws, deals with or gives a new deadline."""

import re
from collections import defaultdict
from datetime import date, timedelta

from apps.followups.message_facts import MessageFacts
from apps.followups.request_groups import ALIKE_FROM, RequestGroups
from apps.joins.keys import MOST_CANDIDATES, Index, Keys
from apps.text.topics import covers, differ, likeness, months_named
from apps.triage.models import Traits

Update = Traits.Update
IN_ANOTHER_THREAD_WITHIN = timedelta(days=30)


class Updates:
    def __init__(self, received: list[MessageFacts], matters: RequestGroups) -> None:
        """Applies the updates in the received messages, which must be in order of arrival."""
        self.repeats = matters.repeats
        self.closers: dict[MessageFacts, MessageFacts] = {}
        self.extensions: dict[MessageFacts, MessageFacts] = {}
        in_thread: dict[str, list[MessageFacts]] = defaultdict(list)
        index: Index[MessageFacts] = Index()
        for each in received:
            earlier = in_thread[each.message.thread][-MOST_CANDIDATES:]
            if each.traits.update == Update.RENEWED:
                for request in self.with_repeats(earlier, each):
                    self.closers.pop(request, None)
            elif each.traits.update and is_trusted(each):
                found = [] if earlier else index.candidates(Keys(seeks=each.update_keys))
                meant = self.meant_in_thread(each, earlier) or self.meant_elsewhere(each, found)
                self.apply(each, meant)
            if each.is_request:
                self.extensions.update((request, each) for request in earlier if restates(each, request))
                in_thread[each.message.thread].append(each)
                index.add(each.keys, each)

    def deadline_of(self, request: MessageFacts) -> date | None:
        """Returns the deadline that later mail gave it, if any did."""
        later = self.extensions.get(request)
        return (later.traits.new_deadline or later.judgment.deadline) if later else None

    def with_repeats(self, requests: list[MessageFacts], later: MessageFacts) -> list[MessageFacts]:
        groups = {self.repeats[request][0]: self.repeats[request] for request in requests}
        return [each for group in groups.values() for each in group if each.at < later.at]

    def apply(self, update: MessageFacts, meant: list[MessageFacts]) -> None:
        for request in self.with_repeats(meant, update):
            if update.traits.new_deadline:
                self.extensions[request] = update
            elif not request.is_owed and covers(update.update_words, request.traits.request):
                self.closers.setdefault(request, update)

    def meant_in_thread(self, update: MessageFacts, earlier: list[MessageFacts]) -> list[MessageFacts]:
        candidates = [each for each in earlier if may_update(update, each)]
        words = set(update.update_words)
        if named := [each for each in candidates if words.intersection(each.request_words)]:
            return named
        # "Never mind the typo" withdraws no request.
        if words and words.isdisjoint(update.subject_words):
            return []
        parents = [each for each in candidates if each.message.message_id in update.message.references[-1:]]
        if update.traits.update == Update.HANDLED and update.message.references:
            # In a thread with branches, what was dealt with may be another's part.
            candidates = [each for each in candidates if each.message.message_id in update.message.references]
        return parents or self.if_only_one(candidates)

    def meant_elsewhere(self, update: MessageFacts, found: list[MessageFacts]) -> list[MessageFacts]:
        """Returns the requests in other threads that an update refers to.

        Outside its thread, a request must be named by most of the words of the subject or the sentence.
        """

        def is_named(request: MessageFacts) -> bool:
            own = {*request.subject_words, *request.request_words}
            names = (update.update_words, update.subject_words)
            return any(2 * len(own.intersection(words)) > len(words) for words in names)

        recent = (each for each in found if update.at - each.at <= IN_ANOTHER_THREAD_WITHIN)
        return self.if_only_one([each for each in recent if is_named(each)])

    def if_only_one(self, requests: list[MessageFacts]) -> list[MessageFacts]:
        return requests if len({self.repeats[each][0] for each in requests}) == 1 else []


def is_trusted(update: MessageFacts) -> bool:
    """Tells whether a message may change a request.

    Forged mail must not close a request. A mailing list breaks authentication without any forgery.
    """
    is_forged = update.message.failed_authentication and not update.message.list_id
    return not (update.is_automatic or is_forged or update.message.verdict.suspicious)


def restates(later: MessageFacts, request: MessageFacts) -> bool:
    """Tells whether its writer asks for the same thing again by another day, which changes the deadline."""
    if not later.judgment.deadline or request.payments or not is_trusted(later):
        return False
    is_same = likeness(request.request_words, later.request_words) >= ALIKE_FROM
    is_same = is_same and not differ(months_named(request.traits.request), months_named(later.traits.request))
    return is_same and request.message.author_email == later.message.author_email


def may_update(update: MessageFacts, request: MessageFacts) -> bool:
    is_own = update.message.author_email == request.message.author_email
    if update.traits.update == Update.EXTENDED:
        return is_own or bool(request.judgment.deadline)
    if update.traits.update == Update.WITHDRAWN:
        return is_own
    # A maintainer's tools say so when they take only some patches of a series.
    if "(subset)" in update.message.subject and re.search(r"\b0+/", request.patch_tag):
        return False
    # An invitation wants each guest's answer, and a message that asks again has settled nothing.
    return not (update.is_request or request.is_invitation or (request.traits.is_for_reader and not is_own))
