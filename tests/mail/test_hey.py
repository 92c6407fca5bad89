"""Tests the HEY connector against a stand-in `hey` that follows the real one's contract."""

from datetime import timedelta

import pytest

from apps.mail.connectors.base import CommandRefused
from apps.mail.connectors.hey import program
from apps.mail.models import Message
from tests.support.hey import ANA, ROBIN, entry
from tests.support.mail import NOW, by_subject, days_ago, mail, open_actions

pytestmark = pytest.mark.slow

SHOP = {"id": 32, "name": "Shop", "email_address": "hello@shop.example"}


@pytest.fixture
def read(cli, hey, digest):
    assert cli("source", "add", "HEY").status == 0
    return lambda *options: digest("--now", NOW.isoformat(), *options)


def test_each_box_is_read_and_is_a_signal(hey, read):
    for box in hey.state["box"]:
        posting = hey.add(box, "Have you seen this?", box=box)
    hey.state["box"]["imbox"].append({"id": 1, "kind": "world/post"})
    hey.save()
    found = by_subject(read())
    assert {subject: message["bucket"] for subject, message in found.items()} == {
        "imbox": "action",
        "feedbox": "noise",
        "trailbox": "noise",
        "asidebox": "action",
        "laterbox": "action",
    }
    assert found["imbox"]["link"] == hey.state["box"]["imbox"][0]["app_url"] != posting["app_url"]
    assert (found["imbox"]["received_at"], found["imbox"]["message_id"]) == (
        "2026-03-12T07:00:00-05:00",
        None,
    )


def test_markdown_is_undone_and_notes_are_no_mail(hey, read):
    body = "Total due: **\\$42\\.00** to Ruiz &amp; Co <b>\n[Pay](https://pay.example/a_b)"
    hey.add("Bill", entry(body, alternative_sender_name='Ruiz, "Ana"'), entry("Internal", kind="comment"))
    (message,) = read()["messages"]
    assert (message["sender"], message["payment"]["amount"]) == ('Ruiz, "Ana"', "42.00")
    stored = Message.objects.get()
    assert (stored.text, stored.links) == (
        "Total due: $42.00 to Ruiz & Co <b>\nPay",
        ["https://pay.example/a_b"],
    )


def test_a_subject_cannot_add_a_header(hey, read):
    hey.add("Hi\nMessage-ID: <forged@t>\n\nForged text")
    assert read()["messages"][0]["message_id"] is None
    assert Message.objects.get().text == "Just some news."


@pytest.mark.parametrize("noun", ["contact", "bundle"])
def test_a_bundle_of_three_gives_all_three_and_no_posting_id_is_read_as_a_topic(hey, read, noun):
    threads = [
        hey.add(f"Order {number}", entry(f"No. {number}", creator=SHOP), box=None) for number in range(3)
    ]
    del threads[0]["topic_id"]  # its link names it
    creator = {"creator": SHOP} if noun == "contact" else {}
    hey.state["box"]["imbox"].append({"id": 502, "kind": "bundle", "seen": True, **creator})
    hey.save(page_size=2, **{noun: {"32" if creator else "502": threads}})
    assert set(by_subject(read())) == {"Order 0", "Order 1", "Order 2"}
    assert {call.split()[2] for call in hey.take_calls("thread read")} == set(hey.state["thread"])


def test_paging_passes_old_rows_and_stops_only_deep_in_old_seen_ones(hey, read):
    old = hey.add("Old", entry("Long ago.", at=days_ago(300)), box=None)
    recent = hey.add("Recent", seen=True, box=None)
    hey.state["box"]["imbox"] = [*[old] * 120, recent, *[{**old, "seen": True}] * 600]
    hey.save()
    assert list(by_subject(read())) == ["Recent"]
    assert len(hey.take_calls("box view imbox")) == 8


def test_a_thread_is_read_again_only_when_it_has_new_mail_and_seen_is_followed(hey, read, model):
    posting = hey.add("Plan", entry("The first word.", at=days_ago(2)))
    read()
    hey.take_calls()
    posting.update(seen=True, id=1)
    hey.save()
    assert (read()["messages"][0]["flags"], hey.take_calls("thread read")) == (["seen"], [])
    hey.state["thread"][str(posting["topic_id"])].append(entry("The second word."))
    posting["active_at"] = NOW.isoformat()
    hey.save()
    newer, older = read()["messages"]
    assert newer["thread"] == older["thread"]
    assert [len(batch.mail) for batch in model.batches] == [1, 1]


def test_a_wider_window_takes_a_threads_older_entries(hey, read):
    hey.add("Plan", entry("Long ago.", at=days_ago(60)), "Today.")
    assert [read()["counts"]["total"], read("--since", "2026-01-01")["counts"]["total"]] == [1, 2]


