"""Tests how a reply's own text is split from quoted text."""

import pytest

from apps.mail.models import Message
from apps.mail.reading.parse import parse
from tests.support.mail import ME, by_subject, days_ago, mail, open_actions

OLD = "Could you send me the floor plan by Friday?"
OUTLOOK = (
    "-----Original Message-----\nFrom: Robin <robin@reader.example>\nSent: 10 March 2026 "
    "11:30\nTo: Ana\nSubject: Plan\n\n"
)


@pytest.mark.parametrize(
    ("subject", "heading"),
    [
        (
            "SV: Plan",
            "Från: Robin <robin@reader.example>\nSkickat: den 10 mars 2026 11:30\nTill: Ana\nÄmne: Plan",
        ),
        (
            "YNT: Plan",
            "________________\n\nKimden: Robin\nGönderildi: 10 Mart 2026 Salı 11:30\nKime: Ana\nKonu: Plan",
        ),
        (
            "回复：Plan",
            "------ 原始邮件 ------\n发件人：Robin\n发送时间：2026年3月10日 11:30\n收件人：Ana\n主题：Plan",
        ),
        (
            "Re: New name",
            "Feladó: robin@reader.example\nElküldve: 2026. március 10. 11:30\nCímzett: "
            "ana@firm.example\nTárgy: Plan",
        ),
        ("RE: Plan", "*From:* Robin\n*Sent:* Tuesday\n*To:* Ana\n*Subject:* Plan"),
        ("Re[2]: Plan", "вт, 10 мар. 2026 г. в 11:30, Robin <robin@reader.example>:"),
        ("Re: Plan", "Den tis 10 mars 2026 kl 11:30 skrev Robin <\nrobin@reader.example>:"),
        ("Re: Plan", "Robin Lee\n03/10/2026 11:30 AM\nTo: Ana Ruiz/Firm@Firm\ncc:\nSubject: Plan"),
    ],
)
def test_history_is_known_in_any_language(subject, heading):
    parsed = parse(mail(subject, f"It is in the post.\n\n{heading}\n\n{OLD}"))
    assert (parsed.text, parsed.quoted.endswith(OLD)) == ("It is in the post.", True)


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        (
            "VB: Plan",
            f"See this.\n\nFrån: Ben <ben@firm.example>\nSkickat: 2026-03-10\nTill: Ana\nÄmne: Plan\n\n{OLD}",
        ),
        ("Re: Trip", "Here it is.\n\nFrom: Oslo\nTo: Bergen\nDate: 14 March 2026 09:30\nSeat: 12A\n\nOK?"),
        ("Re: Plan", "Before 17:00, send these to Ben <ben@firm.example>:\n\nThe plan."),
        (
            "Re: Plan",
            "Booked.\n\nDate: 3 October 2026 10:00\nRoom: 4\nHost: Ben\nTopic: Plan\n\nCan you come?",
        ),
        ("Re: Plan", "Owner: a@b.example\nAgent: c@d.example\nStart: May 2026\nRent: 900\n\nAgreed?"),
        ("Re: Plan", "My draft:\n\nTo: the board\nSubject: Rent\n\nCould you check it?"),
        ("Re: Plan", "Write to Ben <ben@firm.example> about these:\n\nThe plan, and the keys."),
    ],
)
def test_what_only_looks_like_history_stays(subject, text):
    assert parse(mail(subject, text, replies_to="plan@t")).text == text


def test_a_quoted_line_that_was_wrapped_again_stays_quoted_and_a_short_answer_does_not():
    long = "> We could all meet at the north gate, or else down by the river near the"
    text = f"On 10 March 2026, Robin wrote:\n{long}\nbridge\n{long} mill?\nyes\n{long}\nWhen?\n> Robin"
    assert parse(mail("Re: Plan", text)).text == "yes\nWhen?"


def test_an_answer_below_a_marked_quotation_is_new():
    text = f"{OUTLOOK}> {OLD}\n\nWhich floor do you mean?"
    assert parse(mail("Re: Plan", text)).text == "Which floor do you mean?"


@pytest.mark.parametrize("tag", ["[Ana]", "[AR]", "[ana ruiz]:", "AR:", "Ana>>"])
def test_signed_answers_in_the_history_are_new_and_those_of_an_earlier_round_are_not(tag):
    history = (
        f"Ana: two things.\n1. The van is sold.\n{tag} Could you send me\nthe receipt?\n2. The "
        "rent is paid.\n\n"
    )
    parsed = parse(mail("RE: Plan", f"Thanks.\n\n{OUTLOOK}{history}{OUTLOOK}{tag} An old question?"))
    assert parsed.text == "Thanks.\n\nCould you send me\nthe receipt?"
    assert all(words in parsed.quoted for words in ("two things", "The rent is paid.", "An old question?"))


