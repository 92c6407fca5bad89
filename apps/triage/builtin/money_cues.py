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
        r"if (?:you(?! could)|your|we|the|this|it|payment|a|any)\b[^,.\n]{0,70}|non-? ?refundable"
        r"|refund polic\w+|for a (?:full )?refund|due to(?! (?:be|renew|pay|you))"
        r"|not (?:enrolled|signed up) \w+ auto-? ?pay"
        r"|(?:enroll in|set up|sign up for|turn on) (?:auto-? ?pay|a direct debit|automatic \w+)"
        r"|(?:not|never|won't|n't) (?:be |been )?(?:charged|billed|refunded)"
        r"|paid (?:plan|leave|time|for by)|(?:previous|last) payment|payments? received (?:after|by)"
        r"|(?:on|upon) receipt|billed to(?=:?\n)"
        r"|(?:once|when|until|as soon as) (?:we|you(?! can| get a)|your|the|it|payment)\b[^,.\n]{0,50}"
        r"|no (?:payment|receipt|refund)s?(?: is| was)?(?: \w+)?|nothing (?:is due|to pay)"
        r"|last (?:year|month|time),? you paid|(?:sick|parental|annual) pay"
        rf"|(?:cancell?ations?|missed \w+|no-?shows?){GAP}(?:attract|carry|incur|are charged|cost)s?"
        r"|(?:rate|offer) is withdrawn",
        r"si (?:ya|no|usted|tu|vous|votre)\b[^,.\n]{0,70}|en caso de[^,.\n]{0,60}|a cargo del?"
        r"|no reembolsable|nada (?:que|por) pagar|no (?:tienes?|necesitas?|hace falta) (?:que )?pagar",
        r"(?:falls|sollten|wenn|sofern) (?:sie|du(?! mir)|die|der)\b[^,.\n]{0,80}|nach zahlungseingang"
        r"|uberweisen sie (?:\w+ )?nicht\w*|nicht(?:s| mehr)? (?:zu )?uberweisen|sobald [^,.\n]{0,60}",
        r"en cas de[^,.\n]{0,60}|non remboursable|rien a (?:payer|regler)|des reception",
        r"(?:caso|se) (?:ja|voce|o pagamento|nao|tenha)\b[^,.\n]{0,70}"
        r"|nao (?:precisa|e preciso|e necessario) pagar",
    ),
    # Money that is talked about and has not moved.
    "unreal": (
        r"quot(?:e|es|ed|ation)(?!-part)|(?:your|an|the|our|my|revised|repair) estimate|proposal"
        r"|(?:your|the) (?:cart|basket)|cart total"
        rf"|(?:price|rate|fee|rent|premium|pricing)s?{GAP}(?:increas|chang|ris|going|go up|adjust)\w*"
        r"|new (?:price|rate)|(?:update|change)s? to (?:\w+ ){1,3}pric\w+|price (?:drop|alert)"
        r"|pre-?approved|(?:we|was|been) (?:blocked|stopped)|we declined"
        r"|(?:suspicious|unusual) (?:charge|purchase|activity|attempt)"
        r"|(?:transaction|purchase|attempt) (?:was )?(?:declined|blocked)"
        r"|(?:declined|blocked) (?:a|an|transaction)|not a bill|low balance"
        r"|balance (?:is low|alert|is below)|budget|you(?:'ve| have)? won|salary range"
        r"|no (?:money|funds) (?:has |have |was |were )?(?:left|moved|taken)"
        r"|(?:temporary|authorization) hold|(?:weekly|spending|portfolio) (?:summary|report|recap)"
        r"|forecast\w*|outbid|nothing (?:was|has been) (?:charged|taken|paid)"
        r"|(?:haven't|have not|weren't|were not) (?:been )?charged"
        r"|no (?:charge|payment) (?:was|has been) (?:made|taken)|holding (?:\w+ )?(?:seats?|rooms?|fares?)"
        r"|fraud attempt|would (?:cost|be about|come to)|ballpark"
        r"|(?:reissue|resubmit|resend) (?:it|the invoice|your invoice)|purchase order"
        r"|(?:raising|increasing|updating|changing) (?:our|the|your) (?:\w+ )?(?:price|rate|fee)s?"
        r"|(?:rise|increase|go up) (?:from|to) (?=\$)|(?:job|salary|cash) offer|base salary|day rate"
        r"|credit (?:limit|line) (?:increase|has|is now)"
        r"|(?:pay|paid|payable|settled?|due) (?:at (?:the )?(?:hotel|property|door|desk|counter"
        r"|check-?(?:in|out))|on arrival)|(?:viewed|opened) your invoice|your invoice (?:\S+ )?(?:to"
        r"|was (?:sent|viewed))|you qualify|(?:give|upgrade) (?:today|now)|(?:was|did) (?:this|that|it) you"
        rf"|did you (?:attempt|try|make this|authori[sz]e)|(?:card|purchase){GAP}declined (?:for \$\S+ )?at"
        r"|(?:up from|goes from|rises to|rising to) (?=\$)"
        r"|(?:shall|should) (?:i|we) (?:go ahead|book|proceed)|want (?:me )?to (?:go ahead|proceed)"
        r"|(?:needs|for|awaiting) your approval|on average|(?:the )?average|typically"
        rf"|spent{FEW}this (?:week|month)",
        r"cotizacion|presupuesto|carrito|nuevo precio"
        r"|(?:ajuste|cambio|aumento|subida) de (?:precio|tarifa)s?|bloqueamos|rechazamos|detuvimos"
        r"|bloquead[oa]|compra (?:rechazada|recusada|negada)|pre-?apro[bv]ad[oa]"
        r"|no se (?:ha )?(?:realiz|hi[zc]|hech|aplic|efectu)\w+ (?:ningun|el) (?:cargo|cobro)"
        r"|intento de (?:compra|cargo|fraude)|(?:subira|aumentara|pasara) (?:de|a)|nuevas? tarifas?"
        r"|costaria|saldria en|saldo bajo"
        r"|(?:paga|pagar|pagaras|pago|abona) (?:en el (?:hotel|alojamiento)|al llegar)"
        r"|(?:hemos )?(?:denegad[oa]|denegamos)|(?:has|ha) sido (?:tu|usted)|fuiste tu"
        r"|actualiza\w+ (?:de )?(?:\w+ )?(?:tarifas|precios)|sube (?:de|a)(?= \W?\d)",
        r"kostenvoranschlag|(?:ihr|unser|das|mein) angebot|warenkorb|preis(?:anpassung|erhohung|anderung)"
        r"|beitrags(?:anpassung|erhohung)|neuer? preis|blockiert"
        r"|(?:erhoht sich|steigt)(?: \S{1,20}){0,8}? auf|wurde \w+ kosten|betrugsversuch|verdachtig\w+"
        r"|nicht belastet|kostenschatzung|offerte(?= (?:nr|fur))|mieterhohung|nichts (?:abgebucht|belastet)"
        r"|(?:ungewohnlich|auffallig)\w+ (?:zahlung|umsatz|transaktion|aktivit)\w*"
        r"|vor ort (?:zu )?(?:be)?zahl\w+|zahl\w+ (?:erfolgt |sie )?vor ort|waren sie das"
        r"|preise? (?:\w+ )?(?:steig|ander|erhoh)\w+",
        r"devis|panier|nouveau tarif|(?:evolution|hausse|augmentation) (?:de |du |des )(?:\w+ )?(?:tarif"
        r"|prix)s?|passera (?:de|a)|avons bloque|(?:paiement|operation|transaction) bloquee?"
        r"|tentative (?:de fraude|de paiement|d'achat)|pas ete debitee?|aucun (?:montant|debit)|couterait"
        r"|estimation|(?:operation|transaction|paiement|achat) suspecte?|revision (?:du|de votre) loyer"
        r"|(?:regler|payer|paiement|reglement) sur place|passe de(?= \d)"
        r"|(?:tarifs?|prix) (?:evolue|augmente|change)\w*|etait-ce (?:bien )?vous",
        r"orcamento|cotacao|carrinho|reajust\w+|novo (?:preco|valor)|proposta|propuesta"
        r"|tentativa de (?:compra|fraude)|barramos|nada foi cobrado|nenhum valor foi"
        r"|passara? (?:a custar|de r|para r)|(?:compra|transacao) suspeita"
        r"|(?:pagar|pagamento|pago) no (?:hotel|local|check-?in)|foi voce|atualizacao de precos?"
        r"|(?:vai subir|sobe|subira) (?:de|para)",
    ),
    "advert": (
        r"\d+ ?% (?:off|de desc\w+|rabatt|de reduction|de remise)"
        r"|(?:shop|buy|book|order|join|apply|donate) (?:now|today)|sale|deals?|sponsor\w*"
        r"|(?:promo|use|discount) code|starting at|starts? at|save (?:up to|\$)|up to \$|limited time"
        r"|last chance|offers?|early.bird|free shipping (?:on|over)|as low as|(?:only|just|from) \$"
        r"|refer an? \w+|(?:every|each|invite a) friend|open an account|get (?=\$)|sign-?up bonus"
        r"|welcome bonus",
        r"ofertas?|promocion\w*|aprovecha|envio gratis|(?:desde|hasta|solo) \$|sin intereses|compra ya"
        r"|cupon|invita a|gana (?:hasta|\d+)",
        r"angebote|jetzt (?:\w+ )?(?:sichern|kaufen|bestellen|buchen|sparen)|(?:ab|nur|statt) \d"
        r"|gutscheincode|freunde werben|startguthaben",
        r"offres?|soldes|profitez|a partir de|code promo|seulement|jusqu'a|parrain\w+",
        r"promocao|aproveite|frete gratis|por apenas|cupom(?! fiscal)|garanta|indique|ganhe",
    ),
    "failed": (
        rf"(?:payment|charge|renewal|debit|autopay|card|check|cheque){GAP}(?:failed|declined|unsuccessful"
        r"|returned|bounced|(?:did not|didn't) go through|could(?: not|n't) be \w+)|(?:failed|declined"
        r"|unsuccessful|returned) payment|(?:could not|couldn't|unable to|weren't able to|not able to"
        r"|tried to|failed to|can't|cannot) (?:process|charge|collect|take|renew|bill)"
        r"|problem with your payment|insufficient funds|(?:did not|didn't|hasn't|has not) go(?:ne)? through"
        r"|not (?:been )?authori[sz]ed by|returned unpaid|dishono\w+"
        r"|(?:was|were|been|got) (?:declined|rejected by)"
        r"|bank (?:\w+ )?(?:declined|rejected|refused|returned)"
        r"|(?:trouble|problem|issue) (?:with |processing |charging )(?:your )?(?:\w+ )?(?:payment|card"
        r"|billing)",
        r"no (?:pudimos|hemos podido|se pudo|se ha podido|fue posible"
        r"|ha sido posible) (?:\w+ ){0,2}?(?:cobr|proces|carg|renov|realiz)\w+|(?:pago|cobro|cargo|tarjeta"
        rf"|recibo){GAP}(?:rechazad|fallid|devuelt)[oa]|banco (?:\w+ )?(?:rechaz|devol|devuel|declin)\w+"
        r"|fondos insuficientes|problema con (?:tu|su|el) pago|declinad[oa]",
        r"fehlgeschlagen|rucklastschrift|nicht (?:\w+ )?(?:abgebucht|eingezogen|abbuchen|einziehen"
        r"|belaste[nt]|eingelost)|(?:lastschrift|zahlung|abbuchung"
        r"|einzug)(?: \S{1,30}){0,8}? (?:zuruckgegeben|abgelehnt|gescheitert|geplatzt)|mangels deckung",
        r"echec (?:du|de) (?:\w+ )?(?:paiement|prelevement)|a echoue"
        r"|pas pu (?:\w+ )?(?:prelev|debit|trait|encaiss|effectu)\w+"
        rf"|(?:paiement|prelevement|carte){GAP}(?:refuse|rejete)e?|pas abouti"
        r"|a (?:refuse|rejete) (?:le|la|votre|notre)|rejet de|provision insuffisante|revenu impaye",
        r"nao (?:conseguimos|foi possivel) (?:\w+ )?(?:cobr|process|debit|renov|efetu|realiz)\w+"
        rf"|(?:pagamento|cobranca|cartao){GAP}(?:recusad[oa]|falhou|nao (?:foi )?aprovad[oa])"
        r"|falha n[oa] (?:pag|cob)\w+|saldo insuficiente|nao (?:foi )?autorizad[oa]"
        rf"|(?:debito|boleto){GAP}(?:devolvid|rejeitad|recusad)[oa]",
    ),
    "refund": (
        r"refund(?:s|ed|ing)?|revers(?:al|ed)|(?:credited|money|paid) back|chargeback|credit note"
        rf"|back (?:on|to) your (?:original|{CARD})|reimburs\w+"
        rf"|(?:went|gone|sent|put|going|coming|way|it) back (?:in|on)?to (?:you|your|the {CARD})"
        rf"|(?:we|i)(?:'ve| have)? returned|deposit{FEW}(?:returned|released|back)|returned to (?:you|your)"
        rf"|overpa(?:id|yment)|overcharg\w+|(?:credit|credited){GAP}(?:to|on) your (?:original|{CARD})"
        rf"|expense (?:claim|report){FEW}(?:paid|approved)"
        rf"|credited{GAP}for the (?:return|cancel|damag|faulty|missing)\w*",
        r"reembols\w+|devolucion|devolvimos|(?:hemos|te ha) devuelto|reintegr\w+|devolver(?:emos|a)"
        r"|devuelt[oa] a (?:tu|su)|(?:te|le) (?:devolvi|regres)\w+|(?:te|le|os) (?:he|hemos) devuelto",
        r"(?:ruck|zuruck)?erstatt\w+|ruckzahlung|zuruck(?:gezahlt|uberwiesen|gebucht)|vergut(?:en|et)"
        r"|ruckvergut\w+|ruckuberw\w+|uberweisen wir(?: \S{1,20}){0,8}? zuruck|(?:ein|ihr) guthaben von"
        rf"|(?:schreiben|schreibe)(?: \S{{1,20}}){{1,7}}? gut(?=[.,])|kaution{GAP}zuruck",
        r"rembours\w+|recredit\w+|un avoir|trop-(?:verse|percu)|restitu(?:e|ee|ons|tion)"
        rf"|(?:caution|depot de garantie){GAP}(?:rendu|restitu)\w+",
        r"estorn\w+|devolucao|devolvid[oa]|restituicao|devolvemos|ressarc\w+|restituid[oa]|devolvi",
    ),
    # Collected without the reader, on a day to come.
    "coming": (
        r"(?:will|'ll|going to|scheduled to|set to|due to) (?:\w+ly |then )?(?:be )?(?:\w+ly "
        r"|auto-)?(?:charge|bill|debit|withdraw|deduct|draft|collect|renew|auto-?renew|take|paid auto)\w*"
        r"|(?:auto-?)?renews|upcoming (?:payment|charge|renewal|bill|invoice)|scheduled (?:payment|for)"
        r"|(?:payment|autopay) (?:is |has been )?scheduled|renewal (?:notice|reminder)"
        r"|trial (?:ends|is ending)|(?:will|'ll) (?:\w+ly )?(?:come out|go out|leave your|be (?:paid|made"
        r"|processed|pulled) (?:on|from|by))|(?:will|'ll) (?:\w+ly )?(?:run|retry)|(?:comes"
        r"|goes) out (?:of your|on)|auto-? ?pay (?:is on|reminder|will)",
        r"(?:cobr|carg|renov|debit|adeud|domicili)(?:ara|aremos)|sera (?:cobrad|cargad|debitad|renovad)[oa]"
        r"|se renueva|pasaremos|(?:realizara|hara|haremos) (?:el|un) (?:cargo|cobro)"
        r"|(?:cobr|carg|renov|debit|adeud|descont)(?:aran?|aremos)"
        r"|(?:aplicar|efectuar|realizar|girar)(?:a|emos) (?:el|un) (?:cargo|cobro|recibo|debito)"
        r"|proxim[oa] (?:cargo|cobro|recibo)(?= de (?:tu|su))|se pasara|vamos a (?:cobrar|cargar|debitar)",
        r"(?:wird|werden)(?: \S{1,30}){0,14}? (?:abgebucht|eingezogen|belastet|abbuchen|einziehen)"
        r"|(?:buchen|ziehen) wir|wir (?:buchen|ziehen)|verlangert sich|(?:abbuchung|einzug) erfolgt"
        r"|vorabankundigung|vorabinformation",
        r"ser(?:a|ez|ont) (?:\w+ment )?(?:preleve|debite|facture|renouvele|reconduit)e?s?|preleverons"
        r"|prochain prelevement|ser(?:a|ont) (?:\w+ment )?(?:retire|porte|percu)e?s?|avis de prelevement"
        rf"|debiterons|allons (?:prelever|debiter)|prelevement{GAP}(?:aura lieu|interviendra|sera)"
        r"|se renouvel\w+",
        r"vamos (?:cobrar|debitar)|agendad[oa] para"
        r"|(?:sera|serao|vai ser) (?:cobrad|debitad|renovad|lancad|descontad)[oa]s?"
        r"|debito (?:\w+ )?(?:programado|agendado)",
    ),
    "received": (
        r"(?:sent|paid|transferred|wired|venmoed|zelled|tipped) you"
        r"|you(?:'ve| have)? (?:received|been paid|got paid)"
        r"|you(?:'ve| have)? (?:earned|sold|made a sale|got money)|payouts?|deposited|direct deposit"
        r"|credited|(?:a|ach|mobile|check|new) deposit (?:of|has|from|posted)|(?:upi|neft|imps|ach) credit"
        r"|incoming \w+|remittance|net pay|pay ?(?:slip|stub|check)"
        r"|(?:paid|payment (?:of|for)) your invoice"
        rf"|your invoice{GAP}(?:was|has been) (?:approved|scheduled)|(?:money|funds|transfer) received"
        r"|payment from|received from|(?:paid|sent|transferred) (?:in)?to your (?:\w+ )?(?:account|bank)"
        r"|dividend|interest (?:paid|earned)"
        rf"|(?:paid|sent|put|transferred|wired|moved|released){GAP}(?:in|into|to) your (?:\w+ )?(?:account"
        r"|bank|checking)|(?:on (?:its|the) way|heading|headed) to your (?:\w+ )?(?:account|bank)|(?:landed"
        rf"|arrived) in your|(?:has|just) paid (?={SUM})|paid invoice|should (?:be with|reach|hit) you\w*"
        r"|(?:sent|paid|made) (?:you )?an? (?:e-transfer|payment to you)|we paid you"
        rf"|(?:stipend|salary|wages|pension|royalt\w+|benefit|grant|earnings){GAP}(?:paid|sent|issued)"
        r"|(?:item|listing) sold|you were paid|(?:was|been|be) paid into"
        r"|paid \S{1,14} (?:on|for|towards) (?:your )?invoice|you took a (?:card )?payment"
        r"|will reach your (?:bank|account)",
        r"recibiste|ha[sn]? recibido|abono|abonad[oa]"
        r"|te (?:envio|ha enviado|deposit\w+|transfi?eri\w*|pago)|a (?:su|tu) favor"
        r"|(?:transferencia|spei|bizum|deposito|pix) rec[ei]bid[oa]|nomina|ingreso|depositamos"
        r"|(?:te|le|les|os) (?:(?:he|hemos|ha|acabo de) )?(?:consign|deposit|transf[ie]+r|ingres|abon)(?:o"
        r"|e|i|io|amos|imos|aron|ieron|ado|ido|ar|ir)|(?:te|le|les|os) (?:hice|hicimos|he hecho|hemos hecho"
        r"|mande|pase|envie) (?:el|la|un|una|los) (?:bizum|transferencia|deposito|pago|\d+)|abonamos"
        r"|consignad[oa]|acredit(?:amos|o|ad[oa])|ya esta en (?:tu|su) cuenta"
        r"|te (?:pagaron|han pagado|llego un)|(?:ha llegado|llego|ingresad[oa]) (?:a|en) (?:tu|su) cuenta",
        r"gutschrift|gutgeschrieben|geldeingang|auszahlung|ausgezahlt|gehalt\w*"
        rf"|(?:hat|habe|haben) (?:dir|ihnen){GAP}(?:gesendet|uberwiesen|geschickt)"
        rf"|(?:sie haben|du hast){GAP}erhalten"
        r"|hab (?:dir|euch)(?: \S{1,20}){0,9}? (?:uberwiesen|geschickt|gepaypalt)"
        r"|auf (?:ihr|dein) (?:\w+ )?konto (?:\w+ )?uberwiesen|(?:netto)?lohn(?:abrechnung|zahlung)?"
        r"|auf (?:ihrem|deinem) (?:\w+ )?konto eingegangen|zahlungsavis|uberweisen wir",
        r"(?:vous avez|tu as) recu|virement (?:recu|entrant|en votre faveur)|creditee?"
        r"|vous a (?:envoye|verse)|ete versee?|versement|salaire|t'ai (?:vire|envoye|fait un virement)"
        rf"|(?:virement|paiement|reglement){GAP}(?:est parti|part )"
        rf"|(?:depose|verse|vire)e?s?{FEW}(?:sur|dans) (?:votre|ton) compte|avis de depot|depot direct"
        r"|(?:vous|t') ?(?:ai|avons|a) (?:vire|verse|regle|fait un virement)|bulletin de paie"
        r"|(?:arrive|recu|parvenu)e? sur (?:votre|ton) compte",
        r"voce recebeu|recebeu|creditad[oa]|te enviou|caiu na|depositad[oa]|salario|repasse"
        r"|te (?:mandar|mandei|enviei|fiz|fazer|passei|transferi|paguei) (?:o |um |os )?(?:pix|r\$)"
        r"|(?:entrou|caiu) (?:na|em) sua conta|holerite|contracheque"
        rf"|(?:transferimos|enviamos|creditamos){GAP}sua conta|recebimento de"
        r"|(?:transferid|pag|enviad)[oa] (?:para a|para|na) sua conta|recibo de vencimento"
        r"|vencimento liquido|(?:te|lhe) (?:transferi|paguei|depositei)",
    ),
    "due": (
        r"(?:amount|balance|payment|total|is|are|now|past|was|rent|bill|invoice) due"
        r"|due(?= ?(?:on|by|date|in|today|tomorrow|upon|:|\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov"
        r"|dec|mon|tue|wed|thu|fri)))|overdue|unpaid|must pay|submit payment|outstanding|please (?:pay"
        r"|remit|settle|transfer|send|arrange payment)|payable|pay (?:by|before|now|online)"
        r"|you (?:still )?owe|owed|(?:bill|statement|invoice) is (?:now )?(?:ready|available)"
        r"|minimum payment|to pay|payment (?:reminder|request|terms)"
        r"|(?:is requesting|requests|requested) (?=\$)|net \d\d|your share"
        r"|(?:can|could) you (?:please )?(?:pay|venmo|zelle|transfer|send me)"
        r"|not (?:yet )?(?:been paid|received)|haven't received|awaiting payment"
        r"|(?:must|has to|have to|needs? to|should|to) be (?:paid|settled|cleared)|(?:need|have) to pay"
        r"|owe (?:me|us)|owing|arrears|(?:please|kindly) (?:\w+ )?(?:pay|repay|clear|remit|settle"
        r"|make (?:a |the )?payment|mail a check)|(?:arrange|make|send) payment|pay (?:it |this |the \w+ "
        r"|or \w+ )?(?:within|by|before|through|via|at|here|today)|falls? due|payment (?:is )?(?:required"
        r"|needed)|(?:hasn't|has not|haven't|doesn't seem to have) (?:yet )?(?:come (?:through|in)"
        r"|arrived in|been paid|been received|seen (?:the|your) payment)|(?:venmo|zelle|paypal|e-?transfer"
        r"|revolut|pay|wire|reimburse) (?:me|us)|your (?:half|part|portion) (?:is|comes|of)|settle up"
        r"|square up|remains? (?:open|to pay)"
        r"|(?:sent you|here is|here's|attached is|find attached) (?:an|my|our|the) invoice"
        r"|(?:sent you an?|new) (?:bill|invoice|money request)|that(?:'ll| will) be (?=\$)"
        r"|chasing (?:up )?(?:\w+ )?(?:invoice|payment)",
        r"vence|vencio|vencimiento|vencid[oa]|(?:fecha|data) limite|(?:a|por) pagar|pendiente|adeudo"
        r"|me debes|pag(?:a|ue|ar) (?:antes|ahora|ate)|recordatorio de pago|pago minimo|impag\w+"
        r"|realiz(?:a|ar|e) (?:el|tu|su) pago"
        r"|(?:debe|debera|tiene que|hay que|tienes que) (?:\w+ )?(?:pagar|abonar|liquidar|cubrir|pagad"
        r"|ingresar)\w*|restan|adeudas?|(?:favor de|rogamos|puedes?) (?:\w+ )?(?:pagar|abon|liquid|deposit"
        r"|transfer|ingres)\w+|(?:cancele|pague|abone|liquide)(?= (?:en|el|su|antes|hasta))|me (?:transfier"
        r"|deposit|pas|hac)(?:es|en|as|an|eis)|hazme un bizum|tu parte|te tocan?|nos debes?"
        r"|linea de captura|sin pagar|no (?:hemos|he) recibido (?:el|tu|su)|no nos consta"
        rf"|(?:factura|recibo|estado de cuenta){FEW}(?:disponible|list[oa])|a cargo(?! de)"
        r"|(?:adjunto|envio|paso|mando) (?:la|mi|nuestra) factura|debe (?:ingresarse|abonarse|pagarse)"
        r"|(?:dias|plazo) (?:para el|de) pago|me lo puedes (?:dar|pagar)",
        r"(?:uber)?fallig\w*|zahlbar|uberweisen?|zu zahlen\w*|mahnung|zahlungs(?:erinnerung|ziel|frist)"
        r"|offene[nr]? (?:betrag|rechnung|forderung)|noch offen|begleichen|nachzahlung|schuldest"
        r"|ausstehend\w*|(?<=\$ )offen|(?<=\d )offen|(?:ist|sind) offen"
        r"|(?:steht|stehen)(?: \S{1,20}){0,6}? noch aus|restbetrag|(?:dein|deinen|euer|ihr) anteil"
        r"|zu entrichten|einzahlen|(?:bitte|bitten)(?: \S{1,20}){0,8}? (?:zahlen|bezahlen|ausgleichen"
        r"|gleichen|ausgleich|zahlung|uberweisung)|uberweist?|schuldet|(?:noch|bisher|bislang) (?:nicht"
        r"|kein\w*)(?: \S{1,20}){0,4}? (?:eingegangen|eingetroffen|bezahlt|beglichen|uberwiesen|\w*eingang)"
        r"|(?:bekomme|kriege?) (?:ich )?(?:noch|von dir)|zahlungsaufforderung|ruckstand"
        rf"|(?:anbei|im anhang){FEW}rechnung(?= uber)",
        r"echeance|a (?:regler|payer)|impayee?s?|relance|date limite"
        r"|(?:merci de|veuillez) (?:\w+ ){0,2}(?:regler|payer)|rest(?:e|ant) du|montant du(?= ?:)|me dois"
        r"|en attente de (?:paiement|reglement)|avant le|a (?:verser|acquitter|virer|votre charge)"
        r"|(?:ta|votre) (?:quote-)?part|appel de (?:fonds|cotisation|charges)|rappel de paiement"
        r"|(?:invitons a|prions de|veuillez|merci de|pensez a) (?:\w+ ){0,2}(?:l'|le )?(?:regl|pay|acquitt"
        r"|apur|vers|regularis)er|exigible|nous devez|(?:doit|doivent|devra) etre (?:regle|paye|verse"
        r"|acquitte)e?s?|pas (?:encore )?(?:ete )?(?:regle|paye|entre|parvenu)e?s?"
        r"|pas (?:encore )?recu (?:le|ton|votre)|me (?:rembourser|virer|faire un virement)"
        rf"|facture{GAP}(?:disponible|prete)|tu me fais un (?:virement|lydia|paypal|wero)",
        r"vencimento(?! liquido)|venceu|em (?:aberto|atraso)|pendente|me deve"
        r"|fatura (?:fechou|fechada|disponivel|chegou)"
        r"|(?:precisa|deve|devera|tem que|tem de) ser (?:pag|quitad|recolhid)[oa]"
        r"|(?:efetue|realize|faca|efetuar) o pagamento|(?:sua|tua) parte"
        r"|me (?:faz|faca|manda|passa|transfere) (?:o |um )?pix"
        rf"|(?:boleto|guia|conta){GAP}(?:disponivel|chegou|anex[oa])|em falta|a liquidar"
        rf"|nao (?:identificamos|localizamos|achei|recebi|recebemos|consta){FEW}(?:pagamento|pix|renda"
        r"|aluguel|valor)|segue (?:o boleto|a guia)|regularize|(?:envio|segue) (?:em anexo )?a fatura"
        r"|(?:esta|estao) a pagamento|por liquidar",
    ),
    "paid": (
        r"you(?:'ve| have)? (?:successfully )?(?:paid|sent|transferred)"
        r"|(?:received|got|processed) (?:your |a )?(?:\w+ )?payment"
        r"|thanks? (?:you )?for (?:your |the )?(?:\w+ )?(?:payment|paying|donation|gift|contribution)"
        rf"|paid in full|(?:payment|transfer){GAP}(?:received|posted|processed|successful\w*|confirm\w+"
        r"|complete\w*|sent|made|applied|cleared)|(?:was|been|is|amount|total) paid(?! into)|paid (?:on|to"
        r"|with|by|via|success\w+)|confirms? (?:your|the|receipt of your) payment|settled (?:by|with"
        rf"|in full)|already (?:been )?settled|(?<=\()paid|(?:recharge|top-?up){GAP}successful\w*"
        r"|(?<=your )(?:donation|gift|contribution) of|payment went through|received with thanks",
        r"pagaste|enviaste|transferiste|(?:recibimos|recibido) (?:tu|su|el) pago"
        r"|gracias por (?:tu|su) (?:pago|dona\w+)"
        rf"|(?:pago|transferencia|pagamento|pix){GAP}(?:rec[ei]bid|realizad|exitos|confirmad|aplicad|enviad"
        r"|efetuad|apro[bv]ad)[oa]|pagad[oa]|operacion: (?:pago|transferencia|traspaso)s?"
        r"|confirmacion de pago|cuenta origen|abonaste|abonado con"
        r"|hemos recibido (?:tu|su|el) (?:pago|transferencia|donativo)",
        rf"zahlungs(?:eingang|bestatigung)|zahlung{GAP}(?:erhalten|eingegangen|erfolgreich|gesendet)|bezahlt"
        r"|gezahlt|beglichen|dank fur (?:ihre|deine) (?:zahlung|spende)|ausgefuhrt"
        r"|(?:bereits|schon) (?:bezahlt|beglichen)|dankend erhalten|spende (?:von|uber|in hohe)",
        rf"(?:paiement|reglement|virement){GAP}(?:recu|accepte|confirme|effectue|valide|emis|execute)|payee?"
        r"|reglee?|(?:recu|merci pour|merci de) votre (?:paiement|reglement|don)|acquittee?"
        r"|confirmation de paiement|(?:vous avez|tu as) (?:paye|regle|envoye)|(?:votre|ton) don de"
        r"|recu (?:votre|ton) (?:cheque|virement|versement|acompte)",
        r"recebemos (?:o )?(?:seu |teu )?pagamento|voce (?:pagou|enviou|transferiu|fez um pix)"
        r"|(?:valor|total|foi) pag[oa]|quitad[oa]|pag[oa] (?:no|com|via|por pix|em dinheiro)"
        r"|(?:obrigad[oa]|agradecemos) (?:pel[oa] |a |o )(?:seu |sua )?(?:pagamento|doacao)",
    ),
    "charged": (
        r"e?-?receipt|charged|(?:a|new|card) charge|charge of|debited|deducted|withdra(?:wn|wal)|billed"
        r"|spent|renewed|(?:a|your|card|new) purchase|purchase (?:of|at)"
        r"|order (?:confirm\w+|total|placed|summary)|was used"
        r"|thanks? (?:you )?for (?:your order|shopping|riding|ordering|booking)"
        rf"|transaction{GAP}(?:at|on|with)|(?:order|booking|reservation|registration){GAP}confirm\w+"
        r"|card transaction|debit (?:of|alert)|topped up|auto[ -](?:top-?up|re(?:charge|load))|reloaded"
        r"|(?:taken|collected) from your|we(?:'ve| have)? (?:took|taken|collected)"
        rf"|(?:from|on|to) your {CARD} ending|you(?:'re| are) (?:all )?booked(?! (?:with|for an?|in))"
        rf"|e-?tickets?|(?:flight|stay|trip|tickets?){FEW}(?:confirmed|booked)"
        r"|(?:used|using) your (?:\w+ ){0,3}card"
        r"|thanks? (?:you )?for (?:staying|flying|dining|your stay|your purchase)|withdrew"
        r"|you (?:bought|purchased)",
        r"recibo (?:de (?:pago|compra)|n)|(?<=tu )recibo|cargo|cobr(?:o|amos)"
        r"|(?:cobr|carg|debit|renov)ad[oa]|compraste|(?:tu|su|una|uma|sua|de) compra"
        r"|compra (?:en|de|por|no|em|apro\w+|realizada)|compro[bv]ante|retiro|se renovo|recarga"
        rf"|(?:pedido|reserva){GAP}confirmad[oa]"
        r"|(?:gracias por|confirmacion de) (?:tu |su )?(?:pedido|reserva)"
        r"|(?:cargamos|debitamos|se (?:cobro|cargo|debito))|consumo (?:de|por)(?= \$)"
        r"|(?:tus|sus) (?:pasajes|billetes|boletos|entradas)|retiraste|retirada de",
        r"abgebucht|belastet|eingezogen|quittung|\w*beleg|kassenbon"
        r"|(?:bestell|buchungs|auftrags)bestatigung|abbuchung|karten(?:zahlung|umsatz)"
        r"|(?:ihren|deinen) einkauf|fur (?:ihre|deine) (?:bestellung|buchung)"
        rf"|(?:buchung|reservierung|bestellung){GAP}bestatigt"
        r"|(?:ihre?|deine?) (?:online-)?(?:tickets?|fahrkarte)|abgehoben",
        r"(?:votre|ton) recu|recu (?:de|n)|(?:preleve|debite|renouvele)e?s?|(?:votre|un) achat"
        r"|paiement (?:par carte|de)|(?:confirmation de|merci pour) (?:votre )?(?:commande|reservation)"
        r"|ticket de caisse|retrait|portee? (?:a|sur) votre carte"
        rf"|(?:sejour|reservation|commande|voyage){GAP}confirmee?|(?:vos|votre) (?:e-)?billets?",
        r"cobranca|saque|nota fiscal|obrigad[oa] pel[oa] (?:seu |sua )?(?:pedido|compra)|cupom fiscal"
        r"|(?:sua|suas) passage\w+|debitamos|levantamento|(?:seu|teu) recibo|fatura-recibo",
    ),
    # A person says that they paid: the reader, unless they ask for a share.
    "sent": (
        r"(?:i|we|team|accounts|finance)(?! paid)(?:'ve| have| has)? (?:just |now |finally "
        rf"|already )?(?:sent|paid|transferred|wired|deposited){FEW}(?={SUM})|(?:just|i've|we've) (?:sent"
        r"|paid|transferred|wired)(?= (?:it|over|the (?:money|balance|rent|deposit|invoice)|your invoice))"
        rf"|paid(?=!)|sent (?:the|your|over){GAP}(?:payment|deposit|balance|money)",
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
        r"|be with (?:us|me)|cash or|(?:check|cheque|cash|venmo|zelle) (?:is fine|works)|altogether|all in",
        r"cuando (?:puedas?|puedan|podais)|dividido|entre (?:los|las|todos)|a mi cuenta"
        r"|misma (?:cuenta|clabe)|mi (?:clabe|alias|bizum)|a mas tardar|(?:antes del|hasta el) \d+"
        r"|(?:te|le) encargo|mis honorarios|por (?:bizum|transferencia)",
        r"ausgelegt|vorgestreckt|geteilt durch|auf mein konto|meine? (?:iban|paypal)|bei gelegenheit"
        r"|bis (?:zum|spatestens)|verwendungszweck|(?:innerhalb|binnen|innert) (?:von )?\d+ tagen"
        r"|angefallen|per uberweisung|macht (?:dann|zusammen)",
        r"j'ai avance|sur mon compte|mon (?:rib|iban)|quand tu (?:peux|pourras|as)|d'ici le|au plus tard"
        r"|sous \w+ jours|par cheque|divise|ca (?:te )?fait(?= \d)",
        r"quando (?:puder|der)|(?:minha|a) chave|meu pix|dividi(?:do|ndo)|rachar|ate (?:o )?(?:dia )?\d+"
        r"|recolhimento|codigo de barras|mb ?way|quando puderes|multibanco|entidade(?=:? \d)",
    ),
    # Words that lean one way, and decide only when nothing else does.
    "purchase": (
        rf"order|booking|tickets?|trip|ride|purchase|paid|donation|{CARD}|paypal|apple pay|payment method",
        r"recibo|pedido|compra|reserva|viaje|tarjeta|billetes?|bestellung|buchung|\w*karte|fahrt|commande"
        r"|reservation|carte|billets?|trajet|cartao|viagem|corrida|ingressos",
    ),
    "bill": (r"invoice|bill|statement|iban|dues|factura|\w*rechnung|facture|cotisation|fatura|boleto|cuota",),
    "cost": (
        r"rent|premium|tuition|instal+ment|fees?|fine(?=:| of)|citation|subscription|membership|policy"
        r"|renewal",
        r"alquiler|renta|colegiatura|mensualidad|multa|impuestos?|\w*beitrag|miete|\w+bescheid"
        r"|\w*gebuhr(?:en)?",
        r"cotisations|loyer|amende|abonnement|mensalidade|anuidade|aluguel|parcela|guia|assinatura",
    ),
    "payment": (
        r"transaction|transfer|payment|pago|transferencia|operacion|zahlung|uberweisung|paiement|virement"
        r"|pagamento|transacao|pix",
    ),
}
PHRASES = Phrases(SENSES)
