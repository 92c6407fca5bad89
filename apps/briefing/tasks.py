from celery import shared_task

from apps.briefing.starting import start_in_background
from apps.briefing.timetable import TRIAGE_TASK


@shared_task(name=TRIAGE_TASK)
def scheduled_triage() -> None:
    start_in_background("schedule")
