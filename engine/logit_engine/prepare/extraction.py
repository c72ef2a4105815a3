"""Extracted components, as plain arrays that place any row and can be saved as JSON."""

import numpy as np

from logit_engine.support.arrays import Floats
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel

_PREFIXES = {"pca": "PC", "isomap": "Isomap", "lle": "LLE", "tsne": "tSNE", "autoencoder": "Code"}
NEIGHBOURS = 10
_BATCH = 512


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
        for layer in self.layers:
            values = values @ layer.weights + layer.bias
            values = np.tanh(values) if layer.squashed else values
        return values


def _among_neighbours(landmarks: Landmarks, rows: Floats) -> Floats:
    """The mean of the nearest landmarks' places, weighted by the inverse square of distance."""
    count = min(NEIGHBOURS, len(landmarks.rows))
    lengths = np.square(landmarks.rows).sum(axis=1)

    def place(batch: Floats) -> Floats:
        ranking = batch @ landmarks.rows.T
        ranking *= -2
        ranking += lengths
        nearest = np.argpartition(ranking, count - 1, axis=1)[:, :count]
        distances = np.square(landmarks.rows[nearest] - batch[:, None]).sum(axis=2)
        pull = 1 / np.maximum(distances, 1e-18)
        pull /= pull.sum(axis=1, keepdims=True)
        return np.asarray(np.einsum("in,inc->ic", pull, landmarks.places[nearest]))

    batches = [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]
    placed: list[Floats] = [np.empty((0, landmarks.places.shape[1]))]
    for part in in_parallel(place, batches):
        report("Placing rows", len(placed), len(batches))
        placed.append(part)
    return np.concatenate(placed)
