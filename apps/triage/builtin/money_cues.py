"""The phrases that say what happened to money, found in one pass over folded text.

Each sense has English first, then Spanish, German, French and Portuguese. Where phrases overlap, the
one that starts first wins, then the earlier sense: so "will be charged" is not also "charged".
"""

from apps.triage.builtin.phrases import Phrases

GAP = r"(?: [^\s]{1,30}){0,6}? "  # a few words of the same line
FEW = r"(?: [^\s]{1,30}){0,3}? "
SUM = r"(?:[a-z]{0,3} ?\$|[a-z]{3} \d|\d)"  # how an amount begins
CARD = r"(?:visa|mastercard|amex|card)"

SENSES: dict[str, tuple[str, ...]] = {
    # Conditions and small print, which report nothing.
    "aside": (
        r"if (?:you(?! could)|your|we|the|this|it|payment|a|any)\b[^,.\n]{0,70}|non-? ?refundable|refund polic\w+"
        r"|for a (?:full )?refund|due to(?! (?:be|renew|pay|you))|not (?:enrolled|signed up) \w+ auto-? ?pay"
        r"|(?:enroll in|set up|sign up for|turn on) (?:auto-? ?pay|a direct debit|automatic \w+)"
        r"|(?:not|never|won't|n't) (?:be |been )?(?:charged|billed|refunded)|paid (?:plan|leave|time|for by)"
        r"|(?:previous|last) payment|payments? received (?:after|by)|(?:on|upon) receipt|billed to(?=:?\n)"
        r"|(?:once|when|until|as soon as) (?:we|you(?! can| get a)|your|the|it|payment)\b[^,.\n]{0,50}"
        r"|no (?:payment|receipt|refund)s?(?: is| was)?(?: \w+)?|nothing (?:is due|to pay)"
        r"|last (?:year|month|time),? you paid|(?:sick|parental|annual) pay",
        r"si (?:ya|no|usted|tu|vous|votre)\b[^,.\n]{0,70}|en caso de[^,.\n]{0,60}|a cargo del?|no reembolsable"
        r"|nada (?:que|por) pagar|no (?:tienes?|necesitas?|hace falta) (?:que )?pagar",
        r"(?:falls|sollten|wenn|sofern) (?:sie|du(?! mir)|die|der)\b[^,.\n]{0,80}|nach zahlungseingang"
        r"|uberweisen sie (?:\w+ )?nicht\w*|nicht(?:s| mehr)? (?:zu )?uberweisen|sobald [^,.\n]{0,60}",
        r"en cas de[^,.\n]{0,60}|non remboursable"
        r"|rien a (?:payer|regler)|des reception",
        r"(?:caso|se) (?:ja|voce|o pagamento|nao|tenha)\b[^,.\n]{0,70}"
        r"|nao (?:precisa|e preciso|e necessario) pagar",
    ),
    # Money that is talked about and has not moved.
    "unreal": (
        r"quot(?:e|es|ed|ation)(?!-part)|(?:your|an|the|our|my|revised|repair) estimate|proposal|(?:your"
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
        r"|(?:weekly|spending|portfolio) (?:summary|report|recap)|forecast\w*|outbid"
        r"|nothing (?:was|has been) (?:charged|taken|paid)"
        r"|(?:haven't|have not|weren't|were not) (?:been )?charged"
        r"|no (?:charge|payment) (?:was|has been) (?:made|taken)|holding (?:\w+ )?(?:seats?|rooms?|fares?)"
        r"|fraud attempt|would (?:cost|be about|come to)|ballpark"
        r"|(?:reissue|resubmit|resend) (?:it|the invoice|your invoice)|purchase order"
        r"|(?:raising|increasing|updating|changing) (?:our|the|your) (?:\w+ )?(?:price|rate|fee)s?"
        r"|(?:rise|increase|go up) (?:from|to) (?=\$)|(?:job|salary|cash) offer|base salary|day rate"
        r"|credit (?:limit|line) (?:increase|has|is now)",
        r"cotizacion|presupuesto|carrito|nuevo precio|(?:ajuste|cambio|aumento|subida) de (?:precio|tarifa)s?"
        r"|bloqueamos|rechazamos|detuvimos|bloquead[oa]|compra (?:rechazada|recusada|negada)"
        r"|pre-?apro[bv]ad[oa]"
        r"|no se (?:ha )?(?:realiz|hi[zc]|hech|aplic|efectu)\w+ (?:ningun|el) (?:cargo|cobro)"
        r"|intento de (?:compra|cargo|fraude)|(?:subira|aumentara|pasara) (?:de|a)|nuevas? tarifas?"
        r"|costaria|saldria en|saldo bajo",
        r"kostenvoranschlag|(?:ihr|unser|das|mein) angebot|warenkorb|preis(?:anpassung|erhohung|anderung)"
        r"|beitrags(?:anpassung|erhohung)|neuer? preis|blockiert"
        r"|(?:erhoht sich|steigt)(?: \S{1,20}){0,8}? auf|wurde \w+ kosten|betrugsversuch|verdachtig\w+"
        r"|nicht belastet|kostenschatzung|offerte(?= (?:nr|fur))|mieterhohung",
        r"devis|panier|nouveau tarif|(?:evolution|hausse|augmentation) (?:de |du |des )(?:\w+ )?(?:tarif"
        r"|prix)s?"
        r"|passera (?:de|a)|avons bloque|(?:paiement|operation|transaction) bloquee?"
        r"|tentative (?:de fraude|de paiement|d'achat)|pas ete debitee?|aucun (?:montant|debit)|couterait"
        r"|estimation|(?:operation|transaction|paiement|achat) suspecte?|revision (?:du|de votre) loyer",
        r"orcamento|cotacao|carrinho|reajust\w+|novo (?:preco|valor)|proposta|propuesta"
        r"|tentativa de (?:compra|fraude)|barramos|nada foi cobrado|nenhum valor foi"
        r"|passara? (?:a custar|de r|para r)|(?:compra|transacao) suspeita",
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
        r"promocao|aproveite|frete gratis|por apenas|cupom(?! fiscal)|garanta",
    ),
    "failed": (
        rf"(?:payment|charge|renewal|debit|autopay|card){GAP}(?:failed|declined|unsuccessful|returned|bounced"
        r"|(?:did not|didn't) go through|could(?: not|n't) be \w+)|(?:failed|declined|unsuccessful"
        r"|returned) payment"
        r"|(?:could not|couldn't|unable to|weren't able to|not able to|tried to|failed to|can't|cannot)"
        r" (?:process|charge|collect|take|renew|bill)|problem with your payment|insufficient funds"
        r"|(?:did not|didn't|hasn't|has not) go(?:ne)? through|not (?:been )?authori[sz]ed by"
        r"|returned unpaid|dishono\w+|(?:was|were|been|got) (?:declined|rejected by)"
        r"|bank (?:\w+ )?(?:declined|rejected|refused|returned)"
        r"|(?:trouble|problem|issue) (?:with |processing |charging )(?:your )?(?:\w+ )?(?:payment|card"
        r"|billing)",
        r"no (?:pudimos|hemos podido|se pudo|se ha podido|fue posible|ha sido posible) (?:\w+ ){0,2}?"
        rf"(?:cobr|proces|carg|renov|realiz)\w+|(?:pago|cobro|cargo|tarjeta|recibo){GAP}(?:rechazad|fallid"
        rf"|devuelt)[oa]"
        r"|banco (?:\w+ )?(?:rechaz|devol|devuel|declin)\w+|fondos insuficientes"
        r"|problema con (?:tu|su|el) pago|declinad[oa]",
        r"fehlgeschlagen|rucklastschrift|nicht (?:\w+ )?(?:abgebucht|eingezogen|abbuchen|einziehen"
        r"|belaste[nt]|eingelost)"
        r"|(?:lastschrift|zahlung|abbuchung|einzug)(?: \S{1,30}){0,8}? (?:zuruckgegeben|abgelehnt"
        r"|gescheitert|geplatzt)|mangels deckung",
        r"echec (?:du|de) (?:\w+ )?(?:paiement|prelevement)|a echoue|pas pu (?:\w+ )?(?:prelev|debit|trait"
        r"|encaiss|effectu)\w+"
        rf"|(?:paiement|prelevement|carte){GAP}(?:refuse|rejete)e?|pas abouti"
        r"|a (?:refuse|rejete) (?:le|la|votre|notre)|rejet de|provision insuffisante|revenu impaye",
        r"nao (?:conseguimos|foi possivel) (?:\w+ )?(?:cobr|process|debit|renov|efetu|realiz)\w+"
        rf"|(?:pagamento|cobranca|cartao){GAP}(?:recusad[oa]|falhou|nao (?:foi )?aprovad[oa])"
        rf"|falha n[oa] (?:pag|cob)\w+"
        r"|saldo insuficiente|nao (?:foi )?autorizad[oa]"
        rf"|(?:debito|boleto){GAP}(?:devolvid|rejeitad|recusad)[oa]",
    ),
    "refund": (
        r"refund(?:s|ed|ing)?|revers(?:al|ed)|(?:credited|money|paid) back|chargeback|credit note"
        r"|back (?:on|to) your"
        rf" (?:original|{CARD})"
        rf"|reimburs\w+|(?:went|gone|sent|put|going|coming|way|it) back (?:in|on)?to (?:you|your|the {CARD})"
        rf"|(?:we|i)(?:'ve| have)? returned|deposit{FEW}(?:returned|released|back)|returned to (?:you|your)"
        rf"|overpa(?:id|yment)|overcharg\w+|(?:credit|credited){GAP}(?:to|on) your (?:original|{CARD})"
        rf"|expense (?:claim|report){FEW}(?:paid|approved)",
        r"reembols\w+|devolucion|devolvimos|(?:hemos|te ha) devuelto|reintegr\w+"
        r"|devolver(?:emos|a)|devuelt[oa] a (?:tu|su)|(?:te|le) (?:devolvi|regres)\w+",
        r"(?:ruck|zuruck)?erstatt\w+|ruckzahlung|zuruck(?:gezahlt|uberwiesen|gebucht)"
        r"|vergut(?:en|et)|ruckvergut\w+|ruckuberw\w+|uberweisen wir(?: \S{1,20}){0,8}? zuruck"
        r"|(?:ein|ihr) guthaben von",
        r"rembours\w+|recredit\w+|un avoir"
        r"|trop-(?:verse|percu)|restitu(?:e|ee|ons|tion)",
        r"estorn\w+|devolucao|devolvid[oa]|restituicao|devolvemos"
        r"|ressarc\w+|restituid[oa]",
    ),
    # Collected without the reader, on a day to come.
    "coming": (
        r"(?:will|'ll|going to|scheduled to|set to|due to) (?:\w+ly |then )?(?:be )?(?:\w+ly |auto-)?"
        r"(?:charge|bill|debit|withdraw|deduct|draft|collect|renew|auto-?renew|take|paid auto)\w*"
        r"|(?:auto-?)?renews|upcoming (?:payment|charge|renewal|bill|invoice)|scheduled (?:payment|for)"
        r"|(?:payment|autopay) (?:is |has been )?scheduled|renewal (?:notice|reminder)|trial (?:ends"
        r"|is ending)"
        r"|(?:will|'ll) (?:\w+ly )?(?:come out|go out|leave your|be (?:paid|made|processed|pulled) (?:on"
        r"|from|by))|(?:will|'ll) (?:\w+ly )?(?:run|retry)|(?:comes|goes) out (?:of your|on)"
        r"|auto-? ?pay (?:is on|reminder|will)",
        r"(?:cobr|carg|renov|debit|adeud|domicili)(?:ara|aremos)|sera (?:cobrad|cargad|debitad|renovad)[oa]"
        r"|se renueva|pasaremos|(?:realizara|hara|haremos) (?:el|un) (?:cargo|cobro)"
        r"|(?:cobr|carg|renov|debit|adeud|descont)(?:aran?|aremos)"
        r"|(?:aplicar|efectuar|realizar|girar)(?:a|emos) (?:el|un) (?:cargo|cobro|recibo|debito)"
        r"|proxim[oa] (?:cargo|cobro|recibo)(?= de (?:tu|su))|se pasara|vamos a (?:cobrar|cargar|debitar)",
        r"(?:wird|werden)(?: \S{1,30}){0,14}? (?:abgebucht|eingezogen|belastet|abbuchen|einziehen)"
        r"|(?:buchen|ziehen) wir|wir (?:buchen|ziehen)|verlangert sich"
        r"|(?:abbuchung|einzug) erfolgt|vorabankundigung|vorabinformation",
        r"ser(?:a|ez|ont) (?:\w+ment )?(?:preleve|debite|facture|renouvele|reconduit)e?s?|preleverons"
        r"|prochain prelevement"
        r"|ser(?:a|ont) (?:\w+ment )?(?:retire|porte|percu)e?s?|avis de prelevement|debiterons"
        rf"|allons (?:prelever|debiter)|prelevement{GAP}(?:aura lieu|interviendra|sera)|se renouvel\w+",
        r"vamos (?:cobrar|debitar)|agendad[oa] para"
        r"|(?:sera|serao|vai ser) (?:cobrad|debitad|renovad|lancad|descontad)[oa]s?"
        r"|debito (?:\w+ )?(?:programado|agendado)",
    ),
    "received": (
        r"(?:sent|paid|transferred|wired|venmoed|zelled|tipped) you|you(?:'ve| have)? (?:received|been paid"
        r"|got paid)"
        r"|you(?:'ve| have)? (?:earned|sold|made a sale|got money)|payouts?|deposited|direct deposit|credited"
        r"|(?:a|ach|mobile|check|new) deposit (?:of|has|from|posted)|(?:upi|neft|imps|ach) credit"
        r"|incoming \w+"
        r"|remittance|net pay|pay ?(?:slip|stub|check)|(?:paid|payment (?:of|for)) your invoice"
        rf"|your invoice{GAP}(?:was|has been) (?:approved|scheduled)|(?:money|funds|transfer) received"
        rf"|payment from"
        r"|received from|(?:paid|sent|transferred) (?:in)?to your (?:\w+ )?(?:account|bank)|dividend"
        r"|interest (?:paid|earned)"
        rf"|(?:paid|sent|put|transferred|wired|moved|released){GAP}(?:in|into|to) your (?:\w+ )?(?:account"
        r"|bank|checking)|(?:on (?:its|the) way|heading|headed) to your (?:\w+ )?(?:account|bank)|(?:landed"
        rf"|arrived) in your|(?:has|just) paid (?={SUM})|paid invoice|should (?:be with|reach|hit) you\w*"
        r"|(?:sent|paid|made) (?:you )?an? (?:e-transfer|payment to you)|we paid you"
        rf"|(?:stipend|salary|wages|pension|royalt\w+|benefit|grant|earnings){GAP}(?:paid|sent|issued)"
        r"|(?:item|listing) sold|you were paid",
        r"recibiste|ha[sn]? recibido|abono|abonad[oa]|te (?:envio|ha enviado|deposit\w+|transfi?eri\w*|pago)"
        r"|a (?:su|tu) favor|(?:transferencia|spei|bizum|deposito|pix) rec[ei]bid[oa]|nomina|ingreso"
        r"|depositamos"
        r"|(?:te|le|les) (?:(?:he|hemos|ha|acabo de) )?(?:consign|deposit|transf[ie]+r|ingres|abon)(?:o|e|i"
        r"|io|amos|imos|aron|ieron|ado|ido|ar|ir)|te (?:hice|he hecho|mande|pase|envie) (?:el|la|un|una"
        r"|los) (?:bizum|transferencia|deposito|pago|\d+)|abonamos|consignad[oa]|acredit(?:amos|o|ad[oa])"
        r"|ya esta en (?:tu|su) cuenta|te (?:pagaron|han pagado|llego un)",
        r"gutschrift|gutgeschrieben|geldeingang|auszahlung|ausgezahlt|gehalt\w*"
        rf"|(?:hat|habe|haben) (?:dir|ihnen){GAP}(?:gesendet|uberwiesen|geschickt)|(?:sie haben"
        rf"|du hast){GAP}erhalten"
        r"|hab (?:dir|euch)(?: \S{1,20}){0,9}? (?:uberwiesen|geschickt|gepaypalt)"
        r"|auf (?:ihr|dein) (?:\w+ )?konto (?:\w+ )?uberwiesen|(?:netto)?lohn(?:abrechnung|zahlung)?"
        r"|auf (?:ihrem|deinem) (?:\w+ )?konto eingegangen|zahlungsavis|uberweisen wir",
        r"(?:vous avez|tu as) recu|virement (?:recu|entrant|en votre faveur)|creditee?|vous a (?:envoye"
        r"|verse)"
        r"|ete versee?|versement|salaire|t'ai (?:vire|envoye|fait un virement)"
        rf"|(?:virement|paiement|reglement){GAP}(?:est parti|part )"
        rf"|(?:depose|verse|vire)e?s?{FEW}(?:sur|dans) (?:votre|ton) compte|avis de depot|depot direct"
        r"|(?:vous|t') ?(?:ai|avons|a) (?:vire|verse|regle|fait un virement)|bulletin de paie",
        r"voce recebeu|recebeu|creditad[oa]|te enviou|caiu na|depositad[oa]|salario|repasse"
        r"|te (?:mandar|mandei|enviei|fiz|fazer|passei|transferi|paguei) (?:o |um |os )?(?:pix|r\$)"
        r"|(?:entrou|caiu) (?:na|em) sua conta|holerite|contracheque"
        rf"|(?:transferimos|enviamos|creditamos){GAP}sua conta|recebimento de",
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
        r"|haven't received|awaiting payment"
        r"|(?:must|has to|have to|needs? to|should|to) be (?:paid|settled|cleared)|(?:need|have) to pay"
        r"|owes?|owing|arrears|(?:please|kindly) (?:\w+ )?(?:pay|repay|clear|remit|settle|make (?:a "
        r"|the )?payment|mail a check)|(?:arrange|make|send) payment|pay (?:it |this |the \w+ "
        r"|or \w+ )?(?:within|by|before|through|via|at|here|today)|falls? due|payment (?:is )?(?:required"
        r"|needed)|(?:hasn't|has not|haven't|doesn't seem to have) (?:yet )?(?:come (?:through|in)"
        r"|arrived in|been paid|been received|seen (?:the|your) payment)|(?:venmo|zelle|paypal|e-?transfer"
        r"|revolut|pay|wire|reimburse) (?:me|us)|your (?:half|part|portion) (?:is|comes|of)|settle up"
        r"|square up|remains? (?:open|to pay)"
        r"|(?:sent you|here is|here's|attached is|find attached) (?:an|my|our|the) invoice"
        r"|(?:sent you an?|new) (?:bill|invoice|money request)",
        r"vence|vencio|vencimiento|vencid[oa]|(?:fecha|data) limite|(?:a|por) pagar|pendiente|adeudo|me debes"
        r"|pag(?:a|ue|ar) (?:antes|ahora|ate)|recordatorio de pago|pago minimo|impag\w+|realiz(?:a|ar"
        r"|e) (?:el|tu|su) pago"
        r"|(?:debe|debera|tiene que|hay que|tienes que) (?:\w+ )?(?:pagar|abonar|liquidar|cubrir|pagad"
        r"|ingresar)\w*|restan|adeudas?|(?:favor de|rogamos|puedes?) (?:\w+ )?(?:pagar|abon|liquid|deposit"
        r"|transfer|ingres)\w+|(?:cancele|pague|abone|liquide)(?= (?:en|el|su|antes|hasta))|me (?:transfier"
        r"|deposit|pas|hac)(?:es|en|as|an|eis)|hazme un bizum|tu parte|te tocan?|nos debes?"
        r"|linea de captura|sin pagar|no (?:hemos|he) recibido (?:el|tu|su)|no nos consta"
        rf"|(?:factura|recibo|estado de cuenta){FEW}(?:disponible|list[oa])",
        r"(?:uber)?fallig\w*|zahlbar|uberweisen?|zu zahlen\w*|mahnung|zahlungs(?:erinnerung|ziel|frist)"
        r"|offene[nr]? (?:betrag|rechnung|forderung)|noch offen|begleichen|nachzahlung|schuldest"
        r"|ausstehend\w*"
        r"|(?:ist|sind|steht|stehen)(?: \S{1,20}){0,6}? (?:offen|noch aus)|restbetrag"
        r"|(?:dein|deinen|euer|ihr) anteil|zu entrichten|einzahlen"
        r"|(?:bitte|bitten)(?: \S{1,20}){0,8}? (?:zahlen|bezahlen|ausgleichen|gleichen|ausgleich|zahlung"
        r"|uberweisung)|uberweist?|schuldet|(?:noch|bisher|bislang) (?:nicht"
        r"|kein\w*)(?: \S{1,20}){0,4}? (?:eingegangen|eingetroffen|bezahlt|beglichen|uberwiesen|\w*eingang)"
        r"|(?:bekomme|kriege?) (?:ich )?(?:noch|von dir)|zahlungsaufforderung|ruckstand",
        r"echeance|a (?:regler|payer)|impayee?s?|relance|date limite|(?:merci de"
        r"|veuillez) (?:\w+ ){0,2}(?:regler|payer)"
        r"|rest(?:e|ant) du|montant du(?= ?:)|me dois|en attente de (?:paiement|reglement)|avant le"
        r"|a (?:verser|acquitter|virer|votre charge)|(?:ta|votre) (?:quote-)?part"
        r"|appel de (?:fonds|cotisation|charges)|rappel de paiement"
        r"|(?:invitons a|prions de|veuillez|merci de|pensez a) (?:\w+ ){0,2}(?:l'|le )?(?:regl|pay|acquitt"
        r"|apur|vers|regularis)er|exigible|nous devez|(?:doit|doivent|devra) etre (?:regle|paye|verse"
        r"|acquitte)e?s?|pas (?:encore )?(?:ete )?(?:regle|paye|entre|parvenu)e?s?"
        r"|pas (?:encore )?recu (?:le|ton|votre)|me (?:rembourser|virer|faire un virement)"
        rf"|facture{GAP}(?:disponible|prete)",
        r"vencimento|venceu|em (?:aberto|atraso)|pendente|me deve|fatura (?:fechou|fechada|disponivel"
        r"|chegou)"
        r"|(?:precisa|deve|devera|tem que|tem de) ser (?:pag|quitad|recolhid)[oa]"
        r"|(?:efetue|realize|faca|efetuar) o pagamento|(?:sua|tua) parte"
        r"|me (?:faz|faca|manda|passa|transfere) (?:o |um )?pix"
        rf"|(?:boleto|guia|conta){GAP}(?:disponivel|chegou|anex[oa])|em falta|a liquidar"
        rf"|nao (?:identificamos|localizamos|achei|recebi|recebemos|consta){FEW}(?:pagamento|pix)"
        r"|segue (?:o boleto|a guia)|regularize",
    ),
    "paid": (
        r"you(?:'ve| have)? (?:successfully )?(?:paid|sent|transferred)|(?:received|got|processed) (?:your "
        r"|a )?(?:\w+ )?payment"
        r"|thanks? (?:you )?for (?:your |the )?(?:\w+ )?(?:payment|paying|donation|gift|contribution)"
        r"|paid in full"
        rf"|(?:payment|transfer){GAP}(?:received|posted|processed|successful\w*|confirm\w+|complete\w*|sent"
        rf"|made|applied|cleared)"
        r"|(?:was|been|is|amount|total) paid|paid (?:on|to|with|by|via|success\w+)"
        r"|confirms? (?:your|the|receipt of your) payment|settled (?:by|with|in full)"
        rf"|already (?:been )?settled|(?<=\()paid|(?:recharge|top-?up){GAP}successful\w*|(?:donation|gift"
        r"|contribution) of|payment went through",
        r"pagaste|enviaste|transferiste|(?:recibimos|recibido) (?:tu|su|el) pago|gracias por (?:tu"
        r"|su) (?:pago|dona\w+)"
        rf"|(?:pago|transferencia|pagamento|pix){GAP}(?:rec[ei]bid|realizad|exitos|confirmad|aplicad|enviad"
        rf"|efetuad|apro[bv]ad)[oa]"
        r"|pagad[oa]|operacion: (?:pago|transferencia|traspaso)s?|confirmacion de pago|cuenta origen"
        r"|abonaste|abonado con|hemos recibido (?:tu|su|el) (?:pago|transferencia|donativo)",
        rf"zahlungs(?:eingang|bestatigung)|zahlung{GAP}(?:erhalten|eingegangen|erfolgreich|gesendet)"
        rf"|bezahlt|gezahlt"
        r"|beglichen|dank fur (?:ihre|deine) (?:zahlung|spende)|ausgefuhrt"
        r"|(?:bereits|schon) (?:bezahlt|beglichen)|dankend erhalten|spende (?:von|uber|in hohe)",
        rf"(?:paiement|reglement|virement){GAP}(?:recu|accepte|confirme|effectue|valide|emis|execute)"
        rf"|payee?|reglee?"
        r"|(?:recu|merci pour|merci de) votre (?:paiement|reglement|don)|acquittee?|confirmation de paiement"
        r"|(?:vous avez|tu as) (?:paye|regle|envoye)|(?:votre|ton) don de",
        r"recebemos (?:o )?(?:seu |teu )?pagamento|voce (?:pagou|enviou|transferiu|fez um pix)|(?:valor"
        r"|total|foi) pag[oa]"
        r"|quitad[oa]"
        r"|pag[oa] (?:no|com|via|por pix|em dinheiro)"
        r"|(?:obrigad[oa]|agradecemos) (?:pel[oa] |a |o )(?:seu |sua )?(?:pagamento|doacao)",
    ),
    "charged": (
        r"e?-?receipt|charged|(?:a|new|card) charge|charge of|debited|deducted|withdra(?:wn|wal)|billed"
        r"|spent|renewed"
        r"|(?:a|your|card|new) purchase|purchase (?:of|at)|order (?:confirm\w+|total|placed|summary)|was used"
        rf"|thanks? (?:you )?for (?:your order|shopping|riding|ordering|booking)|transaction{GAP}(?:at|on"
        rf"|with)"
        rf"|(?:order|booking|reservation|registration){GAP}confirm\w+|card transaction|debit (?:of|alert)"
        r"|topped up|auto[ -](?:top-?up|re(?:charge|load))|reloaded|(?:taken|collected) from your"
        rf"|we(?:'ve| have)? (?:took|taken|collected)|(?:from|on|to) your {CARD} ending"
        r"|you(?:'re| are) (?:all )?booked|e-?tickets?"
        rf"|(?:flight|stay|trip|tickets?){FEW}(?:confirmed|booked)|(?:used|using) your (?:\w+ ){{0,3}}card"
        r"|thanks? (?:you )?for (?:staying|flying|dining|your stay|your purchase)",
        r"recibo|cargo|cobr(?:o|amos)|(?:cobr|carg|debit|renov)ad[oa]|compraste|(?:tu|su|una|uma|sua"
        r"|de) compra"
        r"|compra (?:en|de|por|no|em|apro\w+|realizada)|compro[bv]ante|retiro|se renovo|recarga"
        rf"|(?:pedido|reserva){GAP}confirmad[oa]|(?:gracias por|confirmacion de) (?:tu |su )?(?:pedido"
        rf"|reserva)"
        r"|(?:cargamos|debitamos|se (?:cobro|cargo|debito))|consumo (?:de|por)(?= \$)"
        r"|(?:tus|sus) (?:pasajes|billetes|boletos|entradas)",
        r"abgebucht|belastet|eingezogen|quittung|\w*beleg|kassenbon|(?:bestell|buchungs|auftrags)bestatigung"
        r"|abbuchung|karten(?:zahlung|umsatz)|(?:ihren|deinen) einkauf|fur (?:ihre|deine) (?:bestellung"
        r"|buchung)"
        rf"|(?:buchung|reservierung|bestellung){GAP}bestatigt"
        r"|(?:ihre?|deine?) (?:online-)?(?:tickets?|fahrkarte)",
        r"(?:votre|ton) recu|recu (?:de|n)|(?:preleve|debite|renouvele)e?s?|(?:votre|un) achat"
        r"|paiement (?:par carte|de)"
        r"|(?:confirmation de|merci pour) (?:votre )?(?:commande|reservation)|ticket de caisse|retrait"
        rf"|portee? (?:a|sur) votre carte|(?:sejour|reservation|commande|voyage){GAP}confirmee?"
        r"|(?:vos|votre) (?:e-)?billets?",
        r"cobranca|saque|nota fiscal|obrigad[oa] pel[oa] (?:seu |sua )?(?:pedido|compra)"
        r"|cupom fiscal|(?:sua|suas) passage\w+|debitamos",
    ),
    # A person says that they paid: the reader, unless they ask for a share.
    "sent": (
        r"(?:i|we|team|accounts|finance)(?:'ve| have| has)? (?:just |now |finally |already )?(?:sent|paid"
        rf"|transferred|wired|deposited){FEW}(?={SUM})|(?:just|i've|we've) (?:sent|paid|transferred"
        r"|wired)(?= (?:it|over|the (?:money|balance|rent|deposit|invoice)|your invoice))|paid(?=!)",
        r"ya (?:hice|hicimos|realice|quedo hecha) (?:el|la) (?:pago|deposito|transferencia)"
        r"|acabo de (?:transferir|depositar|pagar)",
        r"(?:habe?|haben)(?: \S{1,20}){0,9}? (?:uberwiesen|angewiesen)"
        r"|(?:geld|uberweisung) ist (?:raus|unterwegs)",
        r"(?:j'ai|avons|viens de) (?:faire|fait|effectue|lance) (?:le|un) virement|j'ai vire",
        r"(?:fiz|fizemos|mandei|acabei de fazer) (?:o|um|a) (?:pix|deposito|transferencia|pagamento)",
    ),
    # How people ask for money without saying so. It takes more than one of these to make a bill.
    "hint": (
        r"when(?:ever)? you (?:can|get a|have a)|no rush|split(?:ting)?|fronted|works out (?:at|to)"
        r"|(?:my|our) (?:bank |account )?details|chip in|(?:to|into) my (?:account|bank|payid|venmo|paypal)"
        r"|same (?:bank )?(?:account|details)|my way"
        r"|(?:send|fire|ping|flick|transfer|pop) (?:it|yours|that) (?:over|to me|across)"
        r"|(?:a|by|cash or) (?:check|cheque)|(?:by|bank) transfer|sort code|no sign of"
        r"|(?:hasn't|haven't|not|to have) (?:arrived|landed|turned up|shown up)|no later than|at the latest"
        r"|on or before|within \d+ days|(?:my|our) (?:fee|invoice)|late (?:fee|charge|payment)s?|penalty"
        r"|be with (?:us|me)",
        r"cuando (?:puedas?|puedan|podais)|dividido|entre (?:los|las|todos)|a mi cuenta"
        r"|misma (?:cuenta|clabe)|mi (?:clabe|alias|bizum)|a mas tardar|(?:antes del|hasta el) \d+"
        r"|(?:te|le) encargo|mis honorarios|por (?:bizum|transferencia)",
        r"ausgelegt|vorgestreckt|geteilt durch|auf mein konto|meine? (?:iban|paypal)|bei gelegenheit"
        r"|bis (?:zum|spatestens)|verwendungszweck|(?:innerhalb|binnen|innert) (?:von )?\d+ tagen"
        r"|angefallen|per uberweisung",
        r"j'ai avance|sur mon compte|mon (?:rib|iban)|quand tu (?:peux|pourras|as)|d'ici le|au plus tard"
        r"|sous \w+ jours|par cheque|divise",
        r"quando (?:puder|der)|(?:minha|a) chave|meu pix|dividi(?:do|ndo)|rachar|ate (?:o )?(?:dia )?\d+"
        r"|recolhimento|codigo de barras|mb ?way",
    ),
    # Words that lean one way, and decide only when nothing else does.
    "purchase": (
        rf"order|booking|tickets?|trip|ride|purchase|paid|donation|{CARD}|paypal|apple pay|payment method",
        r"pedido|compra|reserva|viaje|tarjeta|billetes?|bestellung|buchung|\w*karte|fahrt|commande"
        r"|reservation|carte"
        r"|billets?|trajet|cartao|viagem|corrida|ingressos",
    ),
    "bill": (
        r"invoice|bill|statement|iban|dues|rent|premium|tuition|instal+ment|fees?|fine(?=:| of)|citation",
        r"factura|cuota|alquiler|renta|colegiatura|mensualidad|multa|\w*rechnung|\w*beitrag|miete|\w*bescheid",
        r"facture|cotisations?|loyer|amende|fatura|boleto|mensalidade|anuidade|aluguel|parcela|guia",
    ),
    "payment": (
        r"transaction|transfer|payment|pago|transferencia|operacion|zahlung|uberweisung|paiement|virement"
        r"|pagamento|transacao|pix",
    ),
}
PHRASES = Phrases(SENSES)
