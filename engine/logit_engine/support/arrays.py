"""The kinds of array that pass between stages."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]


def class_sizes(codes: Ints, weights: Floats | None, count: int) -> Floats:
    if weights is None and count == 2:  # a tenth of the time of `bincount`
        ones = np.count_nonzero(codes)
        return np.array([len(codes) - ones, ones], float)
    return np.bincount(codes, weights, count).astype(float)
