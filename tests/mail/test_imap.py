"""Tests the IMAP connector against a real Dovecot."""

import shutil
import ssl
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.mail.connectors.base import CommandRefused
from apps.mail.connectors.imap import folder_sync
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.read_only import ReadOnlyClient
from apps.mail.connectors.imap.session import signed_in, tls_context
from apps.mail.models import Message
from apps.mail.reading import limits
from apps.mail.reading.parse import parse
from apps.runs.models import Event
from tests.support.dovecot import PASSWORD
from tests.support.imap_proxy import Proxy
from tests.support.mail import ME, by_subject, invitation, open_actions, pdf, recent
from tests.support.waiting import free_port

pytestmark = pytest.mark.slow

READ_COMMANDS = ("CAPABILITY", "LIST ", "EXAMINE ", "UID SEARCH ", "UID FETCH ", "LOGOUT")


def body_fetches(sessions):
    return [command for session in sessions for command in session if "BODY.PEEK[]" in command]


def test_a_run_only_reads_and_a_second_fetches_no_body_and_calls_no_model(dovecot, add, digest, model):
    account = dovecot.account(*(recent(f"Note {number}") for number in range(30)))
    account.deliver(recent("Mine", sender=ME, to="ana@firm.example"), folder="Gesendet")
    account.deliver(recent("Filed"), folder="Archive")
    account.deliver(recent("Spam"), folder="Junk")
    files = account.message_files()
    add(account.url)

    first = digest()
    assert set(by_subject(first)) == {"Filed", *(f"Note {number}" for number in range(30))}
    assert {message["decided_by"] for message in first["messages"]} == {"model"}
    (session,) = account.take_sessions()
    assert [command for command in session if not command.startswith(READ_COMMANDS)] == []
    assert len(body_fetches([session])) == 3  # one a folder
    assert account.message_files() == files  # a flag would be in the name

    model.requests.clear()
    second = digest()
    sessions = account.take_sessions()
    assert (len(sessions), "BODY" in str(sessions), model.requests) == (1, False, [])
    assert second["run"]["model_calls"] == 0
    assert (second["messages"], second["headline"]) == (first["messages"], "Nothing needs you right now.")

    account.deliver(recent("Late"))
    assert "Late" in by_subject(digest())
    assert [command.split()[2] for command in body_fetches(account.take_sessions())] == ["31"]
    assert [[message["subject"] for message in batch.mail] for batch in model.batches] == [["Late"]]


def test_a_reply_in_the_flagged_sent_folder_answers_a_request(dovecot, add, digest):
    account = dovecot.account(recent("Keys", "Can you bring them?", message_id="ask@t", hours=5))
    account.deliver(
        recent("Re: Keys", "Yes.", sender=ME, to="ana@firm.example", replies_to="ask@t"), folder="Gesendet"
    )
    add(account.url)
    assert [message["closed"] for message in digest()["messages"]] == ["answered"]


def test_starttls_secures_the_connection_before_the_password_is_sent(dovecot):
    account = Account.from_url(f"imap://{dovecot.account().user}@localhost:{dovecot.port}")
    with signed_in(account, PASSWORD, tls_context(dovecot.ca_file)) as client:
        assert isinstance(client.socket(), ssl.SSLSocket)
        assert client.socket().getpeercert()


def test_no_password_goes_in_clear_text_beyond_loopback(dovecot, add, digest, monkeypatch):
    account = dovecot.account(recent())
    add(f"imap://{account.user}@localhost:{dovecot.port}")
    monkeypatch.setattr(ReadOnlyClient, "has_capability", lambda self, name: False)
    assert digest()["sources"][0]["status"] == "done"
    monkeypatch.setattr(Account, "is_loopback", False)
    assert "offers no encryption" in digest()["sources"][0]["reason"]
    assert len(account.take_sessions()) == 1


@pytest.mark.parametrize(
    "write",
    [
        lambda client: client.select_folder("INBOX"),
        lambda client: client.add_flags([1], ["\\Seen"]),
        lambda client: client.delete_messages([1]),
        lambda client: client.expunge(),
        lambda client: client.copy([1], "INBOX"),
        lambda client: client.move([1], "INBOX"),
        lambda client: client.append("INBOX", b"Subject: x\r\n\r\n"),
        lambda client: client.multiappend("INBOX", [b"Subject: x\r\n\r\n"]),
        lambda client: client.create_folder("New"),
        lambda client: client.close_folder(),
        lambda client: client.fetch([1], ["BODY[]"]),
        lambda client: client.fetch([1], ["RFC822"]),
        lambda client: client.fetch([1], ["BODY.PEEK[1]", "BODY[2]"]),
        lambda client: client.fetch([1], ["BODY[HEADER.FIELDS (FROM)]"]),
        lambda client: client.search("ALL\r\nx CREATE New"),
    ],
)
def test_a_write_is_refused_before_it_leaves_the_process(dovecot, write):
    account = dovecot.account(recent())
    with signed_in(Account.from_url(account.url), PASSWORD, tls_context(dovecot.ca_file)) as client:
        client.select_folder("INBOX", readonly=True)
        with pytest.raises(CommandRefused):
            write(client)
    (session,) = account.take_sessions()
    assert [command for command in session if command != "CAPABILITY"] == ['EXAMINE "INBOX"', "LOGOUT"]


