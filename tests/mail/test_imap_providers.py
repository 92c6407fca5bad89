"""Tests IMAP set-up, OAuth and TLS for the well-known providers, against stand-ins only."""

import io
from dataclasses import replace

import pytest
import truststore

from apps.core.models import Preferences
from apps.mail.connectors.imap import connector, providers
from apps.mail.connectors.imap.session import tls_context
from apps.mail.models import Message, Source
from apps.runs.models import Event
from tests.support.dovecot import PASSWORD
from tests.support.imap_proxy import Proxy, uids_in
from tests.support.mail import ME, by_subject, open_actions, recent
from tests.support.microsoft import SignInService
from tests.support.scheduled_triage import scheduled_run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("typed", "target"),
    [
        ([" Robin@Gmail.com "], "imaps://robin@gmail.com@imap.gmail.com:993"),
        (["robin @ gmail.com"], "imaps://robin@gmail.com@imap.gmail.com:993"),
        (["Robin Lee <robin@gmail.com>"], "imaps://robin@gmail.com@imap.gmail.com:993"),
        (["IMAPS://Robin@Gmail.com@IMAP.gmail.com"], "imaps://robin@gmail.com@imap.gmail.com:993"),
        (["robin@me.com"], "imaps://robin@me.com@imap.mail.me.com:993"),
        (["robin@fastmail.fm"], "imaps://robin@fastmail.fm@imap.fastmail.com:993"),
        (["robin@yahoo.co.uk"], "imaps://robin@yahoo.co.uk@imap.mail.yahoo.com:993"),
        (["robin@proton.me"], "imap://robin@proton.me@127.0.0.1:1143"),
        (["robin@firm.example", "--provider", "Gmail"], "imaps://robin@firm.example@imap.gmail.com:993"),
    ],
)
def test_an_address_is_enough_however_it_is_typed(cli, typed, target):
    assert cli("source", "add", *typed, "--password-env", "UNSET").status == 0
    source = Source.objects.get()
    assert (source.target, {source.name}) == (target, Preferences.load().own_addresses)


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        (["robin@firm.example"], "is not known"),
        (["robin@hotmail.co.uk"], "needs the client id"),
        (["robin@outlook.com", "--client-id", "my app"], "needs the client id"),
        (["robin@gmail.com"], "No password was given"),
        (["hey", "--ca-file", "x.pem"], "has no ca file"),
    ],
)
def test_what_is_missing_is_named_and_nothing_is_added(cli, monkeypatch, typed, says):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    outcome = cli("source", "add", *typed)
    assert (outcome.status, says in outcome.err, Source.objects.count()) == (2, True, 0)


def test_gmail(dovecot, add, digest, model):
    account = dovecot.account()
    messages = {
        101: recent("Lease", "Could you sign it?"),
        102: recent(
            "One more thing", "And the key is under the mat."
        ),  # in the lease's thread, by Gmail alone
        103: recent("Sale", "Why wait?", sender="Shop <hello@shop.example>"),
        104: recent("Archived", "Could you call?"),
        105: recent("Mine", sender=ME, to="ana@firm.example"),
        106: recent("Half written", sender=ME, to="ana@firm.example"),
    }
    folders = {"INBOX": [101, 102, 103], "Gesendet": [105], "Alles": list(messages)}
    inbox = '"\\\\Inbox" 2024'
    labels = {101: inbox, 102: inbox, 103: inbox, 105: "\\Sent", 106: '"\\\\Draft"'}
    with account.mail_program() as program:
        for folder, gmail_ids in folders.items():
            program.create_folder(folder) if folder != "INBOX" else None
            for gmail_id in gmail_ids:
                program.append(folder, messages[gmail_id])

    def describe(folder, uid):
        number = folders[folder][uid - 1]
        return (
            2**63 + number,
            101 if number == 102 else number,
            labels.get(number, "") if folder == "Alles" else "",
        )

    with Proxy(account) as proxy:
        proxy.as_gmail(describe, {"primary": [1, 2], "promotions": [3]})
        add(proxy.url, password=f" {PASSWORD[:4]} {PASSWORD[4:8]} {PASSWORD[8:]}")
        found = by_subject(digest())
        assert set(found) == {"Lease", "One more thing", "Sale", "Archived"}
        assert Message.objects.count() == 5
        assert sum(len(uids_in(command)) for command in proxy.commands if "BODY.PEEK[]" in command) == 5
        assert (
            found["Lease"]["link"]
            == f"https://mail.google.com/mail/u/?authuser={account.user}#all/8000000000000065"
        )
        assert found["Lease"]["thread"] == found["One more thing"]["thread"] != found["Sale"]["thread"]
        assert (found["Lease"]["closed"], found["Archived"]["closed"]) == (None, "done")
        shown = {
            message["subject"]: message.get("filed_in") for batch in model.batches for message in batch.mail
        }
        assert shown["Sale"] == "Gmail's Promotions"
        assert not Message.objects.get(subject="Sale").traits.surely_action

        with account.mail_program() as program:
            program.delete_messages([1])
            program.expunge()
        del labels[101]
        assert by_subject(digest())["Lease"]["flags"] == ["archived"]


