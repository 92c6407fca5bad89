import re

from babel.numbers import is_currency
from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone
from simple_history.models import HistoricalRecords

from apps.core.addresses import ADDRESS, bracketed
from apps.mail.models import Message, Source
from apps.money.payment import Payment
from apps.schedule.meeting import Meeting
from apps.skills.models import Skill
from apps.triage.facts import BUCKETS, Judgment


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
        """Take the pattern as people paste it: with capitals, a display name or a leading @."""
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
    """A skill that the source agent follows for one inbox only."""

    source = models.ForeignKey(Source, models.CASCADE)
    skill = models.ForeignKey(Skill, models.CASCADE)

    class Meta:
        ordering = ["id"]
        verbose_name = "inbox that it applies to"
        verbose_name_plural = "inboxes that it applies to"
        constraints = [models.UniqueConstraint(fields=["source", "skill"], name="one_skill_once_a_source")]

    def __str__(self) -> str:
        return str(self.source)


class Verdict(models.Model):
    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="verdict")

    # What the built-in classifier noticed. It stays when the model has judged.
    asks = models.BooleanField(default=False)
    surely_action = models.BooleanField(default=False)
    suspicious = models.BooleanField(default=False)
    suspicion = models.TextField(default="")
    addresses_an_ai = models.BooleanField(default=False)
    known_sender = models.BooleanField(default=False)
    is_offer = models.BooleanField(
        default=False, help_text="It lapses at its deadline, and is never overdue."
    )
    version = models.CharField(
        max_length=32, default="", help_text="The built-in judge's version, and the reader's addresses."
    )
    relation = models.CharField(max_length=16, default="", help_text="A hash of the history that it saw.")

    # The judge's view: the built-in classifier's, until the model's replaces it.
    judged_bucket = models.CharField(max_length=8)
    judged_reason = models.TextField()
    category = models.CharField(max_length=64)
    summary = models.TextField()
    importance = models.PositiveSmallIntegerField()
    topics = models.JSONField(default=list)
    deadline = models.DateField(null=True)
    judged_payment = models.JSONField(null=True)
    meeting = models.JSONField(null=True)
    journeys = models.JSONField(default=list, help_text="Its flights, trains and stays, found by code.")
    model = models.CharField(max_length=200, blank=True, help_text="Empty while the first verdict stands.")
    skills_version = models.CharField(max_length=16, blank=True)

    # What holds once the reader's corrections and rules are applied.
    payment = models.JSONField(null=True)
    bucket = models.CharField(max_length=8)
    reason = models.TextField()
    decided_by = models.CharField(max_length=16)
    unsure = models.BooleanField(default=False)
    surfaced = models.BooleanField(default=False)
    muted = models.BooleanField(default=False)

    # Getting it to the model.
    claimed_by_job = models.BigIntegerField(null=True, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    attempted_model = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [models.Index(fields=["bucket", "message"], name="verdicts_by_bucket")]

    def __str__(self) -> str:
        return f"{self.bucket} ({self.decided_by})"

    def adopt(self, judgment: Judgment) -> None:
        self.judged_bucket, self.judged_reason = judgment.bucket, judgment.reason
        self.category, self.summary, self.importance = (
            judgment.category,
            judgment.summary,
            judgment.importance,
        )
        self.topics, self.deadline = judgment.topics, judgment.deadline
        self.payment = self.judged_payment = judgment.payment and judgment.payment.model_dump(mode="json")
        self.meeting = judgment.meeting and judgment.meeting.model_dump(mode="json")

    def found_payment(self) -> Payment | None:
        return Payment(**self.payment) if self.payment and not self.suspicious else None

    def found_meeting(self) -> Meeting | None:
        return Meeting(**self.meeting) if self.meeting and not self.suspicious else None

    def found_journeys(self) -> list[Meeting]:
        return [] if self.suspicious else [Meeting(**journey) for journey in self.journeys]


class OwnWords(models.Model):
    """What the reader asked for and promised in a message of theirs. Either sentence may be empty."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="own_words")
    request = models.TextField()
    promise = models.TextField()
    due = models.DateField(null=True)
    version = models.CharField(max_length=32, default="")

    def __str__(self) -> str:
        return f"Own words of message {self.pk}"


class Correction(models.Model):
    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="correction")
    bucket = models.CharField(max_length=8, choices=[(bucket, bucket) for bucket in BUCKETS])
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Message {self.pk} is {self.bucket}"


class PaymentFix(models.Model):
    """A message's payment as the reader gave it. Null leaves it out of the ledger."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="payment_fix")
    payment = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"Payment of message {self.pk}"