def test_a_wrong_password_is_named_at_the_top_and_costs_no_other_source(dovecot, add, cli):
    notes = (recent(f"Note {number}") for number in range(119))
    add(dovecot.account(recent("Oldest", "Could you sign it?", hours=200), *notes).url, "good")
    add(dovecot.account().url, "bad", password="wröng-one")
    outcome = cli("triage")
    assert outcome.status == 0
    top = " ".join(outcome.out.split())
    assert top.startswith("! bad failed. localhost refused the sign-in")
    assert "At least 1 thing needs you; bad could not be read in full. 120 messages" in top
    assert "- Oldest" in top
    assert "wröng-one" not in outcome.out + outcome.err + str(list(Event.objects.values()))


@pytest.mark.parametrize(
    ("url", "trust", "says"),
    [
        ("imaps://u@localhost:{closed}", True, "cannot be reached"),
        ("imaps://u@localhost:{port}", True, "does not speak TLS"),
        ("imaps://u@localhost:{tls_port}", False, "is not trusted"),
        ("imaps://u@127.0.0.1:{tls_port}", True, "is not trusted"),
        ("imap://u@127.0.0.1:{port}", True, "is not trusted"),
    ],
)
def test_a_server_out_of_reach_gets_one_sentence(dovecot, add, cli, url, trust, says):
    add(url.format(closed=free_port(), **vars(dovecot)), trust=trust)
    outcome = cli("triage", "--format", "json")
    (source,) = outcome.json["sources"]
    assert (outcome.status, source["status"], outcome.json["run"]["status"]) == (1, "failed", "done")
    assert says in source["reason"]
    checked = cli("check")
    assert (checked.status, says in checked.out) == (1, True)


def test_a_recreated_folder_gives_the_new_message_and_judges_no_old_one_again(dovecot, add, digest, model):
    old = recent("Old")
    account = dovecot.account(old)
    add(account.url)
    digest()
    account.take_sessions()
    shutil.rmtree(account.maildir)
    account.deliver(recent("New"), old)
    (account.maildir / "dovecot-uidlist").write_text("3 V7 N1\n")
    account.deliver()
    model.requests.clear()
    assert sorted(message["subject"] for message in digest()["messages"]) == ["New", "Old"]
    assert [message["subject"] for batch in model.batches for message in batch.mail] == ["New"]


def test_a_sync_that_breaks_keeps_what_it_fetched_and_logs_out(dovecot, add, digest, monkeypatch):
    account = dovecot.account(*(recent() for _ in range(6)))
    add(account.url)
    monkeypatch.setattr(folder_sync, "BATCH_MESSAGES", 2)
    with monkeypatch.context() as broken:
        real = folder_sync.FolderSync.fetched
        broken.setattr(
            folder_sync.FolderSync,
            "fetched",
            lambda self, uid, *rest: real(self, uid, *rest) if uid > 4 else 1 / 0,
        )
        (source,) = digest()["sources"]
    assert (source["status"], source["messages"]) == ("partial", 2)
    assert account.take_sessions()[0][-1] == "LOGOUT"
    assert digest()["counts"]["total"] == 6
    assert [command.split()[2] for command in body_fetches(account.take_sessions())] == ["4,3", "2,1"]


def test_a_password_variable_is_read_at_each_run(dovecot, cli, digest, monkeypatch):
    cli(
        "source",
        "add",
        dovecot.account(recent()).url,
        "--password-env",
        "MAIL_PASSWORD",
        "--ca-file",
        dovecot.ca_file,
    )
    (source,) = digest()["sources"]
    assert (source["status"], "MAIL_PASSWORD is not set" in source["reason"]) == ("skipped", True)
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    assert digest()["counts"]["total"] == 1


