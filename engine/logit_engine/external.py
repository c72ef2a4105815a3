"""A saved model, judged on new rows that have the outcome: `validate`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any, cast

import numpy as np

from logit_engine.evaluate.calibration import Calibration, calibrations_of
from logit_engine.evaluate.decision import Benefit, decision_curve
from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.inference import Inference
from logit_engine.results.judging import calibration, curves, decision, evaluation
from logit_engine.results.judging.drift import drift_data, drift_listing
from logit_engine.results.parts import Chart, Forest, Listing
from logit_engine.results.scorecards import score_bands
from logit_engine.results.section import Json, Section
from logit_engine.results.summary import json_ready
from logit_engine.scoring.known_rows import KnownRows
from logit_engine.scoring.new_rows import reading_for, score_table
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.saved.storage import load_model
from logit_engine.scoring.score_bands import ScoreCounts
from logit_engine.scoring.thresholds import with_threshold
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import OPTIONS, Spec
from logit_engine.support.notices import Notice, Refusal, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.outputs import input_paths
from logit_engine.table.read import TableSource, read_verbatim

_ENOUGH_EVENTS = 100  # the usual least for a validation, after Vergouwe and others


def validate(
    model: "Predictor | str | PathLike[str]", source: TableSource, **options: Any
) -> "Validated":
    """Judges a model, or a saved one, on a file or a DataFrame that has the outcome.

    The options are those of `logit-tui predict`: `threshold`, `points`, and how to read the file.
    """
    spec = Spec().but(**options)
    others = [name for name in options if OPTIONS[name].topic is not Topic.READING]
    if others := [name for name in others if name not in ("threshold", "points")]:
        raise Refusal(f"The model is fitted already, so validate takes no {listed(others)}.")
    predictor = model if isinstance(model, Predictor) else _loaded(model)
    if "threshold" in options:
        predictor = with_threshold(predictor, spec.threshold)
    return Validated(predictor.with_points(spec.points) if spec.points else predictor, source, spec)


def _loaded(path: "str | PathLike[str]") -> Predictor:
    return replace(load_model(path), inputs=input_paths([path]))


class Validated:
    """It is `Evaluated` as an analysis is, so the same sections tell of it."""

    twin = None

    def __init__(self, predictor: Predictor, source: TableSource, reading: Spec) -> None:
        if predictor.model.is_conditional:
            raise Refusal(f"{NO_PROBABILITIES} To judge the model on other sets, use fit --test.")
        self.predictor, self.spec, self.titles = predictor, predictor.spec, predictor.titles
        self.outcome, self.threshold = predictor.model.recipe.outcome, predictor.threshold
        self.class_titles = self.titles.each(self.outcome.name, self.outcome.classes)
        self.inputs = (*predictor.inputs, *input_paths([source]))
        reading = reading_for(predictor, reading)
        self.table, cells = read_verbatim(source, reading, predictor.needs)
        self.scored = score_table(predictor, self.table, cells, reading)
        self._known = KnownRows.of(self.scored, self.table)
        self.scores = self.curve_scores = self._known.scores
        self.drift = self.scored.totals.drift(predictor)

    @cached_property
    def calibrations(self) -> list[Calibration]:
        return calibrations_of(self.scores, self._known.units)

    @cached_property
    def decision(self) -> list[Benefit]:
        return decision_curve(self.scores)

    @cached_property
    def score_counts(self) -> ScoreCounts:
        """Of a scorecard."""
        assert self.predictor.scorecard
        scores, points = self.scores, self.scored.added["score"].to_numpy()
        counts = np.eye(2)[scores.y] * scores.row_weights[:, None]
        each = ScoreCounts(self.predictor.scorecard.scale, points[scores.rows] * 1.0, counts)
        return ScoreCounts.joined([each])

    @property
    def row_counts(self) -> dict[str, int]:
        totals = self.scored.totals
        judged = int(np.count_nonzero(np.bincount(self.scores.rows)))
        return {"read": totals.rows, "scored": totals.scored, "judged": judged}

    @property
    def notices(self) -> list[Notice]:
        *told, _auc = self.scored.summary
        return [*self._cautions(), *map(Notice, told)]

    def _cautions(self) -> Iterator[Notice]:
        counts, name = self.row_counts, self.outcome.name
        if unknown := counts["scored"] - counts["judged"]:
            yield Notice(
                f"Left out of the evaluation: {counted(unknown, 'scored row')} without a known "
                f"{name}, or without a weight or group that the model's design has.",
                Severity(unknown > 0.05 * counts["scored"]),
            )
        if lacking := self._known.lacking:
            yield Notice(
                f"The model's design has {listed(lacking)}, which {self.table.name} lacks. "
                "The evaluation does without.",
                Severity.CAUTION,
            )
        if self.spec.where:
            yield Notice(
                f"The model was fitted on rows where {' and '.join(self.spec.where)}, "
                "and every row here is judged.",
                Severity.CAUTION,
            )
        sizes = np.bincount(self.scores.y, self.scores.weights, self.scores.class_count)
        if sizes.min() < _ENOUGH_EVENTS:
            yield Notice(
                f"{name} = {self.outcome.classes[sizes.argmin()]} has {sizes.min():,.0f} "
                f"{self.scores.noun}, where about {_ENOUGH_EVENTS} are advised for a validation."
            )

    @property
    def _sections(self) -> Iterator[tuple[Section, Inference]]:
        """These ask no more of an analysis than this class has."""
        judged = cast(Inference, self)
        for topic in (evaluation, curves, calibration, decision):
            yield from ((each, judged) for each in topic.SECTIONS if each.when(judged))
        if self.predictor.scorecard:
            yield score_bands.SECTIONS[0], judged

    def listings(self) -> list[Listing]:
        tables = (each.table(judged) for each, judged in self._sections if each.table)
        drift = [drift_listing(self.drift, self.titles, "Here")] if self.drift else []
        return [*filter(None, tables), *drift]

    def charts(self) -> list[Chart | Forest]:
        return [
            *filter(None, (each.chart(judged) for each, judged in self._sections if each.chart))
        ]

    def to_dict(self) -> Json:
        """What `logit-tui predict --json` prints."""
        outcome = self.outcome
        data = {
            "target": outcome.name,
            "family": outcome.family,
            "event": outcome.event,
            "classes": outcome.classes,
            "rows": self.row_counts,
            **{each.name: each.data(judged) for each, judged in self._sections if each.data},
            **(drift_data(self.drift) if self.drift else {}),
            "notices": [notice.text for notice in self.notices],
        }
        return {key: json_ready(value) for key, value in data.items()}
