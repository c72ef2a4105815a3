"""Likelihood-ratio tests, pseudo R², and Brant's test of proportional odds."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums
from logit_engine.design.factor import Factor
from logit_engine.design.products import MOST_WRITTEN_OUT
from logit_engine.design.sampling import Sampling, Totals
from logit_engine.fit.exact import in_good_basis, inverse_information, maximise, objective_of
from logit_engine.fit.families import Binomial
from logit_engine.fit.grouped.fitting import least_loss
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.links import Link
from logit_engine.fit.newton import minimise
from logit_engine.fit.result import Fit
from logit_engine.fit.unit_scores import unit_scores
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.select.judge import Judge
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.distributions import f_p
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import step
from logit_engine.support.records import record

_TOLERANCE = 1e-9


@record
class Test:
    chi2: float
    df: int
    denominator_df: float = math.inf  # if finite, chi2 / df is tested as an F

    @property
    def p(self) -> float:
        return f_p(self.chi2, self.df, self.denominator_df)


def mcfadden(fit: Fit) -> float:
    return 1 - fit.deviance / fit.null_deviance


def nagelkerke(fit: Fit) -> float:
    rows = fit.likelihood.design.total_weight
    gain = math.expm1(min((fit.deviance - fit.null_deviance) / rows, 700))
    return gain / math.expm1(-fit.null_deviance / rows)


def model_test(fit: Fit) -> Test | None:
    """Against the model with no variables."""
    terms = fit.likelihood.terms
    if fit.method == "mle":
        return Test(max(fit.null_deviance - fit.deviance, 0), int((terms > 0).sum()))
    if fit.method == "prior":
        deviance = 2 * least_loss(fit.likelihood)
        return Test(max(fit.null_deviance - deviance, 0), int((terms > 0).sum()))
    if fit.method == "firth":
        gain = _firth_value(fit, terms[terms > 0]) - _firth_value(fit, terms[:0])
        return Test(max(2 * gain, 0), len(terms) - 1)
    return None


def variable_tests(
    fit: Fit, whole: Likelihood, recipe: Recipe, aliasing: Aliasing, tested: Sequence[Block]
) -> dict[str, Test]:
    """Type II: a main effect is tested without the interactions that contain it."""
    if fit.covariance is None:
        return {}
    blocks = recipe.blocks_with(fit.likelihood.design.terms)
    judge = Judge(whole, recipe, aliasing, "aic")

    def positions(some: Sequence[Block]) -> frozenset[int]:
        return frozenset(recipe.block_of[[block.start for block in some]].tolist())

    def deviance_and_size(left_out: list[Block]) -> tuple[float, int]:
        if fit.method == "firth":
            zeroed = np.intersect1d(recipe.terms_of(left_out)[1:], fit.likelihood.terms)
            return 2 * _firth_value(fit, zeroed), -len(zeroed)
        trial = judge.trial(every - positions(left_out))
        return trial.deviance, trial.size

    every, crossed = positions(blocks), [block for block in blocks if len(block.parts) > 1]
    if fit.method == "mle":
        judge.stand_at(every)
    tests: dict[str, Test] = {}
    names = {block.name for block in tested}
    wanted = [block for block in blocks if block.name in names]
    for at, block in enumerate(wanted):
        with step("Testing each variable", at, len(wanted)):
            above = [other for other in crossed if other.contains(block)]
            if not above and every - positions([block]) not in judge.trials:
                judge.try_together(every - positions([each]) for each in wanted[at:])
            (full, size), (reduced, fewer) = map(deviance_and_size, (above, [*above, block]))
        tests[block.name] = Test(max(reduced - full, 0), size - fewer)
    return tests


def _firth_value(fit: Fit, zeroed: Ints) -> float:
    """The least penalised loss with some terms held at zero. The penalty stays the full model's."""
    fit, basis = in_good_basis(fit)
    if not len(zeroed):
        return objective_of(fit).at(fit.parameters, False).value
    objective, is_zero = objective_of(fit), np.isin(fit.likelihood.terms, zeroed)
    # Another basis mixes the numbers, so there it is their mixes that are held.
    mixed = [] if basis.matrix is None else [at for at in fit.likelihood.sides[0] if is_zero[at]]
    held = basis.contrasts((np.arange(len(is_zero)) == np.c_[mixed]) * 1.0) if mixed else None
    is_zero[mixed] = False
    objective = replace(objective, held=held, pinned=is_zero)
    start = fit.likelihood.null_parameters()
    if len(zeroed) == len(start) - 1:
        # Where all rows are alike, the penalty is half an event and half a non-event for each term.
        start = fit.likelihood.null_parameters(len(start) / 2)
    elif fit.likelihood.design.many_levels and held is None:
        start = np.where(is_zero, 0, fit.parameters)  # most of the steps are the levels' own
    return minimise(objective, start, None, _TOLERANCE).point.value


