"""Findings about missing values: the rows that they cost, or what took their place."""

from collections.abc import Iterator

from logit_engine.expressions.quoting import quoted_name
from logit_engine.findings.imputed import imputed_values
from logit_engine.findings.phrases import fitted_row, leave_out_if_idle
from logit_engine.findings.pooling import RARE
from logit_engine.prepare.levels import pooled
from logit_engine.prepare.variables import MISSING_LEVEL, Category
from logit_engine.rows.usable import LostRows
from logit_engine.spec.fixes import IMPUTE_MULTIPLY, leave_out
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.distributions import Z_95
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed

_MOST_LEFT_OUT = 3
_MANY = 0.2  # of the rows
_MOST_FOR_MULTIPLE = 20_000  # rows, for it to be the first remedy. Beyond that it takes long


def missing_values(run: Pipeline) -> Iterator[Notice]:
    yield from _lost(run, run.division.lost)
    if run.spec.missing == "multiple":
        yield from imputed_values(run)
    elif run.plan.fills_gaps:
        yield from _filled(run)


def _filled(run: Pipeline) -> Iterator[Notice]:
    total, found = float(run.summary.class_weights.sum()), []
    for name, variable in run.fitted.recipe.variables.items():
        if isinstance(variable, Category):
            if variable.binned:
                continue
            count = run.summary.tally(name).counts[-1].sum() * (MISSING_LEVEL in variable.levels)
            found.append((count, name, f"as the level {MISSING_LEVEL}"))
        elif run.schema.columns[name].missing is not None or not run.source.has_all_rows:
            count = total - run.summary.moments(name).weight
            found.append((count, name, f"with the median, {variable.fill:.4g}"))
    if found := sorted((each for each in found if each[0] > 0.5), key=lambda each: -each[0]):
        clauses = (f"{name} in {counted(n, fitted_row(run))} {how}" for n, name, how in found)
        yield Notice(
            f"Filled in {counted(sum(each[0] for each in found), 'missing value')}: "
            f"{listed(clauses, 5)}. The standard errors take them as known.",
            Severity(is_much := bool(found[0][0] > _MANY * total)),
            (IMPUTE_MULTIPLY,) * is_much,
        )


def _lost(run: Pipeline, lost_rows: LostRows) -> Iterator[Notice]:
    spellings, target = run.summary.classes, run.outcome.category
    for name, count in (+lost_rows.unusable).items():
        is_found = name == run.plan.weights and not run.spec.weights
        if is_found and run.schema.columns[name].missing is None:
            continue  # The empty cells of a frequency table hold no subjects to lose.
        lack = "zero or no" if name in (run.plan.weights, run.plan.study.trials) else "no"
        yield Notice(f"{counted(count, 'row')} with {lack} {name} cannot be used.")
    if not lost_rows.lost:
        return
    trained, tested = lost_rows.trained, lost_rows.tested or lost_rows
    share, kind = trained.share, "training rows" if lost_rows.tested else "rows"
    rates, differs = _event_rates(trained, spellings, target, kind)
    is_much = max(share, tested.share) > 0.05 or differs
    severity = Severity.ALARM if share > 0.5 else Severity(is_much)
    fixes, costly = _imputing(run, lost_rows) if severity else [], list(+lost_rows.costs)
    if severity:
        is_first = share > _MANY and trained.rows <= _MOST_FOR_MULTIPLE
        fixes.insert(0 if is_first else len(fixes), IMPUTE_MULTIPLY)
    if severity and len(costly) <= _MOST_LEFT_OUT:
        # Columns that cost most of the rows are worth less than those rows, whatever they tell.
        fixes += [leave_out(costly)] if share > 0.5 else leave_out_if_idle(run, costly)
    yield Notice(lost_rows.told() + rates, severity, tuple(fixes))


def _imputing(run: Pipeline, lost_rows: LostRows) -> list[Fix]:
    """A category's few gaps would be a level that separates the classes, so they stay out."""
    costs = +lost_rows.costs
    few = [r.name for r in run.plan.predictors if r.categorical and 0 < costs[r.name] < 2 * RARE]
    if not few:
        return [Fix("impute", {"missing": "impute"})]
    kept = " and ".join(f"not missing({quoted_name(name)})" for name in few)
    fix = Fix(f"impute all but {listed(few, 3)}", {"missing": "impute", "where": (kept,)})
    return [fix] if len(few) < len(costs) else []


def _event_rates(
    lost_rows: LostRows, spellings: tuple[str, ...], target: Category, kind: str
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
    text = f" {event} in {lost:.1%} of those {kind} and {kept:.1%} of the others{verdict}."
    return text, differs
