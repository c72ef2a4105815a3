"""The whole pipeline repeated: in folds, and on bootstrap draws."""

from dataclasses import replace

import numpy as np

from logit_engine.evaluate.bootstrap import Bootstrap, Corrected
from logit_engine.fit.rescaling import ShrunkFit
from logit_engine.inference import Inference
from logit_engine.results.numbers import fixed, percent
from logit_engine.results.parts import Chart, Col, Columns, Listing, Series, tabulated
from logit_engine.results.section import EVALUATION, Json, Section
from logit_engine.support.wording import counted

_LABELS = {
    "auc": "AUC",
    "concordance": "Concordance",
    "slope": "Slope",
    "set_log_loss": "Log loss of a set",
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "threshold": "Threshold",
}


def _ranking(analysis: Inference) -> tuple[str, str]:
    return ("concordance", "concordance") if analysis.is_matched else ("auc", "AUC")


def _folds_data(analysis: Inference) -> Json:
    folds = analysis.cross_validation
    return {**{name: folds.spread(name) for name in folds.folds[0].figures}, "folds": folds.folds}


def _folds_table(analysis: Inference) -> Listing:
    folds = analysis.cross_validation
    columns = [Col("", "text"), Col("mean"), Col("SD"), Col("min"), Col("max")]
    spreads = {label: folds.spread(name) for name, label in _LABELS.items()}
    rows = [[label, *map(fixed, spread.values())] for label, spread in spreads.items() if spread]
    note = (
        "Every fold repeats the whole pipeline on the other folds' rows, and is judged on its own."
    )
    return Listing(f"Cross-validation · {len(folds.folds)} folds", columns, rows, note, tight=True)


def _folds_chart(analysis: Inference) -> Chart:
    folds, (key, name) = analysis.cross_validation, _ranking(analysis)
    areas = np.array([fold.figures[key] for fold in folds.folds], float)
    numbers, spread = np.arange(1, len(areas) + 1), folds.spread(key)
    series = [Series(numbers, areas, kind="points", tone="accent")]
    limits, note = (0.5, len(areas) + 0.5), "The folds are too small to have both classes."
    if spread:
        series.append(Series(limits, (spread["mean"],) * 2, "mean", "guide"))
        note = (
            f"The {name} runs from {fixed(spread['min'])} to {fixed(spread['max'])}: "
            "that is how much one split is luck."
        )
    heights = (min(0.5, spread["min"] // 0.1 * 0.1 if spread else 0), 1.0)
    title = f"{_LABELS[key]} in each fold"
    return Chart(
        title, "fold", name, series, limits, heights, x_whole=True, note=note, is_detail=True
    )


def _bootstrap_data(analysis: Inference) -> Json:
    found = analysis.bootstrap
    counts = {name: getattr(found, name) for name in ("draws", "failed", "separated", "unscored")}
    factor = fit.factor if isinstance(fit := analysis.fit, ShrunkFit) else None
    about = {"drawn": found.noun, **counts, "failures": dict(found.failures), "shrinkage": factor}
    return {**found.figures, **about}


def _bootstrap_table(analysis: Inference) -> Listing:
    found = analysis.bootstrap
    columns: Columns[tuple[str, Corrected]] = [
        (Col("", "text"), lambda each: _LABELS[each[0]]),
        (Col("apparent"), lambda each: fixed(each[1].apparent)),
        (Col("optimism"), lambda each: (fixed(each[1].optimism), "muted")),
        (Col("corrected"), lambda each: (fixed(each[1].corrected), "strong")),
    ]
    title = f"Bootstrap · {counted(found.draws, 'draw')} of {found.noun}"
    note = " ".join(filter(None, [_method(analysis), *_remarks(found)]))
    return replace(tabulated(title, columns, [*found.figures.items()], note), tight=True)


def _method(analysis: Inference) -> str:
    told = (
        "Each draw repeats the whole pipeline, so the corrected figures are what to expect on new "
        "rows. A calibration slope below 1 means that the predictions are too extreme."
    )
    if isinstance(fit := analysis.fit, ShrunkFit):
        told += f" These figures are of the model before it was shrunk by {fixed(fit.factor)}."
    return told


def _remarks(found: Bootstrap) -> list[str]:
    flat = len(found.fitted) - found.figures["slope"].draws
    return [
        f"{counted(found.failed, 'draw')} failed." * bool(found.failed),
        f"The classes were separated in {counted(found.separated, 'draw')}."
        * bool(found.separated),
        f"{counted(flat, 'draw')} had no slope." * bool(flat),
        f"On average {percent(found.unscored)} of the rows had a level that was not drawn, and "
        "went unscored." * (found.unscored >= 0.0005),
    ]


def _bootstrap_chart(analysis: Inference) -> Chart | None:
    found, (key, name) = analysis.bootstrap, _ranking(analysis)
    own, original = found.values(key, on_own_rows=True), found.values(key)
    known, figure = ~np.isnan(own + original), found.figures[key]
    if figure.corrected is None:
        return None
    both = np.concatenate([original[known], own[known]])
    margin = 0.08 * np.ptp(both) or 0.01
    edges = np.linspace(both.min() - margin, both.max() + margin, 26)
    series = [
        Series(
            np.repeat(edges, 2), np.pad(np.histogram(values[known], edges)[0].repeat(2), 1), label
        )
        for label, values in (("on all rows", original), ("on its own", own))
    ]
    note = (
        f"The {name} of a draw's model is {fixed(figure.optimism)} higher on its own rows than on "
        f"all, on average. So {fixed(figure.apparent)} is corrected to {fixed(figure.corrected)}."
    )
    return Chart(
        f"{_LABELS[key]} of the draws' models", name, "draws", series, note=note, is_detail=True
    )


SECTIONS = [
    Section(
        "cv",
        EVALUATION,
        _folds_data,
        _folds_table,
        _folds_chart,
        "Folds",
        lambda analysis: analysis.spec.cv,
        for_sets=True,
    ),
    Section(
        "bootstrap",
        EVALUATION,
        _bootstrap_data,
        _bootstrap_table,
        _bootstrap_chart,
        "Bootstrap",
        lambda analysis: analysis.spec.wants_bootstrap,
        for_sets=True,
    ),
]
