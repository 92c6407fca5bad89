"""Trains every model of the built-in classifier, in the order in which each needs the others."""

from dataclasses import replace

from apps.money.finder import DIRECTION, IS_PAYMENT
from apps.money.main_amount import TOTAL
from apps.schedule.prose_meetings import SLOTS
from apps.text.linear import Features
from apps.text.requests import INTENTS
from apps.triage.builtin.buckets import BUCKET, bucket_features
from apps.triage.builtin.categories import CATEGORY
from apps.triage.builtin.payment_and_meeting import find_payment_and_meeting
from apps.triage.builtin.reading import Reading
from apps.triage.builtin.writers import WRITER, WRITERS, history_marks, writer_chances, writer_features
from training import finders, sentences
from training.fitting import Example, Fitter
from training.samples import Sample, one_liners
from training.vocabulary import common_words

MODELS = [INTENTS, TOTAL, IS_PAYMENT, DIRECTION, SLOTS, WRITER, *BUCKET.values(), CATEGORY]
# Each model has the inverse strength of its regularisation, and the share that its words count for.
SETTINGS = {
    "sentence": (0.4, 0.9),
    "total": (2.0, 0.8),
    "payment": (1.0, 0.8),
    "direction": (1.5, 1.2),
    "meeting": (0.7, 0.7),
    "writer": (0.4, 0.8),
    "bucket": (0.15, 0.8),
    "category": (1.0, 1.5),
}
FOLDS = 5
REAL_WEIGHT = 2.0
ALSO_OK_SHARE = 0.3
STRANGER_SHARE = 0.3


class Training:
    """Works out each sample's examples once, and can then fit the judge without any part of the samples."""

    def __init__(self, samples: list[Sample], labelled_sentences: list[tuple[str, str]]) -> None:
        self.fitter = Fitter(common_words(samples, [sentence for sentence, _ in labelled_sentences]))
        self.examples: dict[str, list[tuple[Sample | None, Example]]] = {name: [] for name in SETTINGS}
        self.examples["sentence"] = sentences.sentence_examples(self.fitter, labelled_sentences, samples)
        with_facts = [sample for sample in samples if "payment" in sample.label.model_fields_set]
        for sample in with_facts:
            self.add("total", sample, finders.total_examples(sample))
        sentences.use_sentence_model(self.fitter.fit(self.without([], "sentence"), *SETTINGS["sentence"]))
        TOTAL.model = self.fitter.fit(self.without([], "total"), *SETTINGS["total"])
        for sample in with_facts:
            whose, direction = finders.payment_examples(sample)
            self.add("payment", sample, whose)
            self.add("direction", sample, direction)
            self.add("meeting", sample, finders.meeting_examples(sample))
        # These have no labels for facts, so they teach only the writer and the bucket.
        samples = samples + one_liners(labelled_sentences, [s for s in samples if s.category == "personal"])
        for sample in samples:
            features = writer_features(sample.reading)
            self.add(
                "writer",
                sample,
                with_stranger(Example(features, sample.writer, weight_of(sample)), sample.reading),
            )
            self.add("category", sample, [Example(features, sample.category)] if sample.category else [])
        # The buckets must learn how far to trust the other models on mail that those have not seen.
        for fold in (samples[start::FOLDS] for start in range(FOLDS)):
            self.fit_parts(fold)
            for sample in fold:
                self.add("bucket", sample, bucket_examples(sample))

    def add(self, model: str, sample: Sample, examples: list[Example]) -> None:
        self.examples[model] += [(sample, example) for example in examples]

    def without(self, left_out: list[Sample], model: str) -> list[Example]:
        held = set(map(id, left_out))
        return [example for sample, example in self.examples[model] if id(sample) not in held]

    def fit_parts(self, left_out: list[Sample]) -> None:
        sentences.use_sentence_model(
            self.fitter.fit(self.without(left_out, "sentence"), *SETTINGS["sentence"])
        )
        for trained in (TOTAL, IS_PAYMENT, DIRECTION, SLOTS, WRITER):
            name = trained.path.stem
            trained.model = self.fitter.fit(self.without(left_out, name), *SETTINGS[name])

    def fit(self, left_out: list[Sample]) -> None:
        """Replaces the weights that this process uses. Nothing is written."""
        self.fit_parts(left_out)
        CATEGORY.model = self.fitter.fit(self.without(left_out, "category"), *SETTINGS["category"])
        models = self.fitter.fit_groups(self.without(left_out, "bucket"), *SETTINGS["bucket"])
        for writer in WRITERS:
            BUCKET[writer].model = models[writer]


def weight_of(sample: Sample) -> float:
    return REAL_WEIGHT if sample.is_real and sample.label.bucket else 1


def bucket_examples(sample: Sample) -> list[Example]:
    reading, label = sample.unread(), sample.label
    writers = writer_chances(reading, writer_features(reading))
    features = bucket_features(reading, find_payment_and_meeting(reading, writers))
    shares: dict[str, float] = {bucket: ALSO_OK_SHARE / len(label.also_ok) for bucket in label.also_ok}
    shares[label.bucket or ("action" if label.action else "fyi")] = 1 - sum(shares.values())
    examples = (
        Example(features, bucket, weight_of(sample) * share, writers) for bucket, share in shares.items()
    )
    return [each for example in examples for each in with_stranger(example, reading)]


def with_stranger(example: Example, reading: Reading) -> list[Example]:
    """Adds the message as from a stranger, since a reader's sent mail may be missing or short."""
    history = tuple(history_marks(reading))
    plain = {name: value for name, value in example.features.signals.items() if not name.endswith(history)}
    if len(plain) == len(example.features.signals):
        return [example]
    stranger: Features = replace(example.features, signals=plain)
    return [
        example._replace(weight=example.weight * (1 - STRANGER_SHARE)),
        example._replace(features=stranger, weight=example.weight * STRANGER_SHARE),
    ]
