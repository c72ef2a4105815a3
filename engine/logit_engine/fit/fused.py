"""The plain logit model's sums over a chunk, each from one compiled pass.

They are what `Binomial.derivatives` and a `Chunk`'s products give, in about half the time. They
add in another order, so the two ways agree to rounding and not to the bit. Which way a fit takes
therefore never depends on a clock.
"""

import math
from collections.abc import Sequence

import numpy as np

from logit_engine.design import kernels
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.design.in_place import InPlace, is_worth_fusing
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.compiled import Loop

Columns = Sequence[Floats]
_TILE = 1000  # rows; a product of so many factors up to 2 cannot overflow
_GRAM_TILE = 256
_NONE = np.empty(0)
_ROUNDER = 1.5 * 2.0**52 + 1023  # leaves a whole number, biased as an exponent, in the last bits
_LOG_TWO = math.log(2)


def pays_for(design: Design) -> bool:
    return is_worth_fusing(design.row_count, design.numeric_count)


def fused_sums(beta: Floats, with_hessian: bool, chunk: Chunk) -> Sums:
    """The loss, no cutpoints, the gradient by slot, and then the Gram matrix if it is wanted."""
    gradient, bends = np.zeros(chunk.width), np.empty(len(chunk))
    offsets, weights = (_NONE if own is None else own for own in (chunk.offsets, chunk.weights))
    columns, centres = _numbers_of(chunk)
    rows = columns, centres, chunk.codes, chunk.y, offsets, weights
    sums = _slopes(gradient, bends, beta[0], *rows), np.empty(0), gradient[None]
    if not with_hessian:
        return sums
    gram = np.zeros((chunk.width, chunk.narrow))
    _gram(gram, columns, centres, np.sqrt(bends))
    if len(chunk.codes):
        numbers = chunk.block.copy() if isinstance(chunk.block, InPlace) else chunk.block
        kernels.cross_tabulate.compiled()(gram, chunk.codes, numbers, bends)
    return *sums, gram[None], 0, 0


def fused_margins(beta: Floats, chunk: Chunk) -> tuple[float, float]:
    """The least and the greatest margin, or zero."""
    margins = np.zeros(len(chunk))
    _predictors(margins, beta[0], *_numbers_of(chunk), chunk.codes, 0)
    margins *= chunk.y * 2.0 - 1
    return float(margins.min(initial=0)), float(margins.max(initial=0))


def _numbers_of(chunk: Chunk) -> tuple[Columns, Floats]:
    from logit_engine.support.array_lists import rows_listed

    if isinstance(own := chunk.block, InPlace):
        return own.columns, own.centres
    return rows_listed(np.ascontiguousarray(own, float)), np.zeros(len(own))


def _add_terms(
    eta: Floats, beta: Floats, columns: Columns, centres: Floats, codes: Ints, start: int
) -> None:
    rows, fours = slice(start, start + len(eta)), len(centres) // 4 * 4
    for k in range(0, fours, 4):
        a, b = columns[k][rows], columns[k + 1][rows]
        c, d = columns[k + 2][rows], columns[k + 3][rows]
        at_a, at_b, at_c, at_d = centres[k], centres[k + 1], centres[k + 2], centres[k + 3]
        by_a, by_b, by_c, by_d = beta[k], beta[k + 1], beta[k + 2], beta[k + 3]
        for i in range(len(eta)):
            pair = by_a * (a[i] - at_a) + by_b * (b[i] - at_b)
            eta[i] += pair + by_c * (c[i] - at_c) + by_d * (d[i] - at_d)
    for k in range(fours, len(centres)):
        a, at_a, by_a = columns[k][rows], centres[k], beta[k]
        for i in range(len(eta)):
            eta[i] += by_a * (a[i] - at_a)
    for j in range(len(codes)):
        slots = codes[j, rows]
        for i in range(len(eta)):
            eta[i] += beta[np.uint32(slots[i])]


def _exp(x: float) -> float:
    """From −700 to 0, as a power of two times Padé's fraction. `math.exp` is not vectorised."""
    twos = np.rint(x / _LOG_TWO)
    r = x - twos * _LOG_TWO
    even = 1 + r * r * (5 / 44 + r * r * (1 / 792 + r * r / 665280))
    odd = r * (1 / 2 + r * r * (1 / 66 + r * r / 15840))
    power = np.int64(np.float64(twos + _ROUNDER).view(np.int64) << 52).view(np.float64)
    return power * (even + odd) / (even - odd)  # type: ignore[no-any-return]


