"""Marks as deleted the copies that a source no longer lists, after a second sync if the loss is doubtful.

A server that is being moved or restored can look empty for a while, and that must close no request.
"""

from dataclasses import dataclass, field
from datetime import datetime

from apps.core.chunks import chunks
from apps.core.text import counted
from apps.mail import store
from apps.mail.connectors.base import Gone, Known
from apps.mail.models import Source


@dataclass
class MissingMailReport:
    warnings: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def settle_missing(source: Source, reports: list[Gone], known: Known, now: datetime) -> MissingMailReport:
    """Marks copies as deleted. Those in doubt wait until a second sync finds just the same ones missing."""
    missing = {key for report in reports for key in report.keys if "deleted" not in known.followed[key].flags}
    doubted = {key for report in reports if report.doubt for key in report.keys if key in missing}
    would_close = {key for key in doubted if "archived" not in known.followed[key].flags}
    held = would_close - found_elsewhere(source, would_close, missing, known)
    held_before = {
        key for key, copy in known.followed.items() if copy.missing_since and "deleted" not in copy.flags
    }
    if held == held_before:
        held = set()

    for keys in chunks(missing - held):
        store.store(source, [(known.gone(key), None) for key in keys])
    for changed, moment in ((held, now), (held_before - missing, None)):
        for keys in chunks(changed):
            source.copies.filter(remote_key__in=keys).update(missing_since=moment)

    settlement = MissingMailReport()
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
    present = set()
    for chunk in chunks(keys):
        messages = [known.followed[key].message for key in chunk]
        copies = source.copies.filter(message__in=messages, in_sent_folder=False)
        for message, key, flags in copies.values_list("message", "remote_key", "flags"):
            if key not in missing and "deleted" not in flags:
                present.add(message)
    return {key for key in keys if known.followed[key].message in present}