@pytest.mark.parametrize(("opening", "mark"), [("My answers are in red.", ""), ("", "> ")])
def test_unmarked_answers_are_found_by_comparing_with_the_original(inbox, triage, opening, mark):
    original = (
        "Ana,\n\n- Can you confirm that the van is sold?\n- The rent for the workshop is paid "
        "until June.\n\nRobin"
    )
    edited = (
        "Ana,\n\n* Can you confirm that the van is sold? Yes, it is.\n* The rent for the "
        "workshop is\npaid until June.\n"
        "Could you send me the receipt for it?\n\nRobin"
    )
    history = "".join(
        f"{mark}{line}\n" for line in f"{OUTLOOK}Outside mail. Please check the sender.\n{edited}".split("\n")
    )
    inbox.add("RE: Plan", f"{opening}\n\n{history}", replies_to="plan@t")
    assert open_actions(triage()) == []
    inbox.add("Plan", original, sender=ME, to="ana@firm.example", message_id="plan@t", at=days_ago(2))
    assert by_subject(triage())["RE: Plan"]["summary"] == "Could you send me the receipt for it?"
    inbox.add("Unrelated", at=days_ago(3))
    assert open_actions(triage()) == ["RE: Plan"]
    answers = "Yes, it is.\n\nCould you send me the receipt for it?"
    assert Message.objects.get(subject="RE: Plan").text == f"{opening}\n\n{answers}".strip()


@pytest.mark.parametrize("chunk", [1, 100])
def test_an_unmarked_answer_to_an_unmarked_answer_is_found(inbox, triage, monkeypatch, chunk):
    monkeypatch.setattr("apps.mail.inline_answers.CHUNK", chunk)
    question, answer = "Can you confirm that the van is sold?", "Could you send me the receipt for it?"
    pointer = f"My answers are in red.\n\n{OUTLOOK}"
    third = f"{pointer}{answer}\nIt is in the post."
    inbox.add("Third", third, replies_to="second@t", sender="bo@firm.example", at=days_ago(1))
    second = f"{pointer}{question}\n{answer}"
    inbox.add("Second", second, replies_to="first@t", message_id="second@t", at=days_ago(2))
    inbox.add("First", question, sender=ME, to="ana@firm.example", message_id="first@t", at=days_ago(3))
    triage()
    texts = dict(Message.objects.values_list("subject", "text"))
    assert texts["Second"] == f"My answers are in red.\n\n{answer}"
    assert texts["Third"] == "My answers are in red.\n\nIt is in the post."


@pytest.mark.parametrize(
    ("content_type", "encoding", "word"),
    [
        ("text/plain; charset=iso-8859-1\n\n", "latin-1", "Grüße"),
        ("text/plain; charset=iso-8859-1\n\n", "utf-8", "Grüße"),
        (
            'multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html;\n charset="KOI8-R"\n\n',
            "koi8-r",
            "Привет",
        ),
    ],
)
def test_a_header_in_raw_bytes_is_read_in_the_messages_charset(content_type, encoding, word):
    parsed = parse(
        f"From: {word} <a@b.example>\nSubject: {word}\nContent-Type: {content_type}Hi".encode(encoding)
    )
    assert (parsed.subject, parsed.sender) == (word, word)


def test_history_under_a_prefix_that_may_mean_a_forward_asks_nothing(inbox, triage):
    heading = (
        "Lähettäjä: Robin <robin@reader.example>\nLähetetty: 10.3.2026 11.30\nVastaanottaja: Ana\nAihe: Plan"
    )
    inbox.add("VS: Plan", f"It is in the post.\n\n{heading}\n\n{OLD}", replies_to="plan@t")
    assert open_actions(triage()) == []


def test_with_no_word_about_them_only_a_request_amid_the_original_is_an_answer(inbox, triage):
    first, second = "The van was sold on Monday.", "The rent is paid until June."
    inbox.add(
        "Plan", f"{first}\n{second}", sender=ME, to="ana@firm.example", message_id="plan@t", at=days_ago(2)
    )
    for subject, added in (
        ("RE: Asks", "Could you send me the receipt?"),
        ("RE: Altered", "<< File: van.jpg >>"),
    ):
        history = f"{first}\n{added}\n{second}\nIf this is not for you, please tell the sender."
        inbox.add(subject, f"Thanks.\n\n{OUTLOOK}{history}", replies_to="plan@t")
    triage()
    texts = dict(Message.objects.filter(outgoing=False).values_list("subject", "text"))
    assert texts == {"RE: Asks": "Thanks.\n\nCould you send me the receipt?", "RE: Altered": "Thanks."}
