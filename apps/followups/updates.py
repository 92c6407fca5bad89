"""Works out which requests a later message withdraws, deals with or gives a new deadline."""

import re
from collections import defaultdict
from datetime import date, timedelta

from apps.followups.facts import MessageFacts
from apps.followups.matters import ALIKE_FROM, Matters
from apps.joins.keys import MOST_CANDIDATES, Index, Keys
from apps.text.topics import likeness
from apps.triage.models import Traits

Update = Traits.Update
IN_ANOTHER_THREAD_WITHIN = timedelta(days=30)


class Updates:
    def __init__(self, received: list[MessageFacts], matters: Matters) -> None:
        """The messages must be in order of arrival."""
        self.repeats = matters.repeats
        self.closers: dict[MessageFacts, MessageFacts] = {}
        self.deadlines: dict[MessageFacts, date] = {}
        in_thread: dict[str, list[MessageFacts]] = defaultdict(list)
        index: Index[MessageFacts] = Index()
        for each in received:
            earlier = in_thread[each.message.thread]
            if each.traits.update and not each.is_automatic:
                about = Keys(seeks=[key for key in each.keys.seeks if key.startswith("about ")])
                meant = (
                    self.meant_in_thread(each, earlier)
                    if earlier
                    else self.meant_elsewhere(each, index.candidates(about))
                )
                self.apply(each, meant)
            if each.is_request:
                self.note_restated(each, earlier[-MOST_CANDIDATES:])
                earlier.append(each)
                index.add(each.keys, each)

    def apply(self, update: MessageFacts, meant: list[MessageFacts]) -> None:
        for request in (each for one in meant for each in self.repeats[one] if each.at < update.at):
            if update.traits.new_deadline:
                self.deadlines[request] = update.traits.new_deadline
            elif not request.is_owed:
                self.closers.setdefault(request, update)

    def meant_in_thread(self, update: MessageFacts, earlier: list[MessageFacts]) -> list[MessageFacts]:
        candidates = [each for each in earlier[-MOST_CANDIDATES:] if may_update(update, each)]
        words = set(update.update_words)
        if named := [each for each in candidates if words.intersection(each.request_words)]:
            return named
        # "Never mind the typo" withdraws no request.
        if words and update.traits.update != Update.EXTENDED and words.isdisjoint(update.subject_words):
            return []
        parents = [each for each in candidates if each.message.message_id in update.message.references[-1:]]
        if update.traits.update == Update.HANDLED and update.message.references:
            # In a thread with branches, what was dealt with may be another's part.
            candidates = [each for each in candidates if each.message.message_id in update.message.references]
        return parents or self.if_only_one(candidates)

    def meant_elsewhere(self, update: MessageFacts, found: list[MessageFacts]) -> list[MessageFacts]:
        """Outside its thread, a request must be named by most of the words of the subject or the sentence."""

        def is_named(request: MessageFacts) -> bool:
            own = {*request.subject_words, *request.request_words}
            names = (update.update_words, update.subject_words)
            return any(2 * len(own.intersection(words)) > len(words) for words in names)

        recent = (each for each in found if update.at - each.at <= IN_ANOTHER_THREAD_WITHIN)
        return self.if_only_one([each for each in recent if is_named(each)])

    def if_only_one(self, requests: list[MessageFacts]) -> list[MessageFacts]:
        return requests if len({self.repeats[each][0] for each in requests}) == 1 else []

    def note_restated(self, later: MessageFacts, earlier: list[MessageFacts]) -> None:
        """Who asks for the same thing again by another day has changed the deadline."""
        if deadline := later.judgment.deadline:
            for each in earlier:
                is_same = likeness(each.request_words, later.request_words) >= ALIKE_FROM
                if is_same and not each.payments and each.message.author_email == later.message.author_email:
                    self.deadlines[each] = deadline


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
