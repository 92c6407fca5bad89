"""Tests finding the payment in one message."""

import json
import time
from datetime import date
from decimal import Decimal

import pytest

from apps.mail.models import Message
from apps.mail.reading.parse import parse
from apps.money.finder import find_payment
from apps.money.payment import Payment
from apps.money.terms import with_terms
from apps.text.amounts import find_amounts
from tests.support.mail import BULK, mail, pdf

SENT = date(2026, 3, 10)
BANK = "Alder Bank <alerts@alderbank.example>"


def received(subject, text, sender="Shop <hello@shop.example>", **parts):
    parsed = parse(mail(subject, text, sender=sender, **parts))
    fields = ("subject", "text", "sender", "sender_email", "headers", "attached", "markup")
    return Message(**{name: getattr(parsed, name) for name in fields})


def found(subject, text, home="USD", rule=None, **parts):
    return find_payment(received(subject, text, **parts), SENT, home, **(rule or {}))


def told(payment):
    return payment and f"{payment.amount} {payment.currency} {payment.direction}"


@pytest.mark.parametrize(
    ("subject", "text", "expected"),
    [
        ("Recibo", "Total R$ 1.500,00", "1500.00 BRL charged"),
        ("Quittung", "Summe 3,40 EUR", "3.40 EUR charged"),
        ("Quittung", "Gesamtbetrag 2'805.53 Fr.", "2805.53 CHF charged"),
        (
            "Receipt",
            "Boots $90.00\nSubtotal $90.00\nDiscount -$20.00\nTotal incl. tax $75.60",
            "75.60 USD charged",
        ),
        ("Receipt", "Order total\n$18.20\n\nYou may also like\nKettle $59.00", "18.20 USD charged"),
        ("Receipt", "Amount paid $30.00\nBalance due $0.00", "30.00 USD paid"),
        ("Receipt", "Item Price (EUR)\nLamp 40.00\nTotal 47.60", "47.60 EUR charged"),
        ("Alert", "Rs.250.00 was debited from A/c XX12. Avl Bal Rs.1,20,000.00", "250.00 INR charged"),
        ("Alert", "You spent GBP 40.00 / €46.80 at Pier Cafe.", "46.80 EUR charged"),
        ("Your bill", "Last payment received $80.00\nAmount due $91.10 by March 25", "91.10 USD due"),
        (
            "Reminder",
            "Invoice 77 for $410 is overdue. If you have already paid, thank you.",
            "410.00 USD due",
        ),
        ("Oops", "We could not charge your card $12.00 for the renewal.", "12.00 USD due"),
        ("Ihre Rechnung", "Netto 100,00 €\nMwSt 19,00 €\nBitte überweisen Sie 119,00 €.", "119.00 EUR due"),
        (
            "Facture",
            "Total HT 1 000,00 €\nTotal TTC 1 200,00 €\nÀ régler avant le 2 avril.",
            "1200.00 EUR due",
        ),
        ("Your return", "Order total was $80.00. We refunded $35.00 to your Visa.", "35.00 USD refund"),
        ("Estorno", "O estorno de R$ 59,90 da sua compra foi feito.", "59.90 BRL refund"),
        ("Pix", "Você recebeu um Pix de R$ 200,00.", "200.00 BRL received"),
        ("Cabin", "Lovely weekend! You owe me $85 for the cabin.", "85.00 USD due"),
        ("Your quote", "Our quote for the roof: total $4,200.00.", None),
        ("Still there?", "Your cart is waiting. Total $70.00", None),
        ("Prices", "The price of your plan will increase to $14.00 in May.", None),
        ("Alert", "We blocked a suspicious charge of $900.00.", None),
        ("Receipt", "Book $8.00\nVoucher -$8.00\nTotal $0.00", None),
        ("Bikes", "I saw a nice one for $300, what do you think?", None),
    ],
)
def test_the_payment_of_a_message(subject, text, expected):
    assert told(found(subject, text)) == expected


@pytest.mark.parametrize(
    ("subject", "text", "expected"),
    [
        ("Canoes", "I fronted $240, so $60 each. Whenever you get a sec.", "60.00 USD due"),
        ("Boiler", "All serviced. That'll be £95, cash or transfer.", "95.00 GBP due"),
        ("Cena", "Salió a 27 € por cabeza. Hazme un Bizum.", "27.00 EUR due"),
        ("Resto", "Ça fait 31 € chacun, quand tu peux.", "31.00 EUR due"),
        ("Renda", "Ainda não recebi a renda deste mês, 650 €.", "650.00 EUR due"),
        ("Notice", "Vehicle tax of $180.00 must be paid by May 4.", "180.00 USD due"),
        ("Statement", "Fees $900.00\nAid $700.00\nBalance $200.00\nPlease pay soon.", "200.00 USD due"),
        ("Re: Invoice 9", "I've just transferred the £340 for the patio.", "340.00 GBP received"),
        ("Sold", "Less a $4.00 fee, we sent $36.00 to your bank.", "36.00 USD received"),
        ("Danke", "Hab dir eben 20 Euro fürs Taxi überwiesen.", "20.00 EUR received"),
        ("Hola", "Ya os he hecho la transferencia de 600 €.", "600.00 EUR received"),
        ("Cancelled", "The $59.00 will be returned to your card.", "59.00 USD refund"),
        ("Retoure", "Wir schreiben Ihnen 39,95 € gut.", "39.95 EUR refund"),
        ("Seguro", "A parcela de R$ 80,00 será debitada no dia 5.", "80.00 BRL due"),
        ("Sorry", "Your bank rejected this month's $22.00.", "22.00 USD due"),
        ("Cash", "You withdrew $200.00. Available balance: $1,130.22", "200.00 USD charged"),
        ("Votre reçu", "Merci pour votre achat. Total 18,40 $", "18.40 CAD charged"),
        ("Receipt", "GST $2.00\nTotal $22.00", "22.00 AUD charged"),
        ("Alert", "Your card was declined for $812.00 at LUXE. Was this you?", None),
        ("Aviso", "Hemos denegado una compra de 899,00 € con tu tarjeta.", None),
        ("Nos tarifs évoluent", "Il passe de 9,99 € à 11,99 € et sera prélevé le 3.", None),
        ("Booking confirmed", "Two nights, total $300.00, payable at the hotel.", None),
        ("Pump", "It is £420 all in, payment within 14 days. Shall I go ahead?", None),
        ("Zoo", "We paid £40 for parking, can you believe it?", None),
    ],
)
def test_who_pays_whom_in_everyday_wording(subject, text, expected):
    assert told(found(subject, text)) == expected


