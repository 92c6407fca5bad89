"""Tests how later mail joins, changes or closes earlier requests. NOW is Thursday 12 March."""

import pytest

from apps.core.models import Preferences
from apps.mail.models import Message
from apps.triage.models import SenderRule
from tests.support.mail import ME, days_ago, open_actions
from tests.support.stories import ANA, BO, TEAM, rsvp, standing

pytestmark = pytest.mark.slow

REPORT = "Could you send me the budget report?"
OPEN = (None, None)
ROBOT = "Builds <no-reply@builds.example>"


@pytest.mark.parametrize(
    ("text", "is_withdrawn"),
    [
        ("Never mind, I found it in the shared folder.", True),
        ("Please disregard my last email.", True),
        ("Hi Robin,\n\nI no longer need the report. Thanks anyway!", True),
        ("Scratch that - we're all set.", True),
        ("No need to send it any more, Cy had a copy.", True),
        ("Olvídalo, ya lo encontré.", True),
        ("Hat sich erledigt, danke.", True),
        ("Never mind the typo in my signature.", False),
        ("Please disregard this if you have already sent it.", False),
        ("I don't need the appendix, but I still need the report.", False),
        ("I don't need it until April, so take your time.", False),
        ("The parking permit is no longer needed.", False),
        ("The numbers are for the board.", False),
    ],
)
def test_a_request_closes_when_its_writer_withdraws_it(triage, story, text, is_withdrawn):
    story.add(1, "Re: Budget", text, re=story.add(3, "Budget", REPORT))
    digest = triage()
    assert standing(digest)[0] == (("expired", "Ana Ruiz withdrew it.") if is_withdrawn else OPEN)
    assert len(digest["action"]) == (not is_withdrawn)
    assert [item["subject"] for item in digest["closed"]] == ["Budget"] * is_withdrawn


def test_only_the_request_that_is_named_is_withdrawn_and_only_by_its_writer(triage, story):
    first = story.add(5, "Board", REPORT)
    second = story.add(4, "Re: Board", "Could you also book a room?", re=first)
    story.add(3, "Re: Board", "Never mind.", re=second, sender=BO)
    story.add(2, "Re: Board", "Never mind the report.", re=second)
    story.add(5, "Parking permit", "Could you sign the parking permit?")
    story.add(1, "Never mind", "Never mind about the parking permit.")
    digest = triage()
    assert [closed for closed, _ in standing(digest)] == ["expired", "expired", None]
    assert len(digest["closed"]) == 1
    assert [item["subject"] for item in triage(now=days_ago(1))["closed"]] == ["Parking permit", "Board"]


def test_forged_mail_withdraws_nothing(triage, story):
    forged = {"Authentication-Results": "mx; dmarc=fail"}
    story.add(1, "Re: Budget", "Never mind.", re=story.add(3, "Budget", REPORT), headers=forged)
    assert standing(triage()) == [OPEN]


def test_what_each_must_do_stays_open_and_so_does_what_another_gave_up_on(triage, story):
    each = story.add(5, "Forms", "Could each of you send me a timesheet today? It is urgent.", to=TEAM)
    story.add(4, "Re: Forms", "Done.", re=each, sender=BO, to=TEAM)
    one = story.add(5, "Budget", "Could one of you send me the budget report today? It is urgent.", to=TEAM)
    story.add(4, "Re: Budget", "I'll take care of it.", re=one, sender=BO, to=TEAM)
    assert open_actions(triage()) == ["Forms"]
    story.add(3, "Re: Budget", "Sorry, I can't do it after all.", re=one, sender=BO, to=TEAM)
    assert open_actions(triage()) == ["Budget", "Forms"]


@pytest.mark.parametrize(
    ("to", "text", "is_closed"),
    [
        (TEAM, "I've just sent it to you, Ana.", True),
        (TEAM, "Done.", True),
        (TEAM, "I'll take care of this.", True),
        (TEAM, "I haven't sent it, as I have no access.", False),
        (TEAM, "I sent the lunch menu this morning.", False),
        (TEAM, "Good question.", False),
        (TEAM, "Done, I've sent mine.", False),
        (ME, "Done.", False),
    ],
)
def test_a_request_to_several_closes_when_another_has_plainly_dealt_with_it(
    triage, story, to, text, is_closed
):
    asked = story.add(3, "Budget", "Could one of you send me the budget report today? It is urgent.", to=to)
    story.add(2, "Re: Budget", text, re=asked, sender=BO, to=f"ana@firm.example, {ME}")
    assert standing(triage()) == [("expired", "Bo Lind dealt with it.") if is_closed else OPEN]


