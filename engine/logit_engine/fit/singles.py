"""Logit models of one number each. One by one they would cost far more in calls than in sums."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.links import LINKS
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import report

TASK = "Fitting each variable alone"
_FEWEST, _AT_ONCE = 50, 128
_MOST_STEPS = 8
_CACHED_CELLS = 20_000
_SETTLED = 1e-7  # the most that the last step moves a row's log odds, which proves an optimum
_LEAST_OWN_SHARE = 1e-6


def single_fits(whole: Likelihood, terms: Ints) -> dict[int, partial[Fit]]:
    """By term, the way to its fit. `whole` has all of the Recipe's terms.

    Those that plain Newton steps do not settle are left out, as are all if they are few.
    """
    design = whole.design
    terms = terms[design.slots[terms] < design.numeric_count]
    found: dict[int, partial[Fit]] = {}
    if len(terms) < _FEWEST or not whole.is_plain_logit:
        return found
    for start in range(0, len(terms), _AT_ONCE):
        report(TASK, start, len(terms))
        found.update(_settled(whole, terms[start : start + _AT_ONCE]))
    return found


def _settled(whole: Likelihood, terms: Ints) -> Iterator[tuple[int, partial[Fit]]]:
    design, parameters = whole.design, np.zeros((len(terms), 2))
    parameters[:, 0] = whole.null_parameters()[0]
    for _ in range(_MOST_STEPS):
        (sums,) = design.chunks.total(partial(_sums, design.slots[terms], parameters))
        losses, reaches, *gradients, ones, mixed, squares = sums
        with np.errstate(all="ignore"):
            determinants = ones * squares - mixed**2
            covariances = np.array([[squares, -mixed], [-mixed, ones]]) / determinants
            steps = np.einsum("abt,bt->ta", covariances, np.array(gradients))
            is_sound = determinants > _LEAST_OWN_SHARE * ones * squares
            is_done = np.abs(steps[:, 0]) + np.abs(steps[:, 1]) * reaches < _SETTLED
        parameters = parameters + steps
        for at in np.flatnonzero(is_sound & is_done):
            term, own = int(terms[at]), (parameters[at], float(losses[at]), covariances[..., at])
            yield term, partial(_fit, whole, term, *own)
        terms, parameters = terms[is_sound & ~is_done], parameters[is_sound & ~is_done]
        if not len(terms):
            return


@np.errstate(all="ignore")
def _sums(slots: Ints, parameters: Floats, chunk: Chunk) -> Sums:
    """For each model the loss, a bound on its number, minus the gradient, and the Hessian."""
    sums, signs = np.empty((7, len(slots))), chunk.y * 2.0 - 1
    counts, size = chunk.counts, max(_CACHED_CELLS // len(chunk), 1)
    signed = counts * signs
    for part in (slice(start, start + size) for start in range(0, len(slots), size)):
        numbers = chunk.numbers[slots[part]]
        margins = numbers * parameters[part, 1:]
        margins += parameters[part, :1]
        if chunk.offsets is not None:
            margins += chunk.offsets
        losses, pulls, bends = LINKS["logit"].tail(np.multiply(margins, signs, out=margins))
        sums[:2, part] = losses @ counts, np.abs(numbers).max(axis=1)
        sums[2:4, part] = pulls @ signed, (pulls * numbers) @ signed
        for row in sums[4:]:
            row[part] = bends @ counts
            bends *= numbers
    return (sums,)


def _fit(whole: Likelihood, term: int, parameters: Floats, loss: float, covariance: Floats) -> Fit:
    likelihood, mean = whole.only(np.array([0, term])), loss / whole.design.total_weight
    return Fit("mle", likelihood, parameters, 2 * loss, [mean], [parameters], covariance)
