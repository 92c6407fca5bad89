"""Takes the valid verdicts out of a model's reply."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from apps.harness.replies import json_values
from apps.runs.models import Json
from apps.triage.facts import BUCKETS


def valid_verdicts(values: list[Any], count: int) -> dict[int, Json]:
    """By position in the batch. Raises ValueError if there is none.

    A verdict needs an id of this batch and a bucket. A fault in any other field costs only that field.
    """
    positions = {str(number + 1): number for number in range(count)}
    valid = [
        (positions[str(claim["id"]).strip()], claim | {"bucket": bucket})
        for claim in claims_in(values)
        if str(claim["id"]).strip() in positions and (bucket := str(claim.get("bucket")).lower()) in BUCKETS
    ]
    # Two verdicts on one id mean that the model lost its place.
    votes = Counter(position for position, _ in valid)
    verdicts = {position: claim for position, claim in valid if votes[position] == 1}
    if not verdicts:
        raise ValueError("No valid verdict")
    return verdicts


def claims_in(values: list[Any]) -> Iterator[Json]:
    """Models give {"verdicts": [...]}, a bare list or bare objects, and some repeat themselves."""
    seen = []
    for value in values:
        members = value.get("verdicts", [value]) if isinstance(value, dict) else value
        if isinstance(members, str):
            members = list(claims_in(json_values(members)))  # a tool argument encoded twice
        for member in members if isinstance(members, list) else []:
            if isinstance(member, dict) and "id" in member and member not in seen:
                seen.append(member)
                yield member
