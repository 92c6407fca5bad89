"""Scores features with a logistic regression that is stored as JSON, and helps to build the features.

`make train` writes the weights.
"""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

DECISIVE = 2.0  # A rare but telling signal gets this value, so that training shrinks its weight less.
SCALE = 100  # Weights are stored as whole hundredths.


@dataclass(frozen=True)
class Features:
    signals: Mapping[str, float]
    bags: tuple[set[str], ...] = ()  # In a bag of words, a long text weighs no more than a short one.


def signals(values: Mapping[str, object]) -> dict[str, float]:
    """Turns named values into a classifier's features.

    Keeps a float as it is, and counts anything else as 1 if it is true. The = sets it apart from words.
    """
    return {f"={name}": value if isinstance(value, float) else 1.0 for name, value in values.items() if value}


def steps(name: str, value: float, *limits: float) -> dict[str, bool]:
    """Turns a quantity into a signal for each limit, so that its effect need not be a straight line."""
    return {f"{name} over {limit}": value > limit for limit in limits}


def bag(words: Iterable[str], prefix: str = "") -> set[str]:
    return {prefix + word for word in words}


def pairs(words: list[str]) -> set[str]:
    return set(map(" ".join, pairwise(words)))


def bag_value(words: set[str]) -> float:
    return 4 / math.sqrt(len(words) + 8)


@dataclass(frozen=True)
class Linear:
    labels: list[str]
    bias: list[int]
    weights: dict[str, list[int]]

    def scores(self, features: Features) -> dict[str, float]:
        """Returns each label's log-odds."""
        terms = [(1.0, self.bias), *((bag_value(words), self.total(words)) for words in features.bags)]
        terms += [(value, row) for name, value in features.signals.items() if (row := self.weights.get(name))]
        return {
            label: sum(value * row[column] for value, row in terms) / SCALE
            for column, label in enumerate(self.labels)
        }

    def chances(self, features: Features, leaning: Mapping[str, float] | None = None) -> dict[str, float]:
        """Returns each label's probability. `leaning` is added to the log-odds."""
        return softmax(
            {label: score + (leaning or {}).get(label, 0) for label, score in self.scores(features).items()}
        )

    def total(self, words: set[str]) -> list[int]:
        # These are whole numbers, so the order of a set cannot change the sum.
        rows = list(filter(None, map(self.weights.get, words)))
        return list(map(sum, zip(*rows, strict=True))) if rows else [0] * len(self.labels)


class Trained:
    """Loads a model from the `weights` folder beside a module, on first use. Training replaces it."""

    def __init__(self, module_file: str, name: str) -> None:
        self.path = Path(module_file).with_name("weights") / f"{name}.json"

    @cached_property
    def model(self) -> Linear:
        return Linear(**json.loads(self.path.read_bytes()))

    def chances(self, features: Features, leaning: Mapping[str, float] | None = None) -> dict[str, float]:
        return self.model.chances(features, leaning)


def softmax(scores: Mapping[str, float]) -> dict[str, float]:
    highest = max(scores.values())
    odds = {label: math.exp(score - highest) for label, score in scores.items()}
    return {label: value / sum(odds.values()) for label, value in odds.items()}


def likeliest(chances: Mapping[str, float]) -> str:
    return max(chances, key=chances.__getitem__)
