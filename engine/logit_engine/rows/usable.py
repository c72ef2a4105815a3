"""The rows that have all that the model needs, and what the others cost."""

from collections import Counter
from dataclasses import replace
from functools import reduce
from operator import add, sub
from typing import Any

import numpy as np

from logit_engine.expressions.quoting import quoted_name
from logit_engine.rows.kept import file_rows
from logit_engine.rows.plan import Plan
from logit_engine.rows.roles import Role
from logit_engine.rows.subset import Rows
from logit_engine.rows.trials import trial_counts
from logit_engine.rows.units import Units
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record
from logit_engine.support.threads import for_columns
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Kind, Table


def usable_rows(table: Table, plan: Plan, units: Units | None) -> Rows:
    return rows_at(table, plan, units, np.flatnonzero(~lost_rows(table, plan)))


def lost_rows(table: Table, plan: Plan) -> Mask:
    lost = np.zeros(table.row_count, bool)
    for mask in _gaps(table, plan).values():
        lost |= mask
    return lost


def rows_at(table: Table, plan: Plan, units: Units | None, positions: Ints) -> Rows:
    """With all that the design gives a row. One that counts for nothing is left out."""
    study, rows = plan.study, Rows(table, positions)
    if study.trials:
        counts = trial_counts(table, plan.target, study.trials, study.are_shares)[positions]
        classes = np.tile(np.array([1, 0], np.int32), len(positions))
        rows = Rows(table, np.repeat(positions, 2), counts.ravel(), classes=classes)
    elif (weights := _weights(table, plan)) is not None:
        rows = Rows(table, positions, weights[positions])
    if rows.counts is not None:
        rows = rows[rows.counts > 0]
    if study.offset:
        rows = replace(rows, offsets=table.columns[study.offset].numbers[rows.positions])
    return units.placed(rows) if units else rows


def _gaps(table: Table, plan: Plan) -> dict[str, Mask]:
    """For each column that costs rows, where it does."""
    columns, study = table.columns, plan.study
    found: dict[str, Mask | None] = {plan.target: columns[plan.target].missing}
    if study.trials:
        found[plan.target] = np.isnan(columns[plan.target].numbers)
    if counts := plan.weights or study.trials:
        found[counts] = ~(columns[counts].numbers > 0)
    found |= {name: columns[name].levels.codes < 0 for name in study.labels}
    if study.offset:
        found[study.offset] = np.isnan(columns[study.offset].numbers)

    def gaps_in(role: Role) -> Mask | None:
        column = table.columns[role.name]
        if role.is_tick_box or role.binned:
            return None
        as_it_is = role.categorical or column.kind is Kind.NUMBER
        return column.missing if as_it_is else np.isnan(column.numbers)

    roles = [] if plan.fills_gaps else [r for r in plan.predictors if r.name not in found]
    masks = for_columns(gaps_in, roles, table.row_count)
    found.update(zip((role.name for role in roles), masks, strict=True))
    return {name: mask for name, mask in found.items() if mask is not None}


def _weights(table: Table, plan: Plan) -> Floats | None:
    if plan.weights is None:
        return None
    weights = table.columns[plan.weights].numbers
    if (negative := weights < 0).any():
        first = int(negative.argmax())
        raise Refusal(
            f"--weights needs counts, and {plan.weights} holds the negative {weights[first]:g} in "
            f"row {file_rows(table, np.array([first]))[0] + 1:,}. Leave out such rows with "
            "--where, or choose other weights.",
            Fix("leave out such rows", {"where": f"{quoted_name(plan.weights)} >= 0"}),
            Fix.choose("weights"),
        )
    return weights


@record
class LostRows:
    """What missing values cost, in counts that add across the parts of a table."""

    rows: int
    unusable: Counter[str]  # rows that lack the target, the weight or a part of the design
    lost: int  # the other rows with a gap
    costs: Counter[str]  # of those, the rows that each predictor lacks
    classes: Floats  # (lost and kept, the target's levels), weighted
    tested: "LostRows | None" = None  # the part of all that which is in a test file

    @classmethod
    def of(cls, table: Table, plan: Plan) -> "LostRows":
        masks, known = _gaps(table, plan), np.ones(table.row_count, bool)
        unusable, costs = Counter[str](), Counter[str]()
        for name in (plan.target, plan.weights, *plan.study.columns):
            if name in masks:
                unusable[name] = int(np.count_nonzero(masks[name]))
                known &= ~masks.pop(name)
        lost = np.zeros(len(known), bool)
        for name, mask in masks.items():
            costs[name] = int(np.count_nonzero(own := mask & known))
            lost |= own
        rows = rows_at(table, plan, None, np.flatnonzero(known))
        levels = rows.levels_of(plan.target)
        cells = levels.codes + np.int32(len(levels.names)) * ~lost.take(rows.positions)
        # Sampling weights would pass a few rows off as thousands.
        weights = None if plan.study.is_survey else rows.counts
        classes = np.bincount(cells, weights, 2 * len(levels.names)).astype(float).reshape(2, -1)
        return cls(len(known), unusable, int(np.count_nonzero(lost)), costs, classes)

    def plus(self, other: "LostRows") -> "LostRows":
        both = [each.tested for each in (self, other) if each.tested]
        return self._with(other, add, reduce(LostRows.plus, both) if both else None)

    def _with(self, other: "LostRows", sign: Any, tested: "LostRows | None") -> "LostRows":
        counts = (name for name in vars(self) if name != "tested")
        return LostRows(**{n: sign(vars(self)[n], vars(other)[n]) for n in counts}, tested=tested)

    @property
    def trained(self) -> "LostRows":
        """Without a test file's rows."""
        return self._with(self.tested, sub, None) if self.tested else self

    @property
    def share(self) -> float:
        return self.lost / max(self.rows, 1)

    def told(self) -> str:
        """A test file's gaps are not the training file's, so each has its own share."""
        if not self.tested:
            return self._told()
        sides = {"the training file ": self.trained, "the test file ": self.tested}
        return " ".join(own._told(file) for file, own in sides.items() if own.lost)

    def _told(self, file: str = "") -> str:
        percent = f"{self.share:.0%}" if self.share > 0.005 else "under 1%"
        costs = listed((f"{name} lacks {n:,}" for name, n in (+self.costs).most_common()), 4)
        return f"Missing values cost {file}{counted(self.lost, 'row')} ({percent}): {costs}."