def test_list_mail_can_bill_its_reader_but_a_reward_is_no_income():
    assert told(found("Club", "Your fee of £120 is due by 3 May.", headers=BULK)) == "120.00 GBP due"
    assert found("Share", "$20 is credited to your account for every friend.", headers=BULK) is None


def test_money_in_the_news_is_nobodys_payment():
    assert found("Weekly", "The city paid $4.2 million. Tickets from $15.", headers=BULK) is None


def test_a_table_a_pdf_and_markup_give_the_total():
    rows = "<tr><td>Mug</td><td>2</td><td>$18.00</td></tr><tr><td>Total</td><td></td><td>$19.44</td></tr>"
    assert told(found("Receipt", ":", html=f"<table>{rows}</table>")) == "19.44 USD charged"
    files = {"bill.pdf": ("application/pdf", pdf("Invoice 5120", "Total due: $640.00"))}
    assert told(found("Invoice", "Attached.", files=files)) == "640.00 USD due"
    order = {"@type": "Order", "price": "9.5", "priceCurrency": "GBP", "seller": {"name": "Moss & Co"}}
    payment = found("Hello", ":", html=f'<script type="application/ld+json">{json.dumps(order)}</script>Hi')
    assert (told(payment), payment.merchant) == ("9.50 GBP charged", "Moss & Co")


@pytest.mark.parametrize(
    ("text", "sender", "rule", "currency", "is_guess"),
    [
        ("Total $50.00. Prices are in AUD.", "a@shop.ca", "NZD", "AUD", False),
        ("Total $50.00", "a@shop.com.mx", "NZD", "MXN", False),
        ("Total $50.00 M.N.", "a@shop.example", "NZD", "MXN", False),
        ("Gracias por tu compra. IVA $8.00\nTotal $58.00", "a@shop.example", "", "MXN", True),
        ("Total $50.00", "a@shop.example", "NZD", "NZD", True),
        ("Flight to Mexico. Total $50.00", "a@shop.co", "", "CAD", True),
        ("Total 50 kr", "a@shop.no", "", "NOK", False),
        ("Total €50.00", "a@shop.example", "NZD", "EUR", False),
    ],
)
def test_a_bare_sign_is_settled_by_the_message_then_the_rule_then_home(
    text, sender, rule, currency, is_guess
):
    payment = found("Receipt", text, home="CAD", rule={"sender_currency": rule}, sender=sender)
    assert (payment.currency, currency in payment.possible_currencies) == (currency, is_guess)


def test_a_sign_belongs_to_one_number():
    amounts = find_amounts("Visa 4417 € 38,85 and 5,00 € 12 times")
    assert [amount.value for amount in amounts] == [Decimal("38.85"), Decimal("5.00")]


def test_an_always_financial_sender_needs_no_wording():
    assert found("March", "Piano, $120") is None
    assert found("March", "Piano, $120", rule={"always_financial": True}).amount == 120


def test_a_banks_alert_names_the_shop_and_repaying_a_card_is_a_transfer():
    alert = found("Alert", "A charge of $23.10 at PIER CAFE was approved.", sender=BANK)
    assert (alert.merchant, alert.via_bank, alert.kind) == ("PIER CAFE", True, "one_time")
    repaid = found("Thanks", "We received your payment of $900.00 to your credit card.", sender=BANK)
    assert (told(repaid), repaid.kind) == ("900.00 USD paid", "transfer")


def test_an_autopay_has_its_date_and_an_invitation_to_enrol_is_none():
    coming = found("Your bill", "We will charge $60.00 to your card on March 20.")
    assert (coming.direction, coming.autopay, coming.due_date) == ("due", True, date(2026, 3, 20))
    assert not found("Your bill", "Amount due $60.00. Sign up for AutoPay!").autopay


def test_a_models_payment_is_completed():
    message = received("Receipt", "Order no. AB-2210. Your annual plan, $99.00, renews on March 10, 2027.")
    picked = Payment(merchant="Notes", amount=99, currency="USD", direction="charged")
    payment = with_terms(picked, message, SENT)
    assert (payment.merchant, payment.references, payment.kind) == (
        "Notes",
        {"order": "AB-2210"},
        "subscription",
    )
    assert (payment.period, payment.next_renewal) == ("yearly", date(2027, 3, 10))


@pytest.mark.parametrize(
    "piece", ["$1 ", "1 111 ", "payment ", "a", "total $5.00 paid at A ", "wird ", "\n", "1,11"]
)
def test_repetitive_text_is_read_quickly(piece):
    text = f"Total $5.00 charged {piece * 100_000} $6.00"
    started = time.process_time()
    find_payment(Message(sender="A Bank", subject="Receipt", text=text), SENT, "USD")
    assert time.process_time() - started < 1
