"""`logit-tui predict`: scores a file with a saved model, and may judge the model on it."""

import argparse
from pathlib import Path

from logit_engine.scoring.new_rows import Scored, score_file
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.saved.storage import load_model
from logit_engine.scoring.thresholds import with_threshold
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.table.outputs import check_outputs
from logit_tui.cli.streams import print_bytes, tell


def predict(source: str, spec: Spec, arguments: argparse.Namespace) -> None:
    if arguments.model is None:
        raise Refusal("predict needs a saved model: logit-tui predict MODEL.json FILE.")
    if arguments.evaluate or arguments.json or arguments.report or arguments.drift:
        from logit_tui.cli.evaluate import check_request, evaluate, tell_drift

        check_request(source, arguments)
        is_judged = arguments.evaluate or arguments.report or not arguments.drift
        run = evaluate if is_judged else tell_drift
        return run(_predictor(spec, arguments), source, spec, arguments)
    output = None if arguments.output == Path("-") else arguments.output
    files = [output] if output and not arguments.cluster else []
    check_outputs(files, [source, arguments.model], prints=not output)
    predictor = _predictor(spec, arguments)
    if arguments.cluster:
        from logit_engine.distributed.scoring import score_parts

        summary = score_parts(predictor, source, spec, arguments.cluster, output or print_bytes)
    else:
        summary = _hand_over(score_file(predictor, source, spec), source, output)
    for sentence in summary:
        tell(sentence)


def _predictor(spec: Spec, arguments: argparse.Namespace) -> Predictor:
    predictor = load_model(arguments.model)
    if arguments.threshold:
        predictor = with_threshold(predictor, spec.threshold)
    return predictor.with_points(spec.points) if spec.points else predictor


def _hand_over(scored: Scored, source: str, output: Path | None) -> list[str]:
    if output:
        scored.write(output, source)
        return [*scored.summary, f"Wrote {output}."]
    for chunk in scored.csv_chunks():
        print_bytes(chunk)
    return scored.summary
