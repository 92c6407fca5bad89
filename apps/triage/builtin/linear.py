"""A logistic regression whose weights are plain JSON. `make train` writes them."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights")
SCALE = 100  # weights are stored as whole hundredths


@dataclass(frozen=True)
class Features:
    signals: list[str]  # each counts 1
    bags: tuple[set[str], ...]  # of words; a long text weighs no more than a short one

    def values(self) -> dict[str, float]:
        found = dict.fromkeys(self.signals, 1.0)
        for bag in filter(None, self.bags):
            found |= dict.fromkeys(sorted(bag), bag_value(bag))
        return found


def bag_value(bag: set[str]) -> float:
    return 4 / math.sqrt(len(bag) + 8)


@dataclass(frozen=True)
class Linear:
    labels: list[str]
    bias: list[int]
    weights: dict[str, list[int]]

    def chances(self, features: Features, leaning: Mapping[str, float] | None = None) -> dict[str, float]:
        """`leaning` is added to the log-odds."""
        scores = [float(sum(pair)) for pair in zip(self.bias, self.total(features.signals), strict=True)]
        for bag in features.bags:
            value = bag_value(bag)
            scores = [score + value * total for score, total in zip(scores, self.total(bag), strict=True)]
        odds = {
            label: math.exp(score / SCALE + (leaning or {}).get(label, 0))
            for label, score in zip(self.labels, scores, strict=True)
        }
        whole = sum(odds.values())
        return {label: value / whole for label, value in odds.items()}

    def total(self, names: Iterable[str]) -> list[int]:
        # Whole numbers, so the order of a set cannot change the sum.
        rows = list(filter(None, map(self.weights.get, names)))
        return list(map(sum, zip(*rows, strict=True))) if rows else [0] * len(self.labels)


@cache
def trained(name: str) -> Linear:
    return Linear(**json.loads((WEIGHTS / f"{name}.json").read_bytes()))
