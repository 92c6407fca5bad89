import re

from apps.triage.builtin.wording import lowered, words

# Finders read this far. What matters in longer mail comes early, and its tail is footers.
READ_LENGTH = 12_000
WRAPPED_LINE = re.compile(r"(?m)^(.{55,80}[^.!?:\n])\n(?=[^\W_]|[$€£])(?![^\n]{0,25}:\s)")
# After one or two digits a full stop may be a German ordinal, as in "3. März".
SENTENCE_END = re.compile(
    r"\s(?:(?<=\n)\n*|(?<=[!?].)\s*|(?<=\..)(?<!\s\d\..)(?<!\s\d\d\..)(?<!\b[DM][rs]\..)\s*(?=[A-ZÀ-Ý¿¡]))"
)
FORWARD_MARK = re.compile(r"(?im)^(?:-+ ?\w[\w ]{8,30} ?-+$|begin forwarded|(?:from|de|von) ?: .*@)")
FOOTER = re.compile(
    r"(?m)^(?:-- ?$|©|.{0,200}?\b(?:unsubscribe|you(?:'re| are)? receiv\w+ this"
    r"|this (?:e-?mail|message) was sent"
    r"|(?:do not|don't) reply|all rights reserved|(?:privacy|confidentiality) (?:policy|notice)|darse de baja"
    r"|este (?:correo|e-?mail) (?:fue|foi)|no respond[ae]r?|sie erhalten diese|abmelden|impressum"
    r"|vous recevez ce|désabonner|ne pas répondre|não responda))"
)
SHORTEST_BODY = 60


def before_footer(text: str) -> str:
    """Small print is alike on a bill and on an advertisement, and would drown out what differs."""
    footer = FOOTER.search(lowered(text[:3000]), SHORTEST_BODY)
    return text[: footer.start()] if footer else text


def before_forward(text: str) -> str:
    """What was forwarded holds somebody else's requests."""
    return FORWARD_MARK.split(text[:READ_LENGTH], maxsplit=1)[0]


def sentences(text: str) -> list[str]:
    unwrapped = WRAPPED_LINE.sub(r"\1 ", text[:READ_LENGTH])
    return [sentence.strip() for sentence in SENTENCE_END.split(unwrapped) if sentence.strip()]


class Cues:
    """Any of these lowercase phrases as whole words, in text of any case. Each argument is one language's."""

    def __init__(self, *phrases: str) -> None:
        self.pattern = words(*phrases)

    def are_in(self, text: str) -> bool:
        return bool(self.pattern.search(lowered(text)))

    def count(self, text: str) -> int:
        return len(self.pattern.findall(lowered(text)))