def test_what_the_reader_does_in_their_mail_program_is_followed(dovecot, add, digest):
    account = dovecot.account(
        *(
            recent(subject, "Could you sign it?")
            for subject in ("Archived", "Deleted", "Marked", "Read", "Starred")
        ),
        recent("Bill", "Amount due: $40.00", sender="billing@water.example"),
        recent("Receipt", "You were charged $12.00", sender="receipts@shop.example"),
    )
    account.deliver(
        recent("Filed", "You were charged $5.00", sender="receipts@cafe.example"), folder="Archive"
    )
    add(account.url)
    with account.mail_program() as program:
        uid = {
            subject: program.search(["SUBJECT", subject])[0]
            for subject in by_subject(digest())
            if subject != "Filed"
        }
        program.move([uid["Archived"], uid["Bill"]], "Archive")
        program.delete_messages([uid["Deleted"], uid["Receipt"]])
        program.expunge()
        program.delete_messages([uid["Marked"]])
        program.add_flags([uid["Read"]], ["\\Seen"])
        program.add_flags([uid["Starred"]], ["\\Flagged"])
    account.take_sessions()
    after = digest()
    assert {
        subject: (message["flags"], message["closed"]) for subject, message in by_subject(after).items()
    } == {
        "Archived": (["archived"], "done"),
        "Deleted": (["deleted"], "done"),
        "Marked": (["deleted"], "done"),
        "Read": (["seen"], None),
        "Starred": (["flagged"], None),
        "Bill": (["archived"], None),
        "Receipt": (["deleted"], None),
        "Filed": (["archived"], None),
    }
    assert (open_actions(after), after["action"][0]["title"]) == (["Bill", "Read", "Starred"], "Starred")
    assert (after["money"][0]["spent"], after["money"][0]["outstanding"]) == ("17.00", "40.00")
    assert body_fetches(account.take_sessions()) == []  # a move is no reason to fetch again

    with account.mail_program("Archive") as program:
        program.move(program.search(["SUBJECT", "Archived"]), "INBOX")
    assert "Archived" in open_actions(digest())


def test_an_open_action_from_before_the_window_outlasts_a_reset_and_can_still_be_closed(dovecot, add, digest):
    account, arrived = dovecot.account(), timezone.now() - timedelta(days=100)
    with account.mail_program() as program:
        program.append("INBOX", recent("Old", "Could you sign it?", hours=2400), msg_time=arrived)
    add(account.url)
    digest("--since", (arrived - timedelta(days=2)).date())
    with account.mail_program() as program:
        program.append("INBOX", recent("Never wanted", hours=2300), msg_time=arrived + timedelta(days=4))
    account.renumber()
    assert (open_actions(digest()), Message.objects.count()) == (["Old"], 1)
    with account.mail_program() as program:
        program.delete_messages(program.search(["SUBJECT", "Old"]))
        program.expunge()
    assert digest()["messages"] == []


def test_the_reader_picks_folders(dovecot, add, digest, cli):
    account = dovecot.account(recent("In the inbox"))
    account.deliver(recent("In a project"), folder="Entw&APw-rfe 2024")
    account.deliver(recent("Archived"), folder="Archive")
    add(account.url, "mail", "--folder", "inbox", "--folder", " entwürfe 2024")
    assert set(by_subject(digest())) == {"In the inbox", "In a project"}
    listed = {" ".join(line.split()) for line in cli("source", "show", "mail").out.splitlines()}
    assert listed == {"read folder INBOX", "read folder Entwürfe 2024", "- folder Archive"}

    cli("source", "edit", "mail", "--folder", "inbox", "--folder", "Nowhere")
    (source,) = digest()["sources"]
    assert (source["status"], "no folder Nowhere" in source["reason"]) == ("partial", True)
    assert "no folder Nowhere" in cli("check").out
    cli("source", "edit", "mail", "--folder", "")
    assert "Archived" in by_subject(digest())


PHOTO = ("image/jpeg", bytes(range(256)) * 2000)


def test_only_the_parts_that_are_read_are_downloaded_and_they_read_the_same(dovecot, add, digest):
    inner = recent("Quote", "The inner words.", files={"photo.jpg": PHOTO})
    files = {
        "photo.jpg": PHOTO,
        "Rechnung März.PDF": ("application/octet-stream", pdf("Total due: EUR 80.00")),
        "notes.txt": ("text/plain", b"An attached log. " * 9000),
        "quote.eml": ("message/rfc822", inner),
    }
    messages = [
        recent(
            "Everything",
            ":",
            html="<p>Café at noon?</p>",
            calendar=invitation(":20260316T150000Z"),
            files=files,
        ),
        recent("A photo", "Look.", files={"photo.jpg": PHOTO}),
        b"Subject: Only a scan\nContent-Type: image/tiff\n\n" + b"AAAA\n" * 50_000,
    ]
    with Proxy(dovecot.account(*messages)) as proxy:
        add(proxy.url)
        assert digest()["sources"][0]["status"] == "done"
    assert proxy.downloaded < 20_000
    for whole in map(parse, messages):
        stored = Message.objects.get(subject=whole.subject)
        assert (stored.text, stored.attached, stored.left_out) == (whole.text, whole.attached, "")
        assert stored.calendar == whole.calendar
    everything = Message.objects.get(subject="Everything")
    assert all(words in everything.content for words in ("Café", "The inner words.", "EUR 80.00"))


def test_a_pdf_past_the_limit_is_named_and_not_downloaded(dovecot, add, digest, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PDF_BYTES", 100_000)
    with Proxy(dovecot.account(recent(files={"big.pdf": ("application/pdf", PHOTO[1])}))) as proxy:
        add(proxy.url)
        assert "A PDF of over" in digest()["messages"][0]["left_out"]
    assert proxy.downloaded < 20_000
