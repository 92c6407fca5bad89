"""Generates random mail from a seed, in the sizes of real mail.

Its prose is random, so it measures speed and nothing else.

Four in ten are mailings, whose HTML has a median of 22 KB. The others are plain text with a median of 1 KB,
half of them replies that quote. One message in fifty has a 300 KB attachment.
"""

import base64
import binascii
import os
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from email.utils import format_datetime
from itertools import product
from pathlib import Path

READER = "reader@example.org"
# The finders react to these words, so they do their usual work.
COMMON = (
    "a about and are at by can for from have in is it of on our please that the this to we will with you "
    "your account booking call confirm contract delivery draft invoice meeting Monday offer order payment "
    "price project receipt reminder renewal report review schedule security team thanks tomorrow update week "
    "número página grüße café"
)
SYLLABLES = "bel cor dan fi gor lum mar ne pol ris sun ta vel wo"
RARE = ["".join(word) for word in product(SYLLABLES.split(), repeat=3)]
VOCABULARY = COMMON.split() * 120 + RARE


class Writer:
    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)

    def words(self, fewest: int, most: int) -> str:
        return " ".join(self.random.choices(VOCABULARY, k=self.random.randint(fewest, most)))

    def size(self, median: int) -> int:
        return min(int(median * self.random.lognormvariate(0, 0.8)), 10 * median)

    def prose(self, median: int) -> str:
        room, text = self.size(median), ""
        while len(text) < room:
            text += self.words(5, 20).capitalize() + self.random.choice((". ", ". ", ". ", ".\n\n"))
        return text

    def page(self) -> str:
        rules = "".join(
            f".s{number}{{margin:{number}px;color:#{self.random.randbytes(3).hex()};font-family:Georgia}}\n"
            for number in range(self.random.randint(30, 150))
        )
        blocks = [
            f"<html><head><style>{rules}</style></head><body>"
            f'<span style="display:none">{self.words(8, 14)}</span><table width="640">'
        ]
        room = self.size(22_000) - len(blocks[0])
        while room > 0:
            link = f"https://links.example.net/{self.random.randbytes(40).hex()}"
            blocks.append(
                f'<tr><td class="s{self.random.randrange(30)}" style="font-size:15px;line-height:22px;'
                f'padding:16px 20px"><table cellpadding="0" border="0" role="presentation"><tr>'
                f'<td><img alt="" width="96" src="{link}.gif"></td><td><h3>{self.words(3, 5)}</h3>'
                f'<p>{self.words(5, 20).capitalize()}.</p><a href="{link}">Continue</a>'
                "</td></tr></table></td></tr>\n"
            )
            room -= len(blocks[-1])
        return "".join(blocks) + "</table></body></html>"

    def message(self, number: int, arrival: datetime) -> bytes:
        date, sender = format_datetime(arrival), self.random.randrange(300)
        headers = [
            *(f"Received: from relay{hop}.example.net by mx.example.org; {date}" for hop in range(3)),
            f"DKIM-Signature: v=1; d=example.com; b={self.random.randbytes(180).hex()}",
            f"From: {RARE[sender * 7].title()} <{RARE[sender * 7]}@example.com>",
            f"To: {READER}",
            f"Subject: =?utf-8?b?{base64.b64encode(self.words(3, 8).encode()).decode()}?=",
            f"Date: {date}",
            f"Message-ID: <{self.seed}.{number}@example.com>",
            "MIME-Version: 1.0",
        ]
        is_mailing = number % 10 < 4
        text = self.prose(2000 if is_mailing else 700)
        if number % 10 > 6:
            headers.append(f"References: <{self.seed}.{number - 1}@example.com>")
            quoted = "".join(f"> {line}\n" for line in self.prose(700).splitlines())
            text += f"\n\nOn {date}, Ana <ana@example.com> wrote:\n{quoted}"
        body = text_part("plain", text)
        if is_mailing:
            headers.append(f"List-Unsubscribe: <https://example.com/leave/{number}>")
            body = multipart("alternative", body, text_part("html", self.page()))
        elif number % 50 == 6:
            heading = b"Content-Type: application/pdf; name=scan.pdf\nContent-Transfer-Encoding: base64\n\n"
            scan = base64.encodebytes(b"%PDF-1.7\n" + self.random.randbytes(300_000))
            body = multipart("mixed", body, heading + scan)
        return "\n".join(headers).encode() + b"\n" + body


def text_part(subtype: str, text: str) -> bytes:
    heading = f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    return heading.encode() + binascii.b2a_qp(text.encode()) + b"\n"


def multipart(subtype: str, *parts: bytes) -> bytes:
    heading = f'Content-Type: multipart/{subtype}; boundary="=_next"\n\n'.encode()
    return heading + b"".join(b"--=_next\n" + part for part in parts) + b"--=_next--\n"


def write_mail(folder: Path, count: int, span: timedelta, until: datetime, seed: int) -> Iterator[Path]:
    """Writes messages as files with Maildir names, spread evenly over the span, and yields their paths."""
    writer = Writer(seed)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        arrival = until - span * (count - number) / count
        path = folder / f"{arrival.timestamp():.0f}.{seed}-{number}.bench:2,{'S' * (number % 2)}"
        path.write_bytes(writer.message(number, arrival))
        # Dovecot takes the file's time as its INTERNALDATE.
        os.utime(path, (arrival.timestamp(), arrival.timestamp()))
        yield path
