"""Against a real Dovecot."""

import io
import shutil
import ssl
from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.models import Preferences
from apps.mail.connectors.imap import connector
from apps.mail.connectors.imap.account import Account
from apps.mail.connectors.imap.gate import CommandRefused, ReadOnlyClient
from apps.mail.connectors.imap.session import signed_in
from apps.mail.models import Source
from apps.runs.models import Event
from tests.support.dovecot import PASSWORD
from tests.support.mail import ME, by_subject, mail
from tests.support.waiting import free_port

READ_COMMANDS = ("CAPABILITY", "LIST ", "EXAMINE ", "UID SEARCH ", "UID FETCH ", "LOGOUT")


def recent(*arguments, hours=2, **parts):
    return mail(*arguments, at=timezone.now() - timedelta(hours=hours), **parts)


@pytest.fixture
def add(cli, dovecot, monkeypatch):
    def add_source(url, name="mail", password=PASSWORD, trust=True):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{password}\n"))
        outcome = cli(
            "source", "add", url, "--name", name, *(["--ca-file", dovecot.ca_file] if trust else [])
        )
        assert outcome.status == 0, outcome.err

    return add_source


@pytest.fixture
def digest(cli):
    return lambda: cli("triage", "--format", "json").json


def body_fetches(sessions):
    return [command for session in sessions for command in session if "BODY" in command]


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
    assert all("BODY.PEEK[]" in command for command in body_fetches([session]))
    assert account.message_files() == files  # a flag would be in the name

    model.requests.clear()
    second = digest()
    sessions = account.take_sessions()
    assert (len(sessions), body_fetches(sessions), model.requests) == (1, [], [])
    assert second["run"]["model_calls"] == 0
    assert (second["messages"], second["headline"]) == (first["messages"], "Here is your morning.")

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
    with signed_in(account, PASSWORD, str(dovecot.ca_file)) as client:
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
        lambda client: client.search("ALL\r\nx CREATE New"),
    ],
)
def test_a_write_is_refused_before_it_leaves_the_process(dovecot, write):
    account = dovecot.account(recent())
    with signed_in(Account.from_url(account.url), PASSWORD, str(dovecot.ca_file)) as client:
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
    assert top.startswith("At least 1 thing needs you; bad could not be read in full. 120 messages")
    assert "! bad failed. localhost refused the sign-in" in top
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
    monkeypatch.setattr(connector, "BATCH_MESSAGES", 2)
    with monkeypatch.context() as broken:
        real = connector.as_fetched
        broken.setattr(
            connector, "as_fetched", lambda folder, uid, *rest: real(folder, uid, *rest) if uid > 4 else 1 / 0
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


def test_a_known_providers_address_is_enough(cli):
    assert cli("source", "add", " Robin@Gmail.com ", "--password-env", "UNSET").status == 0
    assert Source.objects.values_list("name", "target").get() == (
        "robin@gmail.com",
        "imaps://robin@gmail.com@imap.gmail.com:993",
    )
    assert Preferences.load().own_addresses == {"robin@gmail.com"}
