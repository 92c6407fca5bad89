"""Builds a Mail tree for the real apple-mail-mcp to serve, with a stand-in for `osascript`."""

import email
import email.utils
import json
import os
import plistlib
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from apps.mail.connectors.apple.server import QUIET

# Only a script's last line says what it wants: a shared prelude names every function.
OSASCRIPT = """
import json, pathlib, re, sys
accounts = json.loads(pathlib.Path(sys.argv[0]).with_name("accounts.json").read_text())
last_line = sys.argv[-1].strip().splitlines()[-1]
if accounts is None:
    sys.exit("execution error: Not authorized to send Apple events to Mail. (-1743)")
if "MailCore.listAccounts()" in last_line:
    print(json.dumps([{"name": name, "id": account["id"]} for name, account in accounts.items()]))
elif "MailCore.listMailboxes(" in last_line:
    name = json.loads(re.findall(r'MailCore.getAccount\\((".*?")\\)', sys.argv[-1])[-1])
    print(json.dumps([{"name": box, "unreadCount": 0} for box in accounts[name]["mailboxes"]]))
else:
    sys.exit("Can't get object. (-1728)")
"""
TABLES = """
create table mailboxes (url text unique);
create table subjects (subject text);
create table addresses (address text);
create table messages (subject, sender, mailbox, date_received, read, flagged, deleted);
create table labels (message_id int, mailbox_id int);
"""
PROGRAM = shutil.which("apple-mail-mcp")


class AppleMail:
    def __init__(self, home):
        if not PROGRAM:
            pytest.skip("apple-mail-mcp is not installed")
        self.home, self.root, self.bin = home, home / "Library/Mail/V10", home / "bin"
        (self.root / "MailData").mkdir(parents=True)
        self.bin.mkdir()
        (self.bin / "osascript").write_text(f"#!{sys.executable} -S\n{OSASCRIPT}")
        (self.bin / "osascript").chmod(0o755)
        self.accounts = {}
        self.files = {}
        with self.envelope_index() as index:
            index.executescript(TABLES)

    def envelope_index(self):
        index = sqlite3.connect(self.root / "MailData/Envelope Index", isolation_level=None)
        index.execute("pragma synchronous = off")
        return closing(index)

    def mailbox(self, index, account, path):
        known = self.accounts.setdefault(account, {"id": str(uuid.uuid4()).upper(), "mailboxes": []})
        known["mailboxes"] = list(dict.fromkeys([*known["mailboxes"], path.rpartition("/")[2]]))
        (self.bin / "accounts.json").write_text(json.dumps(self.accounts))
        url = f"imap://{known['id']}/{quote(path)}"
        index.execute("insert or ignore into mailboxes values (?)", [url])
        return index.execute("select rowid from mailboxes where url = ?", [url]).fetchone()[0]

    def add(self, raw, account="Home", mailbox="INBOX", label=None, read=False):
        """Returns its id. A Gmail account keeps all in [Gmail]/All Mail, and its inbox is a label."""
        message = email.message_from_bytes(raw)
        received = int(email.utils.parsedate_to_datetime(message["Date"]).timestamp())
        with self.envelope_index() as index:

            def insert(table, *values):
                return index.execute(
                    f"insert into {table} values ({','.join('?' * len(values))})", values
                ).lastrowid

            subject = insert("subjects", str(message["Subject"]).removeprefix("Re: "))
            sender = insert("addresses", email.utils.parseaddr(message["From"])[1])
            row = insert(
                "messages", subject, sender, self.mailbox(index, account, mailbox), received, read, 0, 0
            )
            if label:
                insert("labels", row, self.mailbox(index, account, label))
        folder = Path(
            self.root, self.accounts[account]["id"], *(f"{part}.mbox" for part in mailbox.split("/"))
        )
        self.files[row] = folder / "0/Data/Messages" / f"{row}.emlx"
        self.files[row].parent.mkdir(parents=True, exist_ok=True)
        properties = plistlib.dumps({"flags": int(read), "date-received": received})
        self.files[row].write_bytes(b"%d\n%s%s" % (len(raw), raw, properties))
        return row

    def change(self, row, account="Home", **columns):
        with self.envelope_index() as index:
            for name, value in columns.items():
                value = self.mailbox(index, account, value) if name == "mailbox" else value
                index.execute(f"update messages set {name} = ? where rowid = ?", [value, row])

    def index(self):
        environment = {**os.environ, **QUIET, "HOME": str(self.home)}
        subprocess.run([PROGRAM, "index"], env=environment, capture_output=True, check=True)

    def servers(self):
        """The processes that are serving this tree."""
        return [path for path in Path("/proc").glob("[0-9]*") if self.is_served_by(path)]

    def is_served_by(self, process):
        try:
            serves = b"--read-only" in (process / "cmdline").read_bytes()
            return serves and f"HOME={self.home}\0".encode() in (process / "environ").read_bytes()
        except OSError:
            return False
