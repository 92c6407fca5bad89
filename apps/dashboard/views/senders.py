"""Serves the list of senders, and the review that marks some as important or mutes them."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from apps.briefing.models import Visits
from apps.briefing.senders import accuracy_sentence, all_senders, to_review, with_unsubscribe_links
from apps.dashboard import actions
from apps.dashboard.fields import MessageIds
from apps.dashboard.roles import reader_only
from apps.text.folding import fold_for_search
from apps.triage.models import SenderRule

A_PAGE = 50


@reader_only
def senders(request: HttpRequest) -> HttpResponse:
    wanted = fold_for_search(request.GET.get("q", "").strip()[:200])
    found = [each for each in all_senders() if wanted in fold_for_search(f"{each.name} {each.sender_email}")]
    page = Paginator(found, A_PAGE).get_page(request.GET.get("page"))
    template = "senders_list.html" if request.headers.get("HX-Request") else "senders.html"
    return render(
        request, f"dashboard/{template}", {"page": page, "senders": with_unsubscribe_links(list(page))}
    )


@reader_only
def review(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        for effect in (
            (SenderRule.Effect.SURFACE, SenderRule.Effect.MUTE) if "skip" not in request.POST else ()
        ):
            if ids := MessageIds().to_python(request.POST.getlist(effect)):
                actions.rule_for_senders(ids, effect)
        Visits.objects.filter(pk=Visits.load().pk).update(has_reviewed_senders=True)
        return redirect("briefing")
    people, mailings = to_review(all_senders())
    context = {"people": people, "mailings": mailings, "trust": accuracy_sentence()}
    return render(request, "dashboard/senders_review.html", context)
