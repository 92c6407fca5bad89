"""Tests the briefing page on a later visit: what is new, what is folded, and its query count."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from apps.briefing.models import Visits
from apps.mail.models import Message
from apps.runs.models import Run
from tests.support.mail import BULK, ME, ago, invitation

pytestmark = pytest.mark.slow


def test_day_two_marks_what_is_new_folds_what_was_seen_and_lists_what_closed(look, reader, inbox):
    inbox.add("Answered", "Could you review the plan?", message_id="a@t", at=ago(hours=30))
    inbox.add("Old news", "The office has moved to the third floor.", at=ago(hours=30))
    inbox.add(
        "Mine",
        "Could you send the figures?",
        sender=ME,
        to="bo@firm.example",
        message_id="m@t",
        at=ago(hours=30),
    )
    assert (look("h3"), look(".new")) == (["Answered", "Mine", "Old news"], [])
    Visits.objects.update(last_at=F("last_at") - timedelta(days=1))
    inbox.add("Re: Answered", "Looks good.", sender=ME, to="ana@firm.example", replies_to="a@t", at=ago())
    inbox.add(
        "Re: Mine", "Could you check the figures?", sender="bo@firm.example", replies_to="m@t", at=ago()
    )
    assert look("h3") == look("summary:has(.new) h3") == ["Re: Mine"]
    assert sorted(look("#closed .row > span")) == ["Answered You replied.", "Mine They replied."]
    reader.post("/act/", {"do": "open", "ids": Message.objects.get(subject="Answered").pk})
    assert sorted(look("#action h3")) == ["Answered", "Re: Mine"]


def test_after_a_week_away_what_is_overdue_comes_first_and_the_rest_is_counted(look, inbox):
    inbox.add("Fresh", "Could you sign the lease by tomorrow? It is urgent.", at=ago())
    missed = ago(days=4)
    for number in range(14):
        inbox.add(f"Late {number}", f"Could you send the form by {missed:%B} {missed.day}?", at=ago(days=7))
    assert [title.split()[0] for title in look("#action > .card.late h3")] == ["Late"] * 7
    assert look("#beyond-today") == ["8 more are new or due by tomorrow."]


def test_the_query_count_does_not_grow_with_the_mail(look, reader, inbox):
    def counts():
        for number in range(12):
            at = ago()
            inbox.add(f"Plan {number}", "Could you review the plan?", at=at, replies_to="one@t")
            inbox.add(
                f"Ask {number}", "Could you send it? I'll call on Friday.", sender=ME, to="b@x.example", at=at
            )
            inbox.add(
                f"Bill {number}", f"Amount due: ${number + 1}.00", sender="Shop <billing@shop.example>", at=at
            )
            inbox.add(f"Sale {number}", "Shop our spring range.", headers=BULK, at=at)
            inbox.add(
                f"Call {number}", calendar=invitation(f":209903{number + 10}T150000Z", uid=str(at)), at=at
            )
        look("h1")
        first, run = Message.objects.order_by("pk").first().pk, Run.objects.first().pk
        for path in (
            "/",
            "/folded/action/",
            "/folded/noise/",
            "/money/",
            "/money/payments.csv",
            "/ask/",
            "/search/?q=plan",
            f"/messages/{first}/",
            f"/messages/{first}/payment/",
            f"/messages/{Message.objects.filter(subject='Sale 0').first().pk}/noise/",
            "/runs/",
            f"/runs/{run}/",
            f"/runs/{run}/briefing/",
        ):
            with CaptureQueriesContext(connection) as queries:
                assert reader.get(path).status_code == 200
            yield len(queries)

    list(counts())  # A first visit has nothing new, and so asks less.
    assert list(counts()) == list(counts())
