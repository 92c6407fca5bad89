import pytest
from django.contrib import admin
from django.urls import reverse
from django_celery_beat.models import CrontabSchedule, PeriodicTask

from apps.harness.models import LanguageModel
from apps.mail.models import Message, Source
from apps.triage.models import SenderRule


def url(model, action, *arguments):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{action}", args=arguments)


def test_every_settings_page_opens(reader):
    for model in admin.site._registry:
        assert reader.get(url(model, "changelist"), follow=True).status_code == 200
        row = model.objects.first()
        assert reader.get(url(model, "change", row.pk) if row else url(model, "add")).status_code == 200


@pytest.mark.parametrize(
    ("model", "fields"),
    [
        (Source, {"name": "Work", "target": "imaps://me@mail.example"}),
        (
            LanguageModel,
            {"alias": "big", "litellm_id": "openai/big", "context_tokens": 8192, "timeout_seconds": 60},
        ),
    ],
)
def test_a_secret_can_be_written_and_kept_but_not_read(reader, model, fields):
    assert reader.post(url(model, "add"), {**fields, "new_secret": "hunter2"}).status_code == 302
    row = model.objects.get()
    page = reader.get(url(model, "change", row.pk)).text
    assert ("hunter2" in page, row.encrypted_secret in page) == (False, False)
    assert reader.post(url(model, "change", row.pk), fields).status_code == 302
    assert model.objects.get().secret() == "hunter2"


def test_a_mistyped_source_is_explained(reader):
    assert (
        "does not exist"
        in reader.post(url(Source, "add"), {"name": "Old", "target": "/no/such", "enabled": "on"}).text
    )
    assert not Source.objects.exists()


def test_deleting_a_source_forgets_its_mail(reader, triage, inbox):
    inbox.add()
    triage()
    reader.post(url(Source, "delete", Source.objects.get().pk), {"post": "yes"})
    assert not Message.objects.exists()


def test_a_rule_is_tidied_and_its_twin_refused(reader):
    fields = {"match": "address", "pattern": " Ana@Firm.example", "effect": "mute"}
    reader.post(url(SenderRule, "add"), fields)
    assert "already exists" in reader.post(url(SenderRule, "add"), fields).text
    assert SenderRule.objects.get().pattern == "ana@firm.example"


def test_the_schedule_can_be_set_to_a_time_of_day(reader):
    task, morning = PeriodicTask.objects.get(), CrontabSchedule.objects.create(minute="30", hour="6")
    both = {"enabled": "on", "interval": task.interval_id, "crontab": morning.pk}
    assert "not both" in reader.post(url(PeriodicTask, "change", task.pk), both).text
    assert reader.post(url(PeriodicTask, "change", task.pk), {**both, "interval": ""}).status_code == 302
    assert PeriodicTask.objects.get().schedule.hour == {6}


def test_a_sources_settings_are_edited_as_lines_and_checked(reader):
    fields = {"name": "HEY", "target": " Hey", "enabled": "on", "folders": "Imbox\r\n\r\n The Feed "}
    reader.post(url(Source, "add"), fields)
    source = Source.objects.get()
    assert (source.kind, source.options) == ("hey", {"folders": ["Imbox", "The Feed"]})
    assert "Imbox\nThe Feed</textarea>" in reader.get(url(Source, "change", source.pk)).text
    assert (
        "HEY has no box" in reader.post(url(Source, "change", source.pk), {**fields, "folders": "Spam"}).text
    )