def test_gmail_without_an_app_password_says_where_to_get_one(dovecot, add, cli):
    with Proxy(dovecot.account()) as proxy:
        proxy.capabilities = " X-GM-EXT-1"
        refusal = ["NO [ALERT] Application-specific password required"]
        proxy.on_command = lambda command: refusal if "LOGIN" in command else command
        add(proxy.url)
        assert "myaccount.google.com/apppasswords" in cli("check").out


def test_icloud_is_tried_with_the_part_before_the_at_sign_and_that_is_remembered(
    dovecot, add, digest, monkeypatch
):
    with Proxy(dovecot.account(recent())) as proxy:
        here = replace(providers.ICLOUD, host="127.0.0.1", port=proxy.server_address[1])
        monkeypatch.setitem(providers.PROVIDERS, "icloud", here)
        monkeypatch.setattr(connector, "ICLOUD", here)
        proxy.on_command = lambda command: ["NO [AUTHENTICATIONFAILED]"] if "@icloud" in command else command
        add(proxy.url.replace("@", "@icloud.com@"))
        assert [digest()["sources"][0]["status"] for _ in range(2)] == ["done", "done"]
        assert len(proxy.sent("LOGIN")) == 3


def test_a_new_password_is_stored_by_login(dovecot, add, cli, monkeypatch):
    add(dovecot.account().url, password="old")
    assert cli("check").status == 1
    monkeypatch.setattr("sys.stdin", io.StringIO(PASSWORD))
    assert [cli("source", "login", "MAIL").status, cli("check").status] == [0, 0]


@pytest.fixture
def microsoft(dovecot):
    account = dovecot.account(recent("Lease", "Could you sign it?"))
    with SignInService(account) as service:
        service.add = ["source", "add", account.url, "--name", "Work mail", *service.options]
        yield service


def test_microsofts_sign_in_is_done_once_and_renewed_without_the_reader(microsoft, cli, digest):
    microsoft.polls, microsoft.lifetime = ["authorization_pending"], 1
    added = cli(*microsoft.add)
    assert (added.status, "enter the code ABCD1234" in added.err) == (0, True)
    assert open_actions(digest()) == ["Lease"]
    microsoft.lifetime = 3600
    assert [digest()["sources"][0]["status"] for _ in range(2)] == ["done", "done"]
    assert microsoft.grants == ["device_code", "device_code", "refresh_token", "refresh_token"]
    assert "refresh-" not in str([*Source.objects.values(), *Event.objects.values()])


def test_a_revoked_sign_in_says_how_to_sign_in_again(microsoft, cli):
    microsoft.lifetime = 1
    cli(*microsoft.add)
    microsoft.refresh_token = "another"
    assert "revoked; sign in with `nexo-mail source login 'Work mail'`" in cli("check").out
    assert [cli("source", "login", "Work mail").status, cli("check").status] == [0, 0]


def test_a_sign_in_that_fails_names_the_cause_and_adds_nothing(microsoft, cli):
    microsoft.polls = ["authorization_declined"]
    assert "not completed (authorization_declined)" in cli(*microsoft.add).err
    other_app = cli(*microsoft.add, "--client-id", "99991111-aaaa-2222-bbbb-3333cccc4444")
    assert "(AADSTS700016: No such app); check the client id" in other_app.err
    assert not Source.objects.exists()


def test_a_sign_in_service_out_of_reach_is_no_refusal(microsoft, cli, digest):
    cli(*microsoft.add)
    microsoft.shutdown()
    microsoft.server_close()
    assert "cannot be reached" in digest()["sources"][0]["reason"]
    assert not Source.objects.get().refusal


def test_a_tenant_that_blocks_codes_is_signed_in_to_in_a_browser(microsoft, cli, digest, monkeypatch):
    microsoft.blocks_codes = True
    assert "Access has been blocked); start it again, or if codes are blocked" in cli(*microsoft.add).err
    monkeypatch.setattr("webbrowser.open", microsoft.visit)
    assert cli(*microsoft.add, "--sign-in", "browser").status == 0
    assert open_actions(digest()) == ["Lease"]
    assert cli("source", "login", "Work mail").status == 0
    assert microsoft.grants == ["device_code", "authorization_code", "authorization_code"]


