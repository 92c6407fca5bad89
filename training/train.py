"""Trains the built-in classifier, and prints how it does on each file when that file is left out."""

import json
import os
import random
import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.message import EmailMessage
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar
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
from apps.triage.builtin.classifier import chances_of, first_verdict, likeliest
from apps.triage.builtin.linear import SCALE, WEIGHTS, Features, Linear, trained
from apps.triage.builtin.reading import Reading, features_of, read
from apps.triage.builtin.requests import sentence_features
from apps.triage.builtin.sentences import sentences
from apps.triage.history import History

HERE = Path(__file__).parent
READER = "reader@example.org"
ONE_LINER_STEP = 5  # every fifth sentence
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


class Seen(NamedTuple):
    reading: Reading
    features: Features
    sample: Sample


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


def one_liners(labelled: list[list[str]], people: list[Message]) -> list[Sample]:
    """Some of the sentences as whole messages, since people also write just one line."""
    chance, samples = random.Random(1), []
    for label, sentence in labelled:
        like = chance.choice(people)
        subject = chance.choice([like.subject, ""])
        message = Message(
            sender=like.sender,
            sender_email=like.sender_email,
            to=[READER],
            subject=subject,
            text=sentence,
            sent_at=like.sent_at,
        )
        samples.append(
            Sample(message, "action" if label == "request" else "fyi", "", chance.random() < 0.3, [])
        )
    return samples


def labelled_sentences() -> list[list[str]]:
    files = sorted(HERE.glob("sentences/*.tsv"))
    return [line.split("\t") for path in files for line in path.read_text("utf-8").splitlines()]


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


def fit_sentences(samples: list[Sample], labelled: list[list[str]]) -> Linear:
    examples = [(sentence_features(sentence), label) for label, sentence in labelled]
    promises = fit(examples, 3)
    # Pitches and advertisements have no marks, though their sentences do ask.
    for sample in (sample for sample in samples if sample.bucket != "noise"):
        for sentence in sentences(sample.message.text):
            features = sentence_features(sentence)
            if any(
                sentence in request or request in sentence for request in sample.requests if len(sentence) > 8
            ):
                examples.append((features, "request"))
            elif promises.chances(features)["promise"] < 0.5:  # the mail does not mark them
                examples.append((features, "other"))
    # Most sentences of mail ask nothing, which would teach it to doubt every request.
    return fit(examples + [example for example in examples if example[1] != "other"], 2)


def featured(samples: list[Sample], sentence_model: Linear) -> list[Seen]:
    intent = cache(lambda sentence: sentence_model.chances(sentence_features(sentence)))
    preferences, zone = Preferences(addresses=READER), ZoneInfo("UTC")
    readings = (read(sample.message, preferences, zone, sample.known, intent) for sample in samples)
    return [Seen(reading, features_of(reading), s) for reading, s in zip(readings, samples, strict=True)]


def fit_buckets(rows: list[Seen]) -> Linear:
    examples = [(row.features, row.sample.bucket) for row in rows]
    # Again as from strangers: a reader's Sent mail may be missing, or too short to know anybody.
    strangers = [(replace(f, signals=[s for s in f.signals if "known" not in s]), b) for f, b in examples]
    return fit(examples + strangers, 1.5, least=0.01)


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


def judged(sample: Sample) -> str:
    """By the whole classifier, with the weights on disk."""
    written = {sample.message.sender_email: datetime.min.replace(tzinfo=UTC)} if sample.known else {}
    verdict = first_verdict(sample.message, Preferences(addresses=READER), ZoneInfo("UTC"), History(written))
    return verdict.judged_bucket


def main() -> None:
    with closing(BodyReader()) as reader:
        files = {path.stem: load_samples(path, reader) for path in sorted(HERE.glob("mail/*.jsonl"))}
        held_out = load_samples(HERE / "held_out.jsonl", reader)
    labelled = labelled_sentences()
    save("sentence", fit_sentences(without(files, ""), labelled))
    people = [s.message for s in without(files, "") if s.category in ("work", "personal")]
    others = [row for at, row in enumerate(labelled) if at % ONE_LINER_STEP]
    extra = featured(
        one_liners(labelled[::ONE_LINER_STEP], people), fit_sentences(without(files, ""), others)
    )
    # The bucket model must learn how far to trust the sentence model on mail that that one has not seen.
    rows = {
        name: featured(samples, fit_sentences(without(files, name), labelled))
        for name, samples in files.items()
    }
    results = {}
    for name in rows:
        model = fit_buckets(without(rows, name) + extra)
        results[name] = [(s.bucket, str(likeliest(chances_of(model, r, f, {})))) for r, f, s in rows[name]]
        report(name, results[name])
    report("all", without(results, ""))
    save("bucket", fit_buckets(without(rows, "") + extra))
    save("category", fit([(features, s.category) for _, features, s in without(rows, "")], 1.5, least=0.06))
    trained.cache_clear()
    report("held out", [(sample.bucket, judged(sample)) for sample in held_out])


if __name__ == "__main__":
    main()
