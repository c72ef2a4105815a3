"""Findings about the fit: aliasing, convergence, and how far its figures can be trusted."""

from collections.abc import Iterator

import numpy as np

from logit_engine.evaluate.binned import BinnedScores
from logit_engine.findings.groups import matched_on
from logit_engine.findings.phrases import are_idle, fitted_row
from logit_engine.fit.exact import maximise
from logit_engine.prepare.variables import Category
from logit_engine.spec.fixes import RIDGE
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted, listed

_EVENTS_PER_TERM = 10


def aliased_terms(run: Pipeline) -> Iterator[Notice]:
    offered, names = run.recipe.terms_of(run.blocks), run.recipe.term_names
    varying = run.aliasing.varying(offered)
    constant = [names[term] for term in np.setdiff1d(offered, varying, assume_unique=True)]
    if run.is_matched and constant:
        yield matched_on(run, constant)
        constant = []
    constant += [block.name for block in run.recipe.blocks if not block.names]
    fitted = run.likelihood.design.terms
    aliased = [names[term] for term in np.setdiff1d(varying, fitted, assume_unique=True)]
    variables = run.recipe.variables.items()
    # These have a notice of their own.
    one_bin = {n for n, v in variables if isinstance(v, Category) and v.binned and not v.levels[1:]}
    if constant := [name for name in constant if name not in one_bin]:
        yield Notice(f"Left out as constant in the {fitted_row(run)}s: {listed(constant, 12)}.")
    if cells := run.empty_cells:
        told = listed((" and ".join(f"{n} = {v}" for n, v in cell.items()) for cell in cells), 3)
        yield Notice(
            f"No {fitted_row(run)} has {told}, so the data cannot give the effects there."
            + f" Left out: {listed(aliased, 6)}." * bool(aliased),
            Severity.CAUTION,
            (Fix("leave out the interactions", {"interact": None}),),
        )
    elif aliased:
        yield Notice(
            f"Left out as aliased: {listed(aliased, 12)}. Each follows exactly from earlier terms.",
            Severity.CAUTION,
        )


def trust(run: Pipeline) -> Iterator[Notice]:
    fit, spec, design = run.fit, run.spec, run.likelihood.design
    terms, weights = len(design.terms) - 1, design.class_weights
    ordinal = run.family.name == "ordinal"
    events = float(weights.sum() - weights.max() if ordinal else weights.min())
    # Under separation its own notice has said as much, and Firth's fit or a ridge is the remedy.
    if (
        terms > 1
        and events < _EVENTS_PER_TERM * terms
        and fit.strength is None
        and not fit.separated
    ):
        rarest = run.outcome.classes[int(weights.argmin())]
        what = (
            "rows outside the commonest class"
            if ordinal
            else f"{fitted_row(run)}s with {run.outcome.name} = {rarest}"
        )
        # Selection does harm unless it has many idle terms to remove.
        model = run.fitted
        earning = sum(len(b.names) for b in model.blocks if not are_idle(model, [b]))
        helps = not spec.is_selected and earning <= min(terms / 2, events / _EVENTS_PER_TERM)
        fixes = [Fix("select variables", {"select": "backward"})] * helps
        yield Notice(
            f"Few events: {events:,.0f} {what} for {terms} terms, where about {_EVENTS_PER_TERM} "
            "a term are advised. The model may overfit.",
            Severity(events < _EVENTS_PER_TERM / 2 * terms),
            (RIDGE, *fixes),
        )
    if spec.is_selected and fit.covariance is not None:
        yield Notice(
            "The variables were selected on these rows, so p-values and intervals are optimistic."
        )


def convergence(run: Pipeline) -> Iterator[Notice]:
    fit, spec = run.fit, run.spec
    if not fit.converged:
        when = "" if spec.is_shrunk else f" after {counted(len(fit.loss), 'iteration')}"
        yield Notice(
            f"The fit stopped{when} without converging, so "
            "its figures may be wrong. Look for huge values and nearly identical columns.",
            Severity.ALARM,
            (RIDGE,),
        )
    if fit.method == "sgd" and not spec.early_stopping and not run.pure_levels:
        optimum = maximise(run.likelihood)
        best = 2 * optimum.point.loss
        chosen = [name for name in ("epochs", "learning_rate") if getattr(spec, name)]
        if fit.deviance > 1.001 * best + 0.1 and not optimum.diverged:
            yield Notice(
                f"After {counted(len(fit.loss), 'epoch')} the deviance is {fit.deviance:,.1f}, and "
                f"Newton's method reaches {best:,.1f}.",
                Severity.CAUTION,
                (
                    *[Fix("train until it settles", dict.fromkeys(chosen))] * bool(chosen),
                    Fix("use Newton's method", {"solver": "newton"}),
                ),
            )
    if fit.method == "single-layer" and spec.scale == "none" and fit.deviance > fit.null_deviance:
        yield Notice(
            "The single layer does worse than guessing. Its steps are too large for unscaled "
            "inputs.",
            Severity.ALARM,
            (Fix("scale the inputs to 0–1", {"scale": "minmax"}),),
        )


def judging(run: Pipeline) -> Iterator[Notice]:
    part, auc = run.ranking
    if part == "train":
        reason = (
            "No test row can be scored"
            if run.judged.division.test_count
            else "There are no test rows"
        )
        reason = run.no_twin or reason
        yield Notice(f"{reason}: the model is judged on its own training rows, which flatters it.")
    elif auc is None and run.is_matched:
        yield Notice("No test set has both a case and a control, so there is no concordance.")
    elif auc is None:
        yield Notice(
            "The test rows are all of one class, so there is no AUC.",
            Severity.CAUTION,
            (Fix("split each class alike", {"stratify": True}),),
        )
    if not run.is_matched and isinstance(scores := run.scores, BinnedScores):
        bound = max(np.ceil(scores.auc_doubt * 1e4), 1) / 1e4
        yield Notice(
            f"Curves come from binned probabilities, which moves the AUC by {bound:.4f} at most. "
            "The confusion matrix, the log loss and the Brier score are exact."
        )
