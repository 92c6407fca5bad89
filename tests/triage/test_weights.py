"""Tests that the published weights hold no private word of the training mail."""

import pytest

from training.classifier import MODELS
from training.samples import HERE, invented, invented_sentences
from training.vocabulary import common_words, is_allowed

pytestmark = pytest.mark.slow


def test_the_weights_hold_only_words_that_the_projects_own_mail_uses_in_lowercase():
    samples = invented(sorted(HERE.glob("mail/*.jsonl")))
    vocabulary = common_words(samples, [sentence for sentence, _ in invented_sentences()])
    assert ("invoic" in vocabulary, "priya" in vocabulary, "london" in vocabulary) == (True, False, False)
    assert [
        name for trained in MODELS for name in trained.model.weights if not is_allowed(name, vocabulary)
    ] == []
