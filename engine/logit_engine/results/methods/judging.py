"""How the model was validated."""

from collections.abc import Iterator

from logit_engine.expressions.writing import written
from logit_engine.inference import Inference
from logit_engine.support.wording import counted, listed

_CORRECTED = {
    "auc": "AUC",
    "concordance": "concordance",
    "slope": "calibration slope",
    "brier": "Brier score",
}
_RULES = {"youden": "maximised Youden's index", "f1": "maximised the F1 score"}


def validation(analysis: Inference) -> Iterator[str]:
    yield from _held_out(analysis)
    if folds := analysis.spec.cv:
        whole = " of whole groups" * bool(analysis.plan.study.group)
        yield f"We also repeated every modelling step in {folds}-fold cross-validation{whole}."
    yield from _measures(analysis)
    if analysis.spec.wants_bootstrap:
        yield _bootstrap(analysis)


def _bootstrap(analysis: Inference) -> str:
    found = analysis.bootstrap
    failed = f" ({found.failed:,} could not be fitted)" * bool(found.failed)
    figures = listed(_CORRECTED[name] for name in found.figures)
    return (
        f"We corrected the {figures}{' of the model before shrinkage' * analysis.spec.shrink} for "
        f"optimism with {found.draws:,} bootstrap samples of {found.noun}, in each of which every "
        f"modelling step was repeated{failed}."
    )


def _held_out(analysis: Inference) -> Iterator[str]:
    spec, rows = analysis.spec, analysis.row_counts
    ways = ["by whole groups"] * bool(analysis.plan.study.group)
    ways += ["stratified by outcome"] * spec.stratify
    drawn = f"({', '.join([*ways, f'seed {spec.seed}'])})"
    test = counted(rows.test, "row")
    if not rows.test:
        yield "No rows were held out, so apparent performance on the fitted rows is optimistic."
    elif analysis.twin:
        yield (
            "The reported model was fitted to all analysed rows. To estimate its performance, we "
            f"repeated the whole procedure on a random subset of {rows.train:,} {drawn} and "
            f"tested the result, the twin, on the other {rows.test:,}."
        )
    elif spec.chooses_test_rows:
        condition = analysis.shaped.shaping.test
        which = f"with {written(condition)}" if condition else "of a separate data set"
        yield (
            f"The model was developed on {counted(rows.train, 'row')} and validated on the {test} "
            f"{which}, whose shift from the former we measured by the population stability index."
        )
    else:
        yield (
            f"The model was developed on a random subset of {counted(rows.train, 'row')} {drawn} "
            f"and tested on the other {rows.test:,}."
        )
    if rows.unscored:
        yield f"We could not score {counted(rows.unscored, 'test row')} with a level new to it."
    if rows.test and analysis.imputations:
        yield "In the test rows, missing values took the median or the commonest level."


def _measures(analysis: Inference) -> Iterator[str]:
    if analysis.is_matched:
        yield "Discrimination was measured by the concordance within sets."
        return
    is_binary, scores = len(analysis.outcome.classes) == 2, analysis.scores
    how = ", averaged over each class against the rest"
    if is_binary:
        how = "" if scores.has_units else " with DeLong's interval"
    has_slope = analysis.curve_scores.part != "train"
    measures = ["smoothed calibration curves", "the Brier score"]
    if is_binary:
        measures = ["a smoothed calibration curve", *["its slope"] * has_slope, measures[1]]
    yield (
        f"We measured discrimination by the area under the ROC curve (AUC){how}, and the accuracy "
        f"of the predicted risks by {listed(measures)}."
    )
    if is_binary:
        yield "Usefulness was assessed by decision-curve analysis."
    if analysis.curve_scores.folds:
        yield "The curves are of the cross-validated predictions."
    if "benchmark" in analysis.spec.show:
        yield "As a benchmark we fitted gradient-boosted trees to the same rows."
    if (threshold := analysis.threshold) is not None:
        why = ""
        if isinstance(rule := analysis.spec.threshold, str):
            ratio = rule.removeprefix("cost:")
            cost = f"minimised the cost, with a miss counted as {ratio} false alarms,"
            why = f", which {_RULES.get(rule, cost)} in the training rows"
        yield f"Sensitivity and specificity are for a threshold of {threshold:.3g}{why}."
