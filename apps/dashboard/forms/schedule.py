"""Defines the form for when mail is read, and describes the stored schedule in plain words."""

import re
from datetime import time
from itertools import product
from typing import Any

from django import forms
from django.utils import timezone
from django.utils.text import get_text_list

from apps.core import triage_schedule
from apps.core.models import Preferences
from apps.core.text import counted, one_line

DAYS = {1: "Monday", 2: "Tuesday", 3: "Wednesday", 4: "Thursday", 5: "Friday", 6: "Saturday", 0: "Sunday"}
BOUNDS = {"minutes": (5, 1440), "hours": (1, 168)}
MOST_TIMES = 12
TIME = re.compile(r"(\d\d?)(?:[:.h]?([0-5]\d))?(?:([ap])\.?m\.?|h)?")
MODES = [("every", "Every so often"), ("times", "At set times"), ("never", "Only when I ask")]


def stored_fields() -> dict[str, Any]:
    """Returns the stored schedule as the form has it. Its mode is "kept" if the form cannot say it."""
    usual = {"every": 1, "unit": "hours", "times": "07:00", "days": list(DAYS)}
    if not (tasks := list(triage_schedule.tasks().filter(enabled=True))):
        return usual | {"mode": "never"}
    if interval := tasks[0].interval:
        least, most = BOUNDS.get(interval.period, (0, 0))
        given = {"mode": "every", "every": interval.every, "unit": interval.period}
        return usual | (given if least <= interval.every <= most else {"mode": "kept"})
    rows = [task.crontab for task in tasks]
    is_weekly = all((row.day_of_month, row.month_of_year) == ("*", "*") for row in rows)
    if not (is_weekly and rows[0].timezone == Preferences.load().zone and triage_schedule.next_run()):
        return usual | {"mode": "kept"}
    times = sorted(each for row in rows for each in product(row.schedule.hour, row.schedule.minute))
    days = [day for day in DAYS if day in rows[0].schedule.day_of_week]
    given = {
        "mode": "times",
        "times": ", ".join(f"{hour:02}:{minute:02}" for hour, minute in times),
        "days": days,
    }
    return usual | (given if len(times) <= MOST_TIMES else {"mode": "kept"})


def in_words() -> str:
    fields = stored_fields()
    if fields["mode"] == "never":
        return "Mail is read only when you ask."
    if fields["mode"] == "every":
        often = counted(fields["every"], fields["unit"].removesuffix("s")).removeprefix("1 ")
        how = f"every {often}"
    elif fields["mode"] == "times":
        days = get_text_list([DAYS[day] for day in fields["days"]], "and")
        how = f"at {fields['times']} {'every day' if len(fields['days']) == 7 else f'on {days}'}"
        how += f", {Preferences.load().zone.key} time"
    else:
        how = f"by the schedule {triage_schedule.tasks()[0].scheduler}"
    if not (due := triage_schedule.next_run()):
        return f"Mail is read {how}, which never comes."
    local = timezone.localtime(due, Preferences.load().zone)
    when = (
        f"is on {local:%A} {local.day} {local:%B} at {local:%H:%M}" if due > timezone.now() else "is due now"
    )
    return f"Mail is read {how}. The next run {when}."


class ScheduleForm(forms.Form):
    mode = forms.ChoiceField(label="Check for mail", required=False, choices=MODES, widget=forms.RadioSelect)
    every = forms.IntegerField(required=False, widget=forms.NumberInput({"min": 1, "max": 1440}))
    unit = forms.ChoiceField(required=False, choices=[(unit, unit) for unit in BOUNDS])
    times = forms.CharField(
        required=False, max_length=200, help_text="In your time zone, such as 7:00, 12:30 and 6pm."
    )
    days = forms.TypedMultipleChoiceField(
        required=False, coerce=int, choices=list(DAYS.items()), widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="", initial=stored_fields())
        if self.initial["mode"] == "kept":
            self.fields["mode"].choices = [("kept", "As before"), *MODES]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if given.get("mode") == "every" and "every" in given:
            least, most = BOUNDS[unit := given.get("unit") or "hours"]
            given["unit"] = unit
            if not least <= (given["every"] or 0) <= most:
                self.add_error("every", f"Choose from {least} to {most} {unit}.")
        if given.get("mode") == "times" and "times" in given:
            if not given.get("days"):
                self.add_error("days", "Tick at least one day.")
            try:
                given["times"] = times_in(given["times"])
            except ValueError as error:
                self.add_error("times", str(error))
        return given

    def save(self) -> None:
        given = self.cleaned_data
        if not self.has_changed():
            return
        if given["mode"] == "every":
            triage_schedule.run_every(given["every"], given["unit"])
        elif given["mode"] == "times":
            triage_schedule.run_at(given["times"], given["days"])
        elif given["mode"] == "never":
            triage_schedule.run_never()


def times_in(text: str) -> set[time]:
    times = set()
    for word in re.split(
        r"(?:[\s,;&]|\band\b)+", re.sub(r"\s+(?=[ap]\.?m|h\b)", "", text.lower()).strip(" ,;")
    ):
        found = TIME.fullmatch(word)
        if not found or int(found[1]) > (12 if found[3] else 23):
            raise ValueError(f"“{one_line(word, 20)}” is no time of day; write it like 7:00 or 6pm.")
        hour = int(found[1]) % 12 + 12 * (found[3] == "p") if found[3] else int(found[1])
        times.add(time(hour, int(found[2] or 0)))
    if len(times) > MOST_TIMES:
        raise ValueError(f"Give at most {MOST_TIMES} times, or choose “Every so often”.")
    return times
