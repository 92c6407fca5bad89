"""Works out whom a message is for, from its headers and the names that its sentences address."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from email.utils import getaddresses
from typing import Literal

from apps.core.models import Preferences
from apps.mail.models import WEBMAIL, Message
from apps.mail.reading.headers import LENIENT
from apps.people.history import Relation
from apps.text.folding import fold, unaccented
from apps.text.lexicon import either, folded_words

Reach = Literal["alone", "few", "many", "copied", "list", "alias", "unnamed"]
Addressee = Literal["reader", "other", "everyone", ""]

FEW = 6
MOST_NAMES = 30
NAME_LENGTH = 4  # Addresses and nicknames shorten a name: Chris, Christopher.
GREETING = unaccented(either("letters.greeting"))
NAMES = r"@?[a-z'.]{2,15}(?:(?:, | and |, and | & | ?/ ?| )@?[a-z'.]{2,15}){0,4}?"
CALL = re.compile(
    rf"(?P<greeting>(?:{GREETING}[,.]? )*)(?P<names>{NAMES})"
    rf"(?: \(\w+\))?(?: ?(?:[,:;!]|-+(?!\w)|--|\.?$)| (?={unaccented(either('requests.asks'))}\b))"
)
LISTED_NAMES = re.compile(r"(?:[a-z]+(?:, and |, | and | & | ?/ ?)){0,5}(?:[a-z]+(?= ?[,:;-]|$))?")
CALL_AT_END = re.compile(r", ([a-z]{2,15})[?.!]*$|@([a-z]{2,15})\b(?!\.)")
EVERYONE = folded_words("letters.everyone")
CAPITALISED = re.compile(r"\b[A-Z]\w{3,}")
WORD = re.compile(r"[a-z]{2,}")


@dataclass(frozen=True)
class Audience:
    reach: Reach
    in_to: bool
    is_first: bool  # The reader heads the To line.
    to_count: int
    count: int
    is_colleague: bool
    reader_names: frozenset[str]
    other_names: frozenset[str]

    def addressees(self, sentences: list[str]) -> list[Addressee]:
        """Returns whom each sentence speaks to. A name holds until the next one."""
        found: list[Addressee] = []
        current: Addressee = ""
        for sentence in sentences:
            current = self.called_in(fold(sentence[:200]), is_opening=not found) or current
            found.append(current)
        return found

    def called_in(self, sentence: str, *, is_opening: bool) -> Addressee:
        call, closing = CALL.match(sentence), CALL_AT_END.search(sentence)
        if call and EVERYONE.match(call["names"]):
            return "everyone" if is_opening or call["greeting"] else ""
        names = self.names_called(call, is_opening=is_opening) if call else []
        called = short([*names, *(filter(None, closing.groups()) if closing else [])])
        if called & self.reader_names:
            return "reader"
        if called & self.other_names:
            return "other"
        # The only recipient may be greeted by a name that their address does not show.
        is_greeted = is_opening and call and call["greeting"] and len(names) <= 2
        return "reader" if is_greeted and self.reach == "alone" and self.count == 1 else ""

    def names_called(self, call: re.Match[str], *, is_opening: bool) -> list[str]:
        # A name that stands alone is a greeting at the top, and a signature anywhere else.
        stands_alone = call.end() == len(call.string) and call.string[-1] not in ",:-"
        if stands_alone and not (is_opening or call["greeting"]):
            return []
        names = WORD.findall(call["names"])
        if not short(names[:1]) <= self.reader_names | self.other_names:
            return names if call["greeting"] else []
        listed = LISTED_NAMES.match(call.string, call.start("names"))
        return [name for name in (*names, *WORD.findall(listed[0] if listed else "")) if name != "and"]

    def names_reader(self, text: str) -> bool:
        return bool(self.reader_names & short(map(fold, CAPITALISED.findall(text))))


def short(names: Iterable[str]) -> frozenset[str]:
    return frozenset(name[:NAME_LENGTH] for name in names)


def names_in(texts: Iterable[str]) -> frozenset[str]:
    """Returns how each name in these display names and addresses begins, so that Don matches Donald."""
    names = [
        word for text in texts for word in WORD.findall(fold(re.split("[@+]", text)[0])) if len(word) > 2
    ]
    return short(names) | {name[:3] for name in names}


def audience_of(message: Message, preferences: Preferences, relation: Relation) -> Audience:

    def is_reader(address: str) -> bool:
        # Mail to an alias that the reader has not named is delivered under that name.
        return preferences.is_own(address) or (address in message.delivered_to and not message.list_id)

    in_to, in_cc = (any(map(is_reader, addresses)) for addresses in (message.to, message.cc))
    recipients = [*message.to, *message.cc]
    displayed = getaddresses([message.headers.get("to", ""), message.headers.get("cc", "")], **LENIENT)
    people = [*displayed, *((address, address) for address in recipients[:MOST_NAMES])]
    own = [
        *relation.reader_names,
        *preferences.own_addresses,
        *(name for name, at in people if is_reader(at)),
    ]
    others = [name for name, address in people if not is_reader(address) and address != message.sender_email]
    own_domains = {address.rpartition("@")[2] for address in preferences.own_addresses}
    return Audience(
        reach=reach_of(
            message, relation, in_to=in_to, in_cc=in_cc, has_addresses=bool(preferences.own_addresses)
        ),
        in_to=in_to,
        is_first=in_to and is_reader(message.to[0]),
        to_count=len(message.to),
        count=len(recipients),
        is_colleague=message.sender_domain in own_domains and not WEBMAIL.fullmatch(message.sender_domain),
        reader_names=names_in(own),
        other_names=names_in(others),
    )


def reach_of(message: Message, relation: Relation, *, in_to: bool, in_cc: bool, has_addresses: bool) -> Reach:
    if message.is_discussion:
        return "list"
    # Apple Mail gives no recipients, and its silence must not make a letter look like a circular.
    if not message.to and not message.cc and message.second_hand:
        return "alone"
    if in_to or (message.to and not has_addresses):
        return "alone" if len(message.to) == 1 else "few" if len(message.to) <= FEW else "many"
    if in_cc:
        return "copied"
    # One other address may be the reader's too, unless it has shown itself to be a group's.
    return "alias" if len(message.to) == 1 and not (message.cc or relation.ignored_group) else "unnamed"
