"""What a message says of its payment besides the amount: with whom, for what, when and how often."""

import re
from datetime import date

from apps.mail.models import Message
from apps.triage.builtin.dates import find_days
from apps.triage.builtin.folding import fold, words
from apps.triage.builtin.money_cues import PHRASES
from apps.triage.builtin.parties import is_intermediary, other_party
from apps.triage.builtin.phrases import Phrases
from apps.triage.payment import Kind, Payment, Period

HEAD = 1500  # beyond the amount and this much, a message is small print
PERIODS: tuple[Period, ...] = ("weekly", "monthly", "quarterly", "yearly")
DETAILS = Phrases(
    {
        "aside": (
            r"(?:not (?:enrolled|signed up) \w+|enroll in|set up|sign up for|turn on|switch to) (?:a )?"
            r"(?:auto-? ?pay|direct debit|automatic \w+)|auto-? ?pay(?: is|:) (?:off|not)"
            r"|(?:manage|update|cancel) (?:your )?(?:e-?mail )?subscriptions|subscription preferences",
        ),
        "transfer": (
            r"(?:credit )?card (?:re)?payment (?:received|posted)|credit card (?:bill|statement|payment"
            r"|autopay)"
            r"|payment (?:\S+ ){0,6}(?:to|towards?) your (?:\w+ ){0,3}(?:card|visa|mastercard)"
            r"|statement balance"
            r"|minimum (?:payment|amount due)|between your (?:own )?accounts|to your (?:\w+ )?(?:savings"
            r"|brokerage|ppf)"
            r"|card statement",
            r"pago (?:de|a) (?:tu |su |la )?tarjeta|pago minimo|entre (?:tus |sus )?cuentas|cuentas propias",
            r"kreditkarten-?abrechnung|umbuchung|auf (?:ihr|dein) (?:tagesgeld|spar)konto",
            r"entre vos comptes|virement interne|vers votre livret|releve de (?:votre )?carte",
            r"fatura do (?:seu )?cartao|pagamento minimo|entre (?:suas )?contas",
        ),
        "autopay": (
            r"auto-? ?pay|automatic(?:ally)?|direct debit|standing order|domicili(?:ad[oa]|acion)"
            r"|automatic[oa]"
            r"|automaticamente|automatisch|\w*lastschrift\w*|dauerauftrag|automatique(?:ment)?|prelevement"
            r"|debito direto",
        ),
        "renewal": (
            r"(?:auto-?)?renews?|renewal(?: date)?|next (?:billing|payment|charge|bill|invoice)|renovara"
            r"|renueva"
            r"|proxim[oa] (?:cobro|cargo|pago|factura|cobranca|renova\w+)|verlangert sich|nachste (?:ab"
            r"|zahl)\w+"
            r"|prochaine? (?:prelevement|factur\w+|paiement|echeance)|renouvellement|sera (?:renovada"
            r"|renouvele)",
        ),
        "subscription": (
            r"subscription|membership|renewed|recurring|(?:(?<=monthly )|(?<=annual )|(?<=yearly ))plan"
            r"|suscripcion|membresia"
            r"|renovacion|abonnement|(?:monats|jahres|premium)?abo|mitglied(?:schaft|sbeitrag)|adhesion"
            r"|assinatura|mensalidade|subscricao",
        ),
        "deadline": (
            r"due|by|before|until|no later than|within|vence|vencimiento|antes del?|hasta|limite|fallig\w*"
            r"|bis"
            r"|zahlungsziel|innerhalb|spatestens|echeance|avant|d'ici|sous|vencimento|ate",
        ),
        "weekly": (r"weekly|(?:per|a|every) week|semanal|wochentlich|hebdomadaire",),
        "quarterly": (r"quarterly|every (?:3|three) months|trimestr\w+|vierteljahrlich",),
        "yearly": (
            r"annual(?:ly)?|yearly|(?:per|a|every|one|1|another)[ -]year|(?<=/)(?:yr|year|ano|jahr|an)"
            r"|12 months"
            r"|anual|(?:al|por) ano|jahrlich\w*|jahres\w+|pro jahr|annuel(?:le)?|par an",
        ),
        "monthly": (
            r"monthly|(?:per|a|every|each|another|1) month|(?<=/)(?:mo|month|mes|monat|mois)|mensual\w*"
            r"|(?:al|por) mes"
            r"|monatlich\w*|monats\w+|(?:pro|im) monat|mensuel(?:le)?|par mois|mensal",
        ),
    }
)
REFERENCE = re.compile(
    r"\b(?:(?P<order>order|booking|confirmation|merchant ref|pedido|reserva|bestell|auftrag|buchung"
    r"|commande|encomenda)"
    r"|(?P<invoice>inv|factura|rechnung|facture|fatura)"
    r"|(?P<receipt>receipt|transaction|folio|recibo|beleg|transa[ck]|recu\b|autori[sz]a))"
    r"[a-z]{0,12}(?:[ .:#°º-]{1,4}(?:number|no|nr|n|id|numero|nummer|ref|reference|code"
    r"|is)\b){0,2}[ .:#°º(-]{0,5}"
    r"(?P<number>(?=[a-z/-]{0,8}\d)[a-z\d][a-z\d/-]{2,28}[a-z\d])\b(?![.,:]\d)"
)
NO_REFERENCE = re.compile(
    r"20\d\d|\d\d?[/-]\w{1,3}[/-]\d{2,4}|20\d\d-\d\d-\d\d|\d\d?/\d\d?|\d\d?(?:st|nd|rd|th)|0+"
)
CARD_PURCHASE = words(r"purchase|charged|spent|compra|achat|einkauf")


