"""The exact conditional loss of a batch of matched sets, with its derivatives.

Each function takes the rows' predictors, and gives the loss and its gradient by the slots. If
asked, it adds the Hessian, as a Gram matrix and the rest.
"""

import numpy as np

from logit_engine.design.design import Sums
from logit_engine.fit.grouped.batches import Batch
from logit_engine.fit.grouped.modes import find_modes
from logit_engine.fit.links import LINKS
from logit_engine.support.arrays import Floats, Ints

_NEGLIGIBLE = 36  # minus the log of a probability that rounding would lose
_TOLERANCE = 0.05  # on a set's expected cases


def one_of_a_kind(batch: Batch, eta: Floats, with_hessian: bool) -> Sums:
    """Sets with one case, or one control: which of the rows is it?"""
    chunk, (controls, cases) = batch.chunk, batch.class_weights
    side = batch.to_rows(np.where(cases <= controls, 1.0, -1.0))
    is_it = batch.signs == side
    eta = eta * side
    eta -= batch.to_rows(batch.largest(eta))
    shares = np.exp(np.maximum(eta, -700))
    total = batch.total(shares)
    shares /= batch.to_rows(total)
    # Adding up the other rows stays exact where 1 − p would round to zero.
    slopes = np.where(is_it, 0, shares)
    slopes[is_it] = -batch.total(slopes)
    loss = float(np.log(total).sum() - eta[is_it].sum())
    gradient = chunk.transposed_times(chunk.weighted(slopes * side)[None])[0]
    if not with_hessian:
        return loss, gradient
    within = batch.relative_to_heaviest(shares)
    means = within.slot_totals(shares)
    return loss, gradient, within.chunk.gram(chunk.weighted(shares)), -(means @ means.T)


def any_numbers(batch: Batch, eta: Floats, with_hessian: bool) -> Sums:
    """Sets with any numbers of cases and controls, at a cost that grows only with their rows.

    Give a set any intercept. Its conditional probability is that of its independent rows, divided
    by the probability of its number of cases. That is a coefficient of the polynomial
    ∏(1 − p + pz), and so a mean over roots of unity. With the intercept at its best the
    coefficient is the largest, and no digits cancel.
    """
    chunk, (controls, cases) = batch.chunk, batch.class_weights
    start = np.log(cases / controls) - batch.total(eta) / (cases + controls)
    modes = find_modes(batch, LINKS["logit"], eta, start, np.inf, _TOLERANCE)
    losses, pulls, bends = modes.tail
    chances = np.where(chunk.y, 1 - pulls, pulls)
    counts, needed = _roots(np.maximum(cases, controls), modes.information)

    # Under the weights that a root z gives, a row's chance moves by `bends` times its `tilt`.
    terms, tilts = [], []
    for k in range(1, needed.max() + 1):
        angles = 2 * np.pi * k / counts
        chords = batch.to_rows(np.expm1(1j * angles))
        factors = 1 + chances * chords
        powers = factors if chunk.weights is None else factors**chunk.weights
        product = np.multiply.reduceat(powers, batch.starts) * np.exp(-1j * angles * cases)
        terms.append(2 * product * (k <= needed))  # with the conjugate root's
        tilts.append(np.divide(chords, factors, out=factors))
    total = 1 + np.sum(terms, axis=0).real
    shifts, squares = np.zeros(len(chunk)), np.zeros(len(chunk))
    for term, tilt in zip(terms, tilts, strict=True):
        term /= total
        share = batch.to_rows(term) * tilt
        shifts += share.real
        if with_hessian:
            squares += (share * tilt).real
    loss = float(chunk.weighted(losses).sum() + np.log(total / counts).sum())
    slopes = bends * shifts - pulls * batch.signs
    gradient = chunk.transposed_times(chunk.weighted(slopes)[None])[0]
    if not with_hessian:
        return loss, gradient

    within = batch.relative_to_heaviest(bends)
    means = within.slot_totals(bends * shifts)
    rest = -(means @ means.T)
    for term, tilt in zip(terms, tilts, strict=True):
        scaled = batch.to_rows(np.sqrt(term)) * tilt
        real, imaginary = (within.slot_totals(bends * part) for part in (scaled.real, scaled.imag))
        rest += real @ real.T - imaginary @ imaginary.T
    variances = bends * (1 + (1 - 2 * chances) * shifts - bends * squares)
    return loss, gradient, within.chunk.gram(chunk.weighted(variances)), rest


def _roots(commoner: Floats, variances: Floats) -> tuple[Ints, Ints]:
    """For each set, how many roots of unity to average over, and how many pairs of them matter.

    N roots also pick up the probabilities of N cases more or fewer, which are impossible or, by
    Bernstein's inequality, negligible. N is odd, since a factor can vanish at z = −1. At an angle θ
    the product is below exp(−variance × (1 − cos θ)), so no set needs thirty pairs.
    """
    third = _NEGLIGIBLE / 3
    reach = third + np.sqrt(third**2 + 2 * _NEGLIGIBLE * variances)
    counts = (np.minimum(commoner, reach).astype(np.int64) + 1) | 1
    widest = np.arccos(1 - _NEGLIGIBLE / np.maximum(variances, _NEGLIGIBLE / 2))
    return counts, (widest / (2 * np.pi) * counts).astype(np.int64)
