"""A Predictor as readable JSON. The format is described in docs/model-format.md."""

import os
from codecs import BOM_UTF8
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from logit_engine.design.bordered import Bordered
from logit_engine.design.joint import completed
from logit_engine.design.products import Products
from logit_engine.evaluate.population import Population
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import Type
from logit_engine.expressions.writing import written
from logit_engine.fit.families import family_named
from logit_engine.fit.grouped.random_intercept import WIDEST
from logit_engine.fit.links import LINKS
from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.ties import ties_among
from logit_engine.rows.shaping import Shaping, derivations_of
from logit_engine.scoring.derived import Deriver
from logit_engine.scoring.migrations import STEPS
from logit_engine.scoring.predictor import Predictor, Span
from logit_engine.scoring.schema import from_values, to_values
from logit_engine.scoring.scorecard import Scorecard
from logit_engine.scoring.soundness import is_population_of, is_scorecard_of, recipe_checks
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.json_text import readable_json
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.writing import ANYONE, expanded, replacing
from logit_engine.table.columns import ValueType
from logit_engine.table.outputs import check_outputs, most_open

FORMAT, VERSION = "logit-tui model", len(STEPS) + 1
_HEAD_BYTES = 4096
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
_Matrix = tuple[tuple[float | None, ...], ...]  # with a null for each figure that does not apply


@dataclass(frozen=True)
class _Coefficient:
    outcome: str | None
    term: str
    estimate: float


@dataclass(frozen=True)
class _Centred:
    """The intercepts as fitted. Beside a timestamp, the user's units would lose digits."""

    intercepts: Floats
    covariance: _Matrix | None  # their rows of it


@dataclass(frozen=True)
class _ManyLevels:
    """The covariance for centred terms, without its cells between two of the many levels."""

    border: tuple[int, ...]  # the other coefficients
    columns: _Matrix  # theirs
    blocks: _Matrix  # each level's own cells, as a row


@dataclass(frozen=True)
class _Derived:
    name: str
    expression: str


@dataclass(frozen=True)
class _Shaping:
    markers: dict[str, tuple[str, ...]]
    sources: dict[str, Known]
    derived: tuple[_Derived, ...]


@dataclass(frozen=True)
class _Saved:
    format: str
    version: int
    method: str
    link: str
    conditional: bool
    group_sd: float | None
    threshold: float | None
    spec: dict[str, Any]
    coefficients: tuple[_Coefficient, ...]
    spans: dict[str, Span]
    columns: dict[str, ValueType]
    shaping: _Shaping
    recipe: Recipe
    terms: tuple[int, ...]
    centred: _Centred
    covariance: _Matrix | None
    many_levels: _ManyLevels | None
    df: Floats | None
    population: Population | None
    scorecard: Scorecard | None


def save_model(predictor: Predictor, path: "str | os.PathLike[str]") -> None:
    check_outputs([path := expanded(path)], predictor.inputs)
    model = predictor.model
    if not np.isfinite(model.estimates).all():
        raise Refusal(
            "The fit has no finite coefficients to save. Try another solver or penalty.",
            *map(Fix.choose, ("solver", "penalty")),
        )
    is_intercept = model.parameter_terms == 0
    covariance: Any = None
    rows: Any = None
    if isinstance(model.covariance, np.ndarray):
        covariance, rows = model.estimate_covariance, model.covariance[is_intercept]
    named = zip(model.names, model.estimates, strict=True)
    saved = _Saved(
        format=FORMAT,
        version=VERSION,
        method=predictor.method,
        link=model.family.link.name,
        conditional=model.is_conditional,
        group_sd=model.group_sd,
        threshold=predictor.threshold,
        spec=predictor.spec.changes(),
        coefficients=tuple(_Coefficient(*name, estimate) for name, estimate in named),
        spans=predictor.spans,
        columns=predictor.columns,
        shaping=_written(predictor.deriver),
        recipe=model.recipe,
        terms=tuple(model.terms),
        centred=_Centred(model.parameters[is_intercept], rows),
        covariance=covariance,
        many_levels=_near(model.covariance) if isinstance(model.covariance, Products) else None,
        df=model.df,
        population=predictor.population,
        scorecard=predictor.scorecard,
    )
    rights = most_open(path, predictor.inputs) if predictor.rows_held else ANYONE
    with replacing(path, rights) as file:
        file.write(f"{readable_json(to_values(saved))}\n".encode(errors="replace"))


def load_model(path: "str | os.PathLike[str]") -> Predictor:
    """Raises `Refusal` for a file that is damaged, newer than this program, or no model."""
    try:
        return _predictor(from_values(_document(expanded(path)), _Saved))
    except OSError as error:
        raise Refusal(f"The model {path} could not be read: {error.strerror}.") from None
    except Refusal:
        raise
    except _FAULTS as error:
        is_explained = isinstance(error, _Damage | msgspec.DecodeError)
        fault = error if is_explained else "it lacks a part, or holds an impossible value"
        raise Refusal(f"{path} is damaged: {fault}. Restore it, or save the model again.") from None


def _document(path: Path) -> Any:
    """In the present format."""
    with path.open("rb") as file:
        # A large table, given by mistake, is not read to its end.
        head = file.read(_HEAD_BYTES).removeprefix(BOM_UTF8)
        document = msgspec.json.decode(head + file.read()) if head.lstrip()[:1] == b"{" else {}
    if document.get("format") != FORMAT:
        raise Refusal(f"{path} is not a saved model. Make one with logit-tui fit FILE --save.")
    version = document.get("version", 0)
    _require(type(version) is int and version > 0, "the version")
    if version > VERSION:
        raise Refusal(
            f"{path} was saved by a newer logit-tui, in format {version}, and this one reads "
            f"format {VERSION}. Upgrade logit-tui, or fit and save the model again."
        )
    for step in STEPS[version - 1 :]:
        step(document)
    return document


