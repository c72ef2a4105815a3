"""The scored rows whose outcome is known, under as much of the model's design as their file has."""

from dataclasses import replace

import numpy as np

from logit_engine.design.sampling import Sampling
from logit_engine.evaluate.design_errors import ByUnits
from logit_engine.evaluate.scores import Scores, joined_scores
from logit_engine.rows.study import Study
from logit_engine.rows.subset import Rows
from logit_engine.rows.units import UnitCensus, Units
from logit_engine.scoring.new_rows import Scored
from logit_engine.spec.options import NO_GROUP, Spec
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_engine.table.columns import Table
from logit_engine.table.known import namesakes


@record
class KnownRows:
    scores: Scores
    units: ByUnits | None
    lacking: list[str]  # columns of the model's design that the file does not have

    @classmethod
    def of(cls, scored: Scored, table: Table) -> "KnownRows":
        spec, scores = scored.predictor.spec, _known_scores(scored, table)
        wanted = [name for name in (spec.group, spec.strata) if name and name != NO_GROUP]
        labels = namesakes(wanted, table)
        lacking = [name for name in wanted if name not in labels]
        lacking += [spec.weights] if spec.weights and scores.weights is None else []
        for column in labels.values():
            scores = _only(scores, np.flatnonzero(column.levels.codes[scores.rows] >= 0))
        if not len(scores.y):
            raise Refusal(_none_known(scored, table, list(labels)))
        group, strata = (name if name in labels else None for name in (spec.group, spec.strata))
        is_survey = bool(strata) or (spec.weight_kind == "sampling" and scores.weights is not None)
        study = Study(group, strata, is_survey=is_survey)
        scores, units = _under(study, spec, scores, replace(table, columns=labels))
        return cls(units.given_to(scores) if units else scores, units, lacking)


def _known_scores(scored: Scored, table: Table) -> Scores:
    predictor = scored.predictor
    outcome = predictor.model.recipe.outcome
    if not scored.totals.known:
        needs = predictor.deriver.needs([outcome.name, *filter(None, [predictor.spec.trials])])
        absent = [name for name in needs if name not in namesakes(needs, table)] or needs
        raise Refusal(
            f"{table.name} lacks {listed(absent)}, so there is no outcome to judge the model by. "
            "Add it, or only score the rows, or see how they have shifted with predict --drift."
        )
    scores = joined_scores(scored.totals.known)
    if not outcome.trials:
        return scores
    # A row's events and its others become neighbours, as they are in a fit.
    order = np.argsort(scores.rows, kind="stable")
    return replace(_only(scores, order[scores.row_weights[order] > 0]), noun="trials")


def _only(scores: Scores, picks: Ints) -> Scores:
    weights = None if scores.weights is None else scores.weights[picks]
    probabilities, y, rows = scores.probabilities[:, picks], scores.y[picks], scores.rows[picks]
    return replace(scores, probabilities=probabilities, y=y, weights=weights, rows=rows)


def _none_known(scored: Scored, table: Table, labels: list[str]) -> str:
    outcome = scored.predictor.model.recipe.outcome
    if not scored.totals.scored:
        return " ".join([f"No row of {table.name} can be scored.", *scored.summary[1:]])
    known = "count" if outcome.trials else f"class ({listed(outcome.category.spellings, 6, 'or')})"
    besides = f" and a value of {listed(labels)}" if labels else ""
    return f"No scored row of {table.name} has a known {known} of {outcome.name}{besides}."


def _under(study: Study, spec: Spec, scores: Scores, table: Table) -> tuple[Scores, ByUnits | None]:
    rows = Rows(table, scores.rows)
    if not study.has_units:
        is_by_row = spec.trials and spec.se != "model"
        return scores, ByUnits.of(scores, rows, Sampling(is_corrected=False)) if is_by_row else None
    if study.is_survey and scores.weights is not None:
        weights = scores.weights / scores.weights.mean()
        scores = replace(scores, weights=weights, noun="weighted rows")
    units = Units(study, UnitCensus.of(table, table, study, None))
    return scores, ByUnits.of(scores, units.placed(rows), units.sampling)