def test_the_readers_reply_answers_and_their_question_in_sent_waits(hey, read):
    hey.add("Keys", entry("Can you bring them?", at=days_ago(1)), entry("Yes.", creator=ROBIN))
    asked = hey.add("Quote", entry("Could you send one?", creator=ROBIN, recipients={"to": [ANA]}), box=None)
    row = {"id": asked["topic_id"], "name": "Quote", "active_at": asked["active_at"]}
    hey.save(sent=[None, row], page_size=1)  # an empty page, with more behind it
    digest = read()
    assert [message["closed"] for message in digest["messages"]] == ["answered"]
    assert [(sent["subject"], sent["to"]) for sent in digest["waiting"]] == [("Quote", "ana@firm.example")]


def test_a_release_that_cannot_list_sent_is_still_read(hey, read):
    hey.add("Plan")
    hey.save(sent=None, version="1.4.0")
    assert read()["sources"][0]["status"] == "done"


def test_a_body_that_failed_is_its_preview_until_a_later_run_gets_it(hey, read):
    failed = entry("", body_state="failed", summary="About the lease, cou")
    hey.add("Lease", failed)
    hey.add("Pictures", entry("📎 attachment", summary="Your table is booked"))
    first = by_subject(read())
    assert "only its preview" in first["Lease"]["left_out"]
    assert Message.objects.get(subject="Pictures").text == "Your table is booked"
    failed.update(body="About the lease, could you sign it?", body_state="hydrated")
    hey.save()
    second = read()
    assert (open_actions(second), by_subject(second)["Lease"]["id"]) == (["Lease"], first["Lease"]["id"])


@pytest.mark.parametrize("hey_first", [True, False])
def test_mail_that_also_came_another_way_is_one_message(hey, read, cli, inbox, model, hey_first):
    for amount, seconds in (("12.00", 5), ("90.00", 20)):
        at = NOW - timedelta(hours=1, seconds=seconds)
        html = f"<p>A <b>charge</b> of ${amount} was made to your card.</p><a href='https://bank.example'>See</a>"
        inbox.add("Alert", ":", html=html, at=at, message_id=f"{amount}@bank.example")
    for amount in ("90.00", "12.00", "55.00"):
        body = f"A **charge** of \\${amount} was made to your card.\n\n[See](https://bank.example)"
        hey.add("Alert", entry(body, at=NOW - timedelta(minutes=59)))
    read(*([] if hey_first else [inbox.path]))
    cli("source", "add", inbox.path)
    messages = {Message.objects.get(pk=m["id"]).text[13:18]: m for m in read()["messages"]}
    assert {amount: (m["message_id"], m["sources"]) for amount, m in messages.items()} == {
        "12.00": ("12.00@bank.example", ["HEY", "inbox"]),
        "90.00": ("90.00@bank.example", ["HEY", "inbox"]),
        "55.00": (None, ["HEY"]),
    }
    assert sum(len(batch.mail) for batch in model.batches) == 3


def test_a_reply_sent_elsewhere_answers_heys_copy(hey, read, cli, inbox):
    hey.add("Keys", entry("Can you bring them?", at=days_ago(1)))
    read()
    inbox.add("Re: Keys", "Yes.", sender="robin@hey.com", to="ana@firm.example", replies_to="keys@t")
    (inbox.path / "z.eml").write_bytes(
        mail("Keys", "Can you bring them?", at=days_ago(1), message_id="keys@t")
    )
    cli("source", "add", inbox.path)
    assert [message["closed"] for message in read()["messages"]] == ["answered"]


def test_the_reader_picks_boxes_and_accounts_and_an_unknown_one_is_an_error(hey, read, cli):
    hey.add("Receipt", box="trailbox")
    hey.add("Note")
    refused = cli("source", "edit", "HEY", "--box", "Spam")
    assert (refused.status, "HEY has no box 'Spam'" in refused.err) == (2, True)
    cli("source", "edit", "HEY", "--box", "paper trail", "--account", "Robin@hey.com")
    assert list(by_subject(read())) == ["Receipt"]
    assert hey.take_calls("box") == ["box view trailbox --account 7 --json"]
    assert "read box Paper Trail" in " ".join(cli("source", "show", "HEY").out.split())
    cli("source", "edit", "HEY", "--account", "other@hey.com")
    assert "no account other@hey.com" in read()["sources"][0]["reason"]


@pytest.mark.parametrize(
    "command",
    [
        "seen 1",
        "trash 1 --account all",
        "thread comment 1 --account all",
        "auth token",
        "account use 7",
        "box view imbox",
        "box view feed --account all",
        "box view imbox --account all --all",
        "box view imbox --account all --page=1 --limit=1",
        "thread read --help --allow-partial --account all",
        "thread read 1;seen --allow-partial --account all",
        "",
    ],
)
def test_a_write_is_refused_before_it_leaves_the_process(hey, command):
    with pytest.raises(CommandRefused):
        program.hey(*command.split())
    assert hey.take_calls() == []


