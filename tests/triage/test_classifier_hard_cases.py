"""Tests the classifier on hard cases of payments, requests, deadlines, summaries and ranking."""

from datetime import date

import pytest

from apps.triage.builtin import classifier
from tests.support.mail import BULK, ME, by_subject, days_ago, open_actions
from tests.triage.test_classifier import SHOP, judged

BANK = "Fern Bank <alerts@fernbank.example>"
CLUB = {
    "sender": "Hill Allotments <plots@hill.example>",
    "headers": {"List-Unsubscribe": "<https://hill.example/x>"},
}
CARRIER = "Kite Post <no-reply@kitepost.example>"
TEAM = f"{ME}, kevin.roth@firm.example"


def told(verdict):
    return verdict.payment and "{amount} {currency} {direction}".format(**vars(verdict.payment))


@pytest.mark.parametrize(
    ("subject", "text", "sender", "payment"),
    [
        ("Your gas bill", "Balance due: £31.07 CR\nDue date: 2 April 2026", SHOP, None),
        ("Your statement", "Amount due: -$18.20\nPayment due date: April 2", SHOP, None),
        ("Your statement", "Your account is £54.10 in credit.", SHOP, None),
        ("Card activated", "Your card is active. Your daily spending limit is $500.00.", BANK, None),
        ("Plafond", "Votre plafond de paiement est de 500,00 €", BANK, None),
        ("Alert", "You spent $20.00 at Pier Cafe. Your daily limit is $500.00.", BANK, "20.00 USD charged"),
        (
            "Approve it",
            "Your verification code for the purchase of $310.00 at Oak Audio is 771204.",
            BANK,
            None,
        ),
        ("Purchase", "Enter this code to pay EUR 89.00 to Lumen:\n\n204 771", BANK, None),
        (
            "Alert",
            "You spent $12.10 at Pier Cafe. Never share your OTP with anyone.",
            BANK,
            "12.10 USD charged",
        ),
        (
            "Alert",
            "A/c XX19 debited with Rs.640.00; Dosa House credited. Avl Bal Rs.9,120.40",
            BANK,
            "640.00 INR charged",
        ),
        (
            "Alert",
            "INR 7,500.00 is credited to your A/c XX19. Balance: INR 1,16,620.40",
            BANK,
            "7500.00 INR received",
        ),
        (
            "Your plan",
            "Order total: $600.00\nYour first payment of $150.00 was taken today.",
            SHOP,
            "150.00 USD charged",
        ),
        (
            "Pay in 4",
            "Total $88.00, in 4 instalments. We charged $22.00 to your card.",
            SHOP,
            "22.00 USD charged",
        ),
        ("Receipt", "Tea: BHD 1.250\nCake: BHD 2.500\nTotal: BHD 3.750", SHOP, "3.750 BHD charged"),
        ("Ricevuta", "Imponibile 20,00 €\nIVA 4,40 €\nTotale 24,40 €", SHOP, "24.40 EUR charged"),
        (
            "Kassabon",
            "Bedankt voor uw aankoop.\nVerzendkosten € 3,95\nTotaal € 33,90",
            SHOP,
            "33.90 EUR charged",
        ),
        ("Zwrot", "Zwróciliśmy 45,00 zł na Twoją kartę.", SHOP, "45.00 PLN refund"),
        (
            "Year end",
            "The fund paid $8.1MM for the depot, and $2 million came back.",
            "Bo Lind <bo@fund.example>",
            None,
        ),
        (
            "They need you",
            "Dear Robin,\n\nOur shelter's rent is due on Friday. Please send $40 today. Your gift will "
            "feed a family.\n\nDonate now: https://pantry.example/give",
            "The Pantry <giving@pantry.example>",
            None,
        ),
    ],
)
def test_a_payment_is_the_readers_own_money(subject, text, sender, payment):
    verdict = judged(subject, text, sender=sender)
    assert told(verdict) == payment
    assert verdict.judgment.bucket != "action"


def test_an_invoice_that_a_colleague_passes_round_is_the_firms():
    text = "The builder's invoice for $18,400.00 is due on the 30th. Finance will pay it."
    assert judged("Builder", text, sender="Bo Lind <bo@reader.example>", to=TEAM).payment is None


