"""A model's rows under other counts: gradients, curvature and figures, as refits need them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise, starmap

import numpy as np

from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.design import LocalChunks, Sums, add_up
from logit_engine.evaluate.areas import areas
from logit_engine.evaluate.bootstrap import Figures
from logit_engine.evaluate.roc import Roc
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.secants import ByFit
from logit_engine.fit.single_precision import in_single
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.threads import in_parallel

_FEW_CELLS = 400_000  # for threads or single precision to gain anything
_WORTH_COMPILING = 100_000  # rows
_FLAT = 1e-10  # a variance as a share of the mean square, which is then only rounding


class Recounted:
    def __init__(self, likelihood: Likelihood, may_be_single: bool) -> None:
        self._likelihood, self._family, design = likelihood, likelihood.family, likelihood.design
        self.chunks = list(design.chunks.each(lambda chunk: chunk))
        self._places = list(starmap(slice, pairwise(accumulate(map(len, self.chunks), initial=0))))
        self._y = np.concatenate([chunk.y for chunk in self.chunks])
        self.counts = np.concatenate([chunk.counts for chunk in self.chunks])  # the model's own
        self._is_large = design.row_count * len(design.terms) > _FEW_CELLS
        self.is_single = may_be_single and self._is_large and self._family.name == "binomial"

    def gradients(self, counts: Floats, is_close: bool) -> ByFit:
        """`counts` has a row for each fit, or one for all. Close fits may bear single precision."""
        if self._family.name != "binomial":
            return partial(self._one_by_one, counts)
        chunks = self._single_chunks if is_close and self.is_single else self.chunks
        kind = chunks[0].numbers.dtype
        return partial(self._together, chunks, (self._y * 2 - 1).astype(kind), counts.astype(kind))

    @lazy
    def _single_chunks(self) -> list[Chunk]:
        return list(in_parallel(in_single, self.chunks))

    def _one_by_one(self, counts: Floats, parameters: Floats, which: Ints) -> Floats:
        likelihoods = (self._under(counts[at % len(counts)]) for at in which)
        points = map(Likelihood.at, likelihoods, parameters)
        return np.array([each.gradient * (1 if each.loss < np.inf else np.nan) for each in points])

    def _together(
        self, chunks: list[Chunk], signs: Floats, counts: Floats, parameters: Floats, which: Ints
    ) -> Floats:
        design, is_one = self._likelihood.design, (parameters == parameters[:1]).all()
        beta = np.zeros((1 if is_one else len(parameters), design.width), counts.dtype)
        beta[:, design.slots] = parameters[: len(beta)]
        rows = slice(None) if len(counts) in (1, len(which)) else which

        @np.errstate(all="ignore")
        def of_chunk(part: tuple[Chunk, slice]) -> Sums:
            chunk, own = part
            margins = chunk.linear(beta)
            margins *= signs[own]
            if self._family.is_logit:  # in place, and without the loss and the curvature
                pulls = np.exp(margins, out=margins)
                pulls += 1
                np.divide(signs[own], pulls, out=pulls)
            else:
                pulls = (self._family.link.tail(margins)[1] * signs[own]).astype(beta.dtype)
            pulls = np.multiply(pulls, counts[rows, own], out=None if is_one else pulls)
            return (chunk.transposed_times(pulls),)

        parts = list(zip(chunks, self._places, strict=True))
        (sums,) = add_up((in_parallel if self._is_large else map)(of_chunk, parts))
        return np.broadcast_to(-sums[:, design.slots], parameters.shape)

    def _under(self, counts: Floats) -> Likelihood:
        parts = zip(self.chunks, self._places, strict=True)
        return self._of([replace(chunk, weights=counts[own]) for chunk, own in parts])

    def _of(self, chunks: list[Chunk]) -> Likelihood:
        rows = sum(map(len, chunks))
        design = replace(self._likelihood.design, chunks=LocalChunks(chunks), row_count=rows)
        return Likelihood(design, self._family)

    @lazy
    def _some(self) -> Chunk:
        """Rows that are mostly enough to pin every term down, each with its place."""
        stride = min(max(len(self._y) // (40 * len(self._likelihood.design.terms)), 1), 16)
        placed = (
            replace(chunk, rows=np.arange(own.start, own.stop))
            for chunk, own in zip(self.chunks, self._places, strict=True)
        )
        return joined([chunk.take(np.arange(0, len(chunk), stride)) for chunk in placed])

    def hessians(self, parameters: Floats, counts: Floats) -> Iterator[Floats]:
        """Of some of the rows, and then of all."""
        some = self._of([replace(self._some, weights=counts[self._some.rows])])
        yield np.asarray(some.matrix(parameters, "observed"))
        yield np.asarray(self._under(counts).matrix(parameters, "observed"))

    def lose_a_term(self, counts: Floats) -> Mask:
        """Under which rows of counts some term no longer varies within some class.

        An ordinal model needs it to vary only above the lowest class, and below the highest.
        """
        classes, every = np.arange(self._family.class_count), np.vstack([self.counts, counts])

        @np.errstate(all="ignore")
        def of_chunk(chunk: Chunk, own: slice) -> Sums:
            sides = chunk.y == classes[:, None]
            sides = ~sides[[0, -1]] if self._family.cut_count else sides
            weights = (every[:, None, own] * sides).reshape(-1, len(chunk))
            both = chunk, replace(chunk, block=np.square(chunk.numbers))
            return weights.sum(axis=1)[:, None], *(c.transposed_times(weights) for c in both)

        parts = list(zip(self.chunks, self._places, strict=True))
        totals, sums, squares = add_up(in_parallel(lambda part: of_chunk(*part), parts))
        is_flat = (sums**2 >= (1 - _FLAT) * totals * squares).reshape(len(every), -1)
        return np.asarray((is_flat[1:] & ~is_flat[0]).any(axis=1))

    def figures(self, parameters: Floats, counts: Floats) -> list[Figures]:
        """Under those counts, and under the model's own."""
        family, (cuts, beta) = self._family, self._likelihood.layout.unpack(parameters)
        eta, weightings = np.hstack([c.linear(beta) for c in self.chunks]), (counts, self.counts)
        aucs: Sequence[float | None]
        if family.name == "binomial" and len(self._y) > _WORTH_COMPILING:
            aucs = areas(eta[0], self._y == 1, *weightings)
            errors = np.square(family.link.cdf(eta[0]) - self._y)
        else:
            # BLAS may round equal rows differently, and the AUC must see them as ties.
            classes = np.arange(family.class_count)[family.class_count == 2 :]
            risks = family.probabilities(eta.round(11), cuts)[classes]
            are_own = self._y == classes[:, None]
            rocs = (Roc.of_each(*pair, weightings) for pair in zip(risks, are_own, strict=True))
            aucs = np.array([[roc.auc for roc in pair] for pair in rocs]).mean(axis=0).tolist()
            errors = np.square(risks - are_own).sum(axis=0)
        return [
            Figures(auc=auc, brier=float(np.dot(errors, weights) / weights.sum()))
            for auc, weights in zip(aucs, weightings, strict=True)
        ]
