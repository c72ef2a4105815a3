"""What separates the classes, and the columns that give the answer away."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from logit_engine.findings.leaks import leaks
from logit_engine.findings.phrases import leave_out_if_idle, sample_clause
from logit_engine.findings.pooling import merging
from logit_engine.fit.exact import maximise
from logit_engine.fit.grouped.random_intercept import RandomIntercept
from logit_engine.fit.separation import PureLevels, Splitters, splitters
from logit_engine.prepare.outcome import Outcome
from logit_engine.prepare.variables import Number
from logit_engine.rows.subset import Split
from logit_engine.spec.fixes import RIDGE, leave_out
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Notice, Refusal, Severity
from logit_engine.support.progress import step
from logit_engine.support.records import record
from logit_engine.support.wording import listed

_CONSEQUENCES = {
    "firth": "No maximum-likelihood estimate exists, so Firth's fit is used.",
    "ridge": "No maximum-likelihood estimate exists, so a weak ridge is used, without p-values.",
    "prior": "No maximum-likelihood estimate exists, so a weak prior keeps the estimates finite.",
    "mle": "No maximum-likelihood estimate exists, so these estimates and errors mean nothing.",
}
_MOST_TOLD = 3


@record
class Cause:
    columns: tuple[str, ...]
    clause: str
    levels: PureLevels | None = None


def leaks_and_separation(run: Pipeline) -> Iterator[Notice]:
    """One notice for each. A column that does both is told of once."""
    causes, leaking = list(_causes(run)), dict(leaks(run))
    leaked = [each for each in causes if each.columns and set(each.columns) <= leaking.keys()]
    if leaking:
        variables, (first, *more) = run.fitted.recipe.variables, leaking
        sampled = sample_clause(run) * any(isinstance(variables[name], Number) for name in leaking)
        verb, it, least = ("give", "each", "at least ") if more else ("gives", "it", "")
        yield Notice(
            f"{sampled}{listed([first, *more])} {verb} the answer away: {it} alone gets {least}"
            f"{min(leaking.values()):.1%} of {run.outcome.name} right. If it is known only after "
            "the outcome, the model is of no use with it."
            + f" {_told(run, leaked)}"
            * bool(leaked),
            Severity.ALARM,
            (leave_out(leaking),),
        )
    if causes := [each for each in causes if each not in leaked]:
        is_meaningless = run.fit.unshrunk.method == "mle"
        automatic = [Fix("let the engine choose the penalty", {"penalty": "auto"})] * is_meaningless
        severity = Severity.ALARM if is_meaningless else Severity.CAUTION
        yield Notice(_told(run, causes), severity, (*automatic, *_remedies(run, causes, leaked)))


def _told(run: Pipeline, causes: list[Cause]) -> str:
    clauses = [cause.clause for cause in causes[:_MOST_TOLD]]
    if rest := [name for cause in causes[_MOST_TOLD:] for name in cause.columns]:
        clauses.append(f"likewise in {listed(rest)}")
    method = run.fit.unshrunk.method
    ending = _CONSEQUENCES.get(method, "No optimum exists, so the weights grow for ever.")
    return f"Separation: {'; '.join(clauses)}. {ending}"


def _remedies(run: Pipeline, causes: list[Cause], leaked: list[Cause]) -> list[Fix]:
    pure = [cause.levels for cause in causes if cause.levels]
    columns = list(dict.fromkeys(name for cause in causes for name in cause.columns))
    if len(pure) == len(causes):
        merges = merging(run, ((each.category, each.at_fault) for each in pure))
        merges = [fix for fix in merges if leaked or _ends_it(run, fix)]
        return [*leave_out_if_idle(run, columns), *merges, RIDGE]
    # A number that splits the classes by itself is likelier a leak than a predictor.
    is_alone = not run.recipe.extraction and all(len(cause.columns) == 1 for cause in causes)
    return [RIDGE, *[leave_out(columns)] * is_alone]


def _ends_it(run: Pipeline, fix: Fix) -> bool:
    """Levels that each have every class may still split the classes together."""
    trial = run.apart(**run.spec.mended(fix.edit).changes(run.spec))
    try:
        with step("Trying a merge", 0):
            return not (trial.pure_levels or maximise(trial.likelihood).diverged)
    except Refusal:
        return False


def _causes(run: Pipeline) -> Iterator[Cause]:
    fit, pure = run.fit.unshrunk, run.pure_levels
    if fit.strength is not None and not fit.separated:
        return
    for levels in pure:
        yield Cause((levels.category.name,), _pure(run, levels), levels)
    if fit.method == "mle" and not fit.separated:
        return
    named = {levels.category.name for levels in pure}
    rest = [block for block in run.blocks if block.names and not named & set(block.parts)]
    where = "in some imputations " * bool(run.imputations)
    for own in run.as_fitted():
        # What separates the rows does so in every group, and is found far sooner without them.
        whole = own.whole.ungrouped if isinstance(own.whole, RandomIntercept) else own.whole
        found = list(splitters(whole, run.recipe, run.aliasing, rest))
        for cause in found:
            columns = tuple(dict.fromkeys(part for block in cause.blocks for part in block.parts))
            named.update(columns)
            yield Cause(columns, where + _split(own, cause))
        if found:
            break
    if fit.separated and not named:
        yield Cause((), "the terms together split the classes")


def _pure(run: Pipeline, pure: PureLevels) -> str:
    classes, by_lack = run.outcome.classes, dict[str, list[str]]()
    for level in np.flatnonzero(pure.at_fault):
        counts = pure.counts[level]
        if np.count_nonzero(counts) == 1:
            lack = f"always {classes[counts.argmax()]}"
        else:
            lack = f"never {listed((classes[k] for k in np.flatnonzero(counts == 0)), last='or')}"
        by_lack.setdefault(lack, []).append(pure.category.levels[level])
    clauses = [
        f"{lack} where {pure.category.name} is {listed(v, 8, 'or')}" for lack, v in by_lack.items()
    ]
    among = "in the training rows " * bool(run.division.test_count)
    return f"{among}{run.outcome.name} is {listed(clauses, 3)}"


def _split(run: Pipeline, cause: Splitters) -> str:
    target, names = run.outcome.category, [block.name for block in cause.blocks]
    variable = run.recipe.variables.get(names[0])
    if len(names) == 1 and isinstance(variable, Number) and len(target.levels) == 2:
        ranges = list(
            run.division.each("tracing the separation", partial(_ranges, run.outcome, variable))
        )
        lows, highs = np.min(ranges, axis=0)[0], np.max(ranges, axis=0)[1]
        for high in (0, 1):
            top_of_low, bottom_of_high = highs[1 - high], lows[high]
            if top_of_low <= bottom_of_high:
                above = highs.max() > top_of_low
                side = f"above {top_of_low:.12g}" if above else f"below {bottom_of_high:.12g}"
                level = target.levels[high if above else 1 - high]
                return f"{target.name} is always {level} where {names[0]} is {side}"
    verb = "splits" if len(names) == 1 else "together split"
    levels = [term for term in cause.terms if term not in names]
    through = f", through {listed(levels)}" if levels else ""
    which = "the classes" if len(target.levels) == 2 else "some classes"
    within = " within sets" * run.is_matched
    return f"{listed(names, 8)} {verb} {which} of {target.name}{within}{through}"


def _ranges(outcome: Outcome, variable: Number, split: Split) -> Floats:
    """(least and greatest, classes), over the training rows."""
    rows, y = split.train, outcome.classes_of(split.train)
    values = variable.read(rows.table.columns[variable.name])[rows.positions]
    by_class = [np.nan_to_num(values[y == k], nan=variable.fill or 0) for k in (0, 1)]
    return np.array([(own.min(initial=np.inf), own.max(initial=-np.inf)) for own in by_class]).T
