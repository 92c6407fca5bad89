"""Defines the models for sorting mail, such as sender rules, judgments, traits, verdicts and corrections.

The others hold the language model's queue, how far each language model is trusted, each inbox's skills, and
the requests and promises in sent mail.
"""

import re

from babel.numbers import is_currency
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from simple_history.models import HistoricalRecords

from apps.core.addresses import ADDRESS, bracketed
from apps.joins.models import Judge
from apps.mail.models import Message, Source
from apps.skills.models import Skill
from apps.triage.choices import BUCKETS


class SenderRule(models.Model):
    class Match(models.TextChoices):
        ADDRESS = "address", "The sender's address"
        LIST = "list", "The mailing list"
        DOMAIN = "domain", "The sender's domain"
        KEYWORD = "keyword", "A keyword anywhere in the message"

    class Effect(models.TextChoices):
        SURFACE = "surface", "Always surface: action if it asks for anything, else FYI, never folded away"
        MUTE = "mute", "Mute: noise, with a second look if it seems urgent"
        ACTION = "action", "Always action"
        FYI = "fyi", "Always FYI"
        NOISE = "noise", "Always noise"
        NONE = "none", "Leave the bucket alone"

    match = models.CharField("match on", max_length=16, choices=Match, default=Match.ADDRESS)
    pattern = models.CharField(
        "which is",
        max_length=320,
        help_text="Such as ana@example.com, news.example.com for a list's id, example.com, or school trip.",
    )
    effect = models.CharField("then", max_length=16, choices=Effect, default=Effect.SURFACE)
    financial = models.BooleanField(
        "always financial",
        default=False,
        help_text="Take an amount in this mail as a payment, however it is worded.",
    )
    currency = models.CharField(
        max_length=3, blank=True, default="", help_text="What a bare $ or kr means in this mail, such as MXN."
    )
    history = HistoricalRecords()

    class Meta:
        ordering = ["match", "pattern"]
        constraints = [models.UniqueConstraint(fields=["match", "pattern"], name="one_rule_a_pattern")]

    def __str__(self) -> str:
        return f"{self.match} {self.pattern}"

    def clean(self) -> None:
        """Normalises and checks a pattern, which may be pasted with capitals, a name or a leading @."""
        pattern = " ".join(self.pattern.lower().split())
        if self.match != self.Match.KEYWORD:
            pattern = bracketed(pattern).removeprefix("mailto:")
        if self.match == self.Match.DOMAIN:
            pattern = re.sub(r"^(.*@|https?://(www\.)?|\*?\.)|/$", "", pattern)
            if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", pattern):
                raise ValidationError({"pattern": "A domain looks like example.com."})
        if self.match == self.Match.ADDRESS and not ADDRESS.fullmatch(pattern):
            raise ValidationError({"pattern": "An address looks like ana@example.com."})
        self.pattern, self.currency = pattern, self.currency.upper()
        if self.currency and not is_currency(self.currency):
            raise ValidationError({"currency": "Use a three-letter code such as MXN or NOK."})


class SourceSkill(models.Model):
    """Names a skill that the source agent follows for one inbox only."""

    source = models.ForeignKey(Source, models.CASCADE)
    skill = models.ForeignKey(Skill, models.CASCADE)

    class Meta:
        ordering = ["id"]
        verbose_name = "inbox that it applies to"
        verbose_name_plural = "inboxes that it applies to"
        constraints = [models.UniqueConstraint(fields=["source", "skill"], name="one_skill_once_a_source")]

    def __str__(self) -> str:
        return str(self.source)


class Stance(models.TextChoices):
    """Lists what a model said of a payment or a meeting that the built-in classifier found."""

    AGREES = "agrees"
    SILENT = "silent"
    DISPUTES = "disputes"


class Judgment(models.Model):
    """Holds one judge's view of a message. The built-in one stays beside the model's."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="judgments")
    judge = models.CharField(max_length=8, choices=Judge)
    model = models.CharField(max_length=200, blank=True, default="")
    api_base = models.CharField(max_length=500, null=True, help_text="A release did not note it.")  # noqa: DJ001
    version = models.CharField(
        max_length=32, default="", help_text="Of the classifier and the reader's addresses, or of the skills."
    )
    bucket = models.CharField(max_length=8)
    category = models.CharField(max_length=64)
    importance = models.PositiveSmallIntegerField()
    deadline = models.DateField(null=True)
    topics = models.JSONField(default=list)
    summary = models.TextField()
    reason = models.TextField()
    at = models.DateTimeField(null=True, help_text="When a model gave it.")
    on_payment = models.CharField(max_length=8, choices=Stance, default="")
    on_meeting = models.CharField(max_length=8, choices=Stance, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "judge"], name="one_judgment_a_judge")]
        indexes = [
            models.Index(fields=["model", "at"], condition=models.Q(judge="model"), name="judgments_by_model")
        ]

    def __str__(self) -> str:
        return f"{self.bucket} ({self.judge})"

    def judge_in_force(self, stance: str, model_found_one: bool) -> str:
        """Returns the judge whose payments or meetings count. A model's silence erases nothing."""
        has_spoken = model_found_one or stance == Stance.DISPUTES
        return Judge.MODEL if self.judge == Judge.MODEL and has_spoken else Judge.BUILTIN