@pytest.mark.parametrize(
    ("subject", "text", "has_passed"),
    [
        ("Lunch", "Are you free for lunch on Thursday?", True),
        ("Lunch", "Want to grab lunch tomorrow at 12:30?", True),
        ("First aid", "Please sign up for the first aid course, which runs from March 4 to March 6.", True),
        ("First aid", "Please sign up for the first aid course, which runs from March 4 to March 16.", False),
        ("Course", "Please register by March 5 for this summer's course.", False),
        ("Slides", "Could you send me your slides before our meeting on March 5 at 10:00?", False),
        ("Expenses", "Please submit your expenses for the March 4 workshop.", False),
        ("Lunch", "Are you free for lunch some time?", False),
        (
            "Call",
            "We have the call on March 5 at 2pm. Could you put the totals in the tracker afterwards?",
            False,
        ),
        ("Coffee", "Are you free for coffee on March 5 at 10am? If not, April is fine.", False),
    ],
)
def test_a_request_lapses_with_its_occasion_and_not_otherwise(triage, story, subject, text, has_passed):
    story.add(9, subject, text)
    assert standing(triage()) == [("expired", "Its occasion has passed.") if has_passed else OPEN]


@pytest.mark.parametrize(("day", "closed"), [("March 5", "expired"), ("March 13", None)])
def test_a_check_in_lapses_with_its_flight(triage, story, day, closed):
    text = f"Please check in now for your flight ZX 12, which departs {day} at 9:45 AM."
    SenderRule.objects.create(match="domain", pattern="air.example", effect="action")
    story.add(8, "Check in for your flight", text, sender="Zephyr Air <no-reply@air.example>")
    assert standing(triage())[0][0] == closed


def test_an_update_replaces_an_invitation_and_a_cancellation_closes_one(triage, story):
    story.add(4, "Invitation: one", "", calendar=rsvp("20260316T150000Z"))
    story.add(3, "Updated invitation: one", "", calendar=rsvp("20260317T150000Z", sequence=1))
    story.add(2, "Invitation: two", "", calendar=rsvp("20260318T150000Z", uid="two"))
    story.add(
        1, "Cancelled: two", "", calendar=rsvp("20260318T150000Z", uid="two", sequence=1, method="CANCEL")
    )
    digest = triage()
    assert open_actions(digest) == ["Updated invitation: one"]
    assert [because for _, because in standing(digest)] == [
        "An updated invitation replaced it.",
        None,
        "The meeting was cancelled.",
    ]


@pytest.mark.parametrize(
    ("subject", "text", "days"),
    [
        ("New time for the kickoff", "Our kickoff meeting has moved to March 18 at 15:00.", ["18", "19"]),
        ("Change of plan", "The kickoff has been rescheduled to March 18 at 3pm.", ["18", "19"]),
        ("Retro", "Our retro meeting has moved to March 18 at 15:00.", ["17", "18", "19"]),
        ("Sorry", "Our meeting has moved to March 18 at 15:00.", ["17", "18", "19"]),
    ],
)
def test_a_meeting_that_prose_moves_in_another_thread_is_listed_once(triage, story, subject, text, days):
    story.add(3, "Kickoff meeting", "Our kickoff meeting is on March 17 at 10:00.")
    story.add(3, "Budget meeting", "Our budget meeting is on March 19 at 10:00.")
    first_key = triage()["schedule"][0]["key"]
    story.add(2, subject, text)
    schedule = triage()["schedule"]
    assert [entry["start"][8:10] for entry in schedule] == days
    assert schedule[0]["key"] == first_key


@pytest.mark.parametrize(
    ("subject", "text", "due"),
    [
        ("Re: Report", "The deadline is extended. Please send me the report by March 20.", "20"),
        ("Re: Report", "Good news: the deadline has been pushed back from March 9 to March 20.", "20"),
        ("Re: Report", "Please send me the report by March 20 instead.", "20"),
        ("Report deadline extended", "You now have until March 20.", "20"),
        ("Re: Report", "Please also book a room by March 20.", "09"),
        ("Re: Report", "Our office lease has been extended until March 20.", "09"),
        ("Re: Report", "I cannot extend the deadline to March 20.", "09"),
    ],
)
def test_an_extended_deadline_replaces_the_old_one(triage, story, subject, text, due):
    asked = story.add(7, "Report", "Please send me the report by March 9.")
    story.add(5, subject, text, re=asked if subject.startswith("Re:") else None)
    digest = triage()
    (card,) = digest["action"]
    assert (card["deadline"], card["overdue"]) == (f"2026-03-{due}", due == "09")
    assert [each["date"] for each in digest["deadlines"]] == ["2026-03-20"] * (due == "20")


@pytest.mark.parametrize(
    ("subject", "text", "sender", "cards"),
    [
        ("Budget", REPORT, ANA, 1),
        ("Reminder: Budget", f"Sending this again. {REPORT}", ANA, 1),
        ("Following up", REPORT, ANA, 1),
        ("Budget", REPORT, BO, 2),
        ("Budget", "Could you book a room for the auditors?", ANA, 2),
    ],
)
def test_the_same_request_sent_twice_is_one_card(triage, story, subject, text, sender, cards):
    story.add(6, "Budget", REPORT)
    again = story.add(3, subject, text, sender=sender)
    assert len(triage()["action"]) == cards
    story.send(1, f"Re: {subject}", "Here it is.", to=sender, re=again)
    assert len(triage()["action"]) == cards - 1


