"""A symmetric matrix that is too large to write out, kept as a sum of thin or sparse products.

The covariance of a model with thousands of levels is one. It has an array's operators, so that
`g @ covariance @ g` or `covariance.diagonal()` need not ask which it is.
"""

from typing import Any, TypeAlias

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record

MOST_WRITTEN_OUT = 5000  # rows of a square matrix
Sparse: TypeAlias = Any  # SciPy's
Part: TypeAlias = Any  # an array, or a sparse one


def sparse(values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """The three broadcast, and values in the same place add."""
    from scipy.sparse import csr_array

    cells, *places = (each.ravel() for each in np.broadcast_arrays(values, rows, columns))
    return csr_array((cells, tuple(places)), shape)


def identity(size: int) -> Sparse:
    return sparse(np.ones(size), np.arange(size), np.arange(size), (size, size))


@record
class Products:
    """The sum of `left @ right.T` over the pairs."""

    pairs: tuple[tuple[Part, Part], ...]
    border: Ints  # as in `Bordered`
    levels: Ints

    __array_priority__ = 100  # so that `array @ self` comes here

    def __len__(self) -> int:
        return len(self.border) + self.levels.size

    def of(self, *pairs: tuple[Part, Part]) -> "Products":
        """Another matrix over the same terms."""
        return Products(pairs, self.border, self.levels)

    def plus_diagonal(self, values: Floats) -> "Products":
        every = identity(len(self))
        return self.of(*self.pairs, ((every * values).tocsr(), every))

    def __mul__(self, factor: float) -> "Products":
        return self.of(*((left * factor, right) for left, right in self.pairs))

    def __matmul__(self, columns: Floats) -> Floats:
        return np.asarray(sum(left @ (right.T @ columns) for left, right in self.pairs))

    def __rmatmul__(self, rows: Floats) -> Floats:
        return (self @ rows.reshape(-1, len(self)).T).T.reshape(rows.shape)

    def entries(self, rows: Ints, columns: Ints) -> Floats:
        """One for each pair of a row and a column. The two broadcast."""
        rows, columns = np.broadcast_arrays(rows, columns)
        each = (left[rows.ravel()] * right[columns.ravel()] for left, right in self.pairs)
        return np.asarray(sum(cells.sum(axis=1) for cells in each)).reshape(rows.shape)

    def diagonal(self) -> Floats:
        return np.asarray(sum((left * right).sum(axis=1) for left, right in self.pairs))

    def __getitem__(self, chosen: Any) -> Floats:
        """Whole rows, or the block that `np.ix_` names."""
        every = np.arange(len(self))
        both = chosen if isinstance(chosen, tuple) else (chosen, every)
        rows, columns = (every[each].ravel() for each in both)
        if len(rows) * len(columns) > MOST_WRITTEN_OUT**2:
            raise Refusal(
                f"This needs a matrix of {len(rows):,} by {len(columns):,} coefficients, and the "
                f"limit is {MOST_WRITTEN_OUT:,}. Keep the commonest levels with --lump.",
                Fix.choose("lump"),
            )
        blocks = (left[rows] @ right[columns].T for left, right in self.pairs)
        return np.asarray(sum(b if isinstance(b, np.ndarray) else b.toarray() for b in blocks))

    def __array__(self, dtype: Any = None, copy: Any = None) -> Floats:
        return self[:]


Covariance: TypeAlias = Floats | Products
