"""Decides a message's bucket from the reader's rules and the judge's view."""

import re

from apps.mail.models import Message
from apps.triage.models import SenderRule, Verdict, bracketed

Match, Effect = SenderRule.Match, SenderRule.Effect

DECIDED_FIELDS = ["bucket", "reason", "decided_by", "unsure", "surfaced", "muted"]


def ranked_rules() -> list[SenderRule]:
    """The narrowest first, except that a keyword to surface outranks all: it exists to beat a mute."""

    def rank(rule: SenderRule) -> tuple[bool, int, int]:
        overrides = rule.match == Match.KEYWORD and rule.effect == Effect.SURFACE
        return not overrides, Match.values.index(rule.match), -len(rule.pattern)

    return sorted(SenderRule.objects.all(), key=rank)


def matches(rule: SenderRule, message: Message) -> bool:
    match rule.match:
        case Match.ADDRESS:
            return message.sender_email == rule.pattern
        case Match.DOMAIN:
            return f".{message.sender_domain}".endswith(f".{rule.pattern}")
        case Match.LIST:
            # People know a list by its address, and its id is usually that with a dot for the @.
            return bracketed(message.headers.get("list-id", "").lower()) == rule.pattern.replace("@", ".")
    everything = "\n".join(
        [message.sender, message.sender_email, message.content, message.signature, message.quoted]
    )
    words = r"\s+".join(map(re.escape, rule.pattern.split()))
    # Whole words, in scripts that have them: "art" must not match "start".
    return bool(re.search(rf"(?<![0-9a-zà-ÿ]){words}(?![0-9a-zà-ÿ])", everything, re.I))


def decide(verdict: Verdict, rules: list[SenderRule]) -> None:
    rule = next((rule for rule in rules if matches(rule, verdict.message)), None)
    effect = rule.effect if rule else None
    verdict.surfaced, verdict.muted = effect == Effect.SURFACE, effect == Effect.MUTE
    if verdict.suspicious:
        # A forged sender must not gain from a rule made for the real one.
        verdict.bucket, verdict.decided_by, verdict.surfaced = "noise", "builtin", False
        verdict.reason = "It failed its sender's authentication and asks for money or a sign-in."
    elif rule:
        verdict.bucket, verdict.decided_by = bucket_under(rule, verdict), "rule"
        verdict.reason = f"Your rule for the {rule}."
    else:
        verdict.bucket, verdict.reason = verdict.judged_bucket, verdict.judged_reason
        verdict.decided_by = "model" if verdict.model else "builtin"
    buried = verdict.bucket == "noise" and (verdict.muted or verdict.decided_by == "model")
    verdict.unsure = buried and verdict.surely_action and not verdict.suspicious


def bucket_under(rule: SenderRule, verdict: Verdict) -> str:
    if rule.effect == Effect.SURFACE:
        return "action" if verdict.asks or verdict.judged_bucket == "action" else "fyi"
    return "noise" if rule.effect == Effect.MUTE else rule.effect
