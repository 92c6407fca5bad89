"""Unpacks Outlook's winmail.dat (TNEF) into the MIME parts that another program would have sent."""

import re
from datetime import UTC, timedelta
from email.message import EmailMessage
from typing import Any

from icalendar import Calendar, Event
from striprtf.striprtf import rtf_to_text
from tnefparse import TNEF

from apps.mail.reading.charsets import to_text

# These are MAPI's numbers, from [MS-OXPROPS].
MESSAGE_CLASS, START, END, RESPONSE_REQUESTED = 0x001A, 0x0060, 0x0061, 0x0063
SEQUENCE, LOCATION, START_WHOLE, END_WHOLE, IS_ALL_DAY = 0x8201, 0x8208, 0x820D, 0x820E, 0x8215
MEETING_PROPERTIES, CLEAN_GLOBAL_ID = "6ed8da90-450b-101b-98da-00aa003f1305", 0x0023
METHODS = {
    "REQUEST": re.compile(r"MtgReq|Meeting\.Request"),
    "CANCEL": re.compile(r"MtgCncl|Meeting\.Cancel"),
}


def unpack(data: bytes) -> EmailMessage:
    tnef, mime = TNEF(data, do_checksum=False), EmailMessage()
    if tnef.htmlbody:
        mime.set_content(as_text(tnef.htmlbody, tnef), "html")
    elif not tnef.body and (rtf := tnef.rtfbody):
        mime.set_content(rtf_to_text(as_text(rtf, tnef), errors="replace"))  # type: ignore[no-untyped-call]
    else:
        mime.set_content(as_text(tnef.body or "", tnef))
    if invitation := invitation_in(tnef):
        mime.add_attachment(invitation, "text", "calendar")
    for file in tnef.attachments:
        mime.add_attachment(
            file.data, "application", "octet-stream", filename=" ".join(file.long_filename().split())
        )
    return mime


def as_text(content: str | bytes, tnef: TNEF) -> str:
    return (content if isinstance(content, str) else to_text(content, tnef.codepage)).rstrip("\0")


def invitation_in(tnef: TNEF) -> bytes | None:
    tagged: dict[int, Any] = {each.guid_prop or each.name: each.data for each in tnef.mapiprops}
    classes = [
        tagged.get(MESSAGE_CLASS),
        *(each.data for each in tnef.msgprops if each.name == TNEF.ATTMESSAGECLASS),
    ]
    method = next((name for name, pattern in METHODS.items() if pattern.search(str(classes))), None)
    start, end = tagged.get(START_WHOLE) or tagged.get(START), tagged.get(END_WHOLE) or tagged.get(END)
    if not method or not start:
        return None
    event = Event()
    for name, moment in (("dtstart", start), ("dtend", end or start)):
        # A whole day runs from the organiser's midnight, which is within half a day of UTC's.
        day = (moment + timedelta(hours=12)).date()
        event.add(name, day if tagged.get(IS_ALL_DAY) else moment.replace(tzinfo=UTC))
    event.add("location", tagged.get(LOCATION, ""))
    event.add("sequence", tagged.get(SEQUENCE, 0))
    for each in tnef.mapiprops:
        if (str(each.guid), each.guid_prop) == (MEETING_PROPERTIES, CLEAN_GLOBAL_ID):
            event.add("uid", each.data.hex().upper())
    calendar = Calendar()
    calendar.add(
        "method", "PUBLISH" if method == "REQUEST" and tagged.get(RESPONSE_REQUESTED) is False else method
    )
    calendar.add_component(event)
    return bytes(calendar.to_ical())
