"""The rows that missing values cost, in counts that add across the parts of a table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from logit_engine.prepare.levels import pooled
from logit_engine.prepare.variables import Category
from logit_engine.rows.plan import Plan
from logit_engine.rows.split import Rows, gaps
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import Z_95
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Table


@dataclass(frozen=True)
class LostRows:
    rows: int
    unusable: Counter[str]  # rows without a target or a weight, by that column
    lost: int  # the other rows with a gap
    costs: Counter[str]  # of those, the rows that each predictor lacks
    sole_costs: Counter[str]  # and those that lack nothing else
    classes: Floats  # (lost and kept, the target's levels), weighted

    @classmethod
    def of(cls, table: Table, plan: Plan, rows: Rows) -> "LostRows":
        masks, known = gaps(table, plan), np.ones(table.row_count, bool)
        unusable, costs = Counter[str](), Counter[str]()
        for name in (plan.target, plan.spec.weights):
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
        weights = None if rows.weights is None else rows.weights[known]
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

    def notices(self, spellings: tuple[str, ...], target: Category) -> Iterator[Notice]:
        for name, count in (+self.unusable).items():
            lack = "no" if name == target.name else "zero or no"
            yield Notice(f"{counted(count, 'row')} with {lack} {name} cannot be used.")
        if not self.lost:
            return
        share, worst = self.share, self.costs.most_common(1)[0][0]
        rates, differs = self._event_rates(spellings, target)
        fixes = [Fix("impute", {"missing": "impute"})]
        if regained := self.sole_costs[worst]:
            label = f"leave out {worst}, for {counted(regained, 'row')} more"
            fixes.append(Fix(label, {"drop": (worst,)}))
        severity = Severity.ALARM if share > 0.5 else Severity(share > 0.05 or differs)
        yield Notice(self.told() + rates, severity, tuple(fixes))

    def _event_rates(self, spellings: tuple[str, ...], target: Category) -> tuple[str, bool]:
        sizes, events = self.classes.sum(axis=1), pooled(target, spellings, self.classes.T)[-1]
        if sizes.min() < 10:
            return "", False
        (lost, kept), both = events / sizes, events.sum() / sizes.sum()
        gap, error = abs(lost - kept), (both * (1 - both) * (1 / sizes).sum()) ** 0.5
        differs = bool(gap > max(0.1 * min(both, 1 - both), Z_95 * error))
        verdict = ", so the rows that remain are not typical" * differs
        event = f"{target.name} is {target.levels[-1]}"
        text = f" {event} in {lost:.1%} of those rows and {kept:.1%} of the others{verdict}."
        return text, differs
