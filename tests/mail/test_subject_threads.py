"""Tests the threading of replies that have no In-Reply-To or References."""

from apps.mail.models import Message
from tests.support.mail import ME, days_ago

ANA, BEN = "ana@firm.example", "ben@other.example"
ASK = "Could you sign the lease for the shop?"


def threads():
    """Returns the texts' first words, grouped by thread."""
    grouped = {}
    for message in Message.objects.order_by("received_at", "pk"):
        grouped.setdefault(message.thread, []).append(message.text.split()[0])
    return sorted(grouped.values())


def quoting(text, original):
    return (
        f"{text}\n\n-----Original Message-----\nFrom: Someone\nSent: Monday\nTo: You\nSubject: "
        f"x\n\n{original}"
    )


def test_a_conversation_is_one_thread_and_its_request_is_answered(inbox, triage):
    inbox.add("Lease", f"1 {ASK}", at=days_ago(5))
    inbox.add("RE: lease", "2 Which one?", sender=ME, to=ANA, at=days_ago(4))
    inbox.add("AW: RE: Lease", "3 The new one.", at=days_ago(3))
    inbox.add("Re: Lease", "4 I have it too.", sender=BEN, to=f"{ANA}, {ME}", at=days_ago(2))
    digest = triage()
    assert (threads(), digest["action"], digest["waiting"]) == ([["1", "2", "3", "4"]], [], [])


def test_messages_that_only_share_a_subject_stay_apart(inbox, triage):
    inbox.add("Question", f"long-ago {ASK}", at=days_ago(24))
    inbox.add("Question", "ana Could you call me?", at=days_ago(6))
    inbox.add("Question", "ben Could you call me?", sender=BEN, at=days_ago(5))
    inbox.add("Re: Question", "to-ana Yes.", sender=ME, to=ANA, at=days_ago(4))
    inbox.add("Re: Question", "stranger Thanks.", sender="cy@third.example", at=days_ago(3))
    inbox.add("", "blank Lunch?", at=days_ago(2))
    inbox.add("Re:", "other-blank No.", sender=ME, to=ANA, at=days_ago(1))
    closed = [message["closed"] for message in triage()["messages"] if message["sender_email"] == ANA]
    assert [thread for thread in threads() if thread[1:]] == [["ana", "to-ana"]]
    assert closed[1:] == ["answered", None]


def test_a_long_silence_ends_a_thread_unless_the_reply_quotes_it(inbox, triage):
    for subject in ("Lease", "Shop"):
        inbox.add(subject, f"{subject} {ASK}", at=days_ago(50))
    triage(now=days_ago(49))
    inbox.add("Re: Lease", "late Yes.", sender=ME, to=ANA)
    inbox.add("Re: Shop", quoting("quoting Yes.", f"Shop {ASK}"), sender=ME, to=ANA)
    triage()
    assert threads() == [["Lease"], ["Shop", "quoting"], ["late"]]


def test_what_is_quoted_decides_even_without_a_subject_or_a_prefix(inbox, triage):
    inbox.add("", f"first {ASK}", at=days_ago(5))
    inbox.add("", "second Could you book the van?", at=days_ago(4))
    inbox.add("Re:", quoting("reply Done.", f"first {ASK}"), sender=ME, to=ANA, at=days_ago(3))
    inbox.add("Report", f"report {ASK}", at=days_ago(3))
    inbox.add("Report", quoting("reminder Any news?", f"report {ASK}"), at=days_ago(2))
    triage()
    assert threads() == [["first", "reply"], ["report", "reminder"], ["second"]]


def test_the_same_request_to_two_people_waits_for_each(inbox, triage):
    inbox.add(
        "Re: Reference",
        quoting("Here it is.", "Could you write me a reference?"),
        sender="office@firm.example",
        at=days_ago(1),
    )
    triage()
    for days, to in ((3, ANA), (2, BEN)):
        inbox.add("Reference", "Could you write me a reference?", sender=ME, to=to, at=days_ago(days))
    assert [sent["to"] for sent in triage()["waiting"]] == [BEN]


def test_a_reply_joins_the_one_of_two_like_requests_that_it_quotes_and_none_if_it_quotes_another(
    inbox, triage
):
    opening = "Could you please approve the attached expense report and send it on to accounts for"
    inbox.add("Approval", f"Hello. {opening} March?", at=days_ago(5))
    inbox.add("Approval", f"Hello. {opening} April?", at=days_ago(4))
    inbox.add(
        "Re: Approval", quoting("Approved.", f"Hello. {opening} March?"), sender=ME, to=ANA, at=days_ago(3)
    )
    inbox.add("Re: Approval", quoting("Done.", "May I buy a new chair for the hall?"), sender=ME, to=ANA)
    assert [message["closed"] for message in triage()["messages"]] == [None, "answered"]
