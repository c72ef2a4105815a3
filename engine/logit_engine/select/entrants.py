"""Floors for the deviance of a logit model that gains one term, or takes it in place of another."""

from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Design, LocalChunks
from logit_engine.fit.nearby import Optimum
from logit_engine.select.duality import Sizes
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import report
from logit_engine.support.threads import in_parallel

_FEWEST = 8  # that are worth screening
_LONGEST_MOVE = 0.5  # of any row, for a term that leaves. At 1 a probability could reach 0
_CELLS_AT_ONCE = 2_000_000


class Entrants:
    """Each moves the rows by what is left of it, once the model's terms have explained it."""

    @staticmethod
    def suit(model: Optimum, whole: Design, count: int) -> bool:
        is_held = isinstance(whole.chunks, LocalChunks) and not whole.many_levels
        return is_held and count >= _FEWEST and model.likelihood.is_plain_logit

    def __init__(self, model: Optimum, whole: Design, terms: Ints) -> None:
        """The model's covariance must be that of its own optimum."""
        self._model, likelihood = model, model.likelihood
        cuts, beta = likelihood.layout.unpack(model.parameters)
        self._chunks = likelihood.design.gathered()

        def by_row(chunk: Chunk) -> Floats:
            rows = likelihood.family.derivatives(chunk.linear(beta), cuts, chunk.y)
            return chunk.weighted(np.array([rows.slopes[0], rows.curvature(0, 0)]))

        self._slopes, self._weights = np.hstack(list(in_parallel(by_row, self._chunks)))
        sources = whole.gathered()
        slots, found = whole.slots[whole.terms.searchsorted(terms)], []
        for each in in_parallel(partial(self._residuals, sources), self._in_parts(slots)):
            report("Searching")
            found.append(each)
        self._explained, self._scores, *sizes = map(np.concatenate, zip(*found, strict=True))
        self._sizes = Sizes(*sizes)

    def _in_parts(self, items: Ints) -> list[Ints]:
        size = max(_CELLS_AT_ONCE // len(self._weights), 1)
        return [items[start : start + size] for start in range(0, len(items), size)]

    def _moves(self, coefficients: Floats) -> Floats:
        design = self._model.likelihood.design
        by_slot = np.zeros((len(coefficients), design.width))
        by_slot[:, design.slots] = coefficients
        return np.hstack([chunk.times(by_slot) for chunk in self._chunks])

    @np.errstate(all="ignore")
    def _residuals(self, sources: list[Chunk], slots: Ints) -> tuple[Floats, ...]:
        values = np.hstack([_columns(chunk, slots) for chunk in sources])
        pieces = np.split(values * self._weights, np.cumsum([len(c) for c in sources])[:-1], 1)
        crossed = np.sum(list(map(Chunk.transposed_times, self._chunks, pieces)), axis=0)
        explained = crossed[:, self._model.likelihood.design.slots] @ self._model.covariance
        values -= self._moves(explained)
        return explained, -np.dot(values, self._slopes), *Sizes.of(values, self._weights)

    @np.errstate(all="ignore")
    def least_changes(self) -> Floats:
        """As each is added."""
        return -self._sizes.cost(np.abs(self._scores) / self._sizes.squares)

    @np.errstate(all="ignore")
    def least_exchanges(self, places: Ints) -> Floats:
        """(places, entrants): as each takes the place of each of those parameters."""

        def pulls(part: Ints) -> Sizes:
            return Sizes.of(self._moves(self._model.covariance[part]), self._weights)

        leaving = Sizes(*np.hstack(list(in_parallel(pulls, self._in_parts(places))))[..., None])
        entering, shared = self._sizes, self._explained[:, places].T
        estimates = self._model.parameters[places, None]
        # The best mix of the two moves among those that balance the entrant.
        out = shared * (self._scores / entering.squares) - estimates
        out /= leaving.squares + shared**2 / entering.squares
        reach = leaving.largest + np.abs(shared) / entering.squares * entering.largest
        out = out.clip(-_LONGEST_MOVE / reach, _LONGEST_MOVE / reach)
        into = np.abs(self._scores - out * shared) / entering.squares
        both = Sizes(
            out**2 * leaving.squares + into**2 * entering.squares,
            (np.abs(out) * np.cbrt(leaving.cubes) + into * np.cbrt(entering.cubes)) ** 3,
            np.abs(out) * leaving.largest + into * entering.largest,
        )
        return np.asarray(-2 * out * estimates - both.cost(1))


def _columns(chunk: Chunk, slots: Ints) -> Floats:
    columns = chunk.numbers.take(slots, axis=0, mode="clip")
    levels = np.flatnonzero(slots >= len(chunk.numbers))
    owners = chunk.category_starts.searchsorted(slots[levels], "right") - 1
    columns[levels] = chunk.codes[owners] == slots[levels, None]
    return columns
