"""`logit-tui predict`: scores a file with a saved model."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from logit_engine.scoring.csv_text import for_spreadsheets
from logit_engine.scoring.new_rows import score_file
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.storage import load_model
from logit_engine.spec.options import Spec
from logit_engine.support.compiled import expect_few_fits
from logit_engine.support.notices import Refusal
from logit_engine.support.writing import check_output, replacing
from logit_tui.drawing.text import printable


def predict(source: str, spec: Spec, arguments: argparse.Namespace) -> None:
    if arguments.model is None:
        raise Refusal("predict needs a saved model: logit-tui predict MODEL.json FILE.")
    output = None if arguments.output == Path("-") else arguments.output
    if output and not arguments.cluster:
        check_output(output, source, arguments.model)
    expect_few_fits()
    predictor = load_model(arguments.model)
    if arguments.threshold:
        predictor = _with_threshold(predictor, spec.threshold)
    if arguments.cluster:
        from logit_engine.distributed.scoring import score_parts

        summary = score_parts(predictor, source, spec, arguments.cluster, output)
    else:
        summary = _score(predictor, source, spec, output)
    for sentence in summary:
        print(printable(sentence), file=sys.stderr)


def _with_threshold(predictor: Predictor, threshold: float | str) -> Predictor:
    if predictor.threshold is None:
        raise Refusal(
            "This model has more than two classes and predicts the likeliest. "
            "Leave out --threshold."
        )
    if not isinstance(threshold, str):
        return replace(predictor, threshold=threshold)
    if threshold != predictor.spec.threshold:
        raise Refusal(
            f"--threshold {threshold} is learned from the training rows. "
            "Give a probability here, or the rule to fit before saving."
        )
    return predictor


def _score(predictor: Predictor, source: str, spec: Spec, output: Path | None) -> list[str]:
    scored = score_file(predictor, source, spec)
    if output:
        with replacing(output) as file:
            file.writelines(for_spreadsheets(scored.csv_chunks()))
    else:
        sys.stdout.buffer.writelines(scored.csv_chunks())
        sys.stdout.buffer.flush()
    return scored.summary
