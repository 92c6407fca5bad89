"""Builds the training examples for the model that tells requests and promises from other sentences."""

from apps.text.folding import lowered
from apps.text.linear import Linear
from apps.text.requests import ASKS, INTENTS, intent_of, sentence_features
from apps.text.sentences import sentences
from training.fitting import Example, Fitter
from training.samples import Sample

REAL_WEIGHT = 3
BOILERPLATE_WEIGHT = 0.15
MOST_BOILERPLATE = 10
MAIL_WEIGHT = 0.4  # Most sentences of mail ask nothing, which would teach it to doubt every request.


def sentence_examples(
    fitter: Fitter, labelled: list[tuple[str, str]], samples: list[Sample]
) -> list[tuple[Sample | None, Example]]:
    """Returns each example with the sample that it comes from, so that a fold can leave it out."""
    examples = [Example(sentence_features(sentence), label) for sentence, label in labelled]
    promises = fitter.fit(examples, 3)
    found: list[tuple[Sample | None, Example]] = [(None, example) for example in examples]
    for sample in samples:
        if sample.is_real and sample.label.action is not None:
            features = sentence_features(sample.reading.message.text)
            other = "promise" if promises.chances(features)["promise"] > 0.7 else "other"
            found.append(
                (sample, Example(features, "request" if sample.label.action else other, REAL_WEIGHT))
            )
        elif sample.writer != "person" and sample.label.bucket == "noise":
            # "Book now" and "Please rate your delivery" are worded as requests, and ask nothing of anybody.
            written = sentences(sample.reading.text)[:MOST_BOILERPLATE]
            plain = (sentence for sentence in written if "?" not in sentence and len(sentence.split()) > 3)
            found += [
                (sample, Example(sentence_features(sentence), "other", BOILERPLATE_WEIGHT))
                for sentence in plain
            ]
        elif sample.is_real and sample.writer == "person" and "action" not in sample.label.accepted:
            # Real statements are messier than invented ones. What may ask somebody else is left out.
            written = sentences(sample.reading.text)[:MOST_BOILERPLATE]
            told = (
                sentence for sentence in written if "?" not in sentence and not ASKS.search(lowered(sentence))
            )
            found += [
                (sample, Example(sentence_features(sentence), "other", MAIL_WEIGHT))
                for sentence in told
                if promises.chances(sentence_features(sentence))["promise"] < 0.5
            ]
        # Pitches, copies and list traffic have no marks, though their sentences do ask.
        elif (
            not sample.is_real
            and sample.label.bucket != "noise"
            and (sample.requests or sample.reading.audience.reach == "alone")
        ):
            for sentence in sentences(sample.reading.message.text):
                features = sentence_features(sentence)
                if len(sentence) > 8 and any(
                    sentence in mark or mark in sentence for mark in sample.requests
                ):
                    found.append((sample, Example(features, "request")))
                elif promises.chances(features)["promise"] < 0.5:  # The mail does not mark its promises.
                    found.append((sample, Example(features, "other", MAIL_WEIGHT)))
    return found


def use_sentence_model(model: Linear) -> None:
    INTENTS.model = model
    intent_of.cache_clear()
