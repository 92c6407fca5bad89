"""Tests how the reader's own addresses and sent mail are recognised."""

import pytest

from apps.core.addresses import canonical
from apps.core.models import Preferences
from tests.support.mail import ME, NOW, by_subject, days_ago, open_actions


@pytest.mark.parametrize(
    ("first", "second", "is_same_message"),
    [
        ("Robin+shop@reader.example", ME, True),
        ("r.o.bin+x@googlemail.com", "robin@gmail.com", True),
        ("r.obin@reader.example", ME, False),
        ("+a@reader.example", "+b@reader.example", False),
    ],
)
def test_spellings_of_one_mailbox(first, second, is_same_message):
    assert (canonical(first) == canonical(second)) is is_same_message


def test_a_plus_address_is_the_readers_both_ways(triage, inbox):
    tagged = "robin+garden@reader.example"
    inbox.add("Hedge", "Could you pick a height?", to=tagged, at=days_ago(2), message_id="hedge@t")
    inbox.add("Re: Hedge", "Two metres.", sender=tagged, to="ana@firm.example", replies_to="hedge@t")
    (message,) = triage()["messages"]
    assert (message["bucket"], message["closed"]) == ("action", "answered")


def test_with_no_address_it_is_inferred_until_one_is_given(cli, inbox):
    def triage(*options):
        return cli("triage", inbox.path, "--now", NOW.isoformat(), "--format", "json", *options).json

    for name in ("ana", "bo", "cy"):
        inbox.add(f"From {name}", sender=f"{name}@firm.example", headers={"Cc": f"{name}@home.example"})
    inbox.add("Mine", "Could you send the keys?", sender=ME, to="bo@firm.example")
    digest = triage()
    assert "Mine" not in by_subject(digest)
    assert f"inferred from the mail: {ME}." in digest["notices"][-1]
    assert Preferences.load().addresses == ""

    digest = triage("--me", "bo@firm.example")
    assert "inferred" not in str(digest["notices"])
    assert (open_actions(digest), "From bo" in by_subject(digest)) == (["Mine"], False)


def test_nothing_is_inferred_from_two_people_who_write_to_each_other(cli, inbox):
    inbox.add("There")
    inbox.add("Back", sender=ME, to="ana@firm.example")
    digest = cli("triage", inbox.path, "--now", NOW.isoformat(), "--format", "json").json
    assert (len(digest["messages"]), "inferred" in str(digest["notices"])) == (2, False)


def test_a_new_address_sorts_the_window_again_and_a_correction_stays(triage, inbox, cli):
    inbox.add("First", "Could you look at the draft?", to="robin@work.example", headers={"Cc": ME})
    inbox.add("Second", "Lunch was good.", sender="bo@home.example")
    before = by_subject(triage())
    assert before["First"]["bucket"] == "fyi"
    cli("mark", before["Second"]["id"], "noise")
    Preferences.add_addresses(["robin@work.example"])
    assert {s: m["bucket"] for s, m in by_subject(triage()).items()} == {"First": "action", "Second": "noise"}


def test_a_shared_address_that_gets_most_of_the_mail_hides_none(cli, inbox):
    for number in range(8):
        inbox.add(
            f"Note {number}", sender=f"p{number}@firm.example", to=ME if number < 2 else "team@firm.example"
        )
    inbox.add("Hours", "Could you send your hours?", sender="team@firm.example")
    digest = cli("triage", inbox.path, "--now", NOW.isoformat(), "--format", "json").json
    assert by_subject(digest)["Hours"]["bucket"] != "noise"
