"""Lists the kinds ("senses") of phrase that say what happened to money, and builds their matcher."""

from apps.text.phrases import Phrases

# Of two phrases that start together, the one whose sense stands earlier here wins.
MOVES = ("failed", "refund", "coming", "received", "due", "paid", "charged", "sent")  # Money moved, or must.
SENSES = ("aside", "unreal", "advert", *MOVES, "appeal", "hint", "purchase", "bill", "cost", "payment")
PHRASES = Phrases(*(f"payments.{sense}" for sense in SENSES))
