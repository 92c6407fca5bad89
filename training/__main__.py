"""Trains the built-in classifier on the invented mail and the given folders, and writes its weights."""

import argparse
from pathlib import Path

from apps.core.errors import Problem
from apps.text import locales
from training.classifier import FOLDS, MODELS, Training
from training.fitting import save
from training.samples import HERE, Sample, invented, invented_sentences, real
from training.scores import judged, report


def score_left_out(training: Training, parts: list[list[Sample]], name: str) -> None:
    results = []
    for part in parts:
        training.fit(part)
        results += judged(part)
    report(name, results)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make train", description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help="labelled mail, as for eval")
    parser.add_argument("--no-scores", action="store_true", help="do not score each folder without it")
    arguments = parser.parse_args()
    try:
        folders = [real(folder) for folder in arguments.folders]
    except Problem as problem:
        raise SystemExit(str(problem)) from None
    locales.write()
    samples = [
        *invented(sorted(HERE.glob("mail/*.jsonl"))),
        *(sample for folder in folders for sample in folder),
    ]
    training = Training(samples, invented_sentences())
    for folder in [] if arguments.no_scores else folders:
        if single := [sample for sample in folder if not sample.label.bucket]:
            score_left_out(
                training,
                [single[fold::FOLDS] for fold in range(FOLDS)],
                f"{folder[0].origin}, in {FOLDS} folds",
            )
        else:
            score_left_out(training, [folder], f"{folder[0].origin}, left out")
    training.fit([])
    for model in MODELS:
        save(model)
    report("held_out.jsonl", judged(invented([HERE / "held_out.jsonl"])))


main()
