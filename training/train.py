"""Trains the built-in classifier, and prints how it does on each file when that file is left out."""

import json
import os
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import EmailMessage
from functools import cache
from pathlib import Path
from typing import TypeVar
from zoneinfo import ZoneInfo

import django
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

os.environ["DJANGO_SETTINGS_MODULE"] = "nexo_mail.settings"
django.setup()

from apps.core.models import Preferences
from apps.mail.connectors.base import Fetched, Listed
from apps.mail.models import Message
from apps.mail.reading.parse import parse
from apps.mail.reading.reader import BodyReader
from apps.mail.store import as_message
from apps.triage.builtin.classifier import likeliest
from apps.triage.builtin.linear import SCALE, WEIGHTS, Features, Linear
from apps.triage.builtin.reading import features_of, is_automatic, read
from apps.triage.builtin.requests import sentence_features
from apps.triage.builtin.sentences import sentences

HERE = Path(__file__).parent
READER = "reader@example.org"
MARKED = re.compile(r"\[\[(.*?)\]\]", re.S)
HEADERS = {
    "bulk": ("List-Unsubscribe", "<mailto:leave@list.example>"),
    "list": ("List-Id", "<list.example>"),
    "auto": ("Auto-Submitted", "auto-generated"),
    "autoreply": ("X-Autoreply", "yes"),
    "reply": ("In-Reply-To", "<earlier@example.org>"),
}

Row = TypeVar("Row")
Examples = list[tuple[Features, str]]


@dataclass(frozen=True)
class Sample:
    message: Message
    bucket: str
    category: str
    known: bool
    requests: list[str]


def load_samples(path: Path, reader: BodyReader) -> list[Sample]:
    """Through the same reading as real mail."""
    samples = []
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        signals, mail = row.get("signals", []), EmailMessage()
        others = ["a@example.org", "b@example.org"] * ("many" in signals)
        mail["From"], mail["Subject"] = row["from"], row["subject"]
        mail["To"] = ", ".join(["other@example.org" if "cc" in signals else READER, *others])
        if "cc" in signals:
            mail["Cc"] = READER
        for name, value in (HEADERS[signal] for signal in HEADERS if signal in signals):
            mail[name] = value
        mail.set_content(MARKED.sub(r"\1", row["text"]))
        sent = datetime.fromisoformat(row.get("sent", "2026-03-10")).replace(hour=8, tzinfo=UTC)
        message = as_message(parse(mail.as_bytes(), reader), Fetched(Listed(""), b""), sent)
        samples.append(
            Sample(message, row["bucket"], row["category"], "known" in signals, MARKED.findall(row["text"]))
        )
    return samples


def fit(examples: Examples, strength: float, least: float = 0.02) -> Linear:
    """Words that were seen once, or that weigh less than `least`, are left out."""
    rows = [features.values() for features, _ in examples]
    seen = Counter(name for row in rows for name in row)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([{n: v for n, v in row.items() if seen[n] > 1} for row in rows])
    model = LogisticRegression(C=strength, max_iter=2000).fit(matrix, [label for _, label in examples])
    weights = {
        name: [round(weight * SCALE) for weight in column]
        for name, column in zip(vectorizer.feature_names_, model.coef_.T, strict=True)
        if abs(column).max() >= least
    }
    return Linear(list(map(str, model.classes_)), [round(bias * SCALE) for bias in model.intercept_], weights)


def fit_sentences(samples: list[Sample]) -> Linear:
    files = sorted(HERE.glob("sentences/*.tsv"))
    rows = [line.split("\t") for path in files for line in path.read_text("utf-8").splitlines()]
    examples = [(sentence_features(sentence), label) for label, sentence in rows]
    promises = fit(examples, 3)
    for sample in samples:
        # A pitch has no marks, though its sentences do ask.
        if sample.bucket == "noise" and not is_automatic(sample.message):
            continue
        for sentence in sentences(sample.message.text):
            features = sentence_features(sentence)
            if any(
                sentence in request or request in sentence for request in sample.requests if len(sentence) > 8
            ):
                examples.append((features, "request"))
            elif promises.chances(features)["promise"] < 0.5:  # the mail does not mark them
                examples.append((features, "other"))
    return fit(examples, 3)


def featured(samples: list[Sample], sentence_model: Linear) -> list[tuple[Features, Sample]]:
    intent = cache(lambda sentence: sentence_model.chances(sentence_features(sentence)))
    preferences, zone = Preferences(addresses=READER), ZoneInfo("UTC")
    return [(features_of(read(s.message, preferences, zone, s.known, intent)), s) for s in samples]


def fit_buckets(rows: list[tuple[Features, Sample]]) -> Linear:
    return fit([(features, sample.bucket) for features, sample in rows], 1.5, least=0.01)


def report(name: str, pairs: list[tuple[str, str]]) -> None:
    def share(hits: list[bool]) -> str:
        return f"{sum(hits) / len(hits):.3f}"

    print(
        f"{name:12} {len(pairs):5} messages, accuracy {share([truth == got for truth, got in pairs])},",
        f"action recall {share([got == 'action' for truth, got in pairs if truth == 'action'])},",
        f"precision {share([truth == 'action' for truth, got in pairs if got == 'action'])},",
        f"not buried {share([got != 'noise' for truth, got in pairs if truth == 'action'])}",
    )


def save(name: str, model: Linear) -> None:
    rows = ",\n".join(
        f"{json.dumps(word)}:{json.dumps(row, separators=(',', ':'))}" for word, row in model.weights.items()
    )
    text = f'{{"labels":{json.dumps(model.labels)},"bias":{model.bias},"weights":{{\n{rows}\n}}}}\n'
    (WEIGHTS / f"{name}.json").write_text(text)


def without(files: dict[str, list[Row]], left_out: str) -> list[Row]:
    return [row for name, rows in files.items() if name != left_out for row in rows]


def main() -> None:
    with closing(BodyReader()) as reader:
        files = {path.stem: load_samples(path, reader) for path in sorted(HERE.glob("mail/*.jsonl"))}
    save("sentence", fit_sentences(without(files, "")))
    # The bucket model must learn how far to trust the sentence model on mail that that one has not seen.
    rows = {name: featured(samples, fit_sentences(without(files, name))) for name, samples in files.items()}
    results = {}
    for name in rows:
        model = fit_buckets(without(rows, name))
        results[name] = [
            (sample.bucket, str(likeliest(model.chances(features)))) for features, sample in rows[name]
        ]
        report(name, results[name])
    report("all", without(results, ""))
    save("bucket", fit_buckets(without(rows, "")))
    save("category", fit([(features, s.category) for features, s in without(rows, "")], 1.5, least=0.06))


if __name__ == "__main__":
    main()
