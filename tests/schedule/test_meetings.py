"""Tests finding the meeting or journey in one message."""

import json
import time
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from apps.mail.connectors.base import Fetched, Listed
from apps.mail.reading.parse import parse
from apps.mail.store import as_message
from apps.schedule.finder import find_meeting
from apps.schedule.journeys import find_journeys
from apps.text.dates import find_days
from apps.text.deadlines import find_deadline
from tests.support.mail import BULK, ME, ZONE, mail

SENT = datetime(2026, 3, 10, 8, tzinfo=ZONE)  # a Tuesday
OWN_ZONE = """BEGIN:VTIMEZONE
TZID:Head office
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE
"""


def message(subject="Hello", text="Hello.", at=SENT, **parts):
    raw = mail(subject, text, at=at, **parts)
    return as_message(parse(raw), Fetched(Listed("key"), raw), at)


def calendar(*events, method="REQUEST", zones=""):
    """Each event is its lines, with a space between them and "_" for a space within one."""
    lines = (event.replace(" ", "\n").replace("_", " ") for event in events)
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in lines)
    return f"BEGIN:VCALENDAR\nMETHOD:{method}\n{zones}{body}END:VCALENDAR\n"


def said(text, subject="Hello", **parts):
    return find_meeting(message(subject, text, **parts), ZONE)


def invited(*events, **options):
    return find_meeting(message(calendar=calendar(*events, **options)), ZONE)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Have you looked at my patch? Could we talk Thursday at 9?", "03-12T09:00"),
        ("Dinner tomorrow at 8?", "03-11T20:00"),
        ("Lunch at noon on Friday?", "03-13T12:00"),
        ("Coffee Friday at half past ten?", "03-13T10:30"),
        ("Let's meet Thursday next week at 2.", "03-19T14:00"),
        ("Are you free on the 20th at 4.30pm?", "03-20T16:30"),
        ("The workshop is on March 18. We start at 9:30 a.m. in room 4.", "03-18T09:30"),
        ("Your interview\nDate: Tue, Mar 24, 2026\nTime: 1:15 PM", "03-24T13:15"),
        ("I can't do Wednesday at 3, but how about Thursday at 4?", "03-12T16:00"),
        ("Send the slides by 5pm Wednesday. The review is Thursday at 11.", "03-12T11:00"),
        ("Our call has moved from Wednesday at 2pm to Friday at 10am.", "03-13T10:00"),
        ("Thursday's meeting is moved from 2pm to 4pm.", "03-12T16:00"),
        ("Wednesday's 2pm call has moved to Friday, same time.", "03-13T14:00"),
        ("Can we meet Friday at 3 instead of Thursday at 2?", "03-13T15:00"),
        ("I have to cancel lunch on Wednesday at 12. Does Friday at 1 work?", "03-13T13:00"),
        ("The plumber is booked for Friday at 9:30.", "03-13T09:30"),
        ("See you at 4pm in the lobby.", "03-10T16:00"),
        ("¿Nos vemos el jueves 19 a las cinco y media?", "03-19T17:30"),
        ("La reunión es mañana a las 7 de la mañana.", "03-11T07:00"),
        ("Su cita es el 3 de abril a las 16:20 h.", "04-03T16:20"),
        ("La reunión del miércoles a las 10 se pasa al viernes a las 12.", "03-13T12:00"),
        ("Treffen wir uns übermorgen um halb drei?", "03-12T14:30"),
        ("Ihr Termin ist am Mi., 18.03. um 9.15 Uhr.", "03-18T09:15"),
        ("Die Besprechung wird von Mittwoch 10 Uhr auf Freitag 14 Uhr verschoben.", "03-13T14:00"),
        ("On se voit jeudi à 14h30 ?", "03-12T14:30"),
        ("La réunion aura lieu le 2 avril de 9 h à 11 h.", "04-02T09:00"),
        ("Déjeuner vendredi à midi ?", "03-13T12:00"),
        ("Podemos conversar na quinta às 15h?", "03-12T15:00"),
        ("Sua consulta está marcada para segunda-feira, 23/03, às 8h30.", "03-23T08:30"),
    ],
)
def test_a_meeting_in_prose(text, start):
    meeting = said(text)
    assert (meeting.start, meeting.cancelled) == (f"2026-{start}:00-05:00", False)


