"""Tests the admin's pages for rules, skills and users."""

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.datastructures import MultiValueDict
from selectolax.lexbor import LexborHTMLParser

from apps.harness.models import LanguageModel
from apps.mail.models import Source
from apps.operations.sign_in import sign_in_link
from apps.runs import inline
from apps.runs.models import Run
from apps.skills.models import Skill
from apps.triage.models import SenderRule, SourceSkill


def url(model, action, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{action}", args=arguments)


def test_every_settings_page_opens(reader):
    for model in admin.site._registry:
        assert reader.get(url(model, "changelist"), follow=True).status_code == 200
        row = model.objects.first()
        assert reader.get(url(model, "change", row.pk) if row else url(model, "add")).status_code == 200


def test_a_rule_is_tidied_and_its_twin_refused(reader):
    fields = {"match": "address", "pattern": " Ana@Firm.example", "effect": "mute"}
    reader.post(url(SenderRule, "add"), fields)
    assert "already exists" in reader.post(url(SenderRule, "add"), fields).text
    assert SenderRule.objects.get().pattern == "ana@firm.example"


def form_of(reader, address):
    """Returns what a browser would post from that page."""
    form = LexborHTMLParser(reader.get(address).text).css_first("#content-main form")
    data = MultiValueDict()
    for node in form.css("input[name]:not([type=submit], [type=button]), textarea, select"):
        chosen = node.css_first("option[selected]") if node.tag == "select" else node
        is_tick = node.attributes.get("type") in ("checkbox", "radio")
        if chosen and (not is_tick or "checked" in node.attributes):
            value = node.text() if node.tag == "textarea" else chosen.attributes.get("value", "on" * is_tick)
            data.appendlist(node.attributes["name"], value or "")
    return dict(data.lists())


@pytest.mark.parametrize(
    ("model", "newer", "stale"),
    [(Skill, {"instructions": "Newer."}, {"description": "Stale."}), (SenderRule, {"effect": "fyi"}, {})],
)
def test_a_stale_tab_overwrites_nothing(reader, model, newer, stale):
    SenderRule.objects.create(pattern="ana@firm.example", effect="mute")
    address = url(model, "change", model.objects.last().pk)
    opened = form_of(reader, address)
    assert reader.post(address, opened | newer).status_code == 302
    assert "changed elsewhere" in reader.post(address, opened | stale).text
    assert model.objects.filter(**newer).exists()
    assert reader.post(address, form_of(reader, address) | stale).status_code == 302


def test_an_earlier_version_can_still_be_brought_back(reader):
    rule = SenderRule.objects.create(pattern="ana@firm.example", effect="mute")
    rule.effect = "fyi"
    rule.save()
    address = url(SenderRule, "simple_history", rule.pk, rule.history.earliest().pk)
    reader.post(address, form_of(reader, address))
    assert SenderRule.objects.get().effect == "mute"


NEW_SKILL = {"name": "school", "description": "School mail.", "instructions": "It matters."}


def test_a_new_skill_asks_what_it_is_for_and_the_list_says_so(reader):
    blank = form_of(reader, url(Skill, "add")) | NEW_SKILL
    assert "Choose what it is for" in reader.post(url(Skill, "add"), blank).text
    assert (
        "Nothing uses school yet"
        in reader.post(url(Skill, "add"), blank | {"used_for": "below"}, follow=True).text
    )
    reader.post(url(Skill, "add"), blank | {"name": "club", "used_for": "source"})
    cells = LexborHTMLParser(reader.get(url(Skill, "changelist")).text).css(".field-used_for_now")
    uses = dict(
        zip(Skill.objects.values_list("name", flat=True), (cell.text() for cell in cells), strict=True)
    )
    assert (uses["school"], uses["club"]) == ("Nothing uses it yet", "Sorting the mail of every inbox")


def test_references_without_a_name_are_all_kept(reader):
    references = {"references-name": ["", "", "notes"], "references-text": ["One", "Two", "Three"]}
    reader.post(
        url(Skill, "add"),
        form_of(reader, url(Skill, "add")) | NEW_SKILL | references | {"used_for": "source"},
    )
    assert sorted(Skill.objects.get(name="school").references.values()) == ["One\n", "Three\n", "Two\n"]


def test_a_trial_uses_the_skills_that_a_triage_would(reader, triage, inbox, model):
    inbox.add()
    triage()
    SourceSkill.objects.create(source=Source.objects.get(), skill=Skill.objects.create(**NEW_SKILL))
    unused = form_of(reader, url(Skill, "add")) | NEW_SKILL | {"name": "club"}
    assert "No triage sorts mail with this skill" in reader.post("/previews/skill/0/", unused).text
    shipped = Skill.objects.get(name="email-triage").pk
    reader.post(f"/previews/skill/{shipped}/", form_of(reader, url(Skill, "change", shipped)))
    assert inline.drive(Run.objects.first()).result == {"messages": 1}
    assert "# Skill: school" in model.batches[-1].body["messages"][0]["content"]


@pytest.mark.parametrize("right", ["is_superuser", "is_staff", "is_active"])
def test_the_reader_cannot_lock_themselves_out(reader, right):
    address = url(User, "change", User.objects.get().pk)
    stripped = {name: value for name, value in form_of(reader, address).items() if name != right}
    assert "must stay active, staff and superuser" in reader.post(address, stripped).text
    reader.post(url(User, "delete", User.objects.get().pk), {"post": "yes"})
    assert User.objects.filter(**{right: True}).exists()


def test_a_link_restores_an_account_that_a_release_let_be_stripped(reader):
    User.objects.update(is_superuser=False, is_staff=False)
    reader.get(sign_in_link(""))
    assert reader.get("/settings/").status_code == 200


def test_the_addresses_of_the_pages_that_moved_lead_to_them(reader, triage, inbox):
    inbox.add()
    triage()
    source, model = Source.objects.get().pk, LanguageModel.objects.create(alias="m", litellm_id="a/b").pk
    for old, new in {
        "mail/source/": "/settings/",
        "mail/source/add/": "/setup/",
        f"mail/source/{source}/change/": f"/settings/inboxes/{source}/",
        f"mail/source/{source}/delete/": f"/settings/inboxes/{source}/remove/",
        "harness/languagemodel/add/": "/setup/model/",
        f"harness/languagemodel/{model}/change/": f"/settings/models/{model}/",
        "core/preferences/1/change/": "/settings/",
        "django_celery_beat/periodictask/1/change/": "/settings/schedule/",
    }.items():
        response = reader.get(f"/admin/{old}", follow=True)
        assert (response.status_code, response.redirect_chain[-1][0]) == (200, new)