class Traits(models.Model):
    """Holds what code noticed in a received message. It applies whoever judges the message."""

    class Update(models.TextChoices):
        WITHDRAWN = "withdrawn", "It takes a request back"
        HANDLED = "handled", "Its writer has dealt with a request"
        EXTENDED = "extended", "It gives a request a new deadline"
        RENEWED = "renewed", "It says that a request stands after all"

    class Familiarity(models.TextChoices):
        ANSWERED = "answered", "usually answered"
        KNOWN = "known", "the reader writes to them"
        COLLEAGUE = "colleague", "colleague"
        UNANSWERED = "unanswered", "never answered"

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="traits")
    asks = models.BooleanField(default=False)
    surely_action = models.BooleanField(default=False)
    suspicion = models.TextField(default="")
    addresses_an_ai = models.BooleanField(default=False)
    relation = models.CharField(max_length=16, default="", help_text="A hash of the history that it saw.")

    reach = models.CharField(max_length=8, default="", help_text="How the reader is addressed.")
    familiarity = models.CharField(max_length=16, choices=Familiarity, default="")
    ruled_out = models.JSONField(default=list, help_text="The buckets that it almost surely is not in.")
    is_plain_mailing = models.BooleanField(default=False, help_text="No model need read it.")
    is_promotion = models.BooleanField(default=False, help_text="It is a mailing that only sells or appeals.")

    request = models.TextField(default="", help_text="The sentence that asks most clearly.")
    machine = models.CharField(max_length=16, default="", help_text="A hash of the program that wrote it.")
    is_for_reader = models.BooleanField(default=False, help_text="Nobody else can do it.")
    is_offer = models.BooleanField(default=False, help_text="It lapses at its deadline.")
    asks_for_work = models.BooleanField(default=False, help_text="What it asks for outlasts any meeting.")
    occasion = models.DateField(null=True, help_text="The last day of what it invites the reader to.")

    update = models.CharField(max_length=16, choices=Update, default="")
    update_about = models.TextField(default="", help_text="The words that say which request, if any do.")
    new_deadline = models.DateField(null=True)

    class Meta:
        verbose_name_plural = "traits"

    def __str__(self) -> str:
        return f"Traits of message {self.pk}"


class Verdict(models.Model):
    """Holds the final bucket, once the reader's corrections and rules are applied, and why."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="verdict")
    judgment = models.OneToOneField(Judgment, models.CASCADE, help_text="A trusted model's, if any.")
    bucket = models.CharField(max_length=8)
    reason = models.TextField()
    decided_by = models.CharField(max_length=16)
    unsure = models.BooleanField(default=False)
    surfaced = models.BooleanField(default=False)
    muted = models.BooleanField(default=False)
    suspicious = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["bucket", "message"], name="verdicts_by_bucket")]

    def __str__(self) -> str:
        return f"{self.bucket} ({self.decided_by})"


class QueuedMessage(models.Model):
    """Marks a message that no trusted model has judged yet, or that is to be judged again."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="queued")
    claimed_by_job = models.BigIntegerField(null=True, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted_model = models.CharField(max_length=200, blank=True)
    is_wanted = models.BooleanField(default=False, help_text="It is sent even if it is a plain mailing.")
    reads_whole = models.BooleanField(default=False, help_text="The model asked for more than its extract.")

    def __str__(self) -> str:
        return f"Message {self.pk} in the queue"


class ModelStanding(models.Model):
    """Records how far a model is trusted.

    It goes by id and address, as a model chosen by a variable has no row.
    """

    class State(models.TextChoices):
        UNTRIED = "untried"
        TRUSTED = "trusted"
        SET_ASIDE = "set_aside"
        OVERRULED = "overruled"  # The reader uses it whatever the checks say.

    litellm_id = models.CharField(max_length=200)
    api_base = models.CharField(max_length=500, default="")
    state = models.CharField(max_length=16, choices=State, default=State.UNTRIED)
    reason = models.TextField(default="", help_text="Why it was set aside.")
    omission = models.TextField(default="", help_text="What it habitually leaves out.")
    trial = models.JSONField(default=dict)
    checked_from = models.DateTimeField(default=timezone.now, help_text="Earlier judgments do not count.")
    void_batches = models.JSONField(default=list, help_text="For each of its latest: whether it was void.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["litellm_id", "api_base"], name="one_standing_a_model")
        ]

    def __str__(self) -> str:
        return f"{self.litellm_id}: {self.state}"

    @property
    def is_set_aside(self) -> bool:
        return self.state == self.State.SET_ASIDE

    @property
    def may_judge(self) -> bool:
        return self.state in (self.State.TRUSTED, self.State.OVERRULED)


class SentMailNote(models.Model):
    """Holds what the reader asked for, promised and delivered in a sent message.

    Any sentence may be empty.
    """

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="sent_note")
    request = models.TextField()
    promise = models.TextField()
    due = models.DateField(null=True)
    delivery = models.TextField(default="", help_text="It hands something over, or says that it is done.")
    is_answer = models.BooleanField(default=False, help_text="It neither asks, promises nor puts off.")
    withdraws = models.BooleanField(default=False)
    version = models.CharField(max_length=32, default="")

    def __str__(self) -> str:
        return f"Note on sent message {self.pk}"


class Correction(models.Model):
    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="correction")
    bucket = models.CharField(max_length=8, choices=[(bucket, bucket) for bucket in BUCKETS])
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Message {self.pk} is {self.bucket}"
