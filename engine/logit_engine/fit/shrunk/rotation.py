"""A ridge's coefficients lie in the span of the rows, so wide terms can be turned into fewer."""

import numpy as np

from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.design import LocalChunks
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.shrunk.columns import Columns
from logit_engine.fit.shrunk.slabs import Cutter
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_CELLS_AT_ONCE = 2_000_000


@record
class Rotation:
    """The principal components of the standardised terms. A ridge on them is one on the terms."""

    likelihood: Likelihood
    columns: Columns  # of the components, which are not to be standardised again
    _terms: Columns
    _rows: Chunk  # with the terms
    _weights: Floats  # (components, rows): each axis as a sum of rows

    @classmethod
    def of(cls, likelihood: Likelihood, terms: Columns) -> "Rotation":
        design = likelihood.design
        assert isinstance(design.chunks, LocalChunks)
        chunks = design.chunks.chunks
        rows = joined(chunks)
        slabs = list(Cutter(terms, False, 1, 1).slabs(rows))

        def products(picks: Ints) -> Floats:
            block = np.hstack([slab.written_out(picks) for slab in slabs])
            block -= terms.means[picks, None]
            block /= terms.spreads[picks, None]
            return block.T @ block

        parts = 2 * (len(terms) * len(rows) // (2 * _CELLS_AT_ONCE) + 1)
        among_rows = np.zeros((len(rows), len(rows)))
        batches = np.array_split(np.arange(1, len(terms)), parts)
        for done, own in enumerate(in_parallel(products, batches)):
            report("Turning the terms into fewer", done, parts)
            among_rows += own
        values, axes = np.linalg.eigh(among_rows)
        kept = values > 1e-13 * values[-1]
        sizes, axes = np.sqrt(values[kept, None]), axes.T[kept]
        numbers = np.vstack([np.ones(len(rows)), sizes * axes])
        every, ones = np.arange(len(numbers)), np.ones(len(numbers))
        ends = np.cumsum([len(chunk) for chunk in chunks])[:-1]
        pieces = map(np.ascontiguousarray, np.split(numbers, ends, axis=1))
        turned = LocalChunks(list(map(Chunk.with_only, chunks, pieces)))
        narrow = Likelihood(design.with_only(turned, len(numbers)), likelihood.family)
        columns = Columns(every, every, 0 * ones, ones, ones, len(numbers))
        return cls(narrow, columns, terms, rows, axes / sizes)

    def done(self, point: Floats) -> Floats:
        """The point in the components' coordinates that has the same predictors."""
        first, terms = self.likelihood.family.cut_count, self._terms
        own = point[first:].reshape(-1, len(terms))
        beta = np.zeros((len(own), self._rows.width))
        beta[:, terms.slots] = own / terms.spreads
        beta[:, 0] = -beta[:, terms.slots] @ terms.means
        turned = np.hstack([own[:, :1], self._rows.times(beta) @ self._weights.T])
        return np.append(point[:first], turned)

    def undone(self, points: Floats) -> Floats:
        """From points in the components' coordinates to those in the standardised terms'."""
        first, terms = self.likelihood.family.cut_count, self._terms
        turned = points[:, first:].reshape(-1, len(self.columns))
        by_row = turned[:, 1:] @ self._weights
        sums = self._rows.transposed_times(by_row)[:, terms.slots]
        beta = (sums - sums[:, :1] * terms.means) / terms.spreads
        beta[:, 0] = turned[:, 0]
        return np.hstack([points[:, :first], beta.reshape(len(points), -1)])
