"""Findings about the rows that missing values cost."""

from collections.abc import Iterator

from logit_engine.prepare.levels import pooled
from logit_engine.prepare.variables import Category
from logit_engine.rows.usable import LostRows
from logit_engine.support.distributions import Z_95
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted


def missing_values(
    lost_rows: LostRows, spellings: tuple[str, ...], target: Category
) -> Iterator[Notice]:
    for name, count in (+lost_rows.unusable).items():
        lack = "no" if name == target.name else "zero or no"
        yield Notice(f"{counted(count, 'row')} with {lack} {name} cannot be used.")
    if not lost_rows.lost:
        return
    share, worst = lost_rows.share, lost_rows.costs.most_common(1)[0][0]
    rates, differs = _event_rates(lost_rows, spellings, target)
    fixes = [Fix("impute", {"missing": "impute"})]
    if regained := lost_rows.sole_costs[worst]:
        label = f"leave out {worst}, for {counted(regained, 'row')} more"
        fixes.append(Fix(label, {"drop": (worst,)}))
    severity = Severity.ALARM if share > 0.5 else Severity(share > 0.05 or differs)
    yield Notice(lost_rows.told() + rates, severity, tuple(fixes))


def _event_rates(
    lost_rows: LostRows, spellings: tuple[str, ...], target: Category
) -> tuple[str, bool]:
    sizes, events = (
        lost_rows.classes.sum(axis=1),
        pooled(target, spellings, lost_rows.classes.T)[-1],
    )
    if sizes.min() < 10:
        return "", False
    (lost, kept), both = events / sizes, events.sum() / sizes.sum()
    gap, error = abs(lost - kept), (both * (1 - both) * (1 / sizes).sum()) ** 0.5
    differs = bool(gap > max(0.1 * min(both, 1 - both), Z_95 * error))
    verdict = ", so the rows that remain are not typical" * differs
    event = f"{target.name} is {target.levels[-1]}"
    text = f" {event} in {lost:.1%} of those rows and {kept:.1%} of the others{verdict}."
    return text, differs
