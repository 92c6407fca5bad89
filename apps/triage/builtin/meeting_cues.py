"""The wording that tells a meeting from other things with a day and a time. For `lowered` text."""

from apps.triage.builtin.wording import lead_in, words

GATHERING = words(
    r"meet(?:ings?|up)?|(?<!please )call(?! (?:us|the|our|\d|\())|talk|chat|speak|appointment|appt"
    r"|interview|lunch|dinner|breakfast|brunch|coffee|drinks|catch[ -]?up|see (?:you|u)|reservation"
    r"|table (?:for|at)|deposition|mediation|committee|present(?:ation)?|discuss\w*|orientation|site walk"
    r"|session|visit|rehearsal|party|sync|stand-?up|1:1|one-on-one|kick-?off|walk-?through|review|demo"
    r"|workshop|training|lesson|class|practice|consult\w*|viewing|showing|inspection|hearing|conference"
    r"|ceremony|wedding|funeral|bbq|barbecue|picnic|get[ -]together|check-?up|exam|cleaning|haircut|fitting"
    r"|tour|retro|all-hands|town hall|off-?site|retreat|invit\w+|join us|come (?:over|by|round|to)|(?:stop"
    r"|drop|swing) by|pick you up|game|match|recital|supper|potluck|zoom",
    r"reuni[oó]n|reunirnos|cita|llamada|videollamada|cena[rm]?\w{0,3}|comida|comer|almuerzo|almorzar|caf[eé]"
    r"|nos vemos|vernos|quedamos|quedar|hablamos|hablar|entrevista|junta|asamblea|visita|clase|ensayo|fiesta"
    r"|sesi[oó]n|turno|taller|te espero|[tl]e esperamos|tutoría|boda|cumpleaños|reserva|revisión",
    r"(?<!liefer)(?<!zahlungs)termin|\w+(?<!liefer)(?<!zahlungs)(?<!abgabe)(?<!zustell)termin"
    r"|\w*(?:treffen|besprechung|gespräch|sitzung|versammlung|essen|probe|feier|besichtigung|untersuchung)"
    r"|telefon(?:at|ieren)|sprechen|kaffee|elternabend|einladung|reservierung|sehen uns|vorbei\w*|grillen"
    r"|schulung",
    r"réunion|rendez-vous|rdv|appel|appeler|déjeuner|dîner|entretien|on se (?:voit|retrouve)|(?:se|nous) voir"
    r"|rencontre\w*|visite|séance|répétition|fête|apéro|soirée|assemblée|atelier|visio\w*|réservation"
    r"|un point",
    r"reunião|jantar|almoço|almoçar|encontr(?:o|ar|amos)|conversa\w*|chamada|ligação|aula|ensaio|festa"
    r"|churrasco|sessão|assembleia|exame|convite|convid\w+|agendamento|vistoria|te espero|marcação",
)
AGREEING = words(
    r"works?(?: for| well| great| fine|(?=[.,?!]))|(?:are|r) you (?:free|around|available)|i'm (?:free"
    r"|available)|(?:is|are) (?:free|available) (?:on|at)|(?:have you|you be|you to be) there|(?:you"
    r"|to) (?:attend|join|come)|expect you|(?:ten|fifteen|twenty|thirty|\d\d) minutes (?:on|with|tomorrow)"
    r"|(?:grab|find) (?:a|some|\d\d) |(?:does|would|will)\b.{0,40} work|(?:is|sounds) (?:fine|good|great"
    r"|perfect)|how about|what about|suits?|(?:can|could) (?:you|we) (?:do|make|come)|let's (?:do|say)"
    r"|shall we|are we still|(?:you're|you are|we're|we are) (?:booked|confirmed|on)|have you down"
    r"|booked (?:you|us)|it is[.!]",
    r"te (?:va|viene|parece|queda)|le (?:va|viene|parece)|me (?:va|viene) bien|qué tal|(?:puedes?"
    r"|podrías?) (?:venir|asistir|pasar\w*)|nos reunimos|vienes|venís",
    r"passt|hast du\b.{0,40} zeit|wie wäre|teilnehmen|(?:kannst du|können sie)\b.{0,60}kommen|kommst du"
    r"|kommt ihr",
    r"(?:te|vous|me) (?:va|convient|conviendrait|irait)|dispo\w*|ça marche|(?:venir|passer|assister)"
    r"|retrouv\w+|tu viens",
    r"pode ser|que tal|combinado|topa|(?:pode|consegue) (?:vir|participar|passar)|comparec\w+|fica bom"
    r"|(?:agendad|marcad)[oa]",
)
WHEN = words(
    r"^\W*(?:when|date(?: (?:and|&) time)?|time|cuándo|fecha|hora|wann|datum|uhrzeit|quand|heure|quando"
    r"|data|horário) ?:"
)
# What a system writes to one person about their own appointment.
OWN_APPOINTMENT = words(
    r"(?:your|you have an?) (?:[\w'-]+ ){0,3}(?:appointment|reservation|booking|visit|interview|session"
    r"|lesson|class|meeting|conference|slot|consultation|table|exam|check-?up|cleaning|call|viewing"
    r"|inspection|haircut|fitting)|(?:appointment|reservation|booking|interview"
    r"|meeting) (?:is )?(?:reminder|confirm\w+|cancell?\w+|rescheduled|scheduled)|you(?:'re| are) (?:booked"
    r"|scheduled|confirmed)",
    r"(?:[st]u|tienes? una|recordatorio de|confirmación de) (?:próxima )?(?:cita|reserva|turno|consulta"
    r"|entrevista|clase)|cita (?:confirmada|previa|médica)",
    r"(?:ihr|dein)(?:e[nm]?)? (?:\w+ )?(?!liefer|zustell|zahlungs|abgabe)\w*(?:termin|reservierung)"
    r"|termin(?:erinnerung|bestätigung|absage)",
    r"(?:votre|ton|rappel de|confirmation de) (?:prochain )?(?:rendez-vous|rdv|réservation|entretien"
    r"|consultation|séance)",
    r"(?:sua|seu|lembrete de|confirmação de) (?:próxima )?(?:consulta|reserva|agendamento|exame|entrevista"
    r"|aula|horário|marcação)",
)
# A group's own meeting, announced on its list.
ASSEMBLY = words(
    r"meeting|rehearsal|practice|agm|reunión|asamblea|ensayo|séance|\w*versammlung|elternabend|\w*probe"
    r"|réunion|assemblée|répétition|reunião|assembleia|ensaio"
)
PROMOTION = words(
    r"web[ie]n[aá]\w+|webcast|live ?stream|masterclass|register (?:now|here|today)|(?:save"
    r"|reserve) your (?:seat|spot)|\d+ ?% (?:off|de desc\w+|rabatt|de réduction)|early[ -]bird|(?:get"
    r"|buy) (?:your )?tickets|shop now|book now|seminario web|regístrate|inscríbete|jetzt (?:anmelden"
    r"|buchen)|online-seminar|inscrivez-vous|inscreva-se"
)
SOMETHING_ELSE = words(
    r"sale|deadline|due|expires?|deliver(?:y|ed|ies)|package|parcel|shipment|courier|maintenance|outage"
    r"|downtime|unavailable|(?:opening|office|business|store|holiday|our|new) hours|(?:we are|we're|is|be"
    r"|are) (?:open|closed)|closes?|closing early|flights?|boarding|departs?|lands?|train|hotel|rooms are"
    r"|check-?out|sign-?in|log-?in|signed in|out of (?:the )?office|check-in (?:is|from|begins|starts"
    r"|opens)|airport|rental|password|contraseña|passwort|mot de passe|senha|bus|ônibus|autobús|seat \d+"
    r"|recap|minutes from|yesterday|wrote|sent",
    r"rebajas|plazo|vence|entrega|paquete|mantenimiento|horario de atención|abrimos|cerrad[oa]s?|vuelo|tren"
    r"|ayer|escribió",
    r"\w*frist|\w*lieferung|liefertermin|zustell\w+|paket|\w*wartung\w*|außer betrieb|anreise|abreise"
    r"|öffnungszeiten|geöffnet|geschlossen|\w*flug|zug|abfahrt|gestern|schrieb",
    r"soldes|date limite|livraison|livré|colis|coupure|votre voyage|horaires d'ouverture|fermée?s?|vol"
    r"|hôtel|a écrit",
    r"prazo|encomenda|manutenção|horário de (?:funcionamento|atendimento)|fechad[oa]s?|voo|trem|comboio"
    r"|ontem|escreveu",
)
LOOKING_BACK = words(
    r"thanks? (?:you )?(?:again )?for (?:\w+ ){0,3}(?:meeting|call|coming|joining|time|lunch|dinner)|(?:we"
    r"|i) (?:met|spoke|had)|(?:we|i) (?:went|came|saw|talked|visited|called|tried|stopped)|was (?:added"
    r"|changed|made|used|updated|created)|met on|missed|took place|was (?:great|good|lovely|held)|notes from"
    r"|was born|nació|nasceu|est née?|geboren|zur welt|a été (?:livré|déposé)e?|tuvimos|se accedió|estuv\w+"
    r"|fui\w*|war|waren|hatten|était|fand|a eu lieu|tivemos"
    r"|yesterday'?s?|ayer|gestern|gestrige\w*|d'hier|ontem"
)
LIMIT = lead_in(
    r"by|before|until|till|than|antes d[eao]s?|hasta|bis|spätestens|vor|avant|jusqu'à|d'ici|até(?: às)?"
)
UNABLE = words(
    r"can(?:'t|not) (?:do|make)|(?:doesn't|won't|does not|no longer) works?|i have (?:a|an|another)"
    r"|i'm (?:busy|out|away)|no (?:puedo|podré)|kann (?:ich )?(?:leider )?nicht|ne (?:peux|pourrai) pas"
    r"|não (?:posso|consigo)"
)
MOVED = words(
    r"mov(?:e|ed|es|ing)|resched\w+|push(?:ed|ing)?|postpon\w+|shift(?:ed)?|changed?|switch(?:ed)?"
    r"|bump(?:ed)?|brought forward",
    r"mov(?:er|ido|ida|emos)|mueve|cambi\w+|aplaz\w+|pospo\w+|pospuest[ao]|reprogram\w+|traslad\w+|pasa(?:r"
    r"|mos|do|da)?|adelant\w+",
    r"versch(?:oben|ieb\w+)|(?:vor)?verleg\w+",
    r"(?:report|déplac|décal|avanc)(?:ée?|er|ons|e)",
    r"remarc\w+|reagend\w+|adi(?:ad[ao]|ar)|mud(?:ou|ar|ad[ao])|transferid[ao]|alterad[ao]|antecip\w+"
    r"|pass(?:ou|ar)",
)
TOWARDS = lead_in(r"to|until|for|auf|al?|para|pra|au|à")
FORMERLY = lead_in(
    r"instead of|rather than|not|originally(?: \w+ for)?|previously|was|(?:old|previous|original) (?:time"
    r"|date)|en (?:lugar|vez) del?|(?:an)?statt|bisher|ursprünglich|alter termin|au lieu d[eu]|initialement"
    r"|em vez d[eao]s?"
)
CANCELLED = words(
    r"(?<!if )(?<!be )cancell?ed|will be cancell?ed\.|call(?:ed|ing) (?:it )?off|(?:have|need|had"
    r"|going) to cancel(?! or|,)|cancell?ing|vacated|let's (?:skip|cancel)|(?:is|are) off"
    r"|cancellation (?:of|confirm\w+)",
    r"cancelad[ao]|anulad[ao]|suspendid[ao]|se (?:cancela|suspende)|que (?:cancelar|anular|desmarcar)"
    r"|desmarcad[ao]",
    r"abgesagt|storniert|nicht statt|entfällt|fällt\b.{0,60} aus|leider\b.{0,60} absagen|(?:termin)?absage",
    r"annulée?|(?:dois|devons) annuler|preciso (?:cancelar|desmarcar)",
)
CONDITION = words(r"if|unless|must be|in case|si|wenn|falls|sollten?|caso|se (?:precisar|não)|en cas")
WHOLE_DAY = words(
    r"all[ -]day|full[ -]day|whole day|off-?site|retreat|todo el día|ganztägig\w*|ganzen tag|klausur\w*"
    r"|toute la journée|(?:o )?dia (?:todo|inteiro)"
)
ASKS_ANSWER = words(
    r"rsvp|(?:please|to|you) confirm|let (?:me|us) know (?:if (?:you can|that|this)|whether|by)|confírm\w+"
    r"|confirm(?:e|ar|er|ez)|bestätigen|bescheid|zusage\w*"
)
NEW_TIME = words(
    r"new (?:time|date|slot|appointment)|instead|is now|nueva (?:fecha|hora|cita)|neuer? (?:termin|uhrzeit)"
    r"|stattdessen|ersatztermin|nouve(?:au|lle|l) (?:créneau|date|horaire|rendez-vous)|nov[oa] (?:horário"
    r"|data)"
)
# Somebody's refusal of the reader's own invitation.
RECORD = words(
    r"(?:visit|call|meeting|session) (?:notes?|summary|report)|minutes|recap|minuta|protokoll|compte[- ]rendu"
)
DECLINED = words(r"(?:declined|rechazad[ao]|abgelehnt|refusée?|recusado)(?= ?:)")
# What happens at a time without the reader. It counts only where no gathering is named.
UNATTENDED = words(
    r"send|sending|goes (?:out|live)|go live|lapses?|was|were|alarms?|launch\w*|releas\w+|deploy\w*"
    r"|publish\w*|posted|runs?|ends?|opens?|expect\w*|submit\w*|charged?|paid|pay\w*|transfer\w*|renew\w*"
    r"|restart\w*|upgrade\w*|migrat\w+|freeze|shut\w*|off|back|ready|arriv\w+|return\w*|leav\w+|away|out"
    r"|shifts?|power|water|warning|order|ship\w*|report|cut-?off|they|he|she",
    r"env[ií]\w+|suministro|suspend\w+|corte|cierra|termina|pago|pedido|llega\w*|ingreso|entrada|salida"
    r"|publica\w*",
    r"schick\w+|sende\w*|endet|abgabe\w*|bestellung|abgestellt|zahlung|ankunft|anreise|komme an"
    r"|freigeschaltet",
    r"envo[iy]\w+|coupure|ferme|termine|paiement|commande|départ",
    r"encerra\w*|pagamento|chega\w*|saída|desliga\w*|plantão",
)
OPEN_ENDED = lead_in(
    r"after|from|as of|a partir d[eao]s?|desde|después de|ab|nach|à partir de|dès|après|após"
)
LODGING = words(
    r"your (?:room|stay|car)|hotel|rooms are|\w+ nights|check-?in|pick-up(?=:)|chalé|habitación|noches"
    r"|\w*zimmer|nächte|chambre|nuits|pousada|diárias|noites"
)
RESERVATION = words(r"reserv\w+|réservation|booking|buchung\w*")