def test_a_browser_that_never_comes_back_is_given_up_on(microsoft, cli, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda address: False)
    monkeypatch.setattr("apps.mail.connectors.imap.microsoft.BROWSER_SECONDS", 1)
    outcome = cli(*microsoft.add, "--sign-in", "browser")
    assert f"open {microsoft.url}/oauth2/v2.0/authorize?" in outcome.err
    assert ("redirect address http://localhost" in outcome.err, Source.objects.count()) == (True, 0)


@pytest.fixture
def exchange(dovecot, cli):
    account = dovecot.account(recent("Lease", "Could you sign it?"))
    with SignInService(account) as service, Proxy(account) as proxy:
        assert cli("source", "add", proxy.url, *service.options).status == 0
        yield proxy


def test_exchange_pauses_the_schedule_only_after_several_refusals_in_a_row(exchange):
    def refusing(command):
        return ["NO AUTHENTICATE failed."] if command.startswith("AUTHENTICATE") else command

    exchange.on_command = refusing
    assert [scheduled_run()["status"] for _ in range(4)] == ["failed"] * 4
    exchange.on_command = lambda command: command
    assert scheduled_run()["status"] == "done"
    exchange.on_command, exchange.commands = refusing, []
    reasons = [scheduled_run()["reason"] for _ in range(6)]
    assert (len(exchange.sent("AUTHENTICATE")), "once a day" in reasons[-1]) == (5, True)


@pytest.mark.parametrize("at", ["AUTHENTICATE", "LIST", "EXAMINE", "UID SEARCH", "UID FETCH"])
def test_authenticated_but_not_connected_gets_outlooks_advice_and_no_pause(exchange, at):
    refusal = ["BAD User is authenticated but not connected."]
    exchange.on_command = lambda command: refusal if command.startswith(at) else command
    reason = scheduled_run()["reason"]
    assert all(words in reason for words in ("IMAP is turned on", "no alias", "with that account"))
    assert (len(exchange.sent(at)), Source.objects.get().refusal) == (1, "")


@pytest.mark.parametrize("picked", [[], ["--folder", "inbox", "--folder", "archive"]])
def test_on_gmail_a_label_called_archive_does_not_stand_in_for_all_mail(dovecot, add, digest, picked):
    account = dovecot.account()
    account.deliver(folder="Archive")
    with Proxy(account) as proxy:
        proxy.as_gmail(lambda folder, uid: (uid, uid, ""), {})
        add(proxy.url, "mail", *picked)
        assert ("All Mail is hidden" in str(digest()["notices"])) == (not picked)
        account.deliver(recent("Receipt", "You were charged $12.00"), folder="Alles")
        found = digest()
    assert (list(by_subject(found)), "All Mail" in str(found["notices"])) == (["Receipt"], False)


def test_without_a_ca_file_the_systems_certificates_are_trusted(dovecot, add, digest, monkeypatch):
    add(dovecot.account().url, trust=False)
    assert "is not trusted" in digest()["sources"][0]["reason"]
    monkeypatch.setenv("SSL_CERT_FILE", str(dovecot.ca_file))  # On Linux, this names the system's store.
    assert digest()["sources"][0]["status"] == "done"
    assert isinstance(tls_context(None), truststore.SSLContext)


def test_a_bridge_added_without_its_certificate_works_with_a_warning(dovecot, cli, digest, monkeypatch):
    monkeypatch.setenv("BRIDGE", PASSWORD)
    url = f"imap://{dovecot.account().user}@127.0.0.1:{dovecot.port}"
    added = cli("source", "add", url, "--name", "bridge", "--password-env", "BRIDGE")
    assert (added.status, "any certificate" in added.err) == (0, True)
    assert Source.objects.get().options == {"accept_any_certificate": True}
    assert digest()["sources"][0]["status"] == "done"
    cli("source", "edit", "bridge", "--no-accept-any-certificate")
    assert "is not trusted" in digest()["sources"][0]["reason"]
    assert cli("source", "edit", "bridge", "--accept-any-certificate").status == 0
    cli("source", "edit", "bridge", "--ca-file", dovecot.ca_file)
    assert Source.objects.get().options == {"ca_file": str(dovecot.ca_file)}


def test_any_certificate_is_accepted_only_from_this_machine(cli):
    outcome = cli("source", "add", "robin@gmail.com", "--password-env", "UNSET", "--accept-any-certificate")
    assert (outcome.status, "only from this machine" in outcome.err) == (2, True)
