"""Tests the search operators and the ranking of results."""

import pytest

from tests.support.mail import BULK, ME, days_ago, invitation


@pytest.fixture
def found(cli, inbox, triage):
    inbox.add("Budget for the atlas", "The figures are attached.", at=days_ago(9))
    inbox.add("Lunch", "We talked about the atlas and its budget.", sender="Bo Lind <bo@firm.example>")
    inbox.add(
        "Keys", "Could you return the keys?", headers={"Cc": "Zelda Quill <z@quill.example>"}, at=days_ago(2)
    )
    inbox.add("Receipt", "You were charged $9.00.", sender="Shop <billing@shop.example>", at=days_ago(3))
    inbox.add("Planning", "Join us.", calendar=invitation(":20260316T150000Z"), at=days_ago(4))
    inbox.add("Mine", "Here is the café menu.", sender=ME, to="bo@firm.example", at=days_ago(5))
    inbox.add("Sale", "Boots are 30% off. Shop now.", sender="x@boots.example", headers=BULK, at=days_ago(6))
    triage()
    return lambda *words: [hit["subject"] for hit in cli("search", *words, "--format", "json").json]


def test_words_and_operators(found):
    expected = {
        "budget": ["Budget for the atlas", "Lunch"],
        '"its budget"': ["Lunch"],
        '"budget its"': [],
        "atlas -lunch": ["Budget for the atlas"],
        'atlas -"its budget"': ["Budget for the atlas"],
        "from:lind": ["Lunch"],
        "from:bo@firm.example atlas": ["Lunch"],
        "from:me CAFE": ["Mine"],
        "to:bo": ["Mine"],
        "keys OR lunch": ["Lunch", "Keys"],
        "from:(lind OR shop)": ["Lunch", "Receipt"],
        "atlas AND from:lind OR from:shop": ["Lunch"],
        "to:me menu": [],
        "to:me keys": ["Keys"],
        "zelda": ["Keys"],
        "to:zelda": ["Keys"],
        "subject:budget": ["Budget for the atlas"],
        "before:2026/3/4": ["Budget for the atlas"],
        "after:2026-03-10": ["Lunch", "Keys"],
        "in:inbox is:noise boots": ["Sale"],
        "is:action keys": ["Keys"],
        "has:payment": ["Receipt"],
        "has:meeting": ["Planning"],
        "'; DROP TABLE -- * ( NEAR": [],
    }
    assert {query: found(query) for query in expected} == expected
    assert found("atlas", "-lunch") == ["Budget for the atlas"]


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("before:soon", "takes a day"),
        ("is:purple", "is: takes"),
        ("in:x", "No inbox"),
        ("a" * 501, "at most"),
    ],
)
def test_a_query_that_cannot_be_read_says_why(cli, query, said):
    outcome = cli("search", query)
    assert (outcome.status, said in outcome.err) == (2, True)


def test_it_says_how_far_back_mail_was_read(found, cli):
    assert "Mail was read back to 2026-02-" in cli("search", "nothing").err