def test_one_hey_runs_at_a_time_across_processes(hey, installation):
    hey.save(seconds=0.3)
    installation.run("source", "add", "hey")
    checks = [installation.start("check") for _ in range(3)]
    assert [check.wait() for check in checks] == [0, 0, 0]
    assert not (hey.folder / "overlapped").exists()


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"version": "v1.3.1"}, "too old; upgrade"),
        ({"failures": {"version": [1, "unknown command", 9]}}, "too old, or is the load tester"),
        ({"login": {"authenticated": False}}, "run `hey auth login`"),
        ({"login": {"authenticated": True, "expired": True}}, "run `hey auth login`"),
        ({"failures": {"box": [3, "Not logged in", 9]}}, "run `hey auth login`"),
        ({"failures": {"box": [3, "system keyring unavailable", 9]}}, "cannot open the system keyring"),
        ({"failures": {"box": [6, "no route", 9]}}, "cannot be reached (no route)"),
    ],
)
def test_check_and_the_briefing_say_what_to_do(hey, read, cli, change, says):
    hey.save(**change)
    checked = cli("check")
    assert (checked.status, says in checked.out, says in read()["sources"][0]["reason"]) == (1, True, True)


def test_a_missing_hey_and_another_program_of_that_name_are_told_apart(hey, read, cli, monkeypatch):
    hey.program.write_text("#!/bin/sh\necho 'Usage: hey [options...] <url>'")
    assert "load tester" in cli("check").out
    monkeypatch.setenv("PATH", str(hey.folder / "nothing"))
    assert "not on the PATH" in cli("check").out


def test_a_keyring_that_fails_once_is_tried_again(hey, read):
    hey.save(failures={"box list": [3, "system keyring unavailable", 1]})
    assert read()["sources"][0]["status"] == "done"


def test_a_thread_or_box_that_fails_costs_no_other(hey, read):
    broken, trashed = hey.add("Broken"), hey.add("Trashed")
    hey.add("Fine", box="trailbox")
    del hey.state["thread"][str(trashed["topic_id"])]
    hey.save(
        failures={f"thread read {broken['topic_id']}": [7, "boom", 9], "box view feedbox": [7, "boom", 9]}
    )
    digest = read()
    assert (list(by_subject(digest)), digest["sources"][0]["status"]) == (["Fine"], "partial")
    assert "1 more could not be read" in digest["sources"][0]["reason"]


def test_a_rate_limit_stops_the_run_and_the_next_goes_on_from_there(hey, read):
    _, second, _ = (hey.add(f"Note {number}") for number in range(3))
    hey.save(failures={f"thread read {second['topic_id']}": [5, "slow down", 9]})
    (source,) = read()["sources"]
    assert (source["status"], source["messages"], len(hey.take_calls("thread read"))) == ("partial", 1, 2)
    hey.save(failures={})
    assert (read()["counts"]["total"], len(hey.take_calls("thread read"))) == (3, 2)


def test_a_reply_sent_as_another_address_is_the_readers(hey, read):
    alias = {"id": 6, "name": "Robin", "email_address": "robin@studio.example"}
    reply = entry("Signed.", creator=alias, at=NOW - timedelta(hours=1), recipients={"to": [ANA]})
    hey.add("Lease", entry("Could you sign it?"), reply)
    hey.save(senders=None)
    older_release = read()
    assert (older_release["sources"][0]["status"], open_actions(older_release)) == ("done", ["Lease"])
    hey.save(senders=["Robin@Studio.example"])
    assert [message["closed"] for message in read()["messages"]] == ["answered"]


@pytest.mark.parametrize("answer", [3, {"pending_count": 3}])
def test_mail_in_the_screener_is_counted(hey, read, answer):
    assert "Screener" not in str(read()["notices"])
    hey.save(screener=answer)
    assert read()["notices"][0].startswith("HEY: The Screener holds mail from 3 new senders")


def test_a_screener_that_cannot_be_counted_is_said_and_costs_no_mail(hey, read):
    hey.add("Lease", "Could you sign it?")
    hey.save(failures={"screener list": [7, "server error", 1]})
    digest = read()
    assert ("could not be counted" in digest["notices"][0], open_actions(digest)) == (True, ["Lease"])


def test_mail_from_a_break_is_read(hey, cli, digest):
    cli("source", "add", "hey")
    digest("--now", days_ago(100).isoformat())
    hey.add("Lease", entry("Could you sign it?", at=days_ago(95)))
    assert open_actions(digest("--now", NOW.isoformat())) == ["Lease"]
