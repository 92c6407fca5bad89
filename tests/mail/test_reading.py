import codecs
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.mail.reading import parse as parsing
from apps.mail.reading.parse import NotMail, parse
from tests.support.mail import invitation, mail


def html_text(html):
    return parse(mail(text=":", html=html)).text


def test_html_becomes_lines_of_text_and_its_links_are_kept():
    parsed = parse(
        mail(
            text=":",
            html="<style>p{}</style><h1>Bill</h1><table><tr><td>Total</td><td>USD&nbsp;42.00</td></tr>"
            '</table>One<br>t<b>w</b>o <a href="https://pay.example/1">Pay</a> '
            '<a href="javascript:x()">x</a>',
        )
    )
    assert parsed.text == "Bill\n\nTotal USD 42.00\nOne\ntwo Pay x"
    assert parsed.links == ["https://pay.example/1"]


def test_the_plain_part_is_read_when_the_html_is_only_a_picture():
    assert parse(mail(text="The real words.", html='<img src="a.png">')).text == "The real words."


@pytest.mark.parametrize(
    "hidden",
    [
        '<p style="display: none !important">SECRET</p>',
        '<p style="VISIBILITY:hidden">SECRET</p>',
        '<p style="opacity:0">SECRET</p>',
        '<p style="font-size:0"><b>SECRET</b></p>',
        '<p style="font-size:1px">SECRET</p>',
        '<p style="color:#FFF">SECRET</p>',
        '<p style="color: rgb(254, 254, 254)">SECRET</p>',
        '<font color="white">SECRET</font>',
        '<div style="background:#123456"><p style="color:#123456">SECRET</p></div>',
        '<p style="max-height:0;overflow:hidden">SECRET</p>',
        '<p style="position:absolute;left:-9999px">SECRET</p>',
        "<p hidden>SECRET</p>",
        '<style>.a, .b { display: none }</style><p class="b">SECRET</p>',
        "<!-- SECRET --><script>SECRET</script>",
        "&#8203;&zwnj;&nbsp;&zwnj;&nbsp;&#847;",
    ],
)
def test_hidden_text_is_removed(hidden):
    assert html_text(f"<p>Lunch at noon?</p>{hidden}") == "Lunch at noon?"


@pytest.mark.parametrize(
    "visible",
    [
        '<table bgcolor="#222222"><tr><td style="color:#ffffff">Shown</td></tr></table>',
        '<div style="background:navy;color:white">Shown</div>',
        '<div style="font-size:0"><div style="font-size:16px">Shown</div></div>',
        '<style>.dark{background-color:#000}</style><p class="dark" style="color:#fff">Shown</p>',
        '<style>@media (max-width:400px){.wide{display:none}}</style><p class="wide">Shown</p>',
        '<style>.a{display:none}</style><p class="a" style="display:block">Shown</p>',
        '<p style="opacity:0.9">Shown</p>',
        '<style>body{background:#111} .t{color:#fff}</style><p class="t">Shown</p>',
        '<style>table td.b{background:#036}</style><table><td class="b" style="color:#fff">Shown</table>',
        '<style>.k{color:#333}</style><div style="color:#fff"><p class="k">Shown</p></div>',
        '<style>#k{color:#333} p{color:#fff} p..{color:red}</style><p id="k">Shown</p>',
        '<div style="font-size:0"><p style="font: bold 14px/0 Arial">Shown</p></div>',
        "<div>" * 3000 + "Shown",
    ],
    ids=lambda html: html[:40],
)
def test_text_that_only_looks_hidden_is_kept(visible):
    assert html_text(visible) == "Shown"


@pytest.mark.parametrize(
    ("text", "own"),
    [
        ("Yes.\n\nOn Mon, 9 Mar 2026, Ana <a@b.example>\nwrote:\n> Can you?", "Yes."),
        ("Ja.\n\nAm 09.03.2026 um 10:00 schrieb Ana:\n> Can you?", "Ja."),
        ("Yes.\n\nFrom: Ana\nSent: Monday\nSubject: Plan\n\nCan you?", "Yes."),
        ("Yes.\n-----Original Message-----\nCan you?", "Yes."),
        ("> Can you?\nYes.\n> And then?\nNo.", "Yes.\nNo."),
    ],
)
def test_quoted_history_is_set_apart(text, own):
    parsed = parse(mail("Re: Plan", text))
    assert parsed.text == own
    assert "Can you?" in parsed.quoted


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Re: Trip", "One option.\n\nFrom: Chicago\nTo: Boston\nDate: 20 March\n\nCan you confirm?"),
        ("Rent", "On 3 March 2026 the landlord wrote:\nRent goes up.\n\nCan you confirm?"),
        ("[EXTERNAL] FW: Bill", "See below.\n\nFrom: Shop\nSent: Monday\nSubject: Bill\n\nUSD 900 is due"),
    ],
)
def test_what_only_resembles_history_is_kept(subject, text):
    replying = {} if subject == "Rent" else {"replies_to": "earlier@t"}
    assert parse(mail(subject, text, **replying)).text == text


