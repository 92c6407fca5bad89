"""Picks from a message's figures the one that is its payment, by the words beside each."""

import re
from collections import Counter
from dataclasses import dataclass

from apps.triage.builtin.amounts import Amount
from apps.triage.builtin.folding import words
from apps.triage.builtin.phrases import Phrases

REACH = 160  # how far a figure's sentence is followed
CLAUSE_END = re.compile(
    r"\n|[!?;|·•] |(?<!\brs)(?<!\bno)(?<!\bnr)(?<!\binc)(?<!\binkl)(?<!\bincl)\. (?<!\W\d\. )(?<!\s\d\d\. )"
)
WRAP = re.compile(r"(?m)^(.{55,80}[^.!?:\n\d$])\n(?=[a-z$\d])(?![^\n]{0,25}:\s)")
LETTERS = re.compile(r"[a-z]{4}|[a-z]{3} ?:|tax|vat|iva|tva|tip|fee|due")
TAX = r"(?:tax(?:es)?|vat|gst|hst|iva|mwst|ust|\w*steuer|tva|impuestos?|impostos?)"
LABELS = Phrases(
    {
        "inclusive": (
            rf"(?:incl?|inkl|including|inklusive|with|con|com|after)\.? (?:\d+ ?% )?{TAX}|{TAX} incl\w+",
        ),
        "other": (
            rf"sub-? ?total|(?:total )?{TAX}|(?:items?|cart|net) total|total (?:before|excl\w*|savings?"
            rf"|discount|ht|sin)"
            r"|shipping|delivery fee|discount|sav(?:e|ed|ings)(?! account)|minimum(?: \w+){0,2}(?: due)?"
            r"|min\.? \w+ due"
            r"|(?:total )?(?:credit )?limit|threshold|(?:previous|prior|last|original) (?:\w+ )?(?:balance"
            r"|bill|payment|total|amount)"
            r"|(?:available|avl|current|remaining|account|rewards?|card|a/c) (?:bal\w*|credit)"
            r"|balance (?:is|of|now)|last (?:year|month|time),? you paid"
            r"|tip|gratuity|(?:late|service|processing|transfer|booking) fee|gross(?: pay| amount)?|(?:over"
            r"|above|below|exceed\w+|up to)(?= \W)"
            r"|year.to.date|ytd|coverage|deductible|worth|points|cash ?back|(?:plan|insurance) paid"
            r"|instead of|was(?= \$)",
            r"saldo(?! (?:a|al|pendiente|devedor|total|vencido))(?: \w+)?|limite(?! de pag)|comision"
            r"|descuento|propina|envio"
            r"|base imponible|(?:pago|pagamento) minimo|disponible|ahorr\w+|recargo",
            r"zwischensumme|netto(?:betrag|summe)?|versand\w*|rabatt|kontostand|guthaben|\w*gebuhr(?:en)?"
            r"|trinkgeld",
            r"sous-total|montant ht|solde(?! (?:a|du|restant))|remise|livraison|frais|plafond",
            r"frete|desconto|taxa|multa|juros|gorjeta",
        ),
        "final": (
            r"(?:patient|your) (?:responsibility|share|portion)|you owe",
            r"grand total|(?:order|refund|invoice|payment) total|(?:total|amount|balance) (?:amount )?"
            r"(?:due|paid|charged|refunded|billed|payable|to pay|owed|outstanding)|(?:new|statement"
            r"|outstanding) balance"
            r"|(?:total )?refund(?: amount)?|net (?:pay|deposit|amount)|refunded|reimbursed|you paid"
            r"|charged to|payment amount"
            r"|your (?:share|half|portion)|(?:patient|open|unpaid) balance|you (?:still )?owe"
            r"|the remaining(?= \W)",
            r"(?:total|importe|monto|saldo|valor|neto|liquido) (?:total|a pagar|a recibir|pagado|cobrado"
            r"|pendiente|pago|liquido)"
            r"|saldo al corte|no generar intereses|(?:tu|sua|tua) parte|te tocan?|restan|neto \w+ado",
            r"gesamt(?:betrag|summe|preis)|(?:rechnungs|end|zahl|erstattungs|auszahlungs|brutto)betrag"
            r"|zu zahlen\w*|restbetrag|nachzahlung|(?:dein|ihr) anteil|nettolohn|zu ihren gunsten",
            r"(?:total|montant) (?:ttc|total|paye|regle|rembourse)|(?:net|reste|total|montant) a (?:payer"
            r"|regler)|(?:ta|votre) (?:quote-)?part",
        ),
        "total": (r"total[et]?|gesamt|\w*summe|insgesamt|celkem|totaal|summa|razem|att betala",),
        "amount": (
            r"amount|price|fare|sum|comes? to|works out|ficou em|resultan?|importe|monto|precio"
            r"|cantidad|\w*betrag|preis|hohe von"
            r"|montant|prix"
            r"|s'eleve a|somme|valor|montante|cena|pris|belopp",
        ),
    }
)
LABEL_SCORES = {"final": 5.0, "total": 4.0, "amount": 2.0, "other": -5.0, "": 0.0}
LABEL_DISTANCE = 32  # in prose, a word further from the figure is about something else
NOT_A_PAYMENT = re.compile(
    r"[kmb]\b|[\s$]{0,4}(?:(?!con |com |sin |sem )[a-z]{3} )?(?:(?:[mb]illi?on\w*|millones|milhoes"
    r"|mio|mrd|bn|off|de desc\w+|rabatt"
    rf"|de reduction|or more|(?:in |de )?{TAX}(?! incl)|late (?:fee|charge)|ht|netto|in savings"
    rf"|bonus)\b|/(?:lb|kg|gal"
    rf"|l|h|hr|kwh)\b)"
)
# A fee, a tax or a balance is mostly beside the point, but can be the very thing that is owed.
OWED_ITSELF = re.compile(rf"{TAX}|fee|gebuhr|frais|taxa|multa|balance|saldo|solde|guthaben")
FEE_FOLLOWS = re.compile(r"[ $]{0,3}(?:[a-z]{3} )?(?:fee|commission|\w*gebuhr|de (?:frais|comision|taxa))\b")
BALANCE_ROW = re.compile(r"(?:balance|solde|saldo)\W{0,6}")
PER_HEAD = re.compile(
    r"[ $]{0,3}(?:[a-z]{3,7} )?(?:each|apiece|a head|per (?:head|person)|cada un[oa]|por (?:cabeza"
    r"|persona|pessoa)"
    r"|pro (?:kopf|person|nase)|fur jeden|chacune?|par (?:tete|personne)|(?:a|pa?ra) cada|cada um)\b"
)
UNIT_PRICE = re.compile(r"(?:\b(?:at|x|zu)|@) \W{0,2}\Z")
RATE = words(
    r"(?:a|per|al|por|pro|par) (?:month|year|night|person|hour|mes|ano|noche|monat|jahr|mois|an|day"
    r"|nuit|nacht|noite)"
    r"|each|la (?:journee|nuit)|de l'heure"
)
# A refund's mail also names the purchase.
MOVES = {
    "refund": 4,
    "sent": 2,
    **dict.fromkeys(("failed", "coming", "received", "due", "paid", "charged"), 3),
}


