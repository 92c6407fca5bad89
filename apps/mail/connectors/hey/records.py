"""Defines pydantic models for the JSON that `hey` prints.

It leaves out whatever is false, zero or empty, and adds fields with each release.
"""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ValidationError, model_validator

from apps.mail.connectors.hey.program import Failed

# An entry's time is in UTC, and does not say so.
Moment = Annotated[datetime, AfterValidator(lambda moment: moment.replace(tzinfo=moment.tzinfo or UTC))]


class Record(BaseModel, coerce_numbers_to_str=True):
    @model_validator(mode="before")
    @classmethod
    def without_empty_values(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        # Go writes a missing time as the year 1.
        return {k: v for k, v in fields.items() if v and not str(v).startswith("0001-01-01T")}

    @classmethod
    def each(cls, rows: Any) -> list[Self]:
        try:
            return [cls.model_validate(row) for row in rows or []]
        except (ValidationError, TypeError):
            raise Failed("`hey` gave an answer of a form that is not known; upgrade Nexo Mail.") from None


class Account(Record):
    id: str
    name: str = ""
    email: str = ""


class Sender(Record):
    email: str = ""


class Screener(Record):
    pending_count: int = 0


class Box(Record):
    kind: str = ""


class Contact(Record):
    id: int | None = None
    name: str = ""
    email_address: str = ""


class Posting(Record):
    """A row of a box. Its `id` is the row's, and never a thread's."""

    id: int
    kind: str = "topic"  # The rows of Sent have none.
    topic_id: int | None = None
    app_url: str = ""
    name: str = ""
    summary: str = ""
    creator: Contact = Contact()
    contacts: list[Contact] = []
    active_at: Moment | None = None
    seen: bool = False
    bubbled_up: bool = False

    @property
    def topic(self) -> int | None:
        in_link = re.search(r"/topics/([0-9]+)", self.app_url)
        return self.topic_id or (int(in_link[1]) if in_link else None)

    def is_before(self, since: datetime) -> bool:
        return bool(self.active_at and self.active_at < since)


class Recipients(Record):
    to: list[Contact] = []
    cc: list[Contact] = []


class Entry(Record):
    id: int
    kind: str = "message"
    created_at: Moment | None = None
    creator: Contact = Contact()
    sender: Contact = Contact()
    alternative_sender_name: str = ""
    recipients: Recipients = Recipients()
    summary: str = ""
    body: str = ""
    body_state: str = "hydrated"

    @property
    def is_mail(self) -> bool:
        return self.kind not in ("comment", "access_notice")

    @property
    def author(self) -> tuple[str, str]:
        name = self.sender.name or self.alternative_sender_name or self.creator.name
        return name, (self.sender.email_address or self.creator.email_address).lower()
