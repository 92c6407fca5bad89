"""Builds a sequence of received and sent messages, and reads back their open items and payments."""

from datetime import timedelta

from tests.support.mail import ME, days_ago

ANA, BO = "Ana Ruiz <ana@firm.example>", "Bo Lind <bo@firm.example>"
TEAM = f"{ME}, bo@firm.example, cy@firm.example"


class Story:
    def __init__(self, inbox):
        self.inbox, self.told = inbox, 0

    def add(self, days, subject, text, *, sender=ANA, re=None, **parts):
        """Returns the Message-ID. Each message comes a few minutes after the one before it on its day."""
        self.told += 1
        at, own = days_ago(days) - timedelta(hours=5, minutes=-7 * self.told), f"story{self.told}@t"
        self.inbox.add(
            subject, text, sender=sender, at=at, message_id=own, **({"replies_to": re} if re else {}), **parts
        )
        return own

    def send(self, days, subject, text, to="ana@firm.example", **parts):
        return self.add(days, subject, text, sender=ME, to=to, **parts)


def standing(digest):
    """Returns how and why each action is closed, oldest first."""
    actions = [message for message in reversed(digest["messages"]) if message["bucket"] == "action"]
    return [(message["closed"], message["closed_because"]) for message in actions]


def payments(digest):
    return sorted(
        (line["amount"], block["currency"], line["direction"].replace("charged", "paid"))
        for block in digest["money"]
        for line in block["payments"]
    )


def rsvp(start, *, uid="one", sequence=0, method="REQUEST"):
    return (
        f"BEGIN:VCALENDAR\nMETHOD:{method}\nBEGIN:VEVENT\nUID:{uid}\nSEQUENCE:{sequence}\n"
        f"SUMMARY:Review {uid}\nDTSTART:{start}\nORGANIZER:mailto:ana@firm.example\n"
        f"ATTENDEE;RSVP=TRUE;PARTSTAT=NEEDS-ACTION:mailto:{ME}\nEND:VEVENT\nEND:VCALENDAR\n"
    )
