"""Tests that random changes to a Dovecot mailbox never lose an open request or keep a closed one open."""

import os
import random
from datetime import UTC, datetime, timedelta

import pytest

from apps.core.models import Preferences
from tests.support.imap_proxy import HangUp, Proxy
from tests.support.mail import ME, mail, open_actions

pytestmark = pytest.mark.slow

HISTORIES = int(os.environ.get("TEST_HISTORIES", "4"))
STEPS = int(os.environ.get("TEST_HISTORY_STEPS", "50"))
WEIGHTS = {
    "deliver": 10,
    "wait": 7,
    "triage": 5,
    "flag": 2,
    "move": 4,
    "expunge": 2,
    "answer": 1,
    "renumber": 1,
}
FAULTS = {"dropped": 3, "empty": 1, "restoring": 1, "wrong_clock": 1}
READ_FOLDERS = ("INBOX", "Archive")


def request_for(subject):
    return f"Could you sign {subject.lower()} for me?"


class History:
    def __init__(self, seed, proxy, digest):
        self.random, self.proxy, self.account, self.digest = random.Random(seed), proxy, proxy.account, digest
        self.now = datetime(2012, 5, 1, 9, tzinfo=UTC)
        self.folder_of = {}  # Each request that the server holds has its folder here.
        self.answered = set()
        # If the reader moves old mail back and a rebuild comes before the next sync, it looks like any other.
        self.moved_back, self.either_way = set(), set()
        self.log = []
        self.numbers = iter(range(1000, 10_000))

    @property
    def open_requests(self):
        return sorted(
            s for s, folder in self.folder_of.items() if folder == "INBOX" and s not in self.answered
        )

    def note(self, *details):
        self.log[-1] += f" {details}"

    def check(self, digest, *, exactly=False):
        shown, expected = set(open_actions(digest)), set(self.open_requests)
        lost, stale = expected - shown - self.either_way, shown - expected if exactly else set()
        assert not lost | stale, "\n".join([f"Lost: {lost}. Not closed: {stale}.", *self.log])

    def deliver(self):
        subject = f"Form {next(self.numbers)}"
        dated = self.random.choice(
            [self.now] * 8 + [datetime(1970, 1, 1, tzinfo=UTC), datetime(2003, 1, 1, tzinfo=UTC)]
        )
        message_id = self.random.choice([f"{subject[5:]}@t"] * 5 + [None])
        raw = mail(subject, request_for(subject), at=dated, message_id=message_id)
        self.account.deliver(raw, arrived=self.now)
        self.folder_of[subject] = "INBOX"
        self.note(subject, dated, message_id)

    def wait(self):
        self.now += timedelta(days=self.random.choice([0.1, 0.1, 1, 1, 9, 20, 50, 130]))

    def with_a_message(self, act):
        if not self.folder_of:
            return
        subject = self.random.choice(sorted(self.folder_of))
        with self.account.mail_program(self.folder_of[subject]) as program:
            (uid,) = program.search(["SUBJECT", subject])
            act(program, uid, subject)
        self.note(subject, self.folder_of.get(subject))

    def flag(self):
        change, flag = (
            self.random.choice(["add_flags", "remove_flags"]),
            self.random.choice(["\\Seen", "\\Flagged"]),
        )
        self.with_a_message(lambda program, uid, _: getattr(program, change)([uid], [flag]))

    def move(self):
        def move(program, uid, subject):
            target = self.random.choice(
                [f for f in (*READ_FOLDERS, "Projects") if f != self.folder_of[subject]]
            )
            program.move([uid], target)
            self.folder_of[subject] = target
            self.moved_back |= {subject} if target == "INBOX" else set()

        self.with_a_message(move)

    def expunge(self):
        def expunge(program, uid, subject):
            program.delete_messages([uid])
            program.expunge()
            del self.folder_of[subject]

        self.with_a_message(expunge)

    def answer(self):
        if self.open_requests:
            subject = self.random.choice(self.open_requests)
            self.now += timedelta(minutes=5)
            text = f"Signed.\n\n> {request_for(subject)}"  # It has no reply headers, so this threads it.
            reply = mail(f"Re: {subject}", text, sender=ME, to="ana@firm.example", at=self.now)
            self.note(subject)
            self.account.deliver(reply, folder="Gesendet", arrived=self.now)
            self.answered.add(subject)

    def renumber(self):
        self.either_way |= self.moved_back
        self.account.renumber()

    def run(self, now=None):
        return self.digest("--now", (now or self.now).isoformat())

    def triage(self):
        digest = self.run()
        self.check(digest)
        self.moved_back.clear()
        assert (
            digest["sources"][0]["status"] == "done" or "Nothing is closed" in digest["sources"][0]["reason"]
        )

    def dropped(self):
        """From some command on, the server hangs up once, or a few times, or for good."""
        start, times = self.random.randrange(3, 20), self.random.choice([1, 3, 1000])
        self.proxy.commands = []

        def hang_up(command):
            if start <= len(self.proxy.commands) < start + times:
                raise HangUp
            return command

        self.proxy.on_command = hang_up
        digest = self.run()
        self.proxy.on_command = lambda command: command
        if digest["sources"][0]["status"] == "done":
            self.check(digest)
        else:
            assert "Nothing needs you" not in digest["headline"]

    def empty(self):
        self.proxy.on_command = self.proxy.as_empty
        self.run()
        self.proxy.on_command = lambda command: command

    def restoring(self):
        self.either_way |= self.moved_back
        with self.account.emptied():
            for _ in range(self.random.randint(1, 3)):
                self.run()

    def wrong_clock(self):
        self.run(self.now + timedelta(days=self.random.choice([-400, -20, -1, 2, 20])))


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_every_request_is_open_or_was_closed_by_the_reader(dovecot, add, digest, seed):
    account = dovecot.account()
    for folder in ("Archive", "Projects", "Gesendet"):
        account.deliver(folder=folder)
    Preferences.add_addresses([ME])
    Preferences.objects.update(window_days=[None, 7, 1][seed % 3])
    with Proxy(account) as proxy:
        add(proxy.url)
        history, steps = History(seed, proxy, digest), WEIGHTS | FAULTS
        history.triage()
        for step in history.random.choices(list(steps), list(steps.values()), k=STEPS):
            history.log.append(f"{history.now:%F %R} {step}")
            getattr(history, step)()
        history.triage()
        history.check(history.run(), exactly=True)  # The second run settles any doubt.
