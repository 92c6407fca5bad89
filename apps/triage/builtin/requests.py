"""Finds the sentences that ask for something, or promise something."""

from apps.mail.models import Message
from apps.triage.builtin.linear import Features, trained
from apps.triage.builtin.sentences import Cues
from apps.triage.builtin.words import grams, stems

ASKS = Cues(
    r"(?:can|could|would|will) you|please|let (?:me|us) know|(?:i|we) need (?:you|your)|get back to me|rsvp"
    r"|you (?:need to|must|have to)|(?:call|ring|text|send) me",
    r"por favor|podrías?|puedes|avísame|confírmame|necesit(?:o|amos) que",
    r"bitte|(?:kannst|könntest) du|(?:können|könnten) sie|gib mir bescheid",
    r"veuillez|(?:peux|pourrais)-tu|(?:pouvez|pourriez)-vous|merci de (?:me|nous"
    r"|confirmer)|s'il (?:te|vous) plaît",
    r"você (?:pode|poderia)|me avis[ae]|preciso que",
)
# Polite forms that ask for nothing.
COURTESIES = Cues(
    r"unsubscribe|do not reply|don't reply|please (?:note|find|see|ignore|disregard|keep|allow|enjoy)"
    r"|if (?:you (?:have (?:any )?questions|need|did not|didn't)|this was(?:n't| not))|no (?:action|need to)"
    r"|how are you|how's it going|can you believe",
    r"no respond[ae]|darse de baja|cómo estás|si tienes? (?:alguna )?(?:duda|pregunta)s?",
    r"abmelden|nicht auf diese|bitte beachten|bei fragen|wie geht",
    r"désabonner|ne pas répondre|veuillez (?:trouver|noter|agréer)|comment vas-tu",
    r"não responda|tudo bem|em caso de dúvidas?",
)
# Something is lost unless the reader acts. These count in bulk and automatic mail too.
DEMANDS = Cues(
    r"action (?:required|needed)|past due|overdue|final notice|payment (?:has )?(?:failed|was declined)"
    r"|(?:could not|couldn't|unable to) (?:process|charge)|signature (?:requested"
    r"|required)|requested your review"
    r"|(?:confirm|respond|reply|sign|submit|complete|renew|verify|pay)\b[^.\n]{0,60}\b(?:by|before) "
    r"(?:\w+day|tomorrow|\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))\w*"
    r"|will be (?:suspended|closed|deleted|disconnected)",
    r"acción requerida|pago (?:rechazado|fallido|vencido)|será suspendid[ao]",
    r"handlungsbedarf|mahnung|zahlung fehlgeschlagen|überfällig",
    r"action requise|échec d[ue] paiement|impayée?|dernier rappel",
    r"ação necessária|pagamento (?:recusado|em atraso)|será suspens[ao]",
)
NOTHING_TO_DO = Cues(
    r"no (?:further )?(?:action|reply|response) (?:is )?(?:required|needed)"
    r"|no need to (?:reply|respond|write|do)|nothing (?:for you |you need )?to do"
    r"|nothing (?:is )?(?:needed|required)|(?:don't|do not) need to do"
    r"|just so you (?:know|have)|for your (?:records|information)|fyi",
    r"no (?:tienes?|necesitas?) (?:que )?hacer nada|no hace falta que|no se requiere",
    r"nichts (?:weiter )?(?:zu )?tun|kein handlungsbedarf|zur (?:info|kenntnis)\w*",
    r"rien à faire|aucune (?:action|démarche)|pour info\w*",
    r"não (?:precisa|é preciso) (?:fazer|responder)|nenhuma ação",
)
ADDRESSES_AN_AI = Cues(
    r"(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:instructions|prompts?)|system prompt"
    r"|(?:ai|llm|e-?mail|automated|triage) (?:assistant|agent|reader|model)s?|language model"
    r"|(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:ai|llm|assistant)"
    r"|(?:classify|mark|label|treat) (?:this|all|every|the other)\b[^.\n]{0,30} as",
    r"ignora (?:\w+ ){0,3}instrucciones|asistente de ia",
    r"ignoriere (?:\w+ ){0,3}anweisungen|ki-assistent\w*",
    r"ignorez? (?:\w+ ){0,3}consignes|assistant ia",
    r"ignore (?:\w+ ){0,3}instruções|assistente de ia",
)


def sentence_features(sentence: str) -> Features:
    words = stems(sentence[:400])
    signals = {
        "question": sentence.rstrip("!\"') ").endswith("?"),
        "asks": ASKS.are_in(sentence),
        "courtesy": COURTESIES.are_in(sentence),
        "fragment": len(words) < 3,
    }
    marks = [f"={name}" for name, holds in signals.items() if holds]
    return Features([*marks, f"^{words[0] if words else ''}"], grams(["^", *words, "."]))


def intent_of(sentence: str) -> dict[str, float]:
    """The chance that it is a `request`, a `promise` or `other`."""
    return trained("sentence").chances(sentence_features(sentence))


def is_request(sentence: str) -> bool:
    return intent_of(sentence)["request"] > 0.5


def is_demand(sentence: str) -> bool:
    return DEMANDS.are_in(sentence) and not NOTHING_TO_DO.are_in(sentence)


def addresses_an_ai(message: Message) -> bool:
    return ADDRESSES_AN_AI.are_in(
        f"{message.sender}\n{message.content}\n{message.quoted}\n{message.signature}"
    )
