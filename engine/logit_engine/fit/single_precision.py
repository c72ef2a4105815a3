"""Rows in single precision, whose products take half the time, where no answer can tell."""

from dataclasses import replace

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.fit.newton import CLOSE
from logit_engine.support.arrays import Floats

_ROUNDING = float(np.finfo(np.float32).eps)
_WIDEST_RANGE = 1e24  # of a term's sum of squares, which leaves its products far from overflow


def in_single(chunk: Chunk) -> Chunk:
    offsets = None if chunk.offsets is None else chunk.offsets.astype(np.float32)
    with np.errstate(over="ignore"):  # only in a number that the model does not use
        numbers = np.nan_to_num(chunk.numbers.astype(np.float32), copy=False)
    return replace(chunk, block=numbers, offsets=offsets)


def is_single_enough(squares: Floats, reaches: Floats) -> bool:
    """Whether rounding stays far below the decrement of a close fit.

    `squares` is the Hessian's diagonal, and `reaches` the squares of what each term is multiplied
    by. Collinear terms have large ones, which cancel.
    """
    is_in_range = ((squares < _WIDEST_RANGE) & (squares > 1 / _WIDEST_RANGE)).all()
    return bool(is_in_range and _ROUNDING**2 * (squares @ reaches) < CLOSE / 10)
