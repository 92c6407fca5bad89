"""Tests the search page's filters, and that full-text search ignores case and accents."""

import pytest

from apps.mail.models import Source
from apps.mail.search import search
from tests.support.mail import BULK, ago

pytestmark = pytest.mark.slow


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
