"""Tests what bounces, auto-replies, read receipts and lists do to open items."""

import pytest

from apps.people.models import Correspondent
from tests.support.mail import ME, NOW, by_subject, days_ago, mail, open_actions

ANA, DAEMON, LIST = "ana@firm.example", "MAILER-DAEMON@mx.reader.example", "choir@lists.example"
ASK = "Could you sign the lease?"
INVOICE = mail(
    "Invoice 12",
    "Amount due: $300.00. Could you pay it by Friday?",
    sender=ME,
    to=ANA,
    message_id="bill@t",
    at=days_ago(2),
)
POST = {"List-Id": "<choir.lists.example>", "List-Post": f"<mailto:{LIST}>"}


def report(subject, kind, fields, *, sender=DAEMON, to=ME, about="bill@t", returned=b""):
    head = mail(subject, sender=sender, to=to, replies_to=about).partition(b"Content-Type")[0]
    parts = [
        b"\nThis is the mail system.",
        f"Content-Type: message/{kind}\n\n{fields}\n".encode(),
        b"Content-Type: image/png\n\nicon",
        *[b"Content-Type: message/rfc822\n\n" + returned] * bool(returned),
    ]
    body = b"".join(b"\n--b\n" + part for part in parts)
    return (
        head
        + f"Content-Type: multipart/report; report-type={kind}; boundary=b\n".encode()
        + body
        + b"\n--b--\n"
    )


def status(**actions):
    blocks = (
        f"Final-Recipient: rfc822; {name}@firm.example\nAction: {action}" for name, action in actions.items()
    )
    return "\n\n".join(["Reporting-MTA: dns; mx.reader.example", *blocks])


@pytest.fixture
def read(dovecot, add, digest, cli):
    """Goes over IMAP, which fetches a report's parts one by one."""

    def read(*messages):
        add(dovecot.account(*messages).url)
        return digest("--now", NOW.isoformat(), "--me", ME)

    return read


@pytest.mark.parametrize(
    "bounce",
    [
        report("Zustellfehler", "delivery-status", status(ben="delivered", ana="failed"), returned=INVOICE),
        mail(
            "Failure notice",
            "It failed.\n\nSubject: Invoice 12",
            sender=DAEMON,
            headers={"X-Failed-Recipients": ANA},
        ),
        mail(
            "Undeliverable: Invoice 12",
            f"Your message\n\nTo: ben@firm.example; {ANA}\nSubject: Invoice 12\n\ndid not reach:\n"
            f"\n{ANA} is unknown",
            sender="postmaster@firm.example",
        ),
        mail(
            "failure notice",
            f"I gave up.\n\n<{ANA}>: unknown\n\nSubject: Invoice 12\n\nSorry for the delay.",
            sender=DAEMON,
        ),
    ],
    ids=["report", "header", "prose", "qmail"],
)
def test_a_bounce_is_an_action_that_names_the_recipient_and_the_request_waits(read, bounce):
    digest = read(INVOICE, bounce)
    (card,) = digest["action"]
    assert (card["text"], card["deadline"]) == (f"Your message did not reach {ANA}: “Invoice 12”.", None)
    assert ([sent["subject"] for sent in digest["waiting"]], digest["money"]) == (["Invoice 12"], [])


def test_a_delay_is_no_action_and_no_answer(read):
    digest = read(
        INVOICE, report("Undelivered mail", "delivery-status", status(ana="delayed"), returned=INVOICE)
    )
    assert ([m["bucket"] for m in digest["messages"]], len(digest["waiting"])) == (["fyi"], 1)


def own(subject, text="Thank you.", **parts):
    return mail(subject, text, sender=ME, to=ANA, replies_to="ask@t", **parts)


@pytest.mark.parametrize(
    "automatic",
    [
        report(
            "Lease", "disposition-notification", "Disposition: displayed", sender=ME, to=ANA, about="ask@t"
        ),
        own("Gelesen: Lease", "Ihre Nachricht „Lease“ wurde gelesen."),
        own("Re: Lease", headers={"Auto-Submitted": "auto-generated"}),
        own(
            "Re: Lease", "I am out of the office until May. I will reply when I am back.", at=days_ago(0.999)
        ),
    ],
    ids=["receipt", "receipt by its subject", "generated", "unmarked"],
)
def test_the_readers_automatic_mail_answers_nothing(read, automatic):
    digest = read(mail("Lease", ASK, message_id="ask@t", at=days_ago(1)), automatic)
    assert (open_actions(digest), digest["promised"]) == (["Lease"], [])


def test_a_read_receipt_from_them_ends_no_wait(read):
    receipt = report("Invoice 12", "disposition-notification", "Disposition: displayed", sender=ANA)
    assert len(read(INVOICE, receipt)["waiting"]) == 1


@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        (f"Choir <{LIST}>", {"X-Original-From": f"Robin <{ME}>"}),
        (f"Robin Lee via Choir <{LIST}>", {"Reply-To": f"Robin Lee <{ME}>"}),
        (f"Robin Lee via Choir <{LIST}>", {"Reply-To": LIST, "Cc": f"Robin Lee <{ME}>"}),
        (f'"Robin Lee" (via choir Mailing List) <{LIST}>', {"Reply-To": ME}),
        ("Robin via lists.example <robin=reader.example@lists.example>", {}),
    ],
)
def test_the_readers_post_through_a_list_is_theirs(inbox, triage, sender, headers):
    inbox.add(
        "Hall",
        "Robin, could you book the hall?",
        headers=POST | {"Cc": LIST},
        message_id="hall@t",
        at=days_ago(1),
    )
    inbox.add(
        "Re: Hall", "It is booked.", sender=sender, to=LIST, headers=POST | headers, replies_to="hall@t"
    )
    assert [(m["subject"], m["closed"]) for m in triage()["messages"]] == [("Hall", "answered")]


def test_a_claim_to_send_for_someone_lends_no_trust(inbox, triage):
    forged = POST | {"X-Original-From": ME}
    failed = {"Authentication-Results": "mx; dmarc=fail"}
    inbox.add("Forged", sender=f"Robin via Choir <{LIST}>", to=LIST, headers=forged | failed)
    inbox.add(
        "Shared",
        sender="Robin Lee via Files <no-reply@files.example>",
        headers={"Reply-To": f"Robin Lee <{ME}>"},
    )
    inbox.add("Posing", sender="thief@evil.example", headers=POST | {"X-Original-From": ANA})
    inbox.add("Befriending", sender=LIST, to="friend@evil.example", headers=forged)
    found = by_subject(triage())
    assert (set(found), found["Posing"]["sender_email"]) == (
        {"Forged", "Shared", "Posing"},
        "thief@evil.example",
    )
    assert not Correspondent.objects.filter(key="friend@evil.example").exists()


def test_mail_that_only_looks_automatic_is_read_as_usual(read):
    attached = report("Ben", "delivery-status", status(ben="failed"), sender=ANA).replace(
        b"/report", b"/mixed"
    )
    digest = read(
        mail("Hosting", "Amount due: $240.00 by March 20, 2026.", sender="postmaster@mg.host.example"),
        attached.replace(b"This is the mail system.", b"Could you send me his right address?"),
        mail("Read: the new terms", "Could you sign them today?", replies_to="other@t"),
        mail("Lease", ASK, message_id="ask@t", at=days_ago(1)),
        own("Re: Lease", "Thanks for your email. It is signed. I'm away next week."),
    )
    assert open_actions(digest) == ["Ben", "Hosting", "Read: the new terms"]
    assert by_subject(digest)["Ben"]["summary"] == "Could you send me his right address?"
