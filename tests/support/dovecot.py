"""Runs a real Dovecot on loopback. Any user signs in with PASSWORD, and each later command is logged."""

import base64
import grp
import itertools
import mailbox
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import jwt
import pytest
import trustme
from imapclient import IMAPClient

from tests.support.waiting import free_port, is_listening, wait_for

PASSWORD = "correct-horse"
TOKEN_KEY = "a key that signs the tokens of these tests"
CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
rawlog_dir = {root}/rawlog/%u
protocols = imap
listen = 127.0.0.1
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
first_valid_uid = 1
mail_location = maildir:~/Maildir
{unprivileged}
namespace inbox {{
  inbox = yes
  mailbox Gesendet {{
    special_use = \\Sent
  }}
  mailbox Alles {{
    special_use = \\All
  }}
}}
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {root}/oauth2.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={root}/home/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""
users = (f"user{number}" for number in itertools.count())
validities = itertools.count(7)


def token_for(user, seconds=3600):
    now = int(time.time())
    return jwt.encode({"sub": user, "iat": now - 60, "nbf": now - 60, "exp": now + seconds}, TOKEN_KEY)


class Dovecot:
    def __init__(self, root):
        self.root, self.port, self.tls_port = root, free_port(), free_port()
        self.ca_file = root / "ca.pem"
        self.owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())

    def account(self, *messages):
        account = Account(self, next(users))
        account.deliver(*messages)
        return account


class Account:
    def __init__(self, server, user):
        self.server, self.user = server, user
        self.home, self.rawlog = server.root / "home" / user, server.root / "rawlog" / user
        self.home.mkdir(parents=True)
        self.rawlog.mkdir(parents=True)
        self.maildir = self.home / "Maildir"
        self.url = f"imaps://{user}@localhost:{server.tls_port}"

    def deliver(self, *messages, folder=None, arrived=None):
        box = mailbox.Maildir(self.maildir)
        box = box.add_folder(folder) if folder else box
        for raw in messages:
            key = box.add(raw)
            if arrived:  # Dovecot takes a file's time for its INTERNALDATE.
                os.utime(next(self.maildir.rglob(key)), (arrived.timestamp(),) * 2)
        for path in (self.home, self.rawlog, *self.home.rglob("*")):
            os.chown(path, self.server.owner.pw_uid, self.server.owner.pw_gid)

    @contextmanager
    def mail_program(self, folder="INBOX"):
        """The reader's own program, which may write. Its commands stay out of the log."""
        with IMAPClient("127.0.0.1", self.server.port, ssl=False) as client:
            logs = set(self.rawlog.iterdir())
            client.login(self.user, PASSWORD)
            client.select_folder(folder)
            own_logs = set(self.rawlog.iterdir()) - logs
            yield client
        for log in own_logs:
            log.unlink()

    def renumber(self):
        """Gives the inbox a new UIDVALIDITY and new UIDs, as a rebuild does."""
        for state in self.maildir.glob("dovecot*"):
            state.unlink()
        (self.maildir / "dovecot-uidlist").write_text(f"3 V{next(validities)} N50\n")
        self.deliver()

    @contextmanager
    def emptied(self):
        """The inbox's mail is away for a while, as during a restore. It returns under new UIDs."""
        away = {
            path: self.home / path.name for part in ("new", "cur") for path in self.maildir.glob(f"{part}/*")
        }
        for path, aside in away.items():
            path.rename(aside)
        self.renumber()
        yield
        for path, aside in away.items():
            aside.rename(path)
        self.renumber()

    def take_sessions(self):
        """The commands of each connection since the last call, without their times and tags."""
        sessions = []
        for log in sorted(self.rawlog.glob("*.in")):
            wait_for(lambda log=log: "LOGOUT" in log.read_text(), 5)
            sessions.append([line.split(" ", 2)[2] for line in log.read_text().splitlines()])
            log.unlink()
        return sessions

    def message_files(self):
        return sorted(path.name for part in ("new", "cur") for path in self.maildir.rglob(f"{part}/*"))


@contextmanager
def running_dovecot():
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        pytest.skip("Dovecot is not installed")
    if not subprocess.check_output([program, "--version"], text=True).startswith("2.3"):
        pytest.skip("The tests' configuration is for Dovecot 2.3")
    with tempfile.TemporaryDirectory() as folder:
        server = Dovecot(Path(folder))
        server.root.chmod(0o755)
        authority = trustme.CA()
        authority.cert_pem.write_to_path(server.ca_file)
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(
            server.root / "server.pem"
        )
        keys = server.root / "keys/default/HS256"
        keys.mkdir(parents=True)
        (keys / "default").write_bytes(base64.b64encode(TOKEN_KEY.encode()))
        (server.root / "oauth2.conf").write_text(
            "introspection_mode = local\nusername_attribute = sub\n"
            f"local_validation_key_dict = fs:posix:prefix={server.root}/keys/\n"
        )
        owner = server.owner
        unprivileged = (
            f"default_login_user = {owner.pw_name}\ndefault_internal_user = {owner.pw_name}\n"
            f"default_internal_group = {grp.getgrgid(owner.pw_gid).gr_name}"
        )
        config = server.root / "dovecot.conf"
        config.write_text(
            CONFIG.format(
                **vars(server),
                uid=owner.pw_uid,
                gid=owner.pw_gid,
                password=PASSWORD,
                unprivileged=unprivileged if os.geteuid() else "",
            )
        )
        with subprocess.Popen([program, "-F", "-c", config]) as process:
            try:
                wait_for(lambda: is_listening(server.tls_port), 15)
                yield server
            finally:
                process.terminate()