@pytest.mark.parametrize(
    ("subject", "text", "payment"),
    [
        (
            "Fattura di marzo",
            "Totale da pagare: 61,20 €\nDa saldare entro il 2 aprile 2026.",
            "61.20 EUR due",
        ),
        ("Uw nota", "Het openstaande bedrag is € 48,00. Graag overmaken voor 2 april.", "48.00 EUR due"),
        ("Faktura", "Kwota do zapłaty: 120,50 zł\nTermin płatności: 2 kwietnia 2026", "120.50 PLN due"),
    ],
)
def test_a_bill_in_italian_dutch_or_polish(subject, text, payment):
    verdict = judged(subject, text, sender=SHOP)
    assert (told(verdict), verdict.judgment.bucket, verdict.judgment.deadline) == (
        payment,
        "action",
        date(2026, 4, 2),
    )


@pytest.mark.parametrize(
    ("text", "parts", "deadline"),
    [
        (
            "The gate is mended.\n\nRenew your plot by March 20 or it goes to the next person.",
            CLUB,
            date(2026, 3, 20),
        ),
        (
            "The gate is mended.\n\nPlots that are not renewed by March 20 will be reallocated.",
            CLUB,
            date(2026, 3, 20),
        ),
        ("Order by March 20 or miss out: 25% off all seeds. Shop now.", CLUB, None),
        (
            "Your parcel is ready to collect at Elm Stores. We keep it until March 19.",
            {"sender": CARRIER},
            date(2026, 3, 19),
        ),
        (
            "Your parcel was delivered to your shed at 10:12. Please rate your driver.",
            {"sender": CARRIER},
            None,
        ),
        (
            "Please note that the lifts stop on March 20. Please use the stairs. No action is needed.",
            {},
            None,
        ),
    ],
)
def test_a_notice_needs_the_reader_only_if_something_is_lost(text, parts, deadline):
    verdict = judged("News", text, **parts)
    assert (verdict.judgment.bucket == "action", verdict.judgment.deadline) == (bool(deadline), deadline)


@pytest.mark.parametrize(
    ("text", "parts", "is_action"),
    [
        ("Robin, can you send the figures?", {"to": TEAM}, True),
        ("Kevin, can you send the figures?", {"to": TEAM}, False),
        ("Thanks Robin. Kevin, could you send the figures?", {"to": TEAM}, False),
        ("Could you send the figures?", {"to": "robin@alias.example"}, True),
        (
            "Can you chip in $5 before Friday? Unsubscribe",
            {"sender": "Al Day <info@al.example>", "headers": BULK},
            False,
        ),
        ("For the file.\n\n---------- Forwarded message ----------\nCould you send the figures?", {}, False),
    ],
)
def test_a_request_counts_by_who_asks_whom(text, parts, is_action):
    assert (judged("Figures", text, **parts).judgment.bucket == "action") is is_action


def test_a_date_outside_the_request_is_no_deadline():
    text = "Could you send me the floor plan?\n\nI'll have the model built by March 20."
    verdict = judged("Plan", text)
    assert (verdict.judgment.bucket, verdict.judgment.deadline) == ("action", None)


def test_an_invitation_has_no_deadline_after_its_event():
    verdict = judged(
        "Leaving do",
        "My last day is Friday 27 March. Can you join us for drinks on Thursday 26 March at 6pm?",
    )
    assert (verdict.judgment.bucket, verdict.meeting.start[:10]) == ("action", "2026-03-26")
    assert verdict.judgment.deadline is None


@pytest.mark.parametrize(("note", "bucket"), [("", "fyi"), ("This one is yours.\n\n", "action")])
def test_a_forward_with_no_word_of_its_own_asks_nothing(monkeypatch, note, bucket):
    monkeypatch.setattr(classifier, "bucket_chances", lambda *_: {"action": 0.6, "fyi": 0.3, "noise": 0.1})
    forwarded = "---------- Forwarded message ----------\nFrom: hall@town.example\n\nPlease reply today!"
    assert judged("Fwd: Tickets", note + forwarded).judgment.bucket == bucket


