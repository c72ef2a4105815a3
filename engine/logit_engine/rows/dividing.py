"""A table's usable rows on the two sides of a split, as its design has them divided."""

import numpy as np

from logit_engine.rows.plan import Plan
from logit_engine.rows.sides import divided, held_counts, held_groups
from logit_engine.rows.split import SplitRule
from logit_engine.rows.subset import Split
from logit_engine.rows.units import Units
from logit_engine.rows.usable import lost_rows, rows_at, usable_rows
from logit_engine.support.arrays import Mask
from logit_engine.table.columns import Table


def usable_split(
    table: Table,
    plan: Plan,
    units: Units | None,
    rule: SplitRule,
    is_test: Mask | None = None,
    part: int | None = None,
) -> Split:
    """`is_test` takes the place of the rule. Which rows are lost has no say in the split."""
    if is_test is None and rule.share and plan.divides_counts:
        every, lost = rows_at(table, plan, None, np.arange(table.row_count)), lost_rows(table, plan)
        sides = divided(every, held_counts(rule, every, every.levels_of(plan.target), part))
        return Split(*(side[~lost[side.positions]] for side in sides))
    rows = usable_rows(table, plan, units)
    if is_test is not None:
        held = is_test[rows.positions]
    elif not rule.share:
        return Split(rows, rows[:0])
    elif units and rows.groups is not None:
        held = held_groups(rule, rows, rows.levels_of(plan.target), units.group_count)[rows.groups]
    else:
        target = table.columns[plan.target].levels
        held = rule.held_out(target, table.row_count, part)[rows.positions]
    return Split(rows[np.flatnonzero(~held)], rows[np.flatnonzero(held)])