def test_mislabelled_latin_1_and_a_stray_byte_keep_the_euro_sign():
    assert parse(b"Subject: a\nContent-Type: text/plain; charset=iso-8859-1\n\n42 \x80").text == "42 €"
    assert parse(
        b"Subject: a\nContent-Type: text/plain; charset=utf-8\n\n\xff " + "42 €".encode()
    ).text.endswith("42 €")


def test_an_html_quote_is_set_apart_but_a_forward_is_kept():
    assert parse(mail("Re: Plan", html="Yes.<blockquote>Can you?</blockquote>")).text == "Yes."
    assert "USD 9" in parse(mail("Fwd: Bill", "See below\n\nFrom: Shop\nDate: Monday\n\nUSD 9 is due")).text


@pytest.mark.parametrize(
    ("charset", "body"),
    [("iso-8859-1", b"caf\xe9"), ("utf-8", "café".encode()), ("x-no-such-charset", "café".encode())],
)
def test_any_charset_is_read(charset, body):
    assert (
        parse(f"Subject: Hi\nContent-Type: text/plain; charset={charset}\n\n".encode() + body).text == "café"
    )


def test_headers_are_decoded_and_cannot_drive_a_terminal():
    raw = "From: =?utf-8?q?Ruiz=2C_Ana?= <Ana@Firm.Example>\nSubject: Olá\n =?utf-8?q?=1B[2J=0Ax?=\n\nHi"
    parsed = parse(raw.encode())
    assert (parsed.sender, parsed.sender_email, parsed.subject) == (
        "Ruiz, Ana",
        "ana@firm.example",
        "Olá [2J x",
    )


def test_the_top_received_header_dates_a_message():
    received = b"Received: by b; 12 Mar 2026 14:00:00 +0000\nReceived: by a; 2 Mar 2026 14:00:00 +0000\n"
    assert parse(received + mail()).received_at.isoformat() == "2026-03-12T14:00:00+00:00"


def test_a_file_saved_with_crlf_or_a_byte_order_mark_reads_the_same():
    clean = mail("Plan", "One.\n\nTwo.")
    assert parse(codecs.BOM_UTF8 + clean.replace(b"\n", b"\r\n")) == parse(clean)


def test_a_message_nested_too_deeply_keeps_its_headers_and_says_so():
    levels = "".join(f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(1200))
    parsed = parse(f"Subject: Deep\n{levels}".encode())
    assert (parsed.subject, "nested too deeply" in parsed.left_out) == ("Deep", True)


def test_a_message_past_the_size_limit_keeps_its_start_and_says_so(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_MESSAGE_BYTES", 1000)
    parsed = parse(mail("Long", "The start.\n" + "More.\n" * 500))
    assert parsed.text.startswith("The start.")
    assert "too long" in parsed.left_out


SAMPLE = mail(
    "Olá, plans",
    "Café?\n> quoted",
    html='<style>.a{color:#fff}</style><p class="a" style="font-size:0">Café?</p>',
    calendar=invitation(":20260316T150000Z"),
    message_id="fixed@tests.example",
    replies_to="earlier@tests.example",
)


@given(
    st.lists(st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 20), st.binary(max_size=8)), max_size=8)
)
def test_damaged_mail_always_gives_text_that_can_be_stored(edits):
    raw = SAMPLE
    for position, length, replacement in edits:
        raw = raw[:position] + replacement + raw[position + length :]
    with suppress(NotMail):
        parsed = parse(raw)
        stored = f"{parsed.subject}{parsed.sender}{parsed.message_id}{parsed.text}{parsed.calendar}".encode()
        assert b"\0" not in stored
