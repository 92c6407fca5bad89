from django import forms
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from apps.briefing.facts import Limits
from apps.briefing.live import last_ended_triage, live_briefing
from apps.core.errors import Problem
from apps.dashboard import actions
from apps.dashboard.briefing_page import FOLDS, MOST_OVERDUE, Page
from apps.dashboard.fields import MessageIds
from apps.dashboard.models import Visits
from apps.dashboard.roles import reader_only
from apps.dashboard.undo import undo
from apps.dashboard.visits import closed_since, note_look
from apps.followups.models import Loop, Mark
from apps.followups.reconcile import reconcile
from apps.mail.models import Source
from apps.pipeline.starting import active_triage, start_in_background
from apps.runs.leases import live_workers
from apps.runs.models import Json, Run
from apps.triage.facts import BUCKETS

NEWS = ("source.synced", "source.failed", "batch.judged")
FOLD_LENGTH = 100
ALWAYS = [f"always-{effect}" for effect in (*BUCKETS, "mute")]


class ActionForm(forms.Form):
    do = forms.ChoiceField(
        choices=[
            (x, x) for x in (*Mark.State.values, *BUCKETS, *ALWAYS, "wake", "older", "caught-up", "undo")
        ]
    )
    ids = MessageIds(required=False)
    loop = forms.ChoiceField(choices=Loop, required=False)
    days = forms.IntegerField(min_value=0, max_value=3650, required=False)
    newest = forms.IntegerField(min_value=0, max_value=2**62, required=False)
    token = forms.CharField(required=False)


def live_context() -> Json:
    # Read before the briefing, so that a run which ends in between still refreshes the page.
    active, last = active_triage(), last_ended_triage()
    visits = Visits.load()
    current = live_briefing(Limits(MOST_OVERDUE), closed_since(visits))
    note_look(visits, current, is_filling=not last)
    return {
        **Page(current, visits).context(),
        "active": active,
        "last": last,
        "has_worker": live_workers().exists(),
    }


@reader_only
def briefing(request: HttpRequest) -> HttpResponse:
    if not Source.objects.exists():
        return redirect("setup_inbox")
    template = "briefing/body.html" if request.headers.get("HX-Request") else "briefing/page.html"
    return render(request, f"dashboard/{template}", live_context())


@reader_only
def folded(request: HttpRequest, key: str) -> HttpResponse:
    if key not in FOLDS:
        raise Http404
    needed = fold_start(request) + FOLD_LENGTH
    limits = Limits(MOST_OVERDUE + needed * (key == "action"), needed * (key == "older"))
    visits = Visits.load()
    return render_folded(request, Page(live_briefing(limits, closed_since(visits)), visits), key)


def fold_start(request: HttpRequest) -> int:
    return int(text) if (text := request.GET.get("from", "")).isdecimal() and len(text) < 9 else 0


def render_folded(request: HttpRequest, page: Page, key: str) -> HttpResponse:
    start, section = fold_start(request), page.section(key, "")
    end = start + FOLD_LENGTH
    context = {
        "key": key,
        "items": page.shaped(key, section.get("folded", [])[start:end]),
        "next": end if section.get("folded_count", 0) > end else None,
        "is_live": bool(page.visits),
    }
    return render(request, "dashboard/briefing/folded.html", context)


@require_POST
@reader_only
def act(request: HttpRequest) -> HttpResponse:
    form = ActionForm(request.POST)
    try:
        if not form.is_valid():
            raise Problem("That is no action; reload the page.")
        toast = perform(**form.cleaned_data)
        reconcile()
    except Problem as problem:
        toast = {"text": str(problem)}
    return trigger_client_event(render(request, "dashboard/toast.html", toast), "acted")


@transaction.atomic
def perform(do: str, ids: list[int], loop: str, days: int | None, newest: int | None, token: str) -> Json:
    loop = loop or Loop.RECEIVED
    if do == "undo":
        undo(token)
        return {"text": "Undone."}
    if do == "caught-up":
        return actions.catch_up(newest or 0)
    if do == "older":
        return actions.close_older(loop, days or 0)
    if not ids:
        raise Problem("Nothing was selected.")
    if do in BUCKETS:
        return actions.move(ids, do)
    if do in ALWAYS:
        return actions.always(ids[0], do.removeprefix("always-"))
    return actions.set_state(ids, loop, None if do == "wake" else do, days or 1)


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
