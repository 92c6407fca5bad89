import csv
import io
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from apps.briefing.models import Visits
from apps.briefing.outline import day
from apps.mail.models import Message, Source
from apps.mail.search import search
from apps.operations.sign_in import sign_in_link
from apps.runs import inline
from apps.runs.models import Run
from tests.support.mail import BULK, ME, invitation

pytestmark = pytest.mark.slow

SHOP = "Shop <billing@shop.example>"


@pytest.fixture
def look(reader, cli, inbox):
    """Triages, then gives the texts that a selector finds on a page."""

    def texts(selector, path="/"):
        cli("triage", inbox.path, "--me", ME)
        return [node.text().strip() for node in LexborHTMLParser(reader.get(path).text).css(selector)]

    return texts


def ago(**span):
    return timezone.now() - timedelta(**span or {"minutes": 5})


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
            inbox.add(f"Bill {number}", f"Amount due: ${number + 1}.00", sender=SHOP, at=at)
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


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("STRASSE zurich", ["Straße"]),
        ("factu", ["Factura"]),
        ("año señor", ["Factura"]),
        ("会議", ["Meeting"]),
        ("ana@firm.example 会", ["Meeting"]),
        ("\" OR * NEAR( ' & !", []),
        ("%", []),
    ],
)
def test_search_is_blind_to_case_and_accents_and_reads_no_operator(triage, inbox, query, found):
    inbox.add("Straße", "Nach Zürich.")
    inbox.add("Factura", "Feliz ano, SENOR.")
    inbox.add("Meeting", "明日の会議です。")
    triage()
    assert [message.subject for message in search(query)] == found


def test_search_filters_and_forgets_removed_mail(look, inbox, cli):
    inbox.add("Plan A", "Could you review the plan?", at=ago(days=3))
    inbox.add("Plan B", "Shop our plan.", headers=BULK, at=ago())
    assert look(".title", "/search/?q=plan") == ["Plan A", "Plan B"]
    assert look(".title", f"/search/?q=plan&bucket=action&source={Source.objects.get().pk}") == ["Plan A"]
    assert look(".title", f"/search/?since={ago(days=1).date()}") == ["Plan B"]
    assert look(".warning", "/search/?until=9999-12-31") == ["To: Give a day between 1970 and 2200."]
    cli("source", "remove", "inbox")
    assert not search("plan")


def test_a_payment_is_fixed_excluded_and_exported_as_text(look, reader, inbox):
    inbox.add(
        "Receipt", "You were charged $9.00.", sender='"=cmd|calc; @x" <no-reply@shop.example>', at=ago()
    )
    assert look(".months strong", "/money/")[-1] == "9.00"
    assert "synced only in part" in look(".notice", "/money/")[0]
    (_, row) = csv.reader(io.StringIO(reader.get("/money/payments.csv").text))
    assert (row[1][0], ";" in row[1], row[2:4]) == ("'", False, ["9.00", "USD"])
    page = f"/messages/{Message.objects.get().pk}/payment/"
    fixed = {
        "merchant": "Shop",
        "amount": "1.200,50",
        "currency": "eur",
        "direction": "paid",
        "kind": "one_time",
    }
    assert "three-letter" in reader.post(page, {**fixed, "currency": "xx"}).text
    reader.post(page, fixed)
    assert look("#money-EUR .months strong", "/money/")[-1] == "1,200.50"
    reader.post(page, {"exclude": ""})
    assert (look(".months", "/money/"), look("#excluded span", "/money/")) == (
        [],
        [f"Shop, 1,200.50 EUR, {day(timezone.localtime(ago()))}"],
    )
    reader.post(page, {"restore": ""})
    assert look(".months strong", "/money/")[-1] == "9.00"


def test_fetching_the_rest_of_a_month_widens_one_run(look, reader, inbox):
    inbox.add(at=ago())
    look("h1")
    month = LexborHTMLParser(reader.get("/money/").text).css_first("[name=month]").attributes["value"]
    reader.post("/money/fetch/", {"month": month})
    assert inline.drive(Run.objects.first()).payload["since"].startswith(f"{month}-01")
    assert look(".notice", "/money/") == []


def test_guessing_passwords_is_throttled_but_the_link_still_works(database, client):
    tries = [
        client.post("/login/", {"username": "reader", "password": "guess"}).status_code for _ in range(6)
    ]
    assert tries == [200] * 5 + [429]
    assert client.post("/admin/login/").url == "/login/"
    assert client.get(sign_in_link("")).status_code == 302
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
