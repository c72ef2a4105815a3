"""A saved model into a Predictor, each part checked on the way."""

from dataclasses import astuple, replace

import numpy as np

from logit_engine.design.bordered import Bordered
from logit_engine.design.joint import completed
from logit_engine.design.products import Products
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.tree import Type
from logit_engine.fit.families import family_named
from logit_engine.fit.grouped.random_intercept import WIDEST
from logit_engine.fit.links import LINKS
from logit_engine.fit.model import Model
from logit_engine.prepare.ties import ties_among
from logit_engine.rows.shaping import Shaping, derivations_of
from logit_engine.scoring.derived import Deriver
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.saved.keys import Saved, SavedManyLevels, SavedMatrix, SavedShaping
from logit_engine.scoring.saved.old_relations import recovered
from logit_engine.scoring.saved.soundness import (
    are_relations_of,
    is_population_of,
    is_scorecard_of,
    recipe_checks,
)
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal


def restored(saved: Saved) -> Predictor:
    for holds, part in recipe_checks(saved.recipe, saved.spans):
        require(holds, part)
    has_two_classes, threshold = len(saved.recipe.outcome.classes) == 2, saved.threshold
    require(
        not has_two_classes if threshold is None else has_two_classes and 0 <= threshold <= 1,
        "the threshold",
    )
    try:
        spec = Spec().but(**saved.spec)
    except (Refusal, TypeError) as error:
        raise Damage(f"in its spec, {str(error).removesuffix('.')}") from None
    deriver = _deriver(saved.shaping)
    ties = ties_among(saved.recipe.variables, deriver.shaping.derivations)
    model = replace(_model(saved), ties=ties)
    require(saved.columns.keys() >= set(deriver.needs(saved.recipe.variables)), "the columns")
    require(is_population_of(saved.population, saved.recipe), "the population")
    require(is_scorecard_of(saved.scorecard, model), "the scorecard")
    relations = saved.relations or recovered(model, spec)
    require(are_relations_of(relations, saved.recipe), "the relations")
    return Predictor(
        model,
        spec,
        saved.method,
        threshold,
        saved.spans,
        saved.columns,
        (),
        deriver,
        saved.population,
        saved.scorecard,
        relations,
    )


def _deriver(saved: SavedShaping) -> Deriver:
    """Its expressions are checked as those that a user types are."""
    require(all(saved.markers.values()), "the markers")
    require(all(known.type is not Type.TRUTH for known in saved.sources.values()), "the sources")
    try:
        steps = derivations_of(map(astuple, saved.derived), saved.sources, exact=True)
    except Mistake as mistake:
        raise Damage(f"in a derived column, {mistake.reason.removesuffix('.')}") from None
    return Deriver(Shaping(tuple(saved.markers.items()), steps), saved.sources)


def _model(saved: Saved) -> Model:
    recipe, terms = saved.recipe, np.array(saved.terms, np.intp)
    require(saved.link in LINKS, "the link")
    is_rising = saved.terms[:1] == (0,) and (np.diff(terms) > 0).all()
    require(is_rising and terms[-1] < len(recipe.term_names), "terms")
    is_grouped = saved.conditional or saved.group_sd is not None
    is_sound = recipe.outcome.family == "binomial" and 0 <= (saved.group_sd or 0) <= WIDEST
    require(is_sound or not is_grouped, "the grouping")
    name = "conditional" if saved.conditional else recipe.outcome.family
    family = family_named(name, len(recipe.outcome.classes), saved.link)
    is_intercept = family.parameter_terms(terms) == 0
    count, intercepts = len(is_intercept), saved.centred.intercepts
    require(len(saved.coefficients) == count, "the number of coefficients")
    require(intercepts.shape == (is_intercept.sum(),), "centred.intercepts")
    require(not family.cut_count or (np.diff(intercepts) >= 0).all(), "the cutpoints' order")
    estimates = np.array([each.estimate for each in saved.coefficients], float)
    parameters, covariance = estimates.copy(), None
    parameters[is_intercept] = intercepts
    if saved.covariance is not None:
        covariance = _matrix(saved.covariance, (count, count), "covariance")
        rows = _matrix(saved.centred.covariance, (len(intercepts), count), "centred.covariance")
        covariance[:, is_intercept], covariance[is_intercept] = rows.T, rows
    whole = _completed(near, count, family.equations) if (near := saved.many_levels) else covariance
    require(saved.df is None or (saved.df.shape == (count,) and (saved.df > 0).all()), "df")
    model = Model(recipe, family, terms, parameters, whole, saved.df, group_sd=saved.group_sd)
    require(model.names == [(c.outcome, c.term) for c in saved.coefficients], "a term's name")
    with np.errstate(all="ignore"):
        rounding = 1e-12 * np.abs(model.uncentring) @ np.abs(parameters)
        gaps = np.abs(model.estimates - estimates)[is_intercept]
    require(np.isfinite(gaps).all() and (gaps <= rounding).all(), "a coefficient")
    return model


def _completed(saved: SavedManyLevels, count: int, equations: int) -> Products:
    is_border = np.isin(np.arange(count), saved.border)
    border, levels = np.flatnonzero(is_border), np.flatnonzero(~is_border).reshape(equations, -1)
    require(border.tolist() == list(saved.border), "many_levels.border")
    columns = _matrix(saved.columns, (count, len(border)), "many_levels.columns")
    blocks = _matrix(saved.blocks, (levels.shape[1], equations**2), "many_levels.blocks")
    return completed(Bordered(border, columns, levels, blocks.T.reshape(equations, equations, -1)))


def _matrix(rows: SavedMatrix | None, shape: tuple[int, int], where: str) -> Floats:
    # With no rows, JSON cannot tell the number of columns.
    matrix = np.empty((0, shape[1])) if rows == () else np.array(rows, float)
    require(matrix.shape == shape, f"the shape of {where}")
    return matrix


class Damage(ValueError):
    """The message says what is wrong, and where."""


def require(holds: bool | np.bool_, part: str) -> None:
    if not holds:
        raise Damage(f"there is a fault in {part}")
