"""Tests what dateparser and mail-parser-reply get wrong, which is why our own code reads dates and quotes."""

from datetime import UTC, date, datetime

import pytest
from dateparser.search import search_dates
from mailparser_reply import EmailReplyParser

from apps.mail.reading.quotes import split_quoted
from apps.text.dates import find_days

SENT = datetime(2026, 3, 10, tzinfo=UTC)
QUESTIONS = """On Mon, 9 Mar 2026 at 10:00, Ana <ana@example.com> wrote:
> Can you come on Friday?

No. Could you move it to Monday?
"""


def days_by_dateparser(text):
    found = search_dates(
        text, languages=["en"], settings={"RELATIVE_BASE": SENT, "PREFER_DATES_FROM": "future"}
    )
    return [moment.date() for _, moment in found or []]


@pytest.mark.parametrize("text", ["You may want to wait.", "We sat in the sun.", "Order 1203 has 4 items."])
def test_dateparser_finds_days_in_ordinary_words_and_numbers(text):
    assert days_by_dateparser(text)
    assert not find_days(text, SENT.date())


def test_dateparser_misses_a_common_deadline():
    text = "Please send it by the end of the month."
    assert not days_by_dateparser(text)
    assert find_days(text, SENT.date()) == [date(2026, 3, 31)]


def test_mail_parser_reply_drops_an_answer_below_a_quotation():
    text = f"My answer is below.\n\n{QUESTIONS}"
    assert "move it to Monday" not in EmailReplyParser(languages=["en"]).parse_reply(text)
    assert "move it to Monday" in split_quoted(text, "Re: Friday", is_reply=True)[0]


def test_mail_parser_reply_takes_an_opening_quotation_for_new_text():
    assert "come on Friday" in EmailReplyParser(languages=["en"]).parse_reply(QUESTIONS)
    assert "come on Friday" not in split_quoted(QUESTIONS, "Re: Friday", is_reply=True)[0]
