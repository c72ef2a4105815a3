"""The second pass: what the training rows of all parts hold, and which rows are lost."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from logit_engine.distributed.job import Job, Picked, PlacedPart, pick
from logit_engine.distributed.passes import Passes
from logit_engine.distributed.quantiles import exact_quantiles
from logit_engine.rows.lost import LostRows
from logit_engine.rows.split import Rows
from logit_engine.rows.summary import Moments, TableSummary, Tally
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice
from logit_engine.table.columns import Table

SAMPLE_ROWS = 50_000


@dataclass(frozen=True)
class _PartSurvey:
    file: str
    train: int
    test: int
    class_weights: Floats
    least_weight: float
    tallies: dict[str, Floats]
    moments: dict[str, Moments]
    losses: LostRows
    notices: list[Notice]
    sample: Picked


class PartsSummary:
    """Exact, but for a median that is not used to fill gaps. That one is the sample's."""

    def __init__(self, passes: Passes, outline: Table) -> None:
        self._passes, self._outline = passes, outline
        plan = passes.job.plan
        self.classes = outline.columns[plan.target].levels.names
        self.row_count = self.test_count = 0
        self.class_weights: Floats = np.zeros(len(self.classes))
        self.notices: dict[Notice, list[str]] = defaultdict(list)
        self._tallies: dict[str, Floats] = {}
        self._moments: dict[str, Moments] = {}
        self._medians: dict[str, list[float]] = {}
        self._least_weight = 1.0
        self._lock = threading.Lock()
        samples, losses = [], []
        work = partial(_survey_part, SAMPLE_ROWS / outline.row_count)
        for part in passes.over_tables("counting levels", work):
            self._add(part)
            samples.append(part.sample)
            losses.append(part.losses)
        self.losses = reduce(LostRows.plus, losses)
        self.sample = passes.job.gathered(outline.name, samples)
        weights = self.sample.columns[plan.spec.weights].numbers if plan.spec.weights else None
        self.sample_rows = Rows(np.arange(self.sample.row_count), np.arange(0), weights)
        if plan.spec.missing == "impute":
            self._medians = self._exact(list(passes.job.numeric), [0.5], np.nan)

    def _add(self, part: _PartSurvey) -> None:
        self.row_count += part.train
        self.test_count += part.test
        self.class_weights += part.class_weights
        self._least_weight = min(self._least_weight, part.least_weight)
        for name, counts in part.tallies.items():
            self._tallies[name] = self._tallies.get(name, 0) + counts
        for notice in part.notices:
            self.notices[notice].append(part.file)
        self._add_moments(part.moments)

    def _add_moments(self, found: dict[str, Moments]) -> None:
        for name, moments in found.items():
            self._moments[name] = self._moments.get(name, Moments(0, 0, 0, 0, 0)).plus(moments)

    def tally(self, name: str) -> Tally:
        return Tally(self._outline.columns[name].levels.names, self._tallies[name])

    def moments(self, name: str) -> Moments:
        with self._lock:
            if not self._moments:
                for found in list(self._passes.over_tables("finding ranges", _moments)):
                    self._add_moments(found)
        return self._moments[name]

    def quantiles(self, name: str, shares: list[float], fill: float = np.nan) -> list[float]:
        if shares != [0.5] or not np.isnan(fill):
            return self._exact([name], shares, fill)[name]
        rows = self.sample_rows
        rough = TableSummary(self.sample, self._passes.job.plan.target, rows.train, rows.weights)
        return self._medians.get(name) or rough.quantiles(name, shares)

    def _exact(self, names: list[str], shares: list[float], fill: float) -> dict[str, list[float]]:
        samples = {name: self.sample.columns[name].numbers for name in names}
        with self._lock:
            return exact_quantiles(self._passes, samples, shares, fill, self._least_weight)


def _survey_part(
    share: float, job: Job, placed: PlacedPart, table: Table, rows: Rows
) -> _PartSurvey:
    plan, train = job.plan, rows.train
    summary = TableSummary(table, plan.target, train, rows.weights)
    size = min(int(np.ceil(share * table.row_count)), len(train))
    random = np.random.default_rng([plan.spec.seed, placed.position, 2])
    return _PartSurvey(
        table.name,
        len(train),
        len(rows.test),
        summary.class_weights,
        1.0 if rows.weights is None else float(rows.weights[train].min(initial=1)),
        {
            role.name: summary.tally(role.name).counts
            for role in plan.predictors
            if role.categorical
        },
        {} if plan.spec.scale == "none" else _moments(job, placed, table, rows),
        LostRows.of(table, plan, rows),
        [notice for column in table.columns.values() for notice in column.notices],
        pick(table, np.sort(random.choice(train, size, replace=False))),
    )


def _moments(job: Job, placed: PlacedPart, table: Table, rows: Rows) -> dict[str, Moments]:
    summary = TableSummary(table, job.plan.target, rows.train, rows.weights)
    return {name: summary.moments(name) for name in job.numeric}
