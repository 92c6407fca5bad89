"""Serves the briefing page, its fragments and buttons, Triage now, and the done and snoozed items."""

from datetime import date

from django import forms
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from apps.briefing.facts import CardLimits
from apps.briefing.live import last_ended_triage, live_briefing
from apps.briefing.newsletters import issues_of
from apps.briefing.visits import note_look, visits_now
from apps.core.errors import Problem
from apps.core.models import Preferences
from apps.dashboard import actions
from apps.dashboard.briefing_page import FIRST_LOADED, FOLDS, BriefingPage
from apps.dashboard.fields import DayField, MessageIds
from apps.dashboard.marked_items import marked
from apps.dashboard.roles import reader_only
from apps.dashboard.undo import undo
from apps.followups.models import Loop, Mark
from apps.followups.reconcile import reconcile
from apps.mail.models import Source
from apps.pipeline.starting import active_triage, start_in_background
from apps.runs.leases import live_workers
from apps.runs.models import Json, Run
from apps.triage.choices import BUCKETS

NEWS = ("source.synced", "source.failed", "batch.judged")
FOLD_LENGTH = 100
ALWAYS = [f"always-{effect}" for effect in (*BUCKETS, "mute")]
FOR_SENDERS = ["senders-surface", "senders-mute", "senders-none"]
SNOOZES = ["snoozed", "snooze-week", "snooze-until"]
ACTIONS = ["done", "open", "wake", "older", "caught-up", "undo", *SNOOZES, *BUCKETS, *ALWAYS, *FOR_SENDERS]


class ActionForm(forms.Form):
    do = forms.ChoiceField(choices=[(name, name) for name in ACTIONS])
    ids = MessageIds(required=False)
    loop = forms.ChoiceField(choices=Loop, required=False)
    days = forms.IntegerField(min_value=0, max_value=3650, required=False)
    until = DayField(required=False)
    newest = forms.IntegerField(min_value=0, max_value=2**62, required=False)
    token = forms.CharField(required=False)


def stamp_of(active: Run | None, last: Run | None) -> str:
    """Returns a value that an open page compares to see whether it is stale.

    It changes when a run starts or ends, and each hour, as a day or a source's freshness may have.
    """
    return f"{active and active.pk}-{last and last.pk}-{timezone.localtime():%Y%m%d%H}"


def live_context(*, is_look: bool) -> Json:
    # These are read before the briefing, so that a run which ends in between still refreshes the page.
    active, last, visits = active_triage(), last_ended_triage(), visits_now()
    if not last:
        visits.seen_last_visit = 0
    current = live_briefing(CardLimits(FIRST_LOADED), visits)
    if is_look:
        note_look(current.newest, is_filling=not last)
    return {
        **BriefingPage(current, visits).context(),
        "active": active,
        "last": last,
        "stamp": stamp_of(active, last),
        "snoozed": marked(Mark.State.SNOOZED)[0],
        "offers_review": bool(last and current.messages and not visits.has_reviewed_senders),
        "has_worker": live_workers().exists(),
    }


@reader_only
def briefing(request: HttpRequest) -> HttpResponse:
    if not Source.objects.exists():
        return redirect("setup_inbox")
    template = "briefing/body.html" if request.headers.get("HX-Request") else "briefing/page.html"
    # A page that refreshes itself may have nobody in front of it, so what it shows stays new.
    return render(request, f"dashboard/{template}", live_context(is_look="unattended" not in request.GET))


@reader_only
def changes(request: HttpRequest) -> HttpResponse:
    response = HttpResponse(status=204)
    is_stale = request.GET.get("stamp") != stamp_of(active_triage(), last_ended_triage())
    return trigger_client_event(response, "changed") if is_stale else response


@reader_only
def done(request: HttpRequest) -> HttpResponse:
    page = max(fold_start(request), 1)
    rows, has_more = marked(Mark.State.DONE, page)
    context = {"done": rows, "next": has_more and page + 1, "snoozed": marked(Mark.State.SNOOZED)[0]}
    template = "done_list.html" if request.headers.get("HX-Request") else "done.html"
    return render(request, f"dashboard/{template}", context)


@reader_only
def folded(request: HttpRequest, key: str) -> HttpResponse:
    if key not in FOLDS:
        raise Http404
    needed, visits = fold_start(request) + FOLD_LENGTH, visits_now()
    limits = CardLimits(FIRST_LOADED + needed * (key == "action"), needed * (key == "older"))
    current = live_briefing(limits, visits)
    if key == "newsletters":
        current.newsletters = issues_of(current.messages, Preferences.load().interest_list)
    return render_folded(request, BriefingPage(current, visits), key)


def fold_start(request: HttpRequest) -> int:
    return int(text) if (text := request.GET.get("from", "")).isdecimal() and len(text) < 9 else 0


def render_folded(request: HttpRequest, page: BriefingPage, key: str) -> HttpResponse:
    start, section = fold_start(request), page.section(key, "")
    end = start + FOLD_LENGTH
    context = {
        "key": key,
        "items": page.shaped(key, section.get("folded", [])[start:end]),
        "next": end if section.get("folded_count", 0) > end else None,
        "is_live": bool(page.visits),
        "has_model": page.has_model,
    }
    return render(request, "dashboard/briefing/folded.html", context)


@require_POST
@reader_only
def act(request: HttpRequest) -> HttpResponse:
    form = ActionForm(request.POST)
    try:
        if not form.is_valid():
            raise Problem(str(form.errors.get("until", ["That is no action; reload the page."])[0]))
        toast = perform(**form.cleaned_data)
        reconcile()
    except Problem as problem:
        toast = {"text": str(problem)}
    return trigger_client_event(render(request, "dashboard/toast.html", toast), "acted")


@transaction.atomic
def perform(
    do: str, ids: list[int], loop: str, days: int | None, until: date | None, newest: int | None, token: str
) -> Json:
    loop = loop or Loop.RECEIVED
    if do == "undo":
        undo(token)
        return {"text": "Undone."}
    if do == "caught-up":
        return actions.mark_all_seen(newest or 0)
    if do == "older":
        return actions.close_older(loop, days or 0)
    if not ids:
        raise Problem("Nothing was selected.")
    if do in BUCKETS:
        return actions.move(ids, do)
    if do in ALWAYS:
        return actions.create_sender_rule(ids[0], do.removeprefix("always-"))
    if do in FOR_SENDERS:
        return actions.rule_for_senders(ids, do.removeprefix("senders-"))
    if do in SNOOZES:
        return actions.snooze(ids, loop, do, days, until)
    return actions.set_state(ids, loop, None if do == "wake" else do)


@reader_only
def progress(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    after = request.GET.get("after", "")
    response = render(request, "dashboard/progress.html", {"active": run.is_active and run})
    is_news = after.isdecimal() and run.events.filter(seq__gt=int(after[:9]), type__in=NEWS).exists()
    return trigger_client_event(response, "changed") if is_news or not run.is_active else response


@require_POST
@reader_only
def triage_now(request: HttpRequest) -> HttpResponse:
    run = start_in_background("button")
    return redirect("run", run.pk) if run else redirect("briefing")