def test_the_same_words_about_two_things_are_two_cards(triage, story):
    for subject in ("Harbour lease", "Mill lease", "Contract 17", "Contract 18", "June hours", "July hours"):
        story.add(2, subject, "Could you sign the attached document?")
    assert len(triage()["action"]) == 6


def test_a_patch_series_is_one_card_and_its_next_version_replaces_it(triage, story):
    for days, version in ((5, ""), (2, " v2")):
        for part, title in ((1, "clock: add a reset"), (2, "clock: use the reset")):
            story.add(days, f"[PATCH{version} {part}/2] {title}", "Could you review this patch?")
    story.add(1, "[PATCH 5.15] alarm: fix a leak", "Could you review this patch?")
    story.add(1, "[PATCH 6.1 v2] alarm: fix a leak", "Could you review this patch?")
    digest = triage()
    assert sorted(len(card["messages"]) for card in digest["action"]) == [2, 2]
    assert [closed for closed, _ in standing(digest)] == ["expired", "expired", *[None] * 4]


def test_like_notices_from_one_machine_are_one_card_and_each_stays_open(triage, story, cli):
    text = "Action required: this is waiting for your approval."
    for days, name in enumerate(("Ana Ruiz", "Bo Lind", "Cy Oak"), 1):
        story.add(days, f"Expense claim awaiting approval: {name}", text, sender=ROBOT)
    story.add(1, "Your licence needs renewing", text, sender=ROBOT)
    run, _ = sorted(triage()["action"], key=lambda card: card["title"])
    assert len(run["messages"]) == 3
    cli("mark", run["messages"][0], "done")
    assert sorted(len(card["messages"]) for card in triage()["action"]) == [1, 2]


@pytest.mark.parametrize(
    ("promise", "subject", "text", "is_kept"),
    [
        ("I'll send you the slides by Friday.", "Re: Talk", "Here are the slides.", True),
        ("I'll send you the slides by Friday.", "Re: Talk", "Attached.", True),
        ("I'll send you the slides by Friday.", "Slides", "The slides are attached, as promised.", True),
        ("I'll send you the slides by Friday.", "Re: Talk", "The room is on the third floor.", False),
        ("I'll send you the slides by Friday.", "Re: Talk", "Here is the parking map.", False),
        ("I'll send you the slides by Friday.", "Re: Talk", "Sorry, I haven't sent the slides yet.", False),
        ("I'll check my diary and let you know.", "Re: Talk", "Tuesday works for me.", True),
        ("I'll send you the slides and the budget.", "Re: Talk", "Here are the slides.", False),
        ("I'll check my diary and let you know.", "Re: Talk", "Enjoy your holiday!", False),
        ("I'll check my diary and let you know.", "Re: Talk", "By the way, the train was late.", False),
    ],
)
def test_a_promise_stays_until_a_message_keeps_it(triage, story, promise, subject, text, is_kept):
    made = story.send(4, "Talk", promise)
    story.send(2, subject, text, re=made if subject.startswith("Re:") else None)
    assert [item["text"] for item in triage()["promised"]] == [promise] * (not is_kept)


def test_a_promise_made_again_has_its_new_day_and_a_withdrawn_question_is_not_waited_for(triage, story):
    made = story.send(4, "Talk", "I'll send you the slides by Monday.")
    story.send(2, "Re: Talk", "I'll send the slides by Friday.", re=made)
    story.send(
        1, "Re: Keys", "Never mind, I found them.", re=story.send(3, "Keys", "Could you send me the keys?")
    )
    digest = triage()
    assert ([item["due"] for item in digest["promised"]], digest["waiting"]) == (["2026-03-13"], [])


def test_a_vague_promise_does_not_replace_the_promise_of_a_thing(triage, story):
    made = story.send(4, "Lease", "I'll send you the signed contract by Friday.")
    story.send(3, "Re: Lease", "I'll get back to you.", re=made)
    story.send(2, "Re: Lease", "Tuesday works for me.", re=made)
    assert [item["text"] for item in triage()["promised"]] == ["I'll send you the signed contract by Friday."]


def test_pruning_keeps_what_closed_a_request_that_stays(triage, story, cli):
    story.add(60, "Parking permit", "Could you sign the parking permit?")
    story.add(59, "Never mind", "Never mind about the parking permit.")
    story.add(58, "News", "The river is high.")
    story.add(1, "Re: Parking permit", "The garage has new lights.", re="story1@t")
    triage(story.inbox.path, "--since", "2026-01-01")
    Preferences.objects.update(keep_mail_days=30)
    for _ in range(2):
        assert triage()["action"] == []
    assert not Message.objects.filter(subject="News").exists()


def test_what_was_marked_done_opens_when_the_reader_then_says_that_it_needs_them(story, triage, cli):
    story.add(1, "Roses", "The roses are out.")
    [message] = triage()["messages"]
    for state, expected in (("done", []), ("action", ["Roses"]), ("done", [])):
        cli("mark", message["id"], state)
        assert open_actions(triage()) == expected
