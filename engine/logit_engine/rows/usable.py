"""The rows that have all that the model needs, and what the others cost."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from logit_engine.expressions.quoting import quoted_name
from logit_engine.rows.kept import file_rows
from logit_engine.rows.plan import Plan, Role
from logit_engine.rows.subset import Rows, Split
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.threads import for_columns
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Kind, Table


def usable_split(table: Table, plan: Plan, is_test: Mask) -> Split:
    lost = np.zeros(table.row_count, bool)
    for mask in _gaps(table, plan).values():
        lost |= mask
    weights = _weights(table, plan)
    sides = np.flatnonzero(~(lost | is_test)), np.flatnonzero(is_test & ~lost)
    return Split(*(Rows(table, own, None if weights is None else weights[own]) for own in sides))


def _gaps(table: Table, plan: Plan) -> dict[str, Mask]:
    """For each column that costs rows, where it does."""
    found: dict[str, Mask | None] = {plan.target: table.columns[plan.target].missing}
    if plan.weights:
        found[plan.weights] = ~(table.columns[plan.weights].numbers > 0)

    def gaps_in(role: Role) -> Mask | None:
        column = table.columns[role.name]
        if role.is_tick_box:
            return None
        as_it_is = role.categorical or column.kind is Kind.NUMBER
        return column.missing if as_it_is else np.isnan(column.numbers)

    roles = () if plan.fills_gaps else plan.predictors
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


@dataclass(frozen=True)
class LostRows:
    """What missing values cost, in counts that add across the parts of a table."""

    rows: int
    unusable: Counter[str]  # rows without a target or a weight, by that column
    lost: int  # the other rows with a gap
    costs: Counter[str]  # of those, the rows that each predictor lacks
    sole_costs: Counter[str]  # and those that lack nothing else
    classes: Floats  # (lost and kept, the target's levels), weighted

    @classmethod
    def of(cls, table: Table, plan: Plan) -> "LostRows":
        masks, known = _gaps(table, plan), np.ones(table.row_count, bool)
        unusable, costs = Counter[str](), Counter[str]()
        for name in (plan.target, plan.weights):
            if name in masks:
                unusable[name] = int(np.count_nonzero(masks[name]))
                known &= ~masks.pop(name)
        lacking = np.zeros(len(known), np.int16)
        for name, mask in masks.items():
            costs[name] = int(np.count_nonzero(mask & known))
            lacking += mask
        lost, alone = known & (lacking > 0), known & (lacking == 1)
        sole_costs = Counter({n: int(np.count_nonzero(mask & alone)) for n, mask in masks.items()})
        levels = table.columns[plan.target].levels
        cells = (levels.codes + np.int32(len(levels.names)) * ~lost)[known]
        weights = table.columns[plan.weights].numbers[known] if plan.weights else None
        classes = np.bincount(cells, weights, 2 * len(levels.names)).astype(float).reshape(2, -1)
        return cls(len(known), unusable, int(np.count_nonzero(lost)), costs, sole_costs, classes)

    def plus(self, other: "LostRows") -> "LostRows":
        return LostRows(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    @property
    def share(self) -> float:
        return self.lost / self.rows

    def told(self) -> str:
        percent = f"{self.share:.0%}" if self.share > 0.005 else "under 1%"
        costs = listed((f"{name} lacks {n:,}" for name, n in (+self.costs).most_common()), 4)
        return f"Missing values cost {counted(self.lost, 'row')} ({percent}): {costs}."