def _derive(eta: Floats, y: Ints, weights: Floats, bends: Floats) -> float:
    """Turns the predictors into slopes, and gives the loss: one logarithm, of a product."""
    totals, wrongs = np.empty(len(y)), np.empty(len(y))
    product, loss = 1.0, 0.0
    for i in range(len(y)):
        sign = 1 - 2.0 * y[i]
        against = eta[i] * sign
        odds = _exp(max(-abs(against), -700.0))  # of the less likely class
        # Any floor, times a huge number's square, would be curvature that hides separation.
        odds = 0.0 if abs(against) > 700 else odds
        likelier = 1 / (1 + odds)
        eta[i] = sign * (likelier if against > 0 else odds * likelier)
        bends[i] = odds * likelier * likelier
        totals[i], wrongs[i] = 1 + odds, 0.0 if against < 0 else against
        product *= totals[i]
        loss += wrongs[i]
    if not len(weights):
        return loss + math.log(product)
    loss = 0.0
    for i in range(len(y)):
        eta[i], bends[i] = eta[i] * weights[i], bends[i] * weights[i]
        loss += weights[i] * (math.log(totals[i]) + wrongs[i])
    return loss


def _sum_slopes(
    gradient: Floats,
    bends: Floats,
    beta: Floats,
    columns: Columns,
    centres: Floats,
    codes: Ints,
    y: Ints,
    offsets: Floats,
    weights: Floats,
) -> float:
    """A tile of rows is read from memory for its predictors, and then again from the cache."""
    loss = 0.0
    for start in range(0, len(y), _TILE):
        rows = slice(start, start + _TILE)
        eta, own = np.empty(len(y[rows])), offsets[rows]
        for i in range(len(eta)):
            eta[i] = own[i] if len(own) else 0.0
        _add_terms(eta, beta, columns, centres, codes, start)
        loss += _derive(eta, y[rows], weights[rows], bends[rows])
        for k in range(len(centres)):
            values, centre, total = columns[k][rows], centres[k], 0.0
            for i in range(len(eta)):
                total += (values[i] - centre) * eta[i]
            gradient[k] += total
        for i in range(len(eta)):
            for j in range(len(codes)):
                gradient[np.uint32(codes[j, np.uint64(start + i)])] += eta[i]
    return loss


def _sum_squares(gram: Floats, columns: Columns, centres: Floats, roots: Floats) -> None:
    """Among the numbers, given the weights' roots. On so few columns BLAS takes twice as long."""
    count = len(centres)
    padded = (count + 3) // 4 * 4
    sums, tile = np.zeros((padded, padded)), np.zeros((padded, _GRAM_TILE + 8))
    for start in range(0, len(roots), _GRAM_TILE):
        own = roots[start : start + _GRAM_TILE]
        for k in range(count):
            values, centre, scaled = columns[k][start : start + _GRAM_TILE], centres[k], tile[k]
            for i in range(len(own)):
                scaled[i] = (values[i] - centre) * own[i]
        for k in range(0, count, 4):
            a, b, c, d = tile[k], tile[k + 1], tile[k + 2], tile[k + 3]
            for m in range(k, count, 2):
                u, v = tile[m], tile[m + 1]
                au = bu = cu = du = av = bv = cv = dv = 0.0  # eight sums fill the registers
                for i in range(len(own)):
                    au, av = au + a[i] * u[i], av + a[i] * v[i]
                    bu, bv = bu + b[i] * u[i], bv + b[i] * v[i]
                    cu, cv = cu + c[i] * u[i], cv + c[i] * v[i]
                    du, dv = du + d[i] * u[i], dv + d[i] * v[i]
                for at, (by_u, by_v) in enumerate(((au, av), (bu, bv), (cu, cv), (du, dv))):
                    sums[m, k + at] += by_u
                    sums[m + 1, k + at] += by_v
    for m in range(count):
        for k in range(m + 1):
            gram[m, k] = gram[k, m] = sums[m, k]


_slopes = Loop(_sum_slopes, helpers=(_add_terms, _exp, _derive), in_any_order=True)
_predictors = Loop(_add_terms, in_any_order=True)
_gram = Loop(_sum_squares, in_any_order=True)
