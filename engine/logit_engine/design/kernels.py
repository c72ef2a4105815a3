"""The passes over category codes that BLAS cannot do, each with its NumPy stand-in.

`codes[j, i]` is the slot of row i's level in category j. Slots rise with j. Both forms add in row
order, so they agree to the last bit.
"""

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.compiled import Loop

_BLOCK = 64  # rows


def _add_effects_numpy(eta: Floats, codes: Ints, effects: Floats) -> None:
    for category in codes:
        eta += effects.take(category)


def _add_effects(eta: Floats, codes: Ints, effects: Floats) -> None:
    for j in range(codes.shape[0]):
        for i in range(codes.shape[1]):
            eta[i] += effects[np.uint32(codes[j, i])]


def _sum_by_level_numpy(sums: Floats, codes: Ints, values: Floats) -> None:
    for category in codes:
        sums += np.bincount(category, values, len(sums))


def _sum_by_level(sums: Floats, codes: Ints, values: Floats) -> None:
    for i in range(codes.shape[1]):
        for j in range(codes.shape[0]):
            sums[np.uint32(codes[j, i])] += values[i]


def _cross_tabulate_numpy(gram: Floats, codes: Ints, numbers: Floats, weights: Floats) -> None:
    weighted = numbers * weights
    firsts = codes.min(axis=1)
    sizes = codes.max(axis=1) - firsts + 1
    local = (codes - firsts[:, None]).astype(np.intp)
    for j, (first, size) in enumerate(zip(firsts, sizes, strict=True)):
        rows = gram[first : first + size]
        for k, values in enumerate(weighted):
            rows[:, k] = np.bincount(local[j], values, size)
        for k in range(j):
            pairs = np.bincount(local[j] * sizes[k] + local[k], weights, size * sizes[k])
            rows[:, firsts[k] : firsts[k] + sizes[k]] = pairs.reshape(size, -1)


def _cross_tabulate(gram: Floats, codes: Ints, numbers: Floats, weights: Floats) -> None:
    count = numbers.shape[0]
    # Kept apart from the wide Gram matrix, these sums stay in the nearest cache.
    padded = (count + 3) // 4 * 4  # to whole vector registers
    by_level, weighted = np.zeros((gram.shape[0], padded)), np.zeros((_BLOCK, padded))
    for start in range(0, len(weights), _BLOCK):
        own = weights[start : start + _BLOCK]
        for k in range(count):
            for i in range(len(own)):
                weighted[i, k] = numbers[k, np.uint64(start + i)] * own[i]
        for j in range(codes.shape[0]):
            for i in range(len(own)):
                slot = np.uint32(codes[j, np.uint64(start + i)])
                for k in range(padded):
                    by_level[slot, k] += weighted[i, k]
    for j in range(codes.shape[0]):
        for k in range(j):
            for i in range(codes.shape[1]):
                gram[np.uint32(codes[j, i]), np.uint32(codes[k, i])] += weights[i]
    for level in range(count, gram.shape[0]):
        for k in range(count):
            gram[level, k] = by_level[level, k]


def _add_level_forms_numpy(
    forms: Floats, codes: Ints, numbers: Floats, matrix: Floats, diagonal: Floats
) -> None:
    for j, category in enumerate(codes.astype(np.intp)):
        shared = np.zeros(len(forms))
        for k, values in enumerate(numbers):
            shared += matrix[:, k].take(category) * values
        for earlier in codes[:j]:
            shared += matrix.ravel().take(category * matrix.shape[1] + earlier)
        forms += 2 * shared + diagonal.take(category)


def _add_level_forms(
    forms: Floats, codes: Ints, numbers: Floats, matrix: Floats, diagonal: Floats
) -> None:
    for j in range(codes.shape[0]):
        for i in range(len(forms)):
            slot, shared = np.uint32(codes[j, i]), 0.0
            for k in range(numbers.shape[0]):
                shared += matrix[slot, k] * numbers[k, i]
            for k in range(j):
                shared += matrix[slot, np.uint32(codes[k, i])]
            forms[i] += 2 * shared + diagonal[slot]


def _gather_numpy(out: Floats, values: Floats, rows: Ints, fill: float, centre: float) -> None:
    values.take(rows, out=out, mode="clip")
    if fill == fill:
        np.putmask(out, np.isnan(out), fill)
    if centre:
        out -= centre


def _gather(out: Floats, values: Floats, rows: Ints, fill: float, centre: float) -> None:
    for i in range(len(rows)):
        out[i] = values[np.uint64(rows[i])]
    for i in range(len(rows)):
        out[i] = (out[i] if out[i] == out[i] else fill) - centre


add_effects = Loop(_add_effects, _add_effects_numpy)
sum_by_level = Loop(_sum_by_level, _sum_by_level_numpy)
cross_tabulate = Loop(_cross_tabulate, _cross_tabulate_numpy)
add_level_forms = Loop(_add_level_forms, _add_level_forms_numpy)
gather = Loop(_gather, _gather_numpy)