def brant(fit: Fit, recipe: Recipe, sampling: Sampling | None = None) -> dict[str | None, Test]:
    """Whether the slopes are the same at every cutpoint: for all variables (None), and for each."""
    design, link = fit.likelihood.design, fit.likelihood.family.link
    cuts, size = fit.likelihood.family.cut_count, len(design.terms)
    if size < 2:
        raise Refusal("The test of proportional odds needs a variable.")
    if cuts * size > MOST_WRITTEN_OUT and design.many_levels:
        raise Refusal(
            f"Proportional odds cannot be tested: the splits have {cuts * size:,} coefficients, "
            f"and the limit is {MOST_WRITTEN_OUT:,}."
        )
    estimates, inverses, betas, scores = [], [], [], []
    for cut in range(cuts):
        binary = Likelihood(design.changed(partial(_above, cut), 2), Binomial(2, link))
        if (solution := maximise(binary)).diverged or not solution.stepper.complete:
            level = recipe.outcome.classes[cut]
            raise Refusal(
                f"Proportional odds cannot be tested: the classes above {level} are "
                "separated from the rest."
            )
        estimates.append(solution.parameters)
        inverses.append(np.asarray(inverse_information(binary, solution.parameters)))
        betas.append(binary.layout.unpack(solution.parameters)[1][0])
        scores.append(partial(unit_scores, binary.layout, solution.parameters))
    covariance = np.zeros((cuts, size, cuts, size))
    covariance[range(cuts), :, range(cuts)] = inverses
    residual_df = math.inf
    if sampling:
        meat = sampling.spread(design.chunks, partial(_at_each_cut, scores), cuts * size)
        if meat.df < (cuts - 1) * (size - 1):
            raise Refusal("The study has too few units to test proportional odds.")
        bread = covariance.reshape(cuts * size, -1)
        covariance = bread @ meat.covariance @ bread
        residual_df = meat.residual_df(size) if sampling.is_survey else math.inf
    for low, high in () if sampling else combinations(range(cuts), 2):
        (shared,) = design.chunks.total(partial(_shared, link, np.array([betas[low], betas[high]])))
        block = inverses[low] @ np.asarray(design.of_terms(shared)) @ inverses[high]
        covariance[low, :, high], covariance[high, :, low] = block, block.T

    def wald(terms: Ints) -> Test:
        picks = np.eye(size)[np.isin(design.terms, terms)]
        contrast = np.kron(np.diff(np.eye(cuts), axis=0), picks)
        gaps = contrast @ np.concatenate(estimates)
        spread = contrast @ covariance.reshape(cuts * size, -1) @ contrast.T
        return Test(float(gaps @ Factor.of(spread).solve(gaps)), len(gaps), residual_df)

    groups = [(block.name, block.terms) for block in recipe.blocks_with(design.terms)]
    return {name: wald(terms) for name, terms in [(None, design.terms[1:]), *groups]}


def _above(cut: int, chunk: Chunk) -> Chunk:
    return replace(chunk, y=(chunk.y > cut).astype(np.int32))


def _at_each_cut(scores: Sequence[Totals], chunk: Chunk, places: Ints, count: int) -> Floats:
    return np.concatenate([own(_above(at, chunk), places, count) for at, own in enumerate(scores)])


def _shared(link: Link, betas: Floats, chunk: Chunk) -> Sums:
    """The covariance of the scores of two splits, of which the higher implies the lower."""
    low, high = chunk.linear(betas)
    (low_cdf, low_density, _), (high_rest, high_density, _) = link.at(low), link.at(-high)
    return (chunk.gram(chunk.weighted(low_density / low_cdf * high_density / high_rest)),)
