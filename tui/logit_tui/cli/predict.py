"""`logit-tui predict`: scores a file with a saved model."""

import argparse
from dataclasses import replace
from pathlib import Path

from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.scoring.new_rows import score_file
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.storage import load_model
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.outputs import check_outputs
from logit_tui.cli.streams import print_bytes, tell


def predict(source: str, spec: Spec, arguments: argparse.Namespace) -> None:
    if arguments.model is None:
        raise Refusal("predict needs a saved model: logit-tui predict MODEL.json FILE.")
    output = None if arguments.output == Path("-") else arguments.output
    files = [output] if output and not arguments.cluster else []
    check_outputs(files, [source, arguments.model], prints=not output)
    predictor = load_model(arguments.model)
    if arguments.threshold:
        predictor = _with_threshold(predictor, spec.threshold)
    if spec.points:
        predictor = predictor.with_points(spec.points)
    if arguments.cluster:
        from logit_engine.distributed.scoring import score_parts

        summary = score_parts(predictor, source, spec, arguments.cluster, output or print_bytes)
    else:
        summary = _score(predictor, source, spec, output)
    for sentence in summary:
        tell(sentence)


def _with_threshold(predictor: Predictor, threshold: float | str) -> Predictor:
    if predictor.model.is_conditional:
        raise Refusal(f"{NO_PROBABILITIES} Leave out --threshold.", Fix.without("threshold"))
    if predictor.threshold is None:
        raise Refusal(
            "This model has more than two classes and predicts the likeliest. "
            "Leave out --threshold.",
            Fix.without("threshold"),
        )
    if not isinstance(threshold, str):
        return replace(predictor, threshold=threshold)
    if threshold != predictor.spec.threshold:
        raise Refusal(
            f"--threshold {threshold} is learned from the training rows. "
            "Give a probability here, or the rule to fit before saving.",
            Fix.choose("threshold"),
        )
    return predictor


def _score(predictor: Predictor, source: str, spec: Spec, output: Path | None) -> list[str]:
    scored = score_file(predictor, source, spec)
    if output:
        scored.write(output, source)
        return [*scored.summary, f"Wrote {output}."]
    for chunk in scored.csv_chunks():
        print_bytes(chunk)
    return scored.summary
