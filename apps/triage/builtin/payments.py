"""Finds the one payment that a message reports or asks for."""

from datetime import date

from apps.mail.models import Message
from apps.triage.builtin.amounts import Amount, find_amounts, in_minor_units, passage_around
from apps.triage.builtin.dates import find_deadline
from apps.triage.builtin.markup import from_markup
from apps.triage.builtin.sentences import READ_LENGTH, cues, sentences
from apps.triage.payment import Direction, Kind, Payment

# The first that matches wins, so the narrower wordings come first.
DIRECTION_CUES: dict[Direction, tuple[str, ...]] = {
    "refund": (
        r"refunded|your refund|a refund of|refund (?:issued|processed|of|for)",
        r"reembolso|erstattung|remboursement",
    ),
    "received": (
        r"(?:sent|paid) you|you(?:'ve| have)? (?:received|been paid)|payout|deposited"
        r"|direct deposit|credited",
        r"(?:has )?recibiste|gutschrift|vous avez reçu|você recebeu",
    ),
    "due": (
        r"(?:amount|balance|payment|total|is|are|now|past) due(?!:? \D{0,4}0[.,]00)|due (?:on"
        r"|by|date)|overdue|unpaid"
        r"|please pay|payable|payment (?:has )?(?:failed|was declined)|(?:could not"
        r"|couldn't) (?:process|charge)",
        r"vence|vencimiento|fecha límite|fällig|zahlbar|überweisen sie|échéance|à régler|vencimento",
    ),
    "paid": (
        r"you(?:'ve| have)? (?:paid|sent)|received your payment|thanks? (?:you )?for your payment"
        r"|payment (?:was |has been )?(?:received|posted)",
        r"pagaste|pago recibido|zahlungseingang|paiement reçu|pagamento (?:recebido|confirmado)",
    ),
    "charged": (
        r"receipt|charged?|debited|billed|spent|purchase of|order (?:confirm\w+|total)"
        r"|your order|renewed|paid",
        r"recibo|cargo|compra|abgebucht|belastet|quittung|bestellung|reçu|prélevé|débité"
        r"|commande|cobrança|pedido",
    ),
}
DIRECTIONS = {direction: cues(*phrases) for direction, phrases in DIRECTION_CUES.items()}
ABOUT_A_PAYMENT = cues(
    r"transaction|transfer|invoice|payment", r"factura|rechnung|facture|fatura|transferencia"
)
TOTAL = cues(
    r"total|amount|(?:new|statement) balance|balance due", r"importe|monto|\w*betrag|\w*summe|montant|valor"
)
NOT_THE_PAYMENT = cues(
    r"sub-?total|tax|vat|shipping|discount|saved?|minimum|limit|(?:available|avl"
    r"|current) bal\w*|balance is|off",
    r"saldo|iva|zwischensumme|mwst|sous-total|tva",
)
ADVERTISING = cues(
    r"\d+ ?% off|shop now|sale ends|free shipping|sponsor\w*|promo code|starting at|quote|estimate"
)
SUBSCRIPTION = cues(
    r"subscription|membership|renew\w*|monthly plan", r"suscripción|abonnement|abo|assinatura"
)
TRANSFER = cues(r"(?:credit )?card (?:re)?payment (?:received|posted)|between your accounts|to your savings")


def find_payment(message: Message, sent: date, home_currency: str) -> Payment | None:
    """A PDF counts only if the message itself names no payment: terms and brochures are full of prices."""
    if marked_up := from_markup(message):
        return marked_up
    texts = dict.fromkeys([f"{message.subject}\n{message.text}", message.content.strip()])
    payments = (payment_in(text[:READ_LENGTH], message, sent, home_currency) for text in texts)
    return next(filter(None, payments), None)


def payment_in(text: str, message: Message, sent: date, home_currency: str) -> Payment | None:
    amounts = find_amounts(text)
    if not amounts:
        return None
    amount = max(amounts, key=lambda amount: likelihood(text, amount))
    evidence = passage_around(text, amount)
    direction = direction_in(f"{message.subject}\n{evidence}") or direction_in(text)
    # People and newsletters mention money all the time; theirs must be called a payment on the spot.
    if message.is_bulk or ADVERTISING.search(text) or not direction:
        near = f"{message.subject}\n{evidence}"
        if not (direction_in(near) or ABOUT_A_PAYMENT.search(near)) or ADVERTISING.search(near):
            return None
    currency = amount.currency(text, home_currency)
    return Payment(
        merchant=message.sender,
        amount=in_minor_units(amount.value, currency),
        currency=currency,
        direction=direction,
        kind=kind_of(text),
        due_date=find_deadline(sentences(text), sent) if direction == "due" else None,
        evidence=evidence,
    )


def likelihood(text: str, amount: Amount) -> int:
    """How much the words just before an amount say that it is the payment."""
    label = text[max(amount.start - 40, 0) : amount.start].rstrip("\n $€£").rpartition("\n")[2]
    named = 2 * bool(TOTAL.search(label)) + bool(direction_in(label))
    return named - 3 * bool(NOT_THE_PAYMENT.search(label[-25:]))


def direction_in(text: str) -> Direction | None:
    return next((direction for direction, pattern in DIRECTIONS.items() if pattern.search(text)), None)


def kind_of(text: str) -> Kind:
    if TRANSFER.search(text):
        return "transfer"
    return "subscription" if SUBSCRIPTION.search(text) else "one_time"
