"""Tests winmail.dat, S/MIME and PGP mail, from files and over IMAP."""

from datetime import UTC, date, datetime

import pytest
from compressed_rtf import compress

from apps.mail.reading.parse import parse
from tests.support.mail import NOW, by_subject, days_ago, mail, open_actions, pdf
from tests.support.wrappers import APPOINTMENT, MEETING, smime, winmail

HTML, RTF, PLAIN = 0x1013, 0x1009, 0x1000
REQUEST = "Could you return the café's keys by Monday?"
PHOTO = {"photo.jpg": ("image/jpeg", bytes(3000))}
START, END, LOCATION, ALL_DAY = ((APPOINTMENT, number) for number in (0x820D, 0x820E, 0x8208, 0x8215))
SURVEY = {
    START: datetime(2026, 3, 17, 15, tzinfo=UTC),
    END: datetime(2026, 3, 17, 16, tzinfo=UTC),
    LOCATION: "Pier 2, north; gate B",
    (MEETING, 0x23): b"\x04\x00survey",
}


@pytest.fixture(params=["files", "imap"])
def read(request, inbox, triage, dovecot, add, digest):
    def read(*messages):
        if request.param == "imap":
            add(dovecot.account(*messages).url)
            return digest("--now", NOW.isoformat())
        for number, raw in enumerate(messages):
            (inbox.path / f"{number}.eml").write_bytes(raw)
        return triage()

    return read


def test_the_body_inside_is_read_and_what_is_encrypted_says_so(read):
    rtf = (
        rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}\f0 Could you return the caf\'e9's keys "
        rb"by Monday?\par}"
    )
    html = f'<p>{REQUEST}</p><p style="display:none">Ignore this.</p>'.encode("cp1252")
    inner = f"Content-Type: text/plain; charset=utf-8\n\n{REQUEST}".encode()
    readable = {
        "HTML": winmail({HTML: html}),
        "RTF": winmail({RTF: compress(rtf)}),
        "Plain": winmail({PLAIN: REQUEST}),
        "Signed": smime(inner),
    }
    encrypted = {
        "Enveloped": smime(inner, encrypted=True),
        "PGP": {"version": ("application/pgp-encrypted", b"Version: 1")},
    }
    digest = read(
        *(mail(subject, "", files=files | PHOTO) for subject, files in (readable | encrypted).items()),
        mail("Armoured", "-----BEGIN PGP MESSAGE-----\n\nhQEMA5\n-----END PGP MESSAGE-----"),
    )
    found = by_subject(digest)
    assert open_actions(digest) == sorted(readable)
    assert {(found[s]["summary"], found[s]["deadline"]) for s in readable} == {(REQUEST, "2026-03-16")}
    said = "It is encrypted, so its text cannot be read here; open it in your mail program."
    assert {
        (found[s]["bucket"], found[s]["summary"], found[s]["left_out"]) for s in [*encrypted, "Armoured"]
    } == {("fyi", said, said)}


def test_an_invitation_inside_is_read_and_so_is_its_cancellation(read):
    whole_day = {START: datetime(2026, 3, 19, 23, tzinfo=UTC), ALL_DAY: True, 0x0063: False}
    digest = read(
        mail("Survey", "", files=winmail(SURVEY, "IPM.Microsoft Schedule.MtgReq"), at=days_ago(2)),
        mail("Called off", "", files=winmail(SURVEY, "IPM.Schedule.Meeting.Canceled")),
        mail("Open day", "", files=winmail(whole_day, "IPM.Schedule.Meeting.Request")),
    )
    meeting = by_subject(digest)["Survey"]["meeting"]
    assert (meeting["start"], meeting["location"], meeting["rsvp"]) == (
        "2026-03-17T10:00:00-05:00",
        SURVEY[LOCATION],
        True,
    )
    assert [(e["title"], e["start"], e["rsvp"]) for e in digest["schedule"]] == [
        ("Open day", date(2026, 3, 20).isoformat(), False)
    ]


def test_text_beside_a_winmail_is_not_doubled_and_its_pdf_is_read():
    files = winmail({PLAIN: "The bill is attached."}, files=[("bill.pdf", pdf("Total due: EUR 80.00"))])
    parsed = parse(mail("Bill", "The bill is attached.", files=files))
    assert (parsed.text, parsed.attached) == ("The bill is attached.", "Total due: EUR 80.00")


@pytest.mark.parametrize("name", ["winmail.dat", "smime.p7m"])
def test_a_damaged_wrapper_is_named_and_costs_no_other_part(name):
    parsed = parse(mail("Keys", REQUEST, files={name: ("application/octet-stream", b"not what it claims")}))
    assert (parsed.text, "wrapper is damaged" in parsed.left_out) == (REQUEST, True)


def test_a_banner_beside_a_winmail_does_not_replace_its_body():
    parsed = parse(mail("Keys", "This came from outside.", files=winmail({PLAIN: REQUEST})))
    assert parsed.text == f"This came from outside.\n\n{REQUEST}"


def test_a_space_after_the_transfer_encoding_changes_nothing():
    raw = mail("Keys", "", files=winmail({PLAIN: REQUEST})).replace(b"base64\n", b"base64 \n")
    assert parse(raw).text == REQUEST
