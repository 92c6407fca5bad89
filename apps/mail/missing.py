"""Decides which of the copies that a source no longer lists count as deleted.

A server that is being moved or restored can look empty for a while, and that must close no request.
"""

from dataclasses import dataclass, field

from apps.core.text import counted
from apps.mail import store
from apps.mail.connectors.base import Gone, Known
from apps.mail.models import Copy, Source

CHUNK = 500


@dataclass
class Settlement:
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def settle_missing(source: Source, reports: list[Gone], known: Known) -> Settlement:
    """Marks copies as deleted. Those in doubt wait until a second sync finds just the same ones missing."""
    missing = {key for report in reports for key in report.keys if "deleted" not in known.followed[key].flags}
    doubted = {key for report in reports if report.doubt for key in report.keys if key in missing}
    would_close = {key for key in doubted if "archived" not in known.followed[key].flags}
    held = would_close - found_elsewhere(source, would_close, missing, known)
    held_before = set(source.missing_keys) & known.followed.keys()
    if held == held_before:
        held = set()

    deleted = [known.gone(key) for key in sorted(missing - held)]
    for start in range(0, len(deleted), CHUNK):
        store.store(source, [(copy, None) for copy in deleted[start : start + CHUNK]])
    if held or source.missing_keys:
        Source.objects.filter(pk=source.pk).update(missing_keys=sorted(held))

    settlement = Settlement()
    for report in reports:
        if waiting := len(held.intersection(report.keys)):
            settlement.warnings.append(
                f"{report.doubt}, with {counted(waiting, 'message')} missing. "
                "Nothing is closed until the next triage confirms it."
            )
        elif report.is_rebuilt and not held_before.intersection(report.keys):
            settlement.notices.append(f"{report.doubt}, and was read again.")
    confirmed = (held_before & missing) - held
    if lost := len(confirmed - found_elsewhere(source, confirmed, missing, known)):
        settlement.notices.append(
            f"A second triage found {counted(lost, 'message')} still missing, which now counts as deleted "
            "unless the server has it again."
        )
    elif held_before and not held:
        settlement.notices.append("The mail that was missing has been found again.")
    return settlement


def found_elsewhere(source: Source, keys: set[str], missing: set[str], known: Known) -> set[str]:
    """Returns the keys whose message has another copy in the source, as after a move or a rebuild."""
    messages = sorted({known.followed[key].message for key in keys})
    present = set()
    for start in range(0, len(messages), CHUNK):
        copies = Copy.objects.filter(
            source=source, message__in=messages[start : start + CHUNK], in_sent_folder=False
        )
        for message, key, flags in copies.values_list("message", "remote_key", "flags"):
            if key not in missing and "deleted" not in flags:
                present.add(message)
    return {key for key in keys if known.followed[key].message in present}
