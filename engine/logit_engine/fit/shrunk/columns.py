"""The terms of a Design as a penalty sees them: standardised, and either dense or mostly zero."""

from dataclasses import replace

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, Sums
from logit_engine.fit.families import Family
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

_SPARSE = 0.06  # the share of a term's values that are not zero, below which BLAS is the slower
_ZEROS_WORTH_SKIPPING = 3e6
_LONG = 60_000  # with any number of rows, a few dozen such terms are quicker through BLAS
_ROWS_TO_LOOK_AT = 256


@record
class Columns:
    """The dense ones come first, and the very first is all ones."""

    places: Ints  # among the Design's terms
    slots: Ints
    means: Floats
    spreads: Floats  # with divisor n, as in glmnet
    filled: Floats  # about what share of its values is not zero
    dense_count: int

    @classmethod
    def of(cls, design: Design) -> "Columns":
        means, spreads = design.moments()
        counts, rows = design.chunks.total(_filled)
        filled = counts[design.slots] / rows
        is_sparse = filled < _SPARSE
        is_sparse &= is_sparse.sum() * min(design.row_count, _LONG) > _ZEROS_WORTH_SKIPPING
        means[0], spreads[0], spreads[spreads == 0] = 0, 1, 1
        order = np.argsort(is_sparse, kind="stable")
        own = design.slots[order], means[order], spreads[order], filled[order]
        return cls(order, *own, int((~is_sparse).sum()))

    def __len__(self) -> int:
        return len(self.slots)

    def only(self, picks: Ints) -> "Columns":
        """`picks` is sorted."""
        arrays = ("places", "slots", "means", "spreads", "filled")
        dense_count = int(np.searchsorted(picks, self.dense_count))
        return replace(self, dense_count=dense_count, **{n: vars(self)[n][picks] for n in arrays})

    def parameters(self, family: Family, standardised: Floats) -> Floats:
        """The Likelihood's, from cutpoints and every equation's standardised coefficients."""
        cuts = standardised[: family.cut_count].copy()
        own = standardised[len(cuts) :].reshape(-1, len(self)) / self.spreads
        own[:, 0] -= own @ self.means
        beta = np.empty_like(own)
        beta[:, self.places] = own
        if family.name == "multinomial":
            beta = beta[1:] - beta[0]
        return np.concatenate([cuts - beta[0, 0], beta[:, family.own_terms].ravel()])


def _filled(chunk: Chunk) -> Sums:
    # A term is centred on its median, so one that is mostly zero stays so.
    some = slice(None, None, len(chunk) // _ROWS_TO_LOOK_AT + 1)
    counts = np.bincount(chunk.codes[:, some].ravel(), minlength=chunk.width)
    counts[: len(chunk.numbers)] = (chunk.numbers[:, some] != 0).sum(axis=1)
    return counts, len(chunk.y[some])
