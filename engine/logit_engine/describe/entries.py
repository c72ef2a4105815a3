"""Each variable's lines of the table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from typing import TYPE_CHECKING

import numpy as np

from logit_engine.describe import balance
from logit_engine.describe.cohort import Cohort
from logit_engine.describe.numbers import spreads_of
from logit_engine.prepare.levels import learn_levels
from logit_engine.prepare.variables import BLANK_LEVEL
from logit_engine.rows.roles import Role
from logit_engine.rows.subset import Rows
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.table.columns import Levels
from logit_engine.table.negation import affirmed, are_yes_and_no

if TYPE_CHECKING:
    from logit_engine.describe.tests import GroupTest

MOST_LEVELS = 60
_FEWEST_MEASURED = 10  # a number with fewer values is counted
_MOST_SKEW = 1.0  # for a mean
_BATCH_CELLS = 2**17


@record
class Entry:
    """Its arrays end with the table's columns: overall, then each group."""

    name: str
    form: str  # mean, median or counts
    figures: Floats  # a number's FIGURES, or each level's count
    missing: Floats
    smd: float
    test: "GroupTest | None"
    levels: tuple[str, ...] = ()
    shares: Floats = field(default_factory=lambda: np.empty((0, 0)))  # of the rows with a value

    @property
    def yes(self) -> int | None:
        """The level that says it all, if the other is its absence."""
        if len(levels := self.levels) != 2:
            return None
        if set(levels) == {"0", "1"}:
            return levels.index("1")
        if BLANK_LEVEL in levels:
            return 1 - levels.index(BLANK_LEVEL)
        return levels.index(affirmed(*levels) or "") if are_yes_and_no(*levels) else None


def levels_in(rows: Rows, role: Role, spec: Spec) -> Levels:
    """Merged, lumped and in order as for the model, but of these rows. `spec` has exact names."""
    column = rows.table.columns[role.name]
    own = column.levels.take(rows.positions)
    if role.is_tick_box:
        return Levels(own.codes + 1, (BLANK_LEVEL, *own.names))
    weights = np.bincount(own.codes + 1, rows.counts, len(own.names) + 1)[1:].astype(float)
    if role.name not in dict(spec.lump) and np.count_nonzero(weights) > MOST_LEVELS:
        spec = spec.mended({"lump": {role.name: MOST_LEVELS - 1}, "reference": None})
    category = learn_levels(
        role.name, own.names, weights, spec, order=column.order or column.declared
    )
    return Levels(category.codes(category.read(column), rows.positions), category.levels)


def counted_entry(name: str, levels: Levels, cohort: Cohort, tested: bool) -> Entry:
    places, size = levels.codes + 1, len(levels.names) + 1
    counts, weighted = (cohort.tally(places, size, w) for w in (cohort.subjects, cohort.weights))
    with np.errstate(invalid="ignore"):
        shares = weighted[1:] / weighted[1:].sum(axis=0)
    test = None
    if tested:
        from logit_engine.describe.tests import of_levels

        test = of_levels(levels.codes[places > 0], cohort.only(places > 0))
    smd = balance.of_shares(shares[:, 1:])
    return Entry(name, "counts", counts[1:], counts[0], smd, test, levels.names, shares)


def entries_of(
    roles: Sequence[Role], cohort: Cohort, forms: Mapping[str, str], spec: Spec, tested: bool
) -> Iterator[Entry]:
    """`forms` has those that the user chose."""
    step = max(_BATCH_CELLS // len(cohort.rows), 1)
    for start in range(0, len(roles), step):
        batch = roles[start : start + step]
        numbers = [r.name for r in batch if not r.categorical and forms.get(r.name) != "counts"]
        measured = {each.name: each for each in _measured(numbers, cohort, forms, tested)}
        for done, role in enumerate(batch, start):
            if role.name in measured:
                yield measured[role.name]
            else:
                report("Describing the rows", done, len(roles))
                yield counted_entry(role.name, levels_in(cohort.rows, role, spec), cohort, tested)
        report("Describing the rows", start + len(batch), len(roles))


def _measured(
    names: list[str], cohort: Cohort, forms: Mapping[str, str], tested: bool
) -> Iterator[Entry]:
    """Without the numbers that are better counted."""
    if not names:
        return
    columns, positions = cohort.rows.table.columns, cohort.rows.positions
    values = np.array([columns[name].numbers for name in names]).take(positions, axis=1)
    found = spreads_of(values, cohort)
    smds = balance.of_means(found.figures[:, 0, 1:], found.figures[:, 1, 1:]).tolist()
    # In a handful of rows even a measurement has few values.
    most = np.minimum(_FEWEST_MEASURED - 1, (cohort.sizes[0] - found.missing[:, 0]) / 2)
    are_few, are_skewed = found.distinct <= most, np.abs(found.skewness) > _MOST_SKEW
    for at, name in enumerate(names):
        if are_few[at] and name not in forms:
            continue
        form, test = forms.get(name) or ("median" if are_skewed[at] else "mean"), None
        if tested:
            from logit_engine.describe.tests import of_numbers

            report("Testing the groups")
            known = ~np.isnan(values[at])
            test = of_numbers(values[at, known], cohort.only(known), form == "median")
        yield Entry(name, form, found.figures[at], found.missing[at], smds[at], test)
