"""Runs an IMAP proxy before Dovecot, to imitate the providers and faults that Dovecot does not."""

import re
import socket
import threading
import time
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer


class HangUp(Exception):
    pass


class Stall(Exception):
    """The server sends these bytes again and again, and never an answer."""


class Proxy(ThreadingTCPServer):
    """`on_command` returns the command to pass on, or lines to answer with, or raises HangUp or Stall."""

    daemon_threads = True

    def __init__(self, account):
        super().__init__(("127.0.0.1", 0), Handler)
        self.account = account
        self.url = f"imap://{account.user}@127.0.0.1:{self.server_address[1]}"
        self.capabilities = ""
        self.commands = []
        self.downloaded = self.stalled = 0
        self.folder = None
        self.on_command = lambda command: command
        self.on_reply = lambda line: line

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def sent(self, start):
        return [command for command in self.commands if command.startswith(start)]

    def as_empty(self, command):
        """An `on_command` under which every folder keeps its UIDVALIDITY, and lists nothing."""
        return {"UID FETCH": ["OK Done"], "UID SEARC": ["* SEARCH", "OK Done"]}.get(command[:9], command)

    def as_gmail(self, describe, categories):
        """`describe` gives a folder's UID its Gmail id, thread and labels. `categories` lists inbox UIDs."""
        self.capabilities = " X-GM-EXT-1"

        def on_command(command):
            if category := re.search(r"X-GM-RAW category:(\w+)", command):
                uids = categories.get(category[1], []) if self.folder == "INBOX" else []
                return [" ".join(["* SEARCH", *map(str, uids)]), "OK Done"]
            return re.sub(r" X-GM-\w+", "", command)

        def extended(uid):
            gmail_id, thread, labels = describe(self.folder, int(uid[1]))
            return f"{uid[0]}X-GM-MSGID {gmail_id} X-GM-THRID {thread} X-GM-LABELS ({labels}) "

        self.on_command = on_command
        self.on_reply = lambda line: re.sub(r"^\* \d+ FETCH \(UID (\d+) ", extended, line)


def uids_in(command):
    return list(map(int, command.split()[2].split(","))) if command.startswith("UID FETCH") else []


class Handler(StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.account.server.port)) as upstream:
            self.replies = upstream.makefile("rb")
            self.relay_until("* OK", upstream)
            for line in self.rfile:
                tag, _, command = line.decode().strip().partition(" ")
                self.server.commands.append(command)
                if opened := re.match(r'EXAMINE "(.*)"', command):
                    self.server.folder = opened[1]
                try:
                    outcome = self.server.on_command(command)
                except HangUp:
                    break
                except Stall as stall:
                    self.stall(*stall.args)
                    break
                if isinstance(outcome, list):
                    self.wfile.write("\r\n".join([*outcome[:-1], f"{tag} {outcome[-1]}", ""]).encode())
                else:
                    upstream.sendall(f"{tag} {outcome}\r\n".encode())
                    self.relay_until(tag, upstream)
            self.replies.close()

    def stall(self, data):
        self.server.stalled += 1
        with suppress(OSError):
            while True:
                self.wfile.write(data)
                time.sleep(0.05)
        self.server.stalled -= 1

    def relay_until(self, start, upstream):
        while line := self.replies.readline().decode("latin-1"):
            changed = line.replace(" STARTTLS", "").replace(
                "IMAP4rev1", "IMAP4rev1" + self.server.capabilities
            )
            literal = re.search(r"\{(\d+)\}\r\n", line)
            data = self.server.on_reply(changed).encode("latin-1")
            data += self.replies.read(int(literal[1])) if literal else b""
            self.server.downloaded += len(data)
            self.wfile.write(data)
            if line.startswith("+ "):
                upstream.sendall(self.rfile.readline())
            if line.startswith(start):
                return
