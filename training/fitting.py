"""Fits a logistic regression with scikit-learn, and writes its weights as JSON for `text.linear`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from apps.text.linear import SCALE, Features, Linear, Trained, bag_value
from training.vocabulary import is_allowed

LEAST_SEEN = 3
LEAST_WEIGHT = 0.02
OWN_SHARE = 1.2  # This is how freely a group's weights may differ from those that all groups share.


class Example(NamedTuple):
    features: Features
    label: str
    weight: float = 1
    groups: Mapping[str, float] = {}  # It belongs to each group by this much.


@dataclass(frozen=True)
class Fitter:
    vocabulary: set[str]

    def fit(self, examples: list[Example], strength: float, word_share: float = 1) -> Linear:
        return self.fit_groups(examples, strength, word_share)[""]

    def fit_groups(self, examples: list[Example], strength: float, word_share: float) -> dict[str, Linear]:
        """Returns each group's model, and under "" what they share. `word_share` scales the words."""
        signals = {name for example in examples for name in example.features.signals}
        vectorizer = DictVectorizer()
        shared = vectorizer.fit_transform(self.rows(examples, word_share))
        groups = sorted({group for example in examples for group in example.groups})
        own = (
            shared.multiply([[OWN_SHARE * example.groups[group]] for example in examples]) for group in groups
        )
        model = LogisticRegression(C=strength, max_iter=2000, tol=3e-4)
        model.fit(hstack([shared, *own]).tocsr(), [e.label for e in examples], [e.weight for e in examples])
        coefficients, bias = model.coef_, model.intercept_
        if len(model.classes_) == 2:  # With two labels, scikit-learn keeps only the second one's weights.
            coefficients, bias = np.vstack([0 * coefficients, coefficients]), np.hstack([0, bias])
        common, *extras = np.hsplit(coefficients, 1 + len(groups))
        scale = np.array([1 if name in signals else word_share for name in vectorizer.feature_names_])

        def as_linear(weights: Any) -> Linear:
            rows = zip(vectorizer.feature_names_, (weights * scale).T, strict=True)
            kept = {name: hundredths(row) for name, row in rows if abs(row).max() >= LEAST_WEIGHT}
            return Linear(list(map(str, model.classes_)), hundredths(bias), kept)

        totals = {group: common + OWN_SHARE * extra for group, extra in zip(groups, extras, strict=True)}
        return {group: as_linear(weights) for group, weights in ({"": common} | totals).items()}

    def rows(self, examples: list[Example], word_share: float) -> Iterator[dict[str, float]]:
        every = (
            names for example in examples for names in (example.features.signals, *example.features.bags)
        )
        seen = Counter(name for names in every for name in names)
        kept = {
            name for name, count in seen.items() if count >= LEAST_SEEN and is_allowed(name, self.vocabulary)
        }
        for features, *_ in examples:
            words = {
                name: word_share * bag_value(bag) for bag in features.bags for name in sorted(bag & kept)
            }
            yield words | {name: value for name, value in features.signals.items() if name in kept}


def hundredths(weights: Iterable[float]) -> list[int]:
    return [round(weight * SCALE) for weight in weights]


def save(trained: Trained) -> None:
    model = trained.model
    rows = ",\n".join(
        f"{json.dumps(name)}:{json.dumps(row, separators=(',', ':'))}" for name, row in model.weights.items()
    )
    trained.path.write_text(
        f'{{"labels":{json.dumps(model.labels)},"bias":{model.bias},"weights":{{\n{rows}\n}}}}\n'
    )
