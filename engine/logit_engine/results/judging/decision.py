"""The decision curve, and what the model is worth at the threshold."""

from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.evaluate.decision import Benefit, check_two_classes
from logit_engine.evaluate.evaluated import Evaluated
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.smooth import histogram
from logit_engine.results.judging.curves import Curve, marked
from logit_engine.results.judging.evaluation import judged_rows
from logit_engine.results.numbers import fixed
from logit_engine.results.parts import Cell, Chart, Col, Columns, Listing, Mark, Series, tabulated
from logit_engine.results.section import EVALUATION, Section
from logit_engine.support.rounding import round_step

READING = "The model is of use where it is above both other lines."
_MEANING = (
    "Net benefit is the events caught for each row, less the false alarms times the threshold's "
    "odds. Treating no one gives 0."
)


def _reach(roc: Roc) -> float:
    """Above the highest risks nothing is flagged, and all curves but one lie at zero."""
    return min(round_step(max(float(histogram(roc).edges[-1]), 1e-4), 1), 1.0)


def decision_chart(judged: Evaluated) -> Chart:
    check_two_classes(scores := judged.curve_scores)
    roc, reach = scores.roc, _reach(scores.roc)
    thresholds = np.linspace(0, reach, 100, endpoint=False)
    benefits = [Benefit.of(roc, threshold) for threshold in thresholds.tolist()]
    series = [
        Series(thresholds, np.array([each.net_benefit for each in benefits]), "model"),
        Series(thresholds, np.array([each.treat_all for each in benefits]), "treat all"),
        Series((0, reach), (0, 0), "none", "guide"),
    ]
    most = benefits[0].treat_all or 1
    limits = (0.0, reach), (-0.2 * most, 1.05 * most)
    note = f"{READING} {_MEANING}"
    return Chart("Decision curve", "threshold", "net benefit", series, *limits, note=note)


def read_benefit(roc: Roc, threshold: float) -> str:
    found = Benefit.of(roc, threshold)
    rival, name = max((found.treat_all, "treating all"), (0, "treating none"))
    gain = fixed(100 * abs(found.net_benefit - rival), 1)
    verdict = f"{gain} events in 100 rows {'more' if found.net_benefit > rival else 'fewer'} than"
    if found.net_benefit == rival:
        verdict = "the same as"
    return f"Net benefit {fixed(found.net_benefit)}: {verdict} {name}."


def _table(judged: Evaluated) -> Listing:
    scores = judged.curve_scores
    step = _reach(scores.roc) / 10
    usual = {round(step * share, 10) for share in (0.5, *range(1, 10))}
    thresholds = sorted((usual | {judged.threshold or 0}) - {1})

    def cell(name: str, decimals: int, found: Benefit) -> Cell:
        return fixed(getattr(found, name), decimals), "strong" * (
            found.threshold == judged.threshold
        )

    decimals = 3 + (step < 0.01)
    columns: Columns[Benefit] = [
        (Col("threshold"), partial(cell, "threshold", decimals)),
        (Col("model"), partial(cell, "net_benefit", decimals)),
        (Col("treat all"), partial(cell, "treat_all", decimals)),
    ]
    benefits = [Benefit.of(scores.roc, threshold) for threshold in thresholds]
    listing = tabulated(f"Net benefit · {judged_rows(scores)}", columns, benefits, _MEANING)
    return replace(listing, is_detail=True)


DECISION = Curve("Decision", decision_chart, lambda _, threshold: Mark(threshold))
SECTIONS = [
    Section(
        "decision",
        EVALUATION,
        lambda judged: judged.decision,
        _table,
        partial(marked, DECISION),
        when=lambda judged: len(judged.outcome.classes) == 2,
        reported="always",
    )
]
