"""Tests the word lists, and the dates, deadlines, amounts and passages read with them."""

import json
import re
from datetime import date
from decimal import Decimal

import pytest

from apps.text import lexicon, locales
from apps.text.amounts import find_amounts
from apps.text.dates import find_days
from apps.text.deadlines import find_deadline
from apps.text.passages import prose, split_forwarded

TUESDAY = date(2026, 3, 10)
OWN_KEYS = ("language", "currency_names", "currency_hints", "zones")


@pytest.mark.parametrize("code", lexicon.languages())
def test_a_language_has_only_lists_that_english_has_and_each_phrase_is_a_pattern(code):
    english, language = lexicon.languages()["en"], lexicon.languages()[code]
    assert len(language["language"]["hours"]) == 12
    for table in language.keys() - OWN_KEYS:
        for name, entry in language[table].items():
            assert name in english[table]
            for phrase in lexicon.split(entry):
                assert re.compile(phrase).groups == (name == "day_of_month"), phrase


def test_the_copy_of_babels_names_is_current():
    assert json.loads(json.dumps(locales.from_babel())) == locales.locale_data()


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("il 3 aprile", "04-03"),
        ("op 2 mei 2026", "05-02"),
        ("17 marca", "03-17"),
        ("w środę", "03-11"),
        ("dopodomani", "03-12"),
        ("5. huhtikuuta 2026", "04-05"),
        ("14 Nisan 2026", "04-14"),
        ("до 9 апреля", "04-09"),
        ("på fredag", "03-13"),
        ("2026年4月7日", "04-07"),
    ],
)
def test_days_in_languages_with_and_without_a_file(text, day):
    assert find_days(text, TUESDAY)[0].isoformat() == f"2026-{day}"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Me lo mandi entro venerdì?", date(2026, 3, 13)),
        ("Graag uiterlijk 20 maart reageren.", date(2026, 3, 20)),
        ("Proszę o odpowiedź do piątku.", date(2026, 3, 13)),
        ("Can you do 3 April?", None),
        ("Please read the study by Smith, which came out on March 20.", None),
        ("Please check the invoice that was due March 2.", None),
    ],
)
def test_a_deadline_is_a_coming_day_that_its_cue_introduces(text, day):
    assert find_deadline([text], TUESDAY) == day


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("BHD 4.750", "4.750", "BHD"),
        ("12,500 TND", "12.500", "TND"),
        ("KWD 1,250", "1250", "KWD"),
        ("OMR 1,204.125", "1204.125", "OMR"),
        ("4.750 €", "4750", "EUR"),
        ("1 490 Ft", "1490", "HUF"),
        ("350,00 ₴", "350", "UAH"),
        ("89.000 ₫", "89000", "VND"),
        ("R 249.00", "249", "ZAR"),
    ],
)
def test_a_currency_settles_its_decimals_and_has_its_own_sign(text, value, currency):
    (amount,) = find_amounts(f"Total {text}")
    assert (amount.value, amount.currencies) == (Decimal(value), (currency,))


@pytest.mark.parametrize("text", ["$7.5MM", "£2 million", "$40k", "€1,2 Mio", "$3-4 billion", "Room R 12"])
def test_a_scaled_figure_is_no_amount(text):
    assert find_amounts(f"It came to {text} in all.") == []


@pytest.mark.parametrize(
    "earlier",
    [
        "-----Original Message-----\nCan you sign?",
        "------ Forwarded by Bo Lind/Firm on 03/02/2026 ------\nCan you sign?",
        "Bo Lind\n03/02/2026 04:15 PM\nTo: Ana Ruiz/Firm\ncc:\n\nSubject: Lease\n\nCan you sign?",
        "Van: Bo <bo@b.example>\nVerzonden: maandag\nAan: Ana\nOnderwerp: Huur\n\nKun je tekenen?",
        "пн, 2 мар. 2026 г. в 16:15, Bo <bo@b.example> пишет:\n> Can you sign?",
        "Reviewed-by: Bo <bo@b.example>\n---\n a.c | 2 +-\n\ndiff --git a/a.c b/a.c\n-can_you(sign);",
    ],
)
def test_own_words_end_where_earlier_mail_or_a_patch_begins(earlier):
    assert prose(split_forwarded(f"It is settled now.\n\n{earlier}")[0]) == "It is settled now."
