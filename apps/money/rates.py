"""Tells whether two amounts in different currencies can be one payment, by rough exchange rates.

It converts nothing. Only the steadier currencies are listed.
"""

from apps.money.payment import Payment

FOR_A_DOLLAR = {
    **{"USD": 1, "EUR": 0.9, "GBP": 0.77, "CHF": 0.85, "CAD": 1.37, "AUD": 1.5, "NZD": 1.65, "SGD": 1.32},
    **{"SEK": 10, "NOK": 10.5, "DKK": 6.7, "PLN": 3.9, "CZK": 22, "HUF": 355, "RON": 4.5, "ILS": 3.5},
    **{"JPY": 150, "CNY": 7.2, "HKD": 7.8, "TWD": 31, "KRW": 1380, "INR": 86, "THB": 34, "AED": 3.67},
    **{"MXN": 18.5, "BRL": 5.5, "ZAR": 18},
}
DRIFT = 1.35  # This allows for fees and for years of change.


def is_worth_about(one: Payment, other: Payment) -> bool:
    if not {one.currency, other.currency} <= FOR_A_DOLLAR.keys():
        return False
    low, high = sorted(float(each.amount) / FOR_A_DOLLAR[each.currency] for each in (one, other))
    return high <= DRIFT * low