def completed(payment: Payment, message: Message, sent: date) -> Payment:
    """The payment, with what the message adds to it. Whatever it states already stands."""
    content = message.content
    at = max(content.find(payment.evidence[-20:]), 0)
    text = (
        content[: 2 * HEAD] if at < HEAD else f"{content[:HEAD]}\n{content[max(at - 300, HEAD) : at + HEAD]}"
    )
    folded = fold(text)
    said: dict[str, list[int]] = {}
    for sense, position in DETAILS.find(folded):
        said.setdefault(sense, []).append(position)
    is_due = payment.direction == "due"
    for sense, position in PHRASES.find(folded) if is_due else ():
        if sense in ("failed", "coming"):
            said.setdefault(sense, []).append(position)

    def day_after(*senses: str) -> date | None:
        starts = [start for sense in senses for start in said.get(sense, [])[:6]]
        days = (day for start in starts for day in find_days(text[start : start + 70], sent)[:1])
        return next(days, None)

    via_bank = is_intermediary(message, folded)
    is_unnamed = payment.merchant == message.sender
    failed = is_due and (payment.failed or "failed" in said)
    autopay = is_due and not failed and bool(said.keys() & {"autopay", "coming"})
    kind = kind_of(payment, set(said), via_bank)
    due_date = payment.due_date
    if is_due and not due_date:
        due_date = day_after("coming", "autopay", "deadline") if autopay else day_after("deadline")
        due_date = due_date or (day_near(text, said.get("coming", []), sent) if autopay else None)
    periods = [(said[period][0], period) for period in PERIODS if period in said and kind == "subscription"]
    renewal = day_after("renewal") if kind == "subscription" else None
    found = {
        "merchant": (is_unnamed and other_party(text, message, payment, via_bank)) or payment.merchant,
        "kind": kind,
        "due_date": due_date,
        "references": references_in(folded) | payment.references,
        "autopay": autopay or payment.autopay,
        "failed": failed,
        "via_bank": via_bank,
        "period": payment.period or (min(periods)[1] if periods else None),
        "next_renewal": payment.next_renewal or (renewal if renewal and renewal > sent else None),
    }
    return payment.model_copy(update=found)


def day_near(text: str, starts: list[int], sent: date) -> date | None:
    """For "On 3 May we will collect…"."""
    days = find_days(text[max(starts[0] - 80, 0) : starts[0] + 160], sent) if starts else []
    return next((day for day in days if day >= sent), None)


def kind_of(payment: Payment, said: set[str], via_bank: bool) -> Kind:
    if payment.kind != "one_time" or payment.direction == "refund":
        return payment.kind
    if "transfer" in said and via_bank and not CARD_PURCHASE.search(fold(payment.evidence)):
        return "transfer"
    recurs = bool(said & {"subscription", "renewal"}) and payment.direction != "received"
    return "subscription" if recurs else "one_time"


def references_in(folded: str) -> dict[str, str]:
    references: dict[str, str] = {}
    for found in REFERENCE.finditer(folded):
        if not NO_REFERENCE.fullmatch(found["number"]):
            kind = next(kind for kind in ("order", "invoice", "receipt") if found[kind])
            references.setdefault(kind, found["number"].upper())
    return references
