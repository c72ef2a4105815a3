"""The training rows as a table of their own, with a row for each value that may be drawn."""

from dataclasses import replace

import numpy as np

from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Values, Variable
from logit_engine.rows.kept import kept_rows
from logit_engine.rows.subset import Rows
from logit_engine.spec.fixes import FILL_ONCE
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record
from logit_engine.table.columns import MISSING, Table

MOST_WRITTEN_OUT = 2_000_000


@record
class Subjects:
    """Each array has an entry for each row of `table`, which holds no test row."""

    rows: Rows  # what is fitted. Events out of trials are two of these for one subject
    classes: Ints  # of the outcome; all 0 for events out of trials
    copies: Floats | None  # how many subjects a row stands for
    importance: Floats | None  # sampling weights
    groups: Ints | None  # from 0, with none left out
    context: tuple[Floats, ...]  # what else the study tells of a row

    @property
    def table(self) -> Table:
        return self.rows.table

    @property
    def weights(self) -> Floats:
        own = self.importance if self.copies is None else self.copies
        return np.ones(len(self.classes)) if own is None else own

    def resampled(self, generator: "np.random.Generator") -> Floats:
        """The Bayesian bootstrap: an estimate under these weights is a draw from its posterior."""
        if self.groups is not None:
            drawn = generator.standard_exponential(self.groups.max() + 1)[self.groups]
        elif self.copies is not None:
            drawn = generator.standard_gamma(self.copies) / self.copies
        else:
            drawn = generator.standard_exponential(len(self.classes))
        drawn = np.maximum(drawn, 1e-9) * self.weights
        return np.asarray(drawn * (self.weights.sum() / drawn.sum()))

    def among_peers(self, values: Floats, known: Mask) -> Floats:
        """The mean of the group's other known values, drawn to the mean of all where few."""
        assert self.groups is not None
        weights = self.weights * known
        own = np.where(known, values - np.average(values[known], weights=weights[known]), 0)
        one = np.minimum(weights, 1) if self.importance is None else weights
        sums = np.bincount(self.groups, own * weights)[self.groups] - own * one
        return np.asarray(sums / (np.bincount(self.groups, weights)[self.groups] - one + 1))


def subjects_of(rows: Rows, recipe: Recipe, are_sampled: bool = False) -> Subjects:
    """`are_sampled` tells sampling weights from counts."""
    y = recipe.outcome.classes_of(rows)
    is_first = np.append(True, np.diff(rows.positions) != 0)
    if rows.classes is not None or not is_first.all():
        return _of_trials(rows, y, is_first)
    if rows.counts is not None and not are_sampled:
        pieces = _pieces(rows.counts, have_gaps(rows, recipe))
        picks = np.repeat(np.arange(len(rows)), pieces)
        rows, y = replace(rows, counts=rows.counts / pieces)[picks], y[picks]
    own = replace(rows, table=kept_rows(rows.table, rows.positions), positions=np.arange(len(rows)))
    copies, importance, context = rows.counts, None, [] if rows.offsets is None else [rows.offsets]
    if are_sampled and rows.counts is not None:
        copies, importance = None, rows.counts / rows.counts.mean()
        context.append(np.log(importance))
    subjects = Subjects(own, y, copies, importance, _numbered(rows.groups), tuple(context))
    return _with_peers(subjects, [y == level for level in range(1, y.max() + 1)])


def _of_trials(rows: Rows, y: Ints, is_first: Mask) -> Subjects:
    """The trials of a row share its values, so their log odds stand for the outcome."""
    assert rows.counts is not None
    places, firsts = np.cumsum(is_first) - 1, rows[is_first]
    events, others = (np.bincount(places, rows.counts * (y == level)) + 0.5 for level in (1, 0))
    odds = np.log(events / others)
    context = (odds, np.log(events + others), *([] if firsts.offsets is None else [firsts.offsets]))
    own = replace(rows, table=kept_rows(rows.table, firsts.positions), positions=places)
    classes = np.zeros(len(firsts), np.int32)
    subjects = Subjects(own, classes, None, None, _numbered(firsts.groups), context)
    return _with_peers(subjects, [odds])


def _with_peers(subjects: Subjects, outcomes: list[Floats] | list[Mask]) -> Subjects:
    if subjects.groups is None:
        return subjects
    known = np.ones(len(subjects.classes), bool)
    means = (subjects.among_peers(each.astype(float), known) for each in outcomes)
    return replace(subjects, context=(*subjects.context, *means))


def _numbered(groups: Ints | None) -> Ints | None:
    return None if groups is None else np.unique(groups, return_inverse=True)[1]


def have_gaps(rows: Rows, recipe: Recipe) -> Mask:
    found = np.zeros(len(rows), bool)
    inputs = recipe.read(rows.table)
    for name, variable in recipe.variables.items():
        found |= is_gap(variable, inputs[name].take(rows.positions))
    return found


def is_gap(variable: Variable, values: Values) -> Mask:
    """The blank of a tick box is none: it is a level of its own."""
    if not isinstance(variable, Category):
        return np.asarray(np.isnan(values))
    return np.asarray(values < (0 if variable.blank_level < 0 else MISSING))


def _pieces(counts: Floats, incomplete: Mask) -> Ints:
    """Each of the subjects that a row counts needs a draw of its own."""
    pieces = np.where(incomplete, np.ceil(counts), 1)
    if (added := pieces.sum() - len(pieces)) > MOST_WRITTEN_OUT:
        raise Refusal(
            f"The rows with gaps count {added + incomplete.sum():,.0f} subjects, and --missing "
            f"multiple draws for {MOST_WRITTEN_OUT:,} at most. Use --missing drop or impute.",
            Fix("drop rows with gaps", {"missing": None, "imputations": None}),
            FILL_ONCE,
        )
    return pieces.astype(np.intp)
