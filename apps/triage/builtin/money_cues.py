"""The phrases that say what happened to money, found in one pass over folded text.

Each sense has English first, then Spanish, German, French and Portuguese. Where phrases overlap, the
one that starts first wins, then the earlier sense: so "will be charged" is not also "charged".
"""

from apps.triage.builtin.phrases import Phrases

GAP = r"(?: [^\s]{1,30}){0,6}? "  # a few words of the same line
CARD = r"(?:visa|mastercard|amex|card)"

SENSES: dict[str, tuple[str, ...]] = {
    # Conditions and small print, which report nothing.
    "aside": (
        r"if (?:you|your|we|the|this|it|payment|a|any)\b[^,.\n]{0,70}|non-? ?refundable|refund polic\w+"
        r"|for a (?:full )?refund|due to(?! (?:be|renew|pay|you))|not (?:enrolled|signed up) \w+ auto-? ?pay"
        r"|(?:enroll in|set up|sign up for|turn on) (?:auto-? ?pay|a direct debit|automatic \w+)"
        r"|(?:not|never|won't|n't) (?:be |been )?(?:charged|billed|refunded)|paid (?:plan|leave|time|for by)"
        r"|(?:previous|last) payment|payments? received (?:after|by)|(?:on|upon) receipt|billed to(?=:?\n)"
        r"|(?:once|when|until|as soon as) (?:we|you|your|the|it|payment)\b[^,.\n]{0,50}",
        r"si (?:ya|no|usted|tu|vous|votre)\b[^,.\n]{0,70}|en caso de[^,.\n]{0,60}|a cargo de|no reembolsable",
        r"(?:falls|sollten|wenn|sofern) (?:sie|du|die|der)\b[^,.\n]{0,80}|nach zahlungseingang",
        r"en cas de[^,.\n]{0,60}|non remboursable",
        r"(?:caso|se) (?:ja|voce|o pagamento|nao|tenha)\b[^,.\n]{0,70}",
    ),
    # Money that is talked about and has not moved.
    "unreal": (
        r"quot(?:e|es|ed|ation)|(?:your|an|the|our|my|revised|repair) estimate|proposal|(?:your"
        r"|the) (?:cart|basket)"
        rf"|cart total|(?:price|rate|fee|rent|premium|pricing)s?{GAP}(?:increas|chang|ris|going|go up"
        rf"|adjust)\w*"
        r"|new (?:price|rate)|(?:update|change)s? to (?:\w+ ){1,3}pric\w+|price (?:drop|alert)|pre-?approved"
        r"|(?:we|was|been) (?:blocked|stopped)|we declined|(?:suspicious|unusual) (?:charge|purchase"
        r"|activity|attempt)"
        r"|(?:transaction|purchase|attempt) (?:was )?(?:declined|blocked)|(?:declined|blocked) (?:a|an"
        r"|transaction)"
        r"|not a bill|low balance|balance (?:is low|alert|is below)|budget|you(?:'ve| have)? won|salary range"
        r"|no (?:money|funds) (?:has |have |was |were )?(?:left|moved|taken)|(?:temporary|authorization) hold"
        r"|(?:weekly|spending|portfolio) (?:summary|report|recap)|forecast\w*|outbid",
        r"cotizacion|presupuesto|carrito|nuevo precio|(?:ajuste|cambio|aumento|subida) de (?:precio|tarifa)s?"
        r"|bloqueamos|rechazamos|detuvimos|bloquead[oa]|compra (?:rechazada|recusada|negada)"
        r"|pre-?apro[bv]ad[oa]",
        r"kostenvoranschlag|(?:ihr|unser|das|mein) angebot|warenkorb|preis(?:anpassung|erhohung|anderung)"
        r"|beitrags(?:anpassung|erhohung)|neuer? preis|blockiert",
        r"devis|panier|nouveau tarif|(?:evolution|hausse|augmentation) (?:de |du |des )(?:\w+ )?(?:tarif"
        r"|prix)s?"
        r"|passera (?:de|a)|avons bloque|(?:paiement|operation|transaction) bloquee?",
        r"orcamento|cotacao|carrinho|reajust\w+|novo (?:preco|valor)|proposta|propuesta",
    ),
    "advert": (
        r"\d+ ?% (?:off|de desc\w+|rabatt|de reduction|de remise)|(?:shop|buy|book|order|join|apply"
        r"|donate) (?:now|today)"
        r"|sale|deals?|sponsor\w*|(?:promo|use|discount) code|starting at|starts at|save (?:up to|\$)"
        r"|up to \$"
        r"|limited time|last chance|offers?|early.bird|free shipping (?:on|over)|as low as|(?:only|just"
        r"|from) \$",
        r"ofertas?|promocion\w*|aprovecha|envio gratis|(?:desde|hasta|solo) \$|sin intereses|compra ya|cupon",
        r"angebote|jetzt (?:\w+ )?(?:sichern|kaufen|bestellen|buchen|sparen)|(?:ab|nur|statt) \d"
        r"|gutscheincode",
        r"offres?|soldes|profitez|a partir de|code promo|seulement|jusqu'a",
        r"promocao|aproveite|frete gratis|por apenas|cupom|garanta",
    ),
    "failed": (
        rf"(?:payment|charge|renewal|debit|autopay|card){GAP}(?:failed|declined|unsuccessful|returned|bounced"
        r"|(?:did not|didn't) go through|could(?: not|n't) be \w+)|(?:failed|declined|unsuccessful"
        r"|returned) payment"
        r"|(?:could not|couldn't|unable to|weren't able to|not able to|tried to|failed to|can't|cannot)"
        r" (?:process|charge|collect|take|renew|bill)|problem with your payment|insufficient funds",
        r"no (?:pudimos|hemos podido|se pudo|se ha podido|fue posible|ha sido posible) (?:\w+ ){0,2}?"
        rf"(?:cobr|proces|carg|renov|realiz)\w+|(?:pago|cobro|cargo|tarjeta|recibo){GAP}(?:rechazad|fallid"
        rf"|devuelt)[oa]",
        r"fehlgeschlagen|rucklastschrift|nicht (?:\w+ )?(?:abgebucht|eingezogen|abbuchen|einziehen"
        r"|belaste[nt]|eingelost)",
        r"echec (?:du|de) (?:\w+ )?(?:paiement|prelevement)|a echoue|pas pu (?:\w+ )?(?:prelev|debit|trait"
        r"|encaiss|effectu)\w+"
        rf"|(?:paiement|prelevement|carte){GAP}(?:refuse|rejete)e?|pas abouti",
        r"nao (?:conseguimos|foi possivel) (?:\w+ )?(?:cobr|process|debit|renov|efetu|realiz)\w+"
        rf"|(?:pagamento|cobranca|cartao){GAP}(?:recusad[oa]|falhou|nao (?:foi )?aprovad[oa])"
        rf"|falha n[oa] (?:pag|cob)\w+",
    ),
    "refund": (
        r"refund(?:s|ed|ing)?|revers(?:al|ed)|(?:credited|money|paid) back|chargeback|credit note"
        r"|back (?:on|to) your"
        rf" (?:original|{CARD})",
        r"reembols\w+|devolucion|devolvimos|(?:hemos|te ha) devuelto|reintegr\w+",
        r"(?:ruck|zuruck)?erstatt\w+|ruckzahlung|zuruck(?:gezahlt|uberwiesen|gebucht)",
        r"rembours\w+|recredit\w+|un avoir",
        r"estorn\w+|devolucao|devolvid[oa]|restituicao|devolvemos",
    ),
    # Collected without the reader, on a day to come.
    "coming": (
        r"(?:will|'ll|going to|scheduled to|set to|due to) (?:\w+ly |then )?(?:be )?(?:\w+ly |auto-)?"
        r"(?:charge|bill|debit|withdraw|deduct|draft|collect|renew|auto-?renew|take|paid auto)\w*"
        r"|(?:auto-?)?renews|upcoming (?:payment|charge|renewal|bill|invoice)|scheduled (?:payment|for)"
        r"|(?:payment|autopay) (?:is |has been )?scheduled|renewal (?:notice|reminder)|trial (?:ends"
        r"|is ending)",
        r"(?:cobr|carg|renov|debit|adeud|domicili)(?:ara|aremos)|sera (?:cobrad|cargad|debitad|renovad)[oa]"
        r"|se renueva|pasaremos|(?:realizara|hara|haremos) (?:el|un) (?:cargo|cobro)",
        r"(?:wird|werden)(?: \S{1,30}){0,14}? (?:abgebucht|eingezogen|belastet|abbuchen|einziehen)"
        r"|(?:buchen|ziehen) wir|wir (?:buchen|ziehen)|verlangert sich",
        r"ser(?:a|ez|ont) (?:\w+ment )?(?:preleve|debite|facture|renouvele|reconduit)e?s?|preleverons"
        r"|prochain prelevement",
        r"vamos (?:cobrar|debitar)|agendad[oa] para",
    ),
    "received": (
        r"(?:sent|paid|transferred|wired|venmoed|zelled|tipped) you|you(?:'ve| have)? (?:received|been paid"
        r"|got paid)"
        r"|you(?:'ve| have)? (?:earned|sold|made a sale|got money)|payouts?|deposited|direct deposit|credited"
        r"|(?:a|ach|mobile|check|new) deposit (?:of|has|from|posted)|(?:upi|neft|imps|ach) credit"
        r"|incoming \w+"
        r"|remittance|net pay|pay ?(?:slip|stub|check)|reimburs\w+|(?:paid|payment (?:of|for)) your invoice"
        rf"|your invoice{GAP}(?:was|has been) (?:approved|scheduled)|(?:money|funds|transfer) received"
        rf"|payment from"
        r"|received from|(?:paid|sent|transferred) (?:in)?to your (?:\w+ )?(?:account|bank)|dividend"
        r"|(?:i|we)(?:'ve| have)? (?:just )?(?:sent|paid|transferred|wired) (?=\$)|interest (?:paid|earned)",
        r"recibiste|ha[sn]? recibido|abono|abonad[oa]|te (?:envio|ha enviado|deposit\w+|transfi?eri\w*|pago)"
        r"|a (?:su|tu) favor|(?:transferencia|spei|bizum|deposito|pix) rec[ei]bid[oa]|nomina|ingreso"
        r"|depositamos",
        r"gutschrift|gutgeschrieben|geldeingang|auszahlung|ausgezahlt|gehalt\w*"
        rf"|(?:hat|habe|haben) (?:dir|ihnen){GAP}(?:gesendet|uberwiesen|geschickt)|(?:sie haben"
        rf"|du hast){GAP}erhalten",
        r"(?:vous avez|tu as) recu|virement (?:recu|entrant|en votre faveur)|creditee?|vous a (?:envoye"
        r"|verse)"
        r"|ete versee?|versement|salaire|t'ai (?:vire|envoye|fait un virement)",
        r"voce recebeu|recebeu|creditad[oa]|te enviou|caiu na|depositad[oa]|salario|repasse",
    ),
    "due": (
        r"(?:amount|balance|payment|total|is|are|now|past|was|rent|bill|invoice) due|due(?= ?(?:on|by|date"
        r"|in|today"
        r"|tomorrow|upon|:|\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri)))"
        r"|overdue|unpaid"
        r"|must pay|submit payment|outstanding|please (?:pay|remit|settle|transfer|send|arrange payment)"
        r"|payable|pay (?:by|before|now|online)"
        r"|you (?:still )?owe|owed|(?:bill|statement|invoice) is (?:now )?(?:ready|available)"
        r"|minimum payment|to pay"
        r"|payment (?:reminder|request|terms)|(?:is requesting|requests|requested) (?=\$)|net \d\d|your share"
        r"|(?:can|could) you (?:please )?(?:pay|venmo|zelle|transfer|send me)|not (?:yet )?(?:been paid"
        r"|received)"
        r"|haven't received|awaiting payment",
        r"vence|vencio|vencimiento|vencid[oa]|(?:fecha|data) limite|(?:a|por) pagar|pendiente|adeudo|me debes"
        r"|pag(?:a|ue|ar) (?:antes|ahora|ate)|recordatorio de pago|pago minimo|impag\w+|realiz(?:a|ar"
        r"|e) (?:el|tu|su) pago",
        r"(?:uber)?fallig\w*|zahlbar|uberweisen?|zu zahlen\w*|mahnung|zahlungs(?:erinnerung|ziel|frist)"
        r"|offene[nr]? (?:betrag|rechnung|forderung)|noch offen|begleichen|nachzahlung|schuldest"
        r"|ausstehend\w*",
        r"echeance|a (?:regler|payer)|impayee?s?|relance|date limite|(?:merci de"
        r"|veuillez) (?:\w+ ){0,2}(?:regler|payer)"
        r"|rest(?:e|ant) du|montant du(?= ?:)|me dois|en attente de (?:paiement|reglement)|avant le",
        r"vencimento|venceu|em (?:aberto|atraso)|pendente|me deve|fatura (?:fechou|fechada|disponivel"
        r"|chegou)",
    ),
    "paid": (
        r"you(?:'ve| have)? (?:successfully )?(?:paid|sent|transferred)|(?:received|got|processed) (?:your "
        r"|a )?(?:\w+ )?payment"
        r"|thanks? (?:you )?for (?:your |the )?(?:\w+ )?(?:payment|paying|donation|gift|contribution)"
        r"|paid in full"
        rf"|(?:payment|transfer){GAP}(?:received|posted|processed|successful\w*|confirm\w+|complete\w*|sent"
        rf"|made|applied|cleared)"
        r"|(?:was|been|is|amount|total) paid|paid (?:on|to|with|by|via|success\w+)",
        r"pagaste|enviaste|transferiste|(?:recibimos|recibido) (?:tu|su|el) pago|gracias por (?:tu"
        r"|su) (?:pago|dona\w+)"
        rf"|(?:pago|transferencia|pagamento|pix){GAP}(?:rec[ei]bid|realizad|exitos|confirmad|aplicad|enviad"
        rf"|efetuad|apro[bv]ad)[oa]"
        r"|pagad[oa]|operacion: (?:pago|transferencia|traspaso)s?|confirmacion de pago|cuenta origen",
        rf"zahlungs(?:eingang|bestatigung)|zahlung{GAP}(?:erhalten|eingegangen|erfolgreich|gesendet)"
        rf"|bezahlt|gezahlt"
        r"|beglichen|dank fur (?:ihre|deine) (?:zahlung|spende)|ausgefuhrt",
        rf"(?:paiement|reglement|virement){GAP}(?:recu|accepte|confirme|effectue|valide|emis|execute)"
        rf"|payee?|reglee?"
        r"|(?:recu|merci pour|merci de) votre (?:paiement|reglement|don)|acquittee?|confirmation de paiement",
        r"recebemos (?:o )?(?:seu |teu )?pagamento|voce (?:pagou|enviou|transferiu|fez um pix)|(?:valor"
        r"|total|foi) pag[oa]"
        r"|quitad[oa]",
    ),
    "charged": (
        r"e?-?receipt|charged|(?:a|new|card) charge|charge of|debited|deducted|withdra(?:wn|wal)|billed"
        r"|spent|renewed"
        r"|(?:a|your|card|new) purchase|purchase (?:of|at)|order (?:confirm\w+|total|placed|summary)|was used"
        rf"|thanks? (?:you )?for (?:your order|shopping|riding|ordering|booking)|transaction{GAP}(?:at|on"
        rf"|with)"
        rf"|(?:order|booking|reservation|registration){GAP}confirm\w+|card transaction|debit (?:of|alert)",
        r"recibo|cargo|cobr(?:o|amos)|(?:cobr|carg|debit|renov)ad[oa]|compraste|(?:tu|su|una|uma|sua"
        r"|de) compra"
        r"|compra (?:en|de|por|no|em|apro\w+|realizada)|compro[bv]ante|retiro|se renovo|recarga"
        rf"|(?:pedido|reserva){GAP}confirmad[oa]|(?:gracias por|confirmacion de) (?:tu |su )?(?:pedido"
        rf"|reserva)",
        r"abgebucht|belastet|eingezogen|quittung|\w*beleg|kassenbon|(?:bestell|buchungs|auftrags)bestatigung"
        r"|abbuchung|karten(?:zahlung|umsatz)|(?:ihren|deinen) einkauf|fur (?:ihre|deine) (?:bestellung"
        r"|buchung)",
        r"(?:votre|ton) recu|recu (?:de|n)|(?:preleve|debite|renouvele)e?s?|(?:votre|un) achat"
        r"|paiement (?:par carte|de)"
        r"|(?:confirmation de|merci pour) (?:votre )?(?:commande|reservation)|ticket de caisse|retrait",
        r"cobranca|saque|nota fiscal|obrigad[oa] pel[oa] (?:seu |sua )?(?:pedido|compra)",
    ),
    # Words that lean one way, and decide only when nothing else does.
    "purchase": (
        rf"order|booking|tickets?|trip|ride|purchase|paid|donation|{CARD}|paypal|apple pay|payment method",
        r"pedido|compra|reserva|viaje|tarjeta|billetes?|bestellung|buchung|\w*karte|fahrt|commande"
        r"|reservation|carte"
        r"|billets?|trajet|cartao|viagem|corrida|ingressos",
    ),
    "bill": (r"invoice|bill|statement|iban|dues|factura|\w*rechnung|facture|cotisation|fatura|boleto|cuota",),
    "payment": (
        r"transaction|transfer|payment|pago|transferencia|operacion|zahlung|uberweisung|paiement|virement"
        r"|pagamento|transacao|pix",
    ),
}
PHRASES = Phrases(SENSES)
