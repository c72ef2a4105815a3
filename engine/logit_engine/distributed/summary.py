"""The second pass: what the training rows of all parts hold, and which rows are lost."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from logit_engine.distributed.job import Job, Picked, PlacedPart
from logit_engine.distributed.passes import Passes
from logit_engine.distributed.quantiles import exact_quantiles
from logit_engine.rows.slices import Slices, fine_edges
from logit_engine.rows.subset import TRIAL_CLASSES, Rows, Split
from logit_engine.rows.summary import HeldSummary, Moments, Tally
from logit_engine.rows.usable import LostRows
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice
from logit_engine.support.records import record
from logit_engine.table.columns import Table

SAMPLE_ROWS = 50_000


@record
class _PartSummary:
    file: str
    train: int
    test: int
    class_weights: Floats
    least_weight: float
    tallies: dict[str, Floats]
    moments: dict[str, Moments]
    lost: LostRows
    notices: list[Notice]
    sample: Picked
    sample_roles: Picked  # the arrays of its Rows


class PartsSummary:
    """Exact, but for a median that fills no gaps and the edges of fine slices: the sample's."""

    def __init__(self, passes: Passes, outline: Table) -> None:
        self._passes, self._outline = passes, outline
        plan = passes.job.plan
        self.classes = (
            TRIAL_CLASSES if plan.study.trials else outline.columns[plan.target].levels.names
        )
        self.row_count = self.test_count = 0
        self.class_weights: Floats = np.zeros(len(self.classes))
        self.notices: dict[Notice, list[str]] = defaultdict(list)
        self._tallies: dict[str, Floats] = {}
        self._medians: dict[str, list[float]] = {}
        self._slices: dict[tuple[str, tuple[float, ...] | None], Slices] = {}
        self._least_weight = 1.0
        self._lock = threading.Lock()
        samples, roles, lost, moments = [], [], [], []
        work = partial(_summarise_part, SAMPLE_ROWS / outline.row_count)
        for part in passes.over_tables("counting levels", work):
            self._add(part)
            samples.append(part.sample)
            roles.append(part.sample_roles)
            moments.append(part.moments)
            lost.append(part.lost)
        self._moments = _added(moments)
        self.lost = reduce(LostRows.plus, lost)
        table = passes.job.gathered(outline.name, samples)
        arrays = {name: np.concatenate([own[name] for own in roles]) for name in roles[0]}
        self.sample = Rows(table, np.arange(table.row_count), **arrays)
        if plan.fills_gaps:
            self._medians = self._exact(list(passes.job.numeric), [0.5], np.nan)

    def _add(self, part: _PartSummary) -> None:
        self.row_count += part.train
        self.test_count += part.test
        self.class_weights += part.class_weights
        self._least_weight = min(self._least_weight, part.least_weight)
        for name, counts in part.tallies.items():
            self._tallies[name] = self._tallies.get(name, 0) + counts
        for notice in part.notices:
            self.notices[notice].append(part.file)

    def tally(self, name: str) -> Tally:
        return Tally(self._outline.columns[name].levels.names, self._tallies[name])

    def moments(self, name: str) -> Moments:
        with self._lock:
            if not self._moments:
                self._moments = _added(list(self._passes.over_tables("finding ranges", _moments)))
        return self._moments[name]

    def expect(self, names: Sequence[str]) -> None:
        """One pass over the parts has summed up all columns."""

    def quantiles(self, name: str, shares: list[float], fill: float = np.nan) -> list[float]:
        if shares != [0.5] or not np.isnan(fill):
            return self._exact([name], shares, fill)[name]
        rough = HeldSummary(self.sample, self._passes.job.plan.target)
        return self._medians.get(name) or rough.quantiles(name, shares)

    def slices(self, name: str, cuts: tuple[float, ...] | None = None) -> Slices:
        with self._lock:
            if (name, None) not in self._slices:
                edges = {own: fine_edges(self.sample, own) for own in self._passes.job.numeric}
                self._slices |= {(own, None): each for own, each in self._sliced(edges).items()}
            if cuts is not None and (name, cuts) not in self._slices:
                joined = self._slices[name, None].joined(cuts)
                self._slices[name, cuts] = joined or self._sliced({name: np.array(cuts)})[name]
            return self._slices[name, cuts]

    def _sliced(self, edges: dict[str, Floats]) -> dict[str, Slices]:
        parts = list(self._passes.over_tables("counting for bins", partial(_slices, edges)))
        return {name: reduce(Slices.plus, (part[name] for part in parts)) for name in edges}

    def _exact(self, names: list[str], shares: list[float], fill: float) -> dict[str, list[float]]:
        samples = {name: self.sample.table.columns[name].numbers for name in names}
        with self._lock:
            return exact_quantiles(self._passes, samples, shares, fill, self._least_weight)


def _summarise_part(share: float, job: Job, placed: PlacedPart, split: Split) -> _PartSummary:
    plan, train, table = job.plan, split.train, split.train.table
    summary = HeldSummary(train, plan.target)
    size = min(int(np.ceil(share * table.row_count)), len(train))
    random = np.random.default_rng([job.rule.seed, placed.position, 2])
    sample, counts = (
        train[np.sort(random.choice(len(train), size, replace=False))],
        train.for_quantiles().counts,
    )
    lost = LostRows.of(table, plan)
    return _PartSummary(
        table.name,
        len(train),
        len(split.test),
        summary.class_weights,
        1.0 if counts is None else float(counts.min(initial=1)),
        {
            role.name: summary.tally(role.name).counts
            for role in plan.predictors
            if role.categorical
        },
        _moments(job, placed, split) if plan.scales else {},
        replace(lost, tested=lost) if placed.part.row_count is None else lost,
        [notice for column in table.columns.values() for notice in column.notices],
        job.pick(table, sample.positions),
        sample.roles,
    )


def _added(parts: list[dict[str, Moments]]) -> dict[str, Moments]:
    return {name: reduce(Moments.plus, (part[name] for part in parts)) for name in parts[0]}


def _moments(job: Job, placed: PlacedPart, split: Split) -> dict[str, Moments]:
    summary = HeldSummary(split.train, job.plan.target)
    return {name: summary.moments(name) for name in job.numeric}


def _slices(
    edges: dict[str, Floats], job: Job, placed: PlacedPart, split: Split
) -> dict[str, Slices]:
    summary = HeldSummary(split.train, job.plan.target)
    return {name: summary.sliced(name, own) for name, own in edges.items()}
