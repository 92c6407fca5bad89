import re

REPLY_PREFIX = re.compile(r"(\s*\[[^\]]*\])*\s*(re|aw|res)\s*:", re.I)
FORWARD_PREFIX = re.compile(r"(\s*\[[^\]]*\])*\s*(fwd?|wg|rv|tr|enc)\s*:", re.I)
AUTO_REPLY_PREFIX = re.compile(
    r"\W*(auto(matic|mated)?[ -]?(reply|response)|out of (the )?office( \w+)?|respuesta automática"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|resposta automática)\s*[:\]]",
    re.I,
)
# Part of each stored message's identity, so it cannot change.
ANY_PREFIXES = re.compile(r"^(?:\s*(?:(?:re|fwd?|aw|wg)\s*:|\[[^\]]*\]))+", re.I)


def bare_subject(subject: str) -> str:
    """Without the Re:, Fwd: and [list] that gather in front of it."""
    return ANY_PREFIXES.sub("", subject).strip()
