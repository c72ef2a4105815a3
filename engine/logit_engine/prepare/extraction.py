"""Extracted components, as plain arrays that place any row and can be saved as JSON."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_PREFIXES = {"pca": "PC", "isomap": "Isomap", "lle": "LLE", "tsne": "tSNE", "autoencoder": "Code"}
NEIGHBOURS = 10
_BATCH, _SHORT_BATCH, _MANY_INPUTS = 512, 128, 200
_BUNDLE = 12  # landmarks


@record
class Layer:
    weights: Floats  # (inputs, outputs)
    bias: Floats
    squashed: bool  # by tanh


@record
class Landmarks:
    """Standardised training rows and where they were embedded. These are the user's data."""

    rows: Floats
    places: Floats


@record
class Extraction:
    method: str
    means: Floats
    spreads: Floats
    layers: tuple[Layer, ...] = ()  # PCA has one, the autoencoder two
    landmarks: Landmarks | None = None
    explained: Floats | None = None  # PCA: each axis's share of the variance, unused ones too
    losses: Floats | None = None  # autoencoder: the mean squared error of each epoch

    @property
    def names(self) -> tuple[str, ...]:
        last = self.landmarks.places if self.landmarks else self.layers[-1].weights
        return tuple(f"{_PREFIXES[self.method]}{number + 1}" for number in range(last.shape[1]))

    def place(self, rows: Floats) -> Floats:
        """(rows, inputs) → (rows, components)."""
        values = (rows - self.means) / self.spreads
        if self.landmarks:
            return _among_neighbours(self.landmarks, values)
        report("Placing rows")
        for layer in self.layers:
            values = values @ layer.weights + layer.bias
            values = np.tanh(values) if layer.squashed else values
        return values


def _among_neighbours(landmarks: Landmarks, rows: Floats) -> Floats:
    """The mean of the nearest landmarks' places, weighted by the inverse square of distance."""
    known, count = landmarks.rows, min(NEIGHBOURS, len(landmarks.rows))
    # A row, with a 1 added, times this is its squared distances, less its own squared length.
    measure = np.vstack([-2 * known.T, np.square(known).sum(axis=1)])

    def place(own: Floats) -> Floats:
        nearest = _least(np.column_stack([own, np.ones(len(own))]) @ measure, count)
        gaps = known.take(nearest, axis=0)
        gaps -= own[:, None]
        pull = 1 / np.maximum(np.einsum("ink,ink->in", gaps, gaps), 1e-18)
        pull /= pull.sum(axis=1, keepdims=True)
        return np.asarray((pull[:, None] @ landmarks.places.take(nearest, axis=0))[:, 0])

    size = _BATCH if rows.shape[1] < _MANY_INPUTS else _SHORT_BATCH
    batches = [rows[start : start + size] for start in range(0, len(rows), size)]
    placed: list[Floats] = [np.empty((0, landmarks.places.shape[1]))]
    for part in in_parallel(place, batches):
        report("Placing rows", len(placed), len(batches))
        placed.append(part)
    return np.concatenate(placed)


def _least(values: Floats, count: int) -> Ints:
    """The places of each row's least values. Of equal ones the first are taken.

    None of them is above the `count`th least of the bundles' minima, which leaves few to sort.
    """
    rows, size = values.shape
    each = min(_BUNDLE, size // count)
    minima = values[:, : size - size % each].reshape(rows, each, -1).min(axis=1)
    bounds = np.partition(minima, count - 1)[:, count - 1, None]
    cells = np.flatnonzero(~(values > bounds))  # so that a row with NaN has some too
    owners, places = np.divmod(cells, size)
    firsts = owners.searchsorted(np.arange(rows))
    ranks = np.arange(len(cells)) - firsts[owners]
    offered = np.full((rows, ranks.max() + 1), np.nan)
    offered[owners, ranks] = values.take(cells)
    return np.asarray(places[firsts[:, None] + offered.argsort(kind="stable")[:, :count]])
