"""What folders are usually called, for sources that do not say what each is for."""

import re

USUAL_NAMES = {
    "inbox": r"inbox|posteingang|bandeja de entrada|boîte de réception|caixa de entrada",
    "sent": r"sent([ _-]?(mail|messages|items))?|gesendet(e (elemente|objekte))?"
    r"|((elementos|mensajes|itens) )?enviados|((éléments|messages) )?envoyés",
    "archive": r"archives?|archiv|archivo|arquivo( morto)?",
    "all": r"all mail|alle nachrichten|todos( os e-mails)?|tous les messages",
}


def role_by_name(name: str) -> str | None:
    name = re.sub(r"(?i)^inbox[./]|^\[[^\]]*\]/", "", name)
    return next((role for role, pattern in USUAL_NAMES.items() if re.fullmatch(pattern, name, re.I)), None)