def test_a_market_report_holds_no_meeting():
    text = "Gas closed higher. The regulator's hearing is on Friday at 10am, and storage data is due at 9:30."
    assert judged("Morning markets", text, sender="Desk <news@markets.example>", headers=BULK).meeting is None


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        (
            "Hi Robin,\n\nHope you are well. The roof was finished this morning.",
            "The roof was finished this morning.",
        ),
        (
            "View this email in your browser\nShop now\nThe pool reopens next month.",
            "The pool reopens next month.",
        ),
        ("Bo Lind wrote:\n\nThe second reading was the right one.", "The second reading was the right one."),
        (
            "Avoid a sleep under the lock.\n---\n a.c | 1 +\n\ndiff --git a/a.c b/a.c\n+x = 1;",
            "Avoid a sleep under the lock.",
        ),
        ("I have two seats for the match. Want one?", "I have two seats for the match. Want one?"),
    ],
)
def test_a_summary_asks_or_tells(text, summary):
    assert judged("Note", text).judgment.summary == summary


def test_an_unmarked_out_of_office_reply_asks_and_answers_nothing(triage, inbox):
    inbox.add(
        "Tiles",
        "Could you price the tiles?",
        sender=ME,
        to="ana@firm.example",
        at=days_ago(1),
        message_id="q@t",
    )
    away = "I am on annual leave until 23 March. For urgent matters, please call the front desk."
    inbox.add("Re: Tiles", away, replies_to="q@t")
    digest = triage()
    assert (open_actions(digest), [item["subject"] for item in digest["waiting"]]) == ([], ["Tiles"])


def test_a_seller_whom_the_reader_answered_is_a_person(triage, inbox):
    seller = {
        "sender": "Max Orr <max@tills.example>",
        "headers": {"List-Unsubscribe": "<https://tills.example/x>"},
    }
    pitch = (
        "I came across your cafe. We help businesses like yours sell more. Worth a quick call?\n\nUnsubscribe"
    )
    inbox.add("Your tills", pitch, at=days_ago(3), message_id="a@t", **seller)
    inbox.add(
        "Re: Your tills", "Tell me more.", sender=ME, to="max@tills.example", at=days_ago(2), message_id="b@t"
    )
    inbox.add(
        "Re: Your tills", "Glad to. How many tills do you run?\n\nUnsubscribe", replies_to="b@t", **seller
    )
    found = by_subject(triage())
    assert [found[subject]["bucket"] for subject in ("Your tills", "Re: Your tills")] == ["noise", "action"]


def test_a_known_person_who_asks_the_reader_alone_ranks_above_a_stranger_who_asks_a_group(triage, inbox):
    inbox.add("Hello", sender=ME, to="ana@firm.example", at=days_ago(5))
    inbox.add("Direct", "Robin, could you send me the figures?", at=days_ago(2))
    inbox.add("Group", "Could you send me the figures?", sender="Cy Doe <cy@else.example>", to=TEAM)
    assert [card["title"] for card in triage()["action"]] == ["Direct", "Group"]


@pytest.mark.parametrize(
    ("text", "payment"),
    [
        ("Helaas hebben wij de betaling van € 75,00 nog niet ontvangen.", "75.00 EUR due"),
        ("Il pagamento di 75,00 € non è ancora stato ricevuto.", "75.00 EUR due"),
        ("The monthly payment of $41.17 on your $460.00 loan is due on March 20.", "41.17 USD due"),
        ("Amount due: $30.00. It was covered by your credit, so there is nothing to pay.", None),
        ("Amount due: $30.00. If you have paid already, there is nothing to pay.", "30.00 USD due"),
    ],
)
def test_what_is_still_owed(text, payment):
    assert told(judged("Account", text, sender=SHOP)) == payment


@pytest.mark.parametrize("day", ["Saturday, March 21", "Monday, April 27", "Tuesday, September 22"])
def test_a_bill_to_pay_by_hand_is_an_action_though_it_asks_nothing(day):
    verdict = judged("Your water bill is ready", f"Amount due $63.40\nPayment is due by {day}.", sender=SHOP)
    assert verdict.judgment.bucket == "action"


def test_a_request_may_stand_in_the_subject():
    verdict = judged("Could you lock up on Friday?", "Thanks\n\nSent from my iPhone")
    assert (verdict.judgment.bucket, verdict.judgment.summary) == ("action", "Could you lock up on Friday?")
