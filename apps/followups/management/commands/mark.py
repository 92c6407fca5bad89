"""Implements `nexo-mail mark`, which corrects a message's bucket, or closes, snoozes or reopens it."""

from typing import Any

from django.core.management import CommandParser

from apps.core.arguments import day
from apps.core.clock import midnight
from apps.core.commands import NexoCommand
from apps.core.errors import UsageProblem
from apps.core.models import Preferences
from apps.followups.marks import loops_of, mark
from apps.followups.models import Mark
from apps.followups.reconcile import reconcile
from apps.mail.models import Message
from apps.triage.choices import BUCKETS
from apps.triage.corrections import correct


class Command(NexoCommand):
    help = "Correct a message's bucket, or close, snooze or reopen it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", type=int, metavar="ID", help="a message's id, from `search` or digest.json")
        parser.add_argument("state", choices=[*BUCKETS, *Mark.State.values, "undo"])
        parser.add_argument("--until", type=day, metavar="DATE", help="when a snooze ends")

    def handle(self, *args: Any, **options: Any) -> None:
        state, until = options["state"], options["until"]
        if not (message := Message.objects.filter(pk=options["id"]).first()):
            raise UsageProblem(f"There is no message {options['id']}; `nexo-mail search` prints their ids.")
        if bool(until) != (state == Mark.State.SNOOZED):
            raise UsageProblem("`snoozed` and --until go together.")
        if state in BUCKETS and message.outgoing:
            raise UsageProblem(f"{message} is your own, so it has no bucket.")
        if state in (*BUCKETS, "undo"):
            correct(message.pk, None if state == "undo" else state)
        if state not in BUCKETS:
            ends = until and midnight(until, Preferences.load().zone)
            for loop in loops_of(message):
                mark([message.pk], loop, None if state == "undo" else state, ends)
        reconcile()
        self.say(f"{message} is {'as it was judged' if state == 'undo' else state}.")
