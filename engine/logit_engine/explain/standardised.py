"""The mean probabilities if every row had one setting of a variable, and was otherwise itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from operator import attrgetter

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums, add_up
from logit_engine.explain.contrast import UNSEEN_MOVE, Contraster
from logit_engine.explain.crossed_levels import CrossedLevels, Move
from logit_engine.explain.reach import Reach, Reaches
from logit_engine.explain.settings import Comparison, Setting
from logit_engine.fit.model import Model
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.ties import Ties
from logit_engine.prepare.variables import Inputs
from logit_engine.rows.source import Division
from logit_engine.rows.subset import Rows, Split
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.progress import report, step
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

TASK = "Averaging over the rows"
# Derivatives that meet the model matrix in one product. With fewer, reading it would be the cost.
_AT_ONCE = 96
_Mover = Callable[[Inputs, Chunk], Iterator[Move]]  # for the settings of one variable


@record
class Means:
    """Each array is (settings, classes, …). Of two classes, only the event is told."""

    values: Floats
    is_known: Mask
    gradients: Floats  # in the parameters, if those have a covariance
    spreads: Floats  # the gradients times that covariance
    references: Ints  # for each comparison, where its two settings are
    settings: Ints

    def errors(self, of_setting: Floats | float, of_reference: Floats | float) -> Floats:
        """(comparisons, classes): by the delta method, for a sum of each one's two means."""
        one, other = (np.asarray(each)[..., None] for each in (of_setting, of_reference))
        gradients, spreads = (
            one * each[self.settings] + other * each[self.references]
            for each in (self.gradients, self.spreads)
        )
        return np.asarray(np.sqrt(np.abs(np.einsum("ckp,ckp->ck", gradients, spreads))))

    def where_known(self, values: Floats) -> Floats:
        """NaN for a comparison that would need a cell with no rows."""
        is_known = self.is_known[self.settings] & self.is_known[self.references]
        return np.where(is_known[:, None], values, np.nan)


def told_classes(model: Model) -> tuple[str, ...]:
    classes = model.recipe.outcome.classes
    return classes[len(classes) == 2 :]


def standardised(
    contraster: Contraster, ties: Ties, comparisons: Sequence[Comparison], division: Division
) -> Means:
    """Over the training rows. The `ties` move with their leaders."""
    model, places = contraster.model, dict[Setting, int]()
    pairs = [
        [places.setdefault(each, len(places)) for each in (own.reference, own.setting)]
        for own in comparisons
    ]
    work = partial(_sums, replace(model, ties=ties), contraster.blind, list(places))
    weight, sums, unseen, gradients = add_up(filter(None, division.each(TASK, work)))
    gradients /= weight
    spreads = gradients
    if (covariance := model.covariance) is not None:
        flat = gradients.reshape(-1, len(covariance))
        blocks = [flat[start : start + 512] for start in range(0, len(flat), 512)]
        products = in_parallel(lambda block: block @ covariance, blocks)
        spreads = np.vstack(list(products)).reshape(gradients.shape)
    is_known = (unseen < UNSEEN_MOVE) & ~_aliased(model, list(places))
    return Means(sums / weight, is_known, gradients, spreads, *np.transpose(pairs))


def _aliased(model: Model, settings: Sequence[Setting]) -> Mask:
    """The levels whose own term was dropped, and that would pass for the reference."""
    names, crossed = model.recipe.term_names, set().union(*model.recipe.interactions)
    dropped = set(names).difference(names[term] for term in model.terms)
    return np.array([each.name in dropped and each.variable not in crossed for each in settings])


@record
class _Piece:
    inputs: Inputs
    chunk: Chunk
    eta: Floats


