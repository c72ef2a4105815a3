"""The whole of a model as steps, and the columns that it ends in."""

import math
from collections import ChainMap
from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise

import numpy as np

from logit_engine.fit.model import Model
from logit_engine.prepare.variables import Category, Number
from logit_engine.scoring.code.columns import Cells, PlainCells, Values
from logit_engine.scoring.code.derivation import derived
from logit_engine.scoring.code.nodes import Literal, Node, Sum, apply, case, node_of
from logit_engine.scoring.code.program import Output, Program
from logit_engine.scoring.code.terms import Terms
from logit_engine.scoring.grouped import against_typical
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.relations import Relation
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.table.names import tidy
from logit_engine.table.reading import Reading

_FARTHEST = 690.0  # log odds, whose exponentials can still be added up
_NORMAL_DEGREE, _NORMAL_REACH, _NORMAL_BEND = 16, 36, 0.25


@record
class Script:
    """All that a writer needs."""

    program: Program
    outputs: list[Output]
    about: list[str]  # sentences
    blanks: tuple[str, ...]  # cells that are missing in any column
    markers: tuple[str, ...]  # those that are in some
    spellings: dict[str, list[str]]  # of each column's levels, if it is for plain cells


def script_of(predictor: Predictor, read: type[Cells] = Cells) -> Script:
    program, model, shaping = Program(), predictor.model, predictor.deriver.shaping
    cells = {name: read(program, predictor, name) for name in predictor.needs}
    columns = {name: Values(own.numbers, own.levels) for name, own in cells.items()}
    known = ChainMap({}, predictor.deriver.sources)
    for step in shaping.steps_for(model.recipe.columns)[0]:
        columns[step.name], known[step.name] = derived(program, step, columns, known), step.known
    if model.is_conditional:
        model = against_typical(model, predictor.spans)
    terms = Terms(program, model.recipe.before_extraction, columns)
    checks = partial(_checks, program, predictor, columns)  # whose steps follow the model's own
    etas = _linear_predictors(program, terms, model, checks)
    if predictor.model.is_conditional:
        outputs = [Output("odds_ratio", _exp(program, "ratio", etas[0], math.log(1e300)))]
    else:
        outputs = _probabilities(program, model, etas)
    if card := predictor.scorecard:
        points = (
            terms.by_level(variable, "points", card.points[name])
            for name, variable in model.recipe.variables.items()
            if isinstance(variable, Category)
        )
        total = program.total("score", [Literal(card.base), *points, *checks()])
        outputs.append(Output("score", total, is_whole=True))
    markers = tuple(tidy(marker) for _, own in shaping.markers for marker in own)
    spellings = {
        name: own.spellings
        for name, own in cells.items()
        if isinstance(own, PlainCells) and own.spellings is not None
    }
    blanks = Reading(predictor.spec.na).blanks
    return Script(program, outputs, _about(predictor), blanks, markers, spellings)


def _about(predictor: Predictor) -> list[str]:
    model, outcome = predictor.model, predictor.model.recipe.outcome
    what = f"The probability of each class of {outcome.name}."
    if model.is_conditional:
        what = f"The odds ratio of {outcome.name} = {outcome.classes[1]}, against a typical row."
    elif len(outcome.classes) == 2:
        what = f"The probability that {outcome.name} is {outcome.classes[1]}."
        what += f" The model's threshold is {predictor.threshold:.6g}."
    return [what, *["It is for a typical group."] * (model.group_sd is not None)]


def _checks(program: Program, predictor: Predictor, columns: dict[str, Values]) -> list[Node]:
    """What to add to a sum, so that a row which the data cannot score has none."""
    relations = predictor.relations

    def check(relation: Relation) -> Node:
        recipe = relations.recipe_of(relation, predictor.model.recipe)
        about, weights = "_".join(relation.variables), relation.weights
        gap = Terms(program, recipe, columns).weighted(
            about, weights[0], np.append(0, weights[1:]), recipe.term_centres
        )
        remark = "This was 0 in every training row."
        return case((abs(program.bind(about, "gap", gap, remark)) <= relation.slack, 0))

    if not relations.stopping:
        return []
    remark = "Missing for a combination of values that training never saw, and otherwise 0."
    total = program.total("combination", map(check, relations.stopping))
    return [program.bind("combination", "check", total, remark)]


