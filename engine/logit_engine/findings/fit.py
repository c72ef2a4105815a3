"""Findings about the fit: separation, aliasing, and how far its figures can be trusted."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from logit_engine.evaluate.binned import BinnedScores
from logit_engine.findings.data import leave_out, merging
from logit_engine.fit.exact import maximise
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.separation import PureLevels, Splitters, splitters
from logit_engine.pipeline import Pipeline
from logit_engine.prepare.outcome import Outcome
from logit_engine.prepare.variables import Number
from logit_engine.rows.subset import Split
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed

_EVENTS_PER_TERM = 10
_SHRINK = Fix("shrink with a ridge", {"penalty": "ridge"})
_CONSEQUENCES = {
    "firth": "No maximum-likelihood estimate exists, so Firth's fit is used.",
    "ridge": "No maximum-likelihood estimate exists, so a weak ridge is used, without p-values.",
    "mle": "No maximum-likelihood estimate exists, so these estimates and errors mean nothing.",
}


def separation(run: Pipeline) -> Iterator[tuple[tuple[str, ...], Notice]]:
    """Each cause, with the columns that it names."""
    fit, pure = run.fit, run.pure_levels
    if fit.method in ("ridge", "lasso") and not fit.separated:
        return
    ending = _CONSEQUENCES.get(fit.method, "No optimum exists, so the weights grow for ever.")
    severity = Severity.ALARM if fit.method == "mle" else Severity.CAUTION
    first = [Fix("let the engine choose the penalty", {"penalty": "auto"})] * (fit.method == "mle")
    for levels in pure:
        name = levels.category.name
        fixes = *first, *merging(run, levels.category, levels.at_fault, []), leave_out(name)
        yield (name,), Notice(f"Separation: {_pure(run, levels)}. {ending}", severity, fixes)
    if fit.method == "mle" and not fit.separated:
        return
    named = {levels.category.name for levels in pure}
    rest = [block for block in run.blocks if block.names and not named & set(block.parts)]
    whole = Likelihood(run.design, run.family)
    for cause in splitters(whole, run.recipe, run.aliasing, rest):
        columns = tuple(dict.fromkeys(part for block in cause.blocks for part in block.parts))
        named.update(columns)
        single = len(columns) <= 3 and not run.recipe.extraction
        remedies = map(leave_out, columns) if single else [_SHRINK]
        text = f"Separation: {_split(run, cause)}. {ending}"
        yield columns, Notice(text, severity, (*first, *remedies))
    if fit.separated and not named:
        yield (), Notice(f"Separation: the terms together split the classes. {ending}", severity)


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
    return f"in the training rows {run.outcome.name} is {listed(clauses, 3)}"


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
    return f"{listed(names, 8)} {verb} {which} of {target.name}{through}"


def _ranges(outcome: Outcome, variable: Number, split: Split) -> Floats:
    """(least and greatest, classes), over the training rows."""
    rows, y = split.train, outcome.classes_of(split.train)
    values = variable.read(rows.table.columns[variable.name])[rows.positions]
    by_class = [np.nan_to_num(values[y == k], nan=variable.fill or 0) for k in (0, 1)]
    return np.array([(own.min(initial=np.inf), own.max(initial=-np.inf)) for own in by_class]).T


def aliased_terms(run: Pipeline) -> Iterator[Notice]:
    offered, names = run.recipe.terms_of(run.blocks), run.recipe.term_names
    varying = run.aliasing.varying(offered)
    constant = [names[term] for term in np.setdiff1d(offered, varying)]
    constant += [block.name for block in run.recipe.blocks if not block.names]
    aliased = [names[term] for term in np.setdiff1d(varying, run.likelihood.design.terms)]
    if constant:
        yield Notice(f"Left out as constant in the training rows: {listed(constant, 12)}.")
    if aliased:
        yield Notice(
            f"Left out as aliased: {listed(aliased, 12)}. Each follows exactly from earlier terms.",
            Severity.CAUTION,
        )


def trust(run: Pipeline) -> Iterator[Notice]:
    fit, spec, design = run.fit, run.spec, run.likelihood.design
    terms, weights = len(design.terms) - 1, design.class_weights
    ordinal = run.family.name == "ordinal"
    events = float(weights.sum() - weights.max() if ordinal else weights.min())
    selected = spec.select or spec.adopt is not None
    if terms > 1 and events < _EVENTS_PER_TERM * terms and fit.strength is None:
        rarest = run.outcome.classes[int(weights.argmin())]
        what = (
            "rows outside the commonest class"
            if ordinal
            else f"training rows with {run.outcome.name} = {rarest}"
        )
        fixes = [Fix("select variables", {"select": "backward"})] * (not selected)
        yield Notice(
            f"Few events: {events:,.0f} {what} for {terms} terms, where about {_EVENTS_PER_TERM} "
            "a term are advised. The model may overfit.",
            Severity(events < _EVENTS_PER_TERM / 2 * terms),
            (*fixes, _SHRINK),
        )
    if selected and fit.covariance is not None:
        yield Notice(
            "The variables were selected on these rows, so p-values and intervals are optimistic."
        )


def convergence(run: Pipeline) -> Iterator[Notice]:
    fit, spec = run.fit, run.spec
    if not fit.converged:
        yield Notice(
            f"The fit stopped after {counted(len(fit.loss), 'iteration')} without converging, so "
            "its figures may be wrong. Look for huge values and nearly identical columns.",
            Severity.ALARM,
            (_SHRINK,),
        )
    if fit.method == "sgd" and not spec.early_stopping and not run.pure_levels:
        optimum = maximise(run.likelihood)
        best = 2 * optimum.point.loss
        if fit.deviance > 1.001 * best + 0.1 and not optimum.diverged:
            yield Notice(
                f"After {counted(len(fit.loss), 'epoch')} the deviance is {fit.deviance:,.1f}, and "
                f"Newton's method reaches {best:,.1f}.",
                Severity.CAUTION,
                (Fix("use Newton's method", {"solver": "newton"}),),
            )
    if fit.method == "single-layer" and spec.scale == "none" and fit.deviance > fit.null_deviance:
        yield Notice(
            "The single layer does worse than guessing, since its steps are too large for "
            "unscaled inputs.",
            Severity.ALARM,
            (Fix("scale the inputs to 0–1", {"scale": "minmax"}),),
        )


def judging(run: Pipeline) -> Iterator[Notice]:
    scores, weights = run.scores, run.division.sample.counts
    if scores.part == "train":
        reason = "No test row can be scored" if run.spec.test_share else "There are no test rows"
        yield Notice(f"{reason}: the model is judged on its own training rows, which flatters it.")
    elif scores.auc is None:
        yield Notice(
            "The test rows are all of one class, so there is no AUC.",
            Severity.CAUTION,
            (Fix("split each class alike", {"stratify": True}),),
        )
    if weights is not None and (weights % 1).any():
        yield Notice(
            "The weights are not whole numbers. They are taken as counts of rows, so standard "
            "errors do not suit summary weights.",
            Severity.CAUTION,
        )
    if weights is not None and scores.part == "test":
        yield Notice("The split keeps each weighted row whole, on one side or the other.")
    if isinstance(scores, BinnedScores):
        bound = max(np.ceil(scores.auc_doubt * 1e4), 1) / 1e4
        yield Notice(
            f"Curves come from binned probabilities, which moves the AUC by {bound:.4f} at most. "
            "The confusion matrix, the log loss and the Brier score are exact."
        )
