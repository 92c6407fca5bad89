"""Applies the reader's corrections and sender rules to a judgment, which gives the final bucket."""

import re

from django.db.models import QuerySet

from apps.mail.models import Message
from apps.triage.models import Correction, SenderRule, Verdict

Match, Effect = SenderRule.Match, SenderRule.Effect

DECIDED_FIELDS = ["bucket", "reason", "decided_by", "unsure", "surfaced", "muted", "suspicious"]


def ranked_rules(draft: SenderRule | None = None) -> list[SenderRule]:
    """Returns the rules in order of precedence.

    The narrowest is first, except that a keyword to surface outranks all: it exists to beat a mute.
    """

    def rank(rule: SenderRule) -> tuple[bool, int, int]:
        overrides = rule.match == Match.KEYWORD and rule.effect == Effect.SURFACE
        return not overrides, Match.values.index(rule.match), -len(rule.pattern)

    stored = [rule for rule in SenderRule.objects.all() if rule != draft]
    return sorted([*filter(None, [draft]), *stored], key=rank)


def matches(rule: SenderRule, message: Message) -> bool:
    match rule.match:
        case Match.ADDRESS:
            return message.sender_email == rule.pattern
        case Match.DOMAIN:
            return f".{message.sender_domain}".endswith(f".{rule.pattern}")
        case Match.LIST:
            # People know a list by its address, and its id is usually that with a dot for the @.
            return message.list_id == rule.pattern.replace("@", ".")
    everything = "\n".join(
        [message.sender, message.sender_email, message.content, message.signature, message.quoted]
    )
    words = r"\s+".join(map(re.escape, rule.pattern.split()))
    # Only whole words match, in scripts that have them: "art" must not match "start".
    return bool(re.search(rf"(?<![0-9a-zà-ÿ]){words}(?![0-9a-zà-ÿ])", everything, re.I))


class ReaderRules:
    """Holds the reader's corrections and rules, as they stand now."""

    def __init__(self, draft: SenderRule | None = None) -> None:
        """Loads the rules and corrections. `draft` is a rule, or an edit to one, that is not saved yet."""
        self.rules = ranked_rules(draft)
        self.corrections = dict(Correction.objects.values_list("message", "bucket"))

    def rules_for(self, message: Message) -> list[SenderRule]:
        return [rule for rule in self.rules if matches(rule, message)]


def decide(verdict: Verdict, reader_rules: ReaderRules) -> None:
    judgment, traits = verdict.judgment, verdict.message.traits
    rule = next(
        (rule for rule in reader_rules.rules_for(verdict.message) if rule.effect != Effect.NONE), None
    )
    effect = rule.effect if rule else None
    verdict.surfaced, verdict.muted = effect == Effect.SURFACE, effect == Effect.MUTE
    correction = reader_rules.corrections.get(verdict.pk)
    verdict.suspicious = bool(traits.suspicion) and correction in (None, "noise")
    if correction and not verdict.suspicious:
        verdict.bucket, verdict.decided_by, verdict.reason = correction, "correction", "You moved it here."
        verdict.surfaced, verdict.muted = False, verdict.muted and correction == "noise"
    elif verdict.suspicious:
        # A forged sender must not gain from a rule made for the real one.
        verdict.bucket, verdict.decided_by, verdict.surfaced = "noise", "builtin", False
        verdict.reason = traits.suspicion
    elif rule:
        verdict.bucket, verdict.decided_by = bucket_under(rule, verdict), "rule"
        verdict.reason = f"Your rule for the {rule}."
    else:
        verdict.bucket, verdict.reason = judgment.bucket, judgment.reason
        verdict.decided_by = judgment.judge
    buried = verdict.bucket != "action" and (verdict.muted or verdict.decided_by == "model")
    verdict.unsure = buried and traits.surely_action and not (verdict.suspicious or correction)


def bucket_under(rule: SenderRule, verdict: Verdict) -> str:
    if rule.effect == Effect.SURFACE:
        return "action" if verdict.message.traits.asks or verdict.judgment.bucket == "action" else "fyi"
    return "noise" if rule.effect == Effect.MUTE else rule.effect


def verdicts_within_reach(rule: SenderRule) -> QuerySet[Verdict]:
    """Returns the verdicts that the rule may match: perhaps too many, but never too few."""
    narrowing = {
        Match.ADDRESS: {"message__sender_email": rule.pattern},
        Match.DOMAIN: {"message__sender_email__endswith": rule.pattern},
        Match.LIST: {"message__headers__has_key": "list-id"},
    }
    return Verdict.objects.filter(**narrowing.get(Match(rule.match), {}))
