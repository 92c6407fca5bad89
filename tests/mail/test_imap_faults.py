"""Tests the IMAP connector behind a proxy that misbehaves as real servers do."""

import re

import pytest

from tests.support.imap_proxy import HangUp, Proxy, uids_in
from tests.support.mail import open_actions, recent
from tests.support.scheduled_triage import scheduled_run

pytestmark = pytest.mark.slow


@pytest.fixture
def proxy(dovecot, add):
    with Proxy(dovecot.account(*(recent(f"Note {n}", "Could you sign it?") for n in range(8)))) as proxy:
        add(proxy.url)
        yield proxy


def outcome(digest):
    (source,) = digest["sources"]
    return source["status"], source["messages"]


def hang_up():
    raise HangUp


@pytest.mark.parametrize("at", ["LIST", "EXAMINE", "UID SEARCH", "BODYSTRUCTURE", "BODY.PEEK[]"])
def test_a_dropped_connection_is_made_again(proxy, digest, at):
    proxy.on_command = lambda command: (
        hang_up() if at in command and len(proxy.sent("LOGIN")) == 1 else command
    )
    assert outcome(digest()) == ("done", 8)
    assert len(proxy.sent("LOGIN")) == 2


def test_a_server_that_always_hangs_up_is_given_up_on_and_closes_nothing(proxy, digest):
    digest()
    proxy.on_command = lambda command: hang_up() if "FETCH" in command else command
    after = digest()
    assert "dropped the connection" in after["sources"][0]["reason"]
    assert len(open_actions(after)) == 8
    assert len(proxy.sent("LOGIN")) <= 14


@pytest.mark.parametrize("fault", [hang_up, lambda: ["NO Some messages could not be fetched"]])
def test_a_message_that_breaks_its_batch_costs_only_itself(proxy, digest, fault):
    proxy.on_command = lambda command: (
        fault() if 3 in uids_in(command) and "BODY.PEEK[]" in command else command
    )
    broken = digest()
    assert outcome(broken) == ("partial", 7)
    assert "would not send message 3 of INBOX" in broken["sources"][0]["reason"]
    proxy.on_command = lambda command: command
    assert outcome(digest()) == ("done", 8)


@pytest.mark.parametrize("structure", ["NIL", "()", '("text" "plain)', '("text")'])
def test_a_structure_that_cannot_be_parsed_costs_nothing(proxy, digest, structure):
    lines = []

    def broken(line):
        lines.append(line)
        if line.startswith(" BODYSTRUCTURE") and "(UID 3 " in lines[-2]:
            lines.append("broken")
            return f" BODYSTRUCTURE {structure})\r\n"
        return line

    proxy.on_reply = broken
    assert (outcome(digest()), "broken" in lines) == (("done", 8), True)


def test_a_server_that_answers_only_for_whole_bodies_is_read(proxy, digest):
    proxy.on_command = lambda command: (
        ["OK Done"] if uids_in(command) and "BODY.PEEK[]" not in command else command
    )
    assert len(open_actions(digest())) == 8
    assert not any(re.search(r"RFC822(?!\.SIZE)", command) for command in proxy.commands)


@pytest.mark.parametrize("says_no", [False, True])
def test_a_message_expunged_mid_fetch_is_passed_over(proxy, digest, says_no):
    def expunging(command):
        if 3 in uids_in(command) and "BODY.PEEK[]" in command:
            with proxy.account.mail_program() as program:
                program.delete_messages([3])
                program.expunge()
            if says_no:
                return ["NO Some of the requested messages no longer exist."]
        return command

    proxy.on_command = expunging
    assert outcome(digest()) == ("done", 7)


def test_an_unsolicited_row_passes_for_no_message(proxy, digest):
    digest()
    proxy.on_reply = lambda line: "* 2 FETCH (MODSEQ (9))\r\n" * ("FETCH (UID 1 " in line) + line
    assert len(open_actions(digest())) == 8


def test_a_server_that_cuts_long_searches_and_fetches_is_asked_in_pieces(proxy, digest):
    def limited(command):
        is_cut = len(uids_in(command)) > 3 or command.startswith("UID SEARCH SINCE")
        return ["OK [MESSAGELIMIT 3 6]"] if is_cut else command

    proxy.capabilities, proxy.on_command = " MESSAGELIMIT=3", limited
    assert outcome(digest()) == ("done", 8)
    assert len(open_actions(digest())) == 8


def test_an_account_over_its_quota_is_left_alone(proxy, digest):
    refusal = ["NO [OVERQUOTA] Account exceeded command or bandwidth limits."]
    proxy.on_command = lambda command: refusal if uids_in(command) else command
    assert "over its provider's limit" in digest()["sources"][0]["reason"]
    assert len(proxy.sent("UID FETCH")) == 1


def test_the_schedule_does_not_repeat_a_refused_password_until_the_reader_acts(proxy, cli):
    proxy.on_command = lambda command: ["NO [AUTHENTICATIONFAILED] No"] if "LOGIN" in command else command
    for _ in range(3):
        source = scheduled_run()
        assert (source["status"], "refused the sign-in" in source["reason"]) == ("failed", True)
    assert len(proxy.sent("LOGIN")) == 1
    proxy.on_command = lambda command: command
    assert cli("check").status == 0
    assert scheduled_run()["status"] == "done"


def test_a_busy_server_is_no_wrong_password(proxy):
    refusal = ["NO [ALERT] Too many simultaneous connections. (Failure)"]
    proxy.on_command = lambda command: refusal if "LOGIN" in command else command
    assert "try later" in scheduled_run()["reason"]
    proxy.on_command = lambda command: command
    assert scheduled_run()["status"] == "done"