def _predictor(saved: _Saved) -> Predictor:
    for holds, part in recipe_checks(saved.recipe, saved.spans):
        _require(holds, part)
    has_two_classes, threshold = len(saved.recipe.outcome.classes) == 2, saved.threshold
    _require(
        not has_two_classes if threshold is None else has_two_classes and 0 <= threshold <= 1,
        "the threshold",
    )
    try:
        spec = Spec().but(**saved.spec)
    except (Refusal, TypeError) as error:
        raise _Damage(f"in its spec, {str(error).removesuffix('.')}") from None
    deriver = _deriver(saved.shaping)
    ties = ties_among(saved.recipe.variables, deriver.shaping.derivations)
    model = replace(_model(saved), ties=ties)
    _require(saved.columns.keys() >= set(deriver.needs(saved.recipe.variables)), "the columns")
    _require(is_population_of(saved.population, saved.recipe), "the population")
    _require(is_scorecard_of(saved.scorecard, model), "the scorecard")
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
    )


def _written(deriver: Deriver) -> _Shaping:
    steps = (_Derived(step.name, written(step.expression)) for step in deriver.shaping.derivations)
    return _Shaping(dict(deriver.shaping.markers), deriver.sources, tuple(steps))


def _deriver(saved: _Shaping) -> Deriver:
    """Its expressions are checked as those that a user types are."""
    _require(all(saved.markers.values()), "the markers")
    _require(all(known.type is not Type.TRUTH for known in saved.sources.values()), "the sources")
    try:
        steps = derivations_of(map(astuple, saved.derived), saved.sources, exact=True)
    except Mistake as mistake:
        raise _Damage(f"in a derived column, {mistake.reason.removesuffix('.')}") from None
    return Deriver(Shaping(tuple(saved.markers.items()), steps), saved.sources)


def _model(saved: _Saved) -> Model:
    recipe, terms = saved.recipe, np.array(saved.terms, np.intp)
    _require(saved.link in LINKS, "the link")
    is_rising = saved.terms[:1] == (0,) and (np.diff(terms) > 0).all()
    _require(is_rising and terms[-1] < len(recipe.term_names), "terms")
    is_grouped = saved.conditional or saved.group_sd is not None
    is_sound = recipe.outcome.family == "binomial" and 0 <= (saved.group_sd or 0) <= WIDEST
    _require(is_sound or not is_grouped, "the grouping")
    name = "conditional" if saved.conditional else recipe.outcome.family
    family = family_named(name, len(recipe.outcome.classes), saved.link)
    is_intercept = family.parameter_terms(terms) == 0
    count, intercepts = len(is_intercept), saved.centred.intercepts
    _require(len(saved.coefficients) == count, "the number of coefficients")
    _require(intercepts.shape == (is_intercept.sum(),), "centred.intercepts")
    _require(not family.cut_count or (np.diff(intercepts) >= 0).all(), "the cutpoints' order")
    estimates = np.array([each.estimate for each in saved.coefficients], float)
    parameters, covariance = estimates.copy(), None
    parameters[is_intercept] = intercepts
    if saved.covariance is not None:
        covariance = _matrix(saved.covariance, (count, count), "covariance")
        rows = _matrix(saved.centred.covariance, (len(intercepts), count), "centred.covariance")
        covariance[:, is_intercept], covariance[is_intercept] = rows.T, rows
    whole = _completed(near, count, family.equations) if (near := saved.many_levels) else covariance
    _require(saved.df is None or (saved.df.shape == (count,) and (saved.df > 0).all()), "df")
    model = Model(recipe, family, terms, parameters, whole, saved.df, group_sd=saved.group_sd)
    _require(model.names == [(c.outcome, c.term) for c in saved.coefficients], "a term's name")
    with np.errstate(all="ignore"):
        rounding = 1e-12 * np.abs(model.uncentring) @ np.abs(parameters)
        gaps = np.abs(model.estimates - estimates)[is_intercept]
    _require(np.isfinite(gaps).all() and (gaps <= rounding).all(), "a coefficient")
    return model


def _near(covariance: Products) -> _ManyLevels:
    near: Any = Bordered.within(covariance, covariance.border, covariance.levels)
    return _ManyLevels(near.border, near.columns, near.blocks.reshape(-1, near.blocks.shape[2]).T)


def _completed(saved: _ManyLevels, count: int, equations: int) -> Products:
    is_border = np.isin(np.arange(count), saved.border)
    border, levels = np.flatnonzero(is_border), np.flatnonzero(~is_border).reshape(equations, -1)
    _require(border.tolist() == list(saved.border), "many_levels.border")
    columns = _matrix(saved.columns, (count, len(border)), "many_levels.columns")
    blocks = _matrix(saved.blocks, (levels.shape[1], equations**2), "many_levels.blocks")
    return completed(Bordered(border, columns, levels, blocks.T.reshape(equations, equations, -1)))


def _matrix(rows: _Matrix | None, shape: tuple[int, int], where: str) -> Floats:
    # With no rows, JSON cannot tell the number of columns.
    matrix = np.empty((0, shape[1])) if rows == () else np.array(rows, float)
    _require(matrix.shape == shape, f"the shape of {where}")
    return matrix


class _Damage(ValueError):
    """The message says what is wrong, and where."""


def _require(holds: bool | np.bool_, part: str) -> None:
    if not holds:
        raise _Damage(f"there is a fault in {part}")