def _linear_predictors(
    program: Program, terms: Terms, model: Model, checks: Callable[[], list[Node]]
) -> list[Node]:
    recipe, family = model.recipe, model.family
    slopes = np.zeros((family.equations, len(recipe.term_names)))
    own = model.parameters[family.cut_count :].reshape(family.equations, -1)
    slopes[:, model.terms[family.own_terms]] = own
    abouts = recipe.outcome.classes[1:] if family.equations > 1 else ["linear"]
    found = []
    for about, row in zip(abouts, slopes, strict=True):
        if recipe.extraction:
            eta = _of_components(program, terms, model, row)
        else:
            eta = terms.weighted(about, row[0], np.append(0, row[1:]), recipe.term_centres)
        offsets = [terms.number(Number(name=recipe.offset.name))] if recipe.offset else []
        if added := offsets + checks():
            eta = Sum((*(eta.terms if isinstance(eta, Sum) else [eta]), *added))
        found.append(program.bind(about, "predictor", eta))
    return found


def _of_components(program: Program, terms: Terms, model: Model, slopes: Floats) -> Node:
    """The layers that are straight are multiplied out, so of PCA only one sum is left."""
    extraction = model.recipe.extraction
    assert extraction
    centres, units = np.append(0, extraction.means), list[Node]()

    def weighted(about: str, bias: float, weights: Floats) -> Node:
        if not units:
            return terms.weighted(about, bias, np.append(0, weights / extraction.spreads), centres)
        pairs = zip(weights.tolist(), units, strict=True)
        return program.total(about, [node_of(bias), *(weight * unit for weight, unit in pairs)])

    last = (slopes[1:, None], np.array([slopes[0] - slopes[1:] @ model.recipe.term_centres[1:]]))
    layers = [(own.weights, own.bias, own.squashed) for own in extraction.layers]
    waiting = None
    for weights, bias, is_squashed in [*layers, (*last, False)]:
        if waiting:
            weights, bias = waiting[0] @ weights, waiting[1] @ weights + bias
        waiting = None if is_squashed else (weights, bias)
        if is_squashed:
            sums = [weighted("unit", *own) for own in zip(bias, weights.T, strict=True)]
            squashed = (apply("tanh", program.bind("unit", "sum", own)) for own in sums)
            units[:] = [program.bind("unit", "output", own) for own in squashed]
    return weighted("linear", bias[0], weights[:, 0])


def _probabilities(program: Program, model: Model, etas: list[Node]) -> list[Output]:
    classes, family = model.recipe.outcome.classes, model.family
    cdf = _logistic if family.link.name == "logit" else _normal
    if family.cut_count:
        cuts = zip(classes, model.parameters[: family.cut_count].tolist(), strict=False)
        below = [
            program.bind(name, "or_below", cdf(program, name, node_of(cut) - etas[0]))
            for name, cut in cuts
        ]
        shares = [below[0], *(b - a for a, b in pairwise([*below, node_of(1)]))]
    elif family.name == "multinomial":
        scores = list(zip(classes, [node_of(0), *etas], strict=True))
        shares = []
        for name, own in scores:
            odds = (_exp(program, other, eta - own) for other, eta in scores if other != name)
            shares.append(node_of(1) / program.total(name, [node_of(1), *odds]))
    else:
        shares = [cdf(program, "linear", etas[0])]
    if len(classes) == 2:
        return [Output("probability", shares[-1])]
    return [Output(f"probability[{n}]", own, n) for n, own in zip(classes, shares, strict=True)]


def _exp(program: Program, about: str, power: Node, most: float = _FARTHEST) -> Node:
    power = program.bind(about, "log_odds", power)
    held = case((power < -_FARTHEST, -_FARTHEST), (power > most, most), otherwise=power)
    return apply("plain_exp", program.bind(about, "bounded", held))


def _logistic(program: Program, about: str, eta: Node) -> Node:
    odds = program.bind(about, "odds", _exp(program, about, eta))
    return odds / (node_of(1) + odds)


def _normal(program: Program, about: str, z: Node) -> Node:
    """Not all databases have erf. The tail over the density is smooth, and a polynomial fits it."""
    from scipy.special import erfcx

    def ratio(t: Floats) -> Floats:
        return np.asarray(erfcx((2 / (t + 1) - 1) / _NORMAL_BEND / math.sqrt(2)) / 2)

    series = np.polynomial.Chebyshev.interpolate(ratio, _NORMAL_DEGREE)
    first, *others = series.convert(kind=np.polynomial.Polynomial).coef[::-1].tolist()
    z = program.bind(about, "z", z)
    size = case((abs(z) > _NORMAL_REACH, _NORMAL_REACH), otherwise=abs(z))
    size = program.bind(about, "size", size)
    t = program.bind(about, "nearness", node_of(2) / (_NORMAL_BEND * size + 1) - 1)
    fitted = reduce(lambda total, each: total * t + each, others, node_of(first))
    remark = "The normal distribution's tail, by a polynomial that is right to 12 decimals."
    tail = program.bind(about, "tail", apply("plain_exp", -size * size / 2) * fitted, remark)
    return case((z < 0, tail), otherwise=node_of(1) - tail)