@pytest.mark.parametrize(
    ("when", "start", "end"),
    [
        ("from 2 to 3:30pm", "14:00:00-05:00", "15:30"),
        ("11-1pm", "11:00:00-05:00", "13:00"),
        ("between 9 and 10am", "09:00:00-05:00", "10:00"),
        ("3–4 p.m. ET", "15:00:00-04:00", "16:00"),
        ("16:00-17:00 (Berlin time)", "16:00:00+01:00", "17:00"),
        ("18:00-19:00 GMT+2", "18:00:00+02:00", "19:00"),
    ],
)
def test_ranges_and_zones(when, start, end):
    meeting = said(f"The meeting is on Friday {when}")
    assert (meeting.start, meeting.end[11:16]) == (f"2026-03-13T{start}", end)


def test_the_writers_own_time_is_that_of_the_date_header():
    letter = message("Demo", "The demo is on Friday at 3pm our time.")
    letter.headers["date"] = "Tue, 10 Mar 2026 14:00:00 +0100"
    assert find_meeting(letter, ZONE).start == "2026-03-13T15:00:00+01:00"


@pytest.mark.parametrize(
    "text",
    [
        "The newsletter goes out on Friday at 9am.",
        "Join our webinar on Friday at 11am.",
        "Thanks for the call yesterday at 3pm.",
        "We met on Monday at 3 and agreed on the plan.",
        "Please review the draft by Friday at 5pm.",
        "Your parcel will be delivered tomorrow between 9 and 11am. Call us with questions.",
        "Maintenance is on Saturday from 2am to 4am, and your session may end.",
        "Visit us! We are open Saturday 9am-5pm.",
        "My flight lands on Friday at 6pm, talk soon.",
        "Let's meet on Friday at 12 Elm Street.",
        "Ihr Liefertermin ist am Freitag um 10 Uhr.",
        "FYI\n\nFrom: Bo <bo@b.example>\nDate: March 2, 2026 at 9:00 AM\n\nLunch Thursday at 1?",
    ],
)
def test_what_is_no_meeting(text):
    assert said(text) is None


def test_bulk_mail_holds_only_the_readers_own_appointment():
    reminder = said("Your dental appointment is on March 17 at 8:40 AM.\nWhere: 4 Mill Lane", headers=BULK)
    assert (reminder.start, reminder.location) == ("2026-03-17T08:40:00-05:00", "4 Mill Lane")
    assert said("Fancy a quick call on Friday at 10?", headers=BULK) is None


@pytest.mark.parametrize(
    ("text", "start", "end", "cancelled"),
    [
        ("Friday's 3pm rehearsal is cancelled.", "2026-03-13T15:00:00-05:00", None, True),
        ("Das Treffen am Freitag fällt leider aus.", "2026-03-13", None, True),
        ("Your visit is Friday at 3. Call if you need to cancel.", "2026-03-13T15:00:00-05:00", None, False),
        ("The team offsite is April 14-15.", "2026-04-14", "2026-04-15", False),
    ],
)
def test_cancellations_and_whole_days(text, start, end, cancelled):
    meeting = said(text)
    assert (meeting.start, meeting.end, meeting.cancelled) == (start, end, cancelled)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Please sign by Friday.", "03-13"),
        ("I need it by the end of the month.", "03-31"),
        ("Send it EOD.", "03-10"),
        ("Send it by EOD Thursday.", "03-12"),
        ("Reply within 5 business days.", "03-17"),
        ("Bitte bis zum 15.03. überweisen.", "03-15"),
        ("Der Betrag ist am 20. März fällig.", "03-20"),
        ("Me manda até sexta?", "03-13"),
        ("Envíalo antes del 2 de abril.", "04-02"),
        ("Merci de répondre d'ici demain.", "03-11"),
        ("Due to Friday's storm we stay home.", None),
    ],
)
def test_deadlines(text, day):
    assert find_deadline([text], SENT.date()) == (day and date.fromisoformat(f"2026-{day}"))


@pytest.mark.parametrize(("text", "day"), [("I'll send it Friday", 13), ("I'll send it next week", 20)])
def test_the_day_of_a_promise(text, day):
    assert find_days(text, SENT.date())[0] == date(2026, 3, day)


@pytest.mark.parametrize(
    ("event", "start", "end"),
    [
        ("DTSTART;TZID=Head_office:20260710T100000", "2026-07-10T10:00:00+02:00", None),
        ("DTSTART;TZID=Head_office:20260310T100000", "2026-03-10T10:00:00+01:00", None),
        ('DTSTART;TZID="(UTC+05:45)_Elsewhere":20260310T100000', "2026-03-10T10:00:00+05:45", None),
        ("DTSTART:20260320T100000 DURATION:PT45M", "2026-03-20T10:00:00-05:00", "2026-03-20T10:45:00-05:00"),
        ("DTSTART;VALUE=DATE:20260320 DTEND;VALUE=DATE:20260323", "2026-03-20", "2026-03-22"),
        (
            "DTSTART:20260320T000000 DTEND:20260321T000000 X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
            "2026-03-20",
            None,
        ),
    ],
)
def test_calendar_times(event, start, end):
    meeting = invited(event, zones=OWN_ZONE)
    assert (meeting.start, meeting.end) == (start, end)