@dataclass
class Candidate:
    amount: Amount
    start: int  # of its row or sentence
    end: int
    label: str
    score: float
    is_share: bool  # of a cost that is split
    is_rate: bool


def unwrapped(folded: str) -> str:
    return WRAP.sub(r"\1 ", folded)


def candidates(folded: str, figures: list[Amount], cues: list[tuple[str, int]]) -> list[Candidate]:
    """Each figure with its score. A figure without a sign counts only as a labelled total."""
    found = []
    repeats = Counter(figure.value for figure in figures)
    largest, subject_end = max(repeats), folded.find("\n")
    moves = [(position, MOVES[sense]) for sense, position in cues if sense in MOVES]
    senses = {sense for sense, _ in cues}
    is_open = bool(senses & {"due", "coming", "failed", "refund"})
    is_asked = bool(senses & {"due", "hint"})
    for index, figure in enumerate(figures):
        start, end = clause_around(folded, figure)
        # The words between two figures are mostly about the second.
        own_start = max(start, figures[index - 1].end if index else 0)
        following = figures[index + 1].start if index + 1 < len(figures) else len(folded)
        own_end = end if following > end else min(figure.end + 25, following)
        before = folded[own_start : figure.start]
        label = label_of(before, is_row=end - figure.end < 6 and end - start < 60)
        if index and FEE_FOLLOWS.match(folded, figures[index - 1].end) and label == "other":
            label = ""  # the word belongs to the figure before
        if FEE_FOLLOWS.match(folded, figure.end) and len(repeats) > 1:
            label = "other"
        elif is_open and BALANCE_ROW.fullmatch(before):
            label = "total"
        elif is_open and label == "other" and len(repeats) == 1 and OWED_ITSELF.search(before):
            label = ""
        is_share = is_asked and bool(PER_HEAD.match(folded, figure.end)) and not UNIT_PRICE.search(before)
        if NOT_A_PAYMENT.match(folded, figure.end):
            label = "other"
        if not figure.currencies and label not in ("final", "total", "amount"):
            continue
        is_rate = not is_share and bool(RATE.search(folded, figure.end, figure.end + 16))
        score = (
            LABEL_SCORES[label]
            + max((score for position, score in moves if own_start <= position < own_end), default=0)
            - 2 * any(sense == "aside" and start <= position < start + 3 for sense, position in cues)
            + 1.5 * (figure.start < subject_end)
            + 0.5 * (repeats[figure.value] > 1)
            + 0.75 * (figure.value == largest)
            + 4 * is_share
            - 1 * is_rate
            - 1 * (not figure.currencies)
        )
        found.append(Candidate(figure, start, end, label, score, is_share, is_rate))
    return found


