"""The row-by-row loops of the stochastic solvers, compiled by Numba.

Here `numbers` and `codes` hold one row of the table in each of their rows.
"""

import math

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.compiled import Loop

BINOMIAL, MULTINOMIAL, ORDINAL = range(3)
KINDS = {"binomial": BINOMIAL, "multinomial": MULTINOMIAL, "ordinal": ORDINAL}
_LONGEST_MOVE = 3.0  # of a row's own linear predictor, so that an outlier cannot undo the rest


@Loop
def sgd_epoch(
    state: Floats,
    cut_count: int,
    kind: int,
    probit: bool,
    numbers: Floats,
    codes: Ints,
    y: Ints,
    weights: Floats,
    lengths: Floats,
    boosts: Floats,
    starts: Ints,
    run: int,
    first_rate: float,
    steps_done: int,
    halving_steps: float,
) -> Floats:
    """One step for each row, on `state` in place. Returns the state's mean over the epoch."""

    def cdf(z: float) -> float:
        return 0.5 * math.erfc(-z / math.sqrt(2)) if probit else 1 / (1 + math.exp(min(-z, 700)))

    def density(z: float) -> float:
        return math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi) if probit else cdf(z) * cdf(-z)

    cuts = state[:cut_count]
    beta = state[cut_count:].reshape(-1, len(boosts))
    slopes = np.empty(len(beta))
    total, fours = np.zeros(len(state)), numbers.shape[1] // 4 * 4
    for start in starts:
        rate = first_rate / (1 + steps_done / halving_steps) ** 0.75
        steps_done += run
        for i in range(start, min(start + run, len(y))):
            for a in range(len(beta)):
                # Four sums, since on a wide row each addition would wait for the last.
                eta = second = third = fourth = 0.0
                for k in range(0, fours, 4):
                    eta += beta[a, np.uint32(k)] * numbers[i, np.uint32(k)]
                    second += beta[a, np.uint32(k + 1)] * numbers[i, np.uint32(k + 1)]
                    third += beta[a, np.uint32(k + 2)] * numbers[i, np.uint32(k + 2)]
                    fourth += beta[a, np.uint32(k + 3)] * numbers[i, np.uint32(k + 3)]
                eta += second + third + fourth
                for k in range(fours, numbers.shape[1]):
                    eta += beta[a, np.uint32(k)] * numbers[i, np.uint32(k)]
                for j in range(codes.shape[1]):
                    eta += beta[a, np.uint32(codes[i, j])]
                slopes[a] = eta
            size = rate * weights[i]
            if kind == MULTINOMIAL:
                largest = max(slopes.max(), 0.0)
                norm = math.exp(-largest)
                for a in range(len(beta)):
                    slopes[a] = math.exp(slopes[a] - largest)
                    norm += slopes[a]
                for a in range(len(beta)):
                    slopes[a] = slopes[a] / norm - (y[i] == a + 1)
            elif kind == BINOMIAL and not probit:
                slopes[0] = cdf(slopes[0]) - y[i]
            elif kind == BINOMIAL:
                sign = 2.0 * y[i] - 1
                z = max(sign * slopes[0], -30.0)
                slopes[0] = -sign * density(z) / cdf(z)
            else:
                c = y[i]
                upper = cuts[c] - slopes[0] if c < cut_count else 1e100
                lower = cuts[c - 1] - slopes[0] if c > 0 else -1e100
                # A row far outside its class pulls as if it were nearer, where cdfs have digits.
                shift = max(-upper - 30, 0.0) - max(lower - 30, 0.0)
                upper, lower = upper + shift, lower + shift
                side = -1.0 if upper + lower > 0 else 1.0
                share = max(side * (cdf(side * upper) - cdf(side * lower)), 1e-250)
                up, down = density(upper) / share, density(lower) / share
                slopes[0] = up - down
                # A cutpoint moves less than half way to its neighbour, so they never cross.
                if c < cut_count:
                    room = (cuts[c + 1] - cuts[c]) / 2 if c + 1 < cut_count else 1.0
                    cuts[c] += min(size * boosts[0] * up, room, 1.0)
                if c > 0:
                    room = (cuts[c - 1] - cuts[c - 2]) / 2 if c > 1 else 1.0
                    cuts[c - 1] -= min(size * boosts[0] * down, room, 1.0)
            steepest = 0.0
            for a in range(len(beta)):
                steepest = max(steepest, abs(slopes[a]))
            if size * steepest * lengths[i] > _LONGEST_MOVE:
                size = _LONGEST_MOVE / (steepest * lengths[i])
            for a in range(len(beta)):
                move = size * slopes[a]
                for k in range(numbers.shape[1]):
                    beta[a, k] -= move * numbers[i, k]
                for j in range(codes.shape[1]):
                    slot = np.uint32(codes[i, j])
                    beta[a, slot] -= move * boosts[slot]
        for k in range(len(state)):
            total[k] += state[k]
    return total / len(starts)


@Loop
def textbook_epochs(
    weights: Floats, used: Floats, numbers: Floats, codes: Ints, y: Ints, orders: Ints, rate: float
) -> tuple[Floats, Floats]:
    """The single neuron, in place. Returns the weights after each epoch, and each epoch's loss."""
    trail = np.empty((len(orders), len(weights)))
    losses = np.zeros(len(orders))
    for epoch in range(len(orders)):
        for i in orders[epoch]:
            eta = 0.0
            for k in range(numbers.shape[1]):
                eta += weights[k] * numbers[i, k]
            for j in range(codes.shape[1]):
                eta += weights[codes[i, j]]
            p = 1 / (1 + math.exp(min(-eta, 700)))
            move = rate * (p - y[i])
            for k in range(numbers.shape[1]):
                weights[k] -= move * numbers[i, k]
            for j in range(codes.shape[1]):
                weights[codes[i, j]] -= move * used[codes[i, j]]
            clipped = min(max(p, 1e-10), 1 - 1e-10)
            losses[epoch] -= math.log(clipped if y[i] else 1 - clipped) / len(y)
        for k in range(len(weights)):
            trail[epoch, k] = weights[k]
    return trail, losses