@pytest.mark.parametrize(
    ("answer", "rsvp"),
    [
        ("PARTSTAT=NEEDS-ACTION;RSVP=TRUE", True),
        ("PARTSTAT=ACCEPTED;RSVP=TRUE", False),
        ("RSVP=FALSE", False),
    ],
)
def test_an_update_asks_only_if_the_readers_answer_is_open(answer, rsvp):
    attendees = f"ATTENDEE;RSVP=TRUE:mailto:bo@firm.example ATTENDEE;{answer}:mailto:{ME}"
    assert invited(f"DTSTART:20260320T100000Z SEQUENCE:1 {attendees}").rsvp is rsvp


def test_only_an_acceptance_confirms_the_readers_own_invitation():
    event = "DTSTART:20260320T100000Z ATTENDEE;PARTSTAT={}:mailto:ana@firm.example"
    accepted = invited(event.format("ACCEPTED"), method="REPLY")
    assert (accepted.start, accepted.rsvp) == ("2026-03-20T10:00:00+00:00", False)
    assert invited(event.format("DECLINED"), method="REPLY") is None


@pytest.mark.parametrize(
    ("text", "legs"),
    [
        (
            "Your flight is confirmed.\nZX 12, March 20, departs 7:05 AM, arrives 9:30 AM\n"
            "ZX 15, March 23, departs 6:20 PM\nBoarding closes at 6:00 PM.",
            [("2026-03-20T07:05", "2026-03-20T09:30"), ("2026-03-23T18:20", "")],
        ),
        ("Your flight tomorrow now leaves at 5:25 PM instead of 4 PM.", [("2026-03-11T17:25", "")]),
        (
            "Ihre Fahrt mit ICE 512\n20.03.2026\nAbfahrt 08:12\nAnkunft 11:40",
            [("2026-03-20T08:12", "2026-03-20T11:40")],
        ),
        (
            "Your stay is booked.\nCheck-in: April 3, 3pm\nCheck-out: April 6, 11am",
            [("2026-04-03", "2026-04-06")],
        ),
        ("Su reserva de hotel del 3 al 5 de mayo está confirmada.", [("2026-05-03", "2026-05-05")]),
        ("Your next flight from $49! Departs March 20 at 7am. Book now.", []),
    ],
)
def test_journeys_in_prose(text, legs):
    booking = message("Details", text)
    assert [(leg.start[:16], (leg.end or "")[:16]) for leg in find_journeys(booking, ZONE)] == legs
    assert find_meeting(booking, ZONE) is None


def test_journeys_in_markup_and_calendar_parts():
    flight = {
        "flightNumber": "12",
        "airline": {"iataCode": "ZX"},
        "departureAirport": {"iataCode": "LIS"},
        "arrivalAirport": {"iataCode": "OPO"},
        "departureTime": "2026-03-20T07:05:00+00:00",
    }
    item = {"@context": "https://schema.org", "@type": "FlightReservation", "reservationFor": flight}
    marked = message(html=f'<script type="application/ld+json">{json.dumps(item)}</script><p>Booked</p>')
    attached = message(calendar=calendar("SUMMARY:Flight_ZX12_from_LIS_to_OPO DTSTART:20260320T070500Z"))
    for booking in (marked, attached):
        (leg,) = find_journeys(booking, ZoneInfo("Europe/Lisbon"))
        assert (leg.title, leg.start) == ("Flight ZX12 from LIS to OPO", "2026-03-20T07:05:00+00:00")
        assert find_meeting(booking, ZONE) is None


@pytest.mark.parametrize(
    "piece", ["1", "1 ", "1-", "at 3 ", "meet Friday 3pm. ", "by ", " ", "a;", '"', "may 1 "]
)
def test_repetitive_text_is_read_quickly(piece):
    text = "Your flight and meeting " + piece * (50_000 // len(piece))
    letter = message()
    letter.text, letter.calendar = text, calendar(f"X;{text}".replace(" ", "_"))
    began = time.process_time()
    find_meeting(letter, ZONE), find_journeys(letter, ZONE)
    find_days(text, SENT.date()), find_deadline([text], SENT.date())
    assert time.process_time() - began < 1