def clause_around(folded: str, figure: Amount) -> tuple[int, int]:
    """The figure's row or sentence, with the line above when it stands alone."""
    earliest = max(figure.start - REACH, 0)
    starts = [earliest, *(stop.end() for stop in CLAUSE_END.finditer(folded, earliest, figure.start))]
    stop = CLAUSE_END.search(folded, figure.end, figure.end + REACH)
    end = stop.start() if stop else min(figure.end + REACH, len(folded))
    start = next((start for start in starts[:-5:-1] if LETTERS.search(folded, start, end)), starts[-1])
    return start, end


def label_of(before: str, is_row: bool) -> str:
    """What the last label before a figure calls it. "Tax amount" and "shipping total" are no totals."""
    labels = [(sense, position) for sense, position in LABELS.find(before) if sense != "inclusive"]
    near = [sense for sense, position in labels if is_row or len(before) - position <= LABEL_DISTANCE]
    if is_row and near[:1] in (["final"], ["total"]):
        return near[0]
    if is_row and near[:1] == ["other"] and "final" not in near:
        return "other"
    if near[-1:] == ["amount"] and len(near) > 1 and near[-2] != "other":
        return near[-2]
    return near[-1] if near else next((sense for sense, _ in labels[::-1] if sense != "other"), "")


def the_total(found: list[Candidate], text: str, preferred: str) -> Candidate | None:
    """The best of them, unless the total is zero. A balance of zero only says that it was paid."""
    real = [candidate for candidate in found if candidate.amount.value]
    if not real:
        return None
    best = max(real, key=lambda candidate: candidate.score)
    if any(not zero.amount.value and zero.label in ("final", "total") for zero in found) and best.score < 3:
        return None
    return next((other for other in real if is_conversion(best, other, text, preferred)), best)


def is_conversion(first: Candidate, second: Candidate, text: str, preferred: str) -> bool:
    """In "GBP 40.00 / €46.80" the reader's account saw the second: a foreign amount gets the code."""
    one, other = first.amount, second.amount
    if not 0 < other.start - one.end <= 9 or "\n" in text[one.end : other.start] or second.label == "other":
        return False
    if not one.currencies or not other.currencies or set(one.currencies) & set(other.currencies):
        return False
    has_code = [
        found.currencies[0] in text[max(found.start - 4, 0) : found.end + 4] for found in (one, other)
    ]
    return preferred in other.currencies or has_code == [True, False]
