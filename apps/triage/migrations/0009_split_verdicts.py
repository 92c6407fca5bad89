"""Moves what each verdict held into its judgment, traits, mentions and place in the queue."""

from decimal import Decimal

from django.db import migrations
from django.db.models import OuterRef, Subquery

CHUNK = 500
JUDGED = ("category", "summary", "importance", "topics", "model")
NOTICED = ("asks", "surely_action", "suspicion", "addresses_an_ai", "known_sender", "is_offer", "relation")
FIXABLE = ("merchant", "amount", "currency", "direction", "kind", "due_date")


def possible(day):
    """Markup could give any year, and sums with such a date overflow."""
    return day if day and "1970" <= str(day) < "2200" else None


def mention(model, verdict, judge, values, **columns):
    values = values | {f"{kind}_number": number[:64] for kind, number in values.get("references", {}).items()}
    given = {f.name: values[f.name] for f in model._meta.fields if values.get(f.name) is not None}
    if "amount" in given:
        given.setdefault("direction", "")
        given["due_date"] = possible(given.get("due_date"))
    return model(message_id=verdict.pk, judge=judge, **{"holds": not verdict.suspicious} | given | columns)


def rows_for(verdict, fixes, apps):
    get, judge = apps.get_model, "model" if verdict.model else "builtin"
    yield get("triage.Judgment")(
        message_id=verdict.pk,
        judge=judge,
        version=verdict.skills_version if verdict.model else verdict.version,
        bucket=verdict.judged_bucket,
        reason=verdict.judged_reason,
        deadline=possible(verdict.deadline),
        **{name: getattr(verdict, name) for name in JUDGED},
    )
    yield get("triage.Traits")(message_id=verdict.pk, **{name: getattr(verdict, name) for name in NOTICED})
    if not verdict.model:
        tried = {"attempts": verdict.attempts, "attempted_model": verdict.attempted_model}
        yield get("triage.QueuedMessage")(message_id=verdict.pk, **tried)

    meetings = [verdict.meeting, *verdict.meeting.get("others", [])] if verdict.meeting else []
    for kind, by, plans in (("meeting", judge, meetings), ("travel", "builtin", verdict.journeys)):
        for position, plan in enumerate(plans):
            yield mention(get("schedule.EventMention"), verdict, by, plan, kind=kind, position=position)

    payment_mention, found = get("money.PaymentMention"), verdict.judged_payment
    is_ruled = verdict.pk not in fixes and verdict.payment and verdict.payment != found
    if found:
        yield mention(payment_mention, verdict, judge, found, holds=not (is_ruled or verdict.suspicious))
    if is_ruled:
        yield mention(payment_mention, verdict, "rule", verdict.payment)
    if verdict.pk in fixes and (found or fixes[verdict.pk]):
        yield mention(payment_mention, verdict, "reader", found or fixes[verdict.pk])


def as_fix(model, message_id, fixed, found):
    """A fix held the whole payment. Now it holds only what the reader changed."""
    changes = {name: fixed[name] for name in FIXABLE if fixed and fixed.get(name)}
    changes |= {"due_date": possible(changes["due_date"])} if "due_date" in changes else {}
    for name, value in (found or {}).items():
        read = Decimal if name == "amount" else str
        if changes.get(name) and value and read(changes[name]) == read(value):
            del changes[name]
    return model(message_id=message_id, excluded=not fixed, **changes)


def split_verdicts(apps, schema_editor):
    verdicts, payment_fix = apps.get_model("triage.Verdict").objects, apps.get_model("money.PaymentFix")
    fixes = dict(apps.get_model("triage.PaymentFix").objects.values_list("pk", "payment"))
    ids = list(verdicts.order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), CHUNK):
        by_model = {}
        for verdict in verdicts.filter(pk__in=ids[start : start + CHUNK]):
            for row in rows_for(verdict, fixes, apps):
                by_model.setdefault(type(row), []).append(row)
        for model, rows in by_model.items():
            model.objects.bulk_create(rows)
    for pk, fixed in fixes.items():
        found = verdicts.filter(pk=pk).values_list("judged_payment", flat=True).first()
        as_fix(payment_fix, pk, fixed, found).save()
    judgments = apps.get_model("triage.Judgment").objects.filter(message=OuterRef("pk"))
    verdicts.update(judgment=Subquery(judgments.values("pk")))


class Migration(migrations.Migration):
    dependencies = [("triage", "0008_judgments"), ("money", "0001_initial"), ("schedule", "0001_initial")]

    operations = [migrations.RunPython(split_verdicts)]