def _sums(model: Model, blind: Floats | None, settings: list[Setting], split: Split) -> Sums:
    """The weight, and for each setting the probabilities, its largest blind move and gradients."""
    if not len(rows := split.train):
        return ()
    averager = _Averager(model, blind, rows)
    size = max(_AT_ONCE // (len(told_classes(model)) * model.family.equations), 1)
    with step(TASK, 0, len(settings)):
        pieces, batches = averager.pieces(), []
    for start in range(0, len(settings), size):
        report(TASK, start, len(settings))
        batches.append(averager.sums(settings[start : start + size], pieces))
    return rows.total, *map(np.concatenate, zip(*batches, strict=True))


class _Averager:
    def __init__(self, model: Model, blind: Floats | None, rows: Rows) -> None:
        self._model, self._rows = model, rows
        self._encoder = Encoder(model.recipe, len(rows))
        self._reaches = Reaches(model.recipe, model.ties)
        self._cuts, self._beta = model.layout(self._encoder).unpack(model.parameters)
        # The blind direction rides along as one more equation.
        by_term = self._beta[:, self._encoder.slots]
        self._by_term = by_term if blind is None else np.vstack([by_term, blind])
        self._classes = slice(-len(told_classes(model)), None)

    def pieces(self) -> list[_Piece]:
        inputs = self._model.recipe.read(self._rows.table)

        def encoded(part: slice) -> _Piece:
            rows = self._rows[part]
            own = {name: values.take(rows.positions) for name, values in inputs.items()}
            terms = self._encoder.chunk(own, np.arange(len(rows)))
            chunk = replace(terms, weights=rows.counts, offsets=rows.offsets)
            return _Piece(own, chunk, chunk.linear(self._beta))

        return list(in_parallel(encoded, self._encoder.slices(len(self._rows))))

    def sums(self, settings: list[Setting], pieces: list[_Piece]) -> Sums:
        movers = [self._mover(list(own)) for _, own in groupby(settings, attrgetter("variable"))]
        return add_up(in_parallel(partial(self._of_piece, movers, len(settings)), pieces))

    def _mover(self, settings: list[Setting]) -> _Mover:
        name, slots = settings[0].variable, self._encoder.slots
        if crossed := CrossedLevels.of(self._model.recipe, self._model.ties, name):
            return partial(crossed.moves, self._by_term, slots, settings)
        reach = self._reaches.of(name)
        return partial(self._moves, reach, Encoder(reach.recipe, len(self._rows)), settings)

    def _of_piece(self, movers: list[_Mover], count: int, piece: _Piece) -> Sums:
        model, chunk, cuts = self._model, piece.chunk, len(self._cuts)
        classes, equations = len(told_classes(model)), len(self._beta)
        has_errors = model.covariance is not None
        sums, unseen = np.empty((count, classes)), np.zeros(count)
        slopes = np.empty((count, classes, equations, len(chunk) * has_errors))
        by_cut, moved_parts = np.empty((count, classes, cuts)), []
        each = chain.from_iterable(mover(piece.inputs, chunk) for mover in movers)
        for at, move in enumerate(each):
            change = move.change
            found = model.family.responses(piece.eta + change[:equations], self._cuts)
            chances, pulls = (chunk.weighted(part[self._classes]) for part in found)
            sums[at], unseen[at] = chances.sum(axis=1), np.abs(change[equations:]).max(initial=0)
            if has_errors:
                slopes[at], by_cut[at] = pulls[:, cuts:], pulls[:, :cuts].sum(axis=2)
                own = move.transposed_times(slopes[at].reshape(-1, len(chunk)))
                moved_parts.append((move.terms, own))
        if not has_errors:
            return sums, unseen, np.empty((count, classes, 0))
        by_term = chunk.transposed_times(slopes.reshape(-1, len(chunk)))[:, self._encoder.slots]
        by_term = by_term.reshape(count, classes * equations, -1)
        for out, (terms, own) in zip(by_term, moved_parts, strict=True):
            out[:, terms] = own
        by_slope = by_term[..., model.terms[model.family.own_terms]].reshape(count, classes, -1)
        return sums, unseen, np.concatenate([by_cut, by_slope], axis=2)

    def _moves(
        self, reach: Reach, encoder: Encoder, settings: list[Setting], every: Inputs, chunk: Chunk
    ) -> Iterator[Move]:
        """The terms within reach are written again for each setting."""
        name, rows = settings[0].variable, chunk.rows
        beta = np.zeros((len(self._by_term), encoder.width))
        beta[:, encoder.slots[1:]] = self._by_term[:, reach.terms[1:]]
        inputs = {each: every[each] for each in reach.variables}
        before, ties = encoder.chunk(inputs, rows).times(beta), reach.ties.following([name])
        fill = getattr(reach.variables[name], "fill", None)
        for setting in settings:
            changed = {**inputs, name: setting.applied(inputs[name], fill)}
            moved = encoder.chunk(ties.applied(reach.variables, changed), rows)
            yield Move(reach.terms, moved.times(beta) - before, partial(_by_term, encoder, moved))


def _by_term(encoder: Encoder, chunk: Chunk, values: Floats) -> Floats:
    return chunk.transposed_times(values)[:, encoder.slots]
