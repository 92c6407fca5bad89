"""Tests how parcel notices are read and joined into deliveries."""

import json

import pytest

from tests.support.mail import BULK, open_actions
from tests.support.stories import standing

SHOP, CARRIER = "Harbor Books <no-reply@harborbooks.example>", "DPD <no-reply@carrier.example>"
TRACKING = "Tracking number: 05227788990011"


def test_a_parcels_notices_are_one_delivery_and_one_card(triage, story):
    story.add(
        4, "Your order has shipped", f"Order 55120 is on its way. Arriving Friday.\n{TRACKING}", sender=SHOP
    )
    assert [(each["status"], each["expected"]) for each in triage()["deliveries"]] == [
        ("shipped", "2026-03-13")
    ]
    story.add(2, "Out for delivery", f"Please keep your dog inside today.\n{TRACKING}", sender=CARRIER)
    story.add(2, "Delivered: order 55120", "Your package was delivered.", sender=SHOP)
    digest = triage()
    (delivery,) = digest["deliveries"]
    assert {**delivery, "messages": len(delivery["messages"])} == {
        "title": "Parcel from Harbor Books",
        "carrier": "DPD",
        "tracking": "05227788990011",
        "status": "delivered",
        "expected": None,
        "messages": 3,
    }
    assert (digest["action"], len(digest["fyi"]) <= 1) == ([], True)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Your parcel is ready for collection at the Mill Road shop.", "ready_for_pickup"),
        ("We could not deliver your parcel, as the address is incomplete.", "problem"),
    ],
)
def test_a_pickup_or_a_problem_needs_the_reader_until_the_parcel_arrives(triage, story, text, status):
    story.add(5, "Your parcel", f"{text}\n{TRACKING}", sender=CARRIER)
    story.add(3, "Reminder", f"{text}\n{TRACKING}", sender=CARRIER)
    digest = triage()
    assert (open_actions(digest), digest["deliveries"][0]["status"]) == (["Reminder"], status)
    story.add(1, "Thank you", f"Your parcel has been collected.\n{TRACKING}", sender=CARRIER)
    assert standing(triage()) == [("expired", "The parcel has reached you.")] * 2


def test_one_order_in_two_parcels_is_two_deliveries(triage, story):
    for number in ("AB123456789GB", "AB987654321GB"):
        story.add(3, "Order 55120 has shipped", f"Track your parcel: {number}", sender=SHOP)
    story.add(1, "Delivered", "Your parcel AB987654321GB was delivered.", sender=CARRIER)
    found = {each["tracking"]: each["status"] for each in triage()["deliveries"]}
    assert found == {"AB123456789GB": "shipped", "AB987654321GB": "delivered"}


def test_markup_gives_the_numbers_and_talk_of_parcels_gives_no_delivery(triage, story):
    markup = {
        "@type": "ParcelDelivery",
        "trackingNumber": "ZZ-1",
        "carrier": {"name": "Swift"},
        "expectedArrivalUntil": "2026-03-14T12:00:00",
    }
    html = f'<script type="application/ld+json">{json.dumps(markup)}</script><p>Good news.</p>'
    story.add(1, "Good news", "Good news.", html=html, sender=SHOP)
    story.add(1, "Spring sale", "Every order is shipped free. Shop now. Unsubscribe", headers=BULK)
    story.add(1, "Ordered", "Your order\nShipped\nOut for delivery\nDelivered", sender=SHOP)
    story.add(1, "Notes", "The benefits package was delivered to the board on Monday.")
    found = [(each["carrier"], each["tracking"], each["expected"]) for each in triage()["deliveries"]]
    assert found == [("Swift", "ZZ-1", "2026-03-14")]


@pytest.mark.parametrize(
    "text",
    [
        f"Your parcel has not been picked up yet.\n{TRACKING}",
        f"Ihr Paket wurde nicht zugestellt.\n{TRACKING}",
        "Order 55120: your cable was delivered.",
    ],
)
def test_a_pickup_stays_open_until_that_parcel_is_in_hand(triage, story, text):
    story.add(5, "Your parcel", f"Order 55120 is ready for collection.\n{TRACKING}", sender=CARRIER)
    story.add(1, "Your order", text, sender=CARRIER)
    assert standing(triage())[0] == (None, None)
