"""Learning an Extraction from the training rows, with scikit-learn."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from logit_engine.prepare.extraction import NEIGHBOURS, Extraction, Landmarks, Layer
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Inputs
from logit_engine.rows.subset import Rows
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import report, waiting_for
from logit_engine.support.records import record

MOST_LANDMARKS = 2000
_MOST_NETWORK_ROWS = 20_000
_MOST_EPOCHS = 200
_BATCH_CELLS = 2_000_000


@record
class NetworkLosses:
    """The autoencoder's mean squared error after each epoch so far."""

    losses: tuple[float, ...]


def learn_extraction(recipe: Recipe, training: Rows, spec: Spec) -> Extraction:
    inputs, rows, weights = recipe.read(training.table), training.positions, training.counts
    method, count = str(spec.extract), spec.components
    own_weights = np.ones(len(rows)) if weights is None else weights
    means, covariance = _covariance(recipe, inputs, rows, own_weights, method == "pca")
    spreads = np.sqrt(covariance.diagonal())
    varying = spreads > 1e-13 * np.abs(means)
    if not varying.any():
        raise Refusal(
            "No predictor varies, so there is nothing to extract. Leave out --extract.",
            Fix.without("extract"),
        )
    if count > (most := min(int(varying.sum()), len(rows) - 2)):
        raise _too_many(f"These rows and columns allow {most} components at most", most)
    if method == "tsne" and count > 3:
        raise _too_many("t-SNE gives 3 components at most", 3)
    base = Extraction(method, means, np.where(varying, spreads, 1))
    if method == "pca":
        return _principal_axes(base, covariance / base.spreads / base.spreads[:, None], count)

    if method != "autoencoder":
        # Standardised, a rare level would put its rows far from all others, whatever their numbers.
        base = replace(base, spreads=np.where(_are_dummies(recipe), 1, base.spreads))

    def standardised(picks: Ints) -> Floats:
        return (recipe.matrix(inputs, picks).T - base.means) / base.spreads

    generator = np.random.default_rng(spec.seed)
    cap = _MOST_NETWORK_ROWS if method == "autoencoder" else MOST_LANDMARKS
    shares = own_weights / own_weights.sum()
    if weights is not None and method == "autoencoder":
        rows = generator.choice(rows, int(min(cap, max(own_weights.sum(), len(rows)))), p=shares)
    elif len(rows) > cap:
        rows = generator.choice(rows, cap, replace=False, p=shares)
    report("Loading scikit-learn")
    if method == "autoencoder":
        return _autoencoder(base, standardised(rows), count, spec.seed)
    # Twins would be each other's only neighbours.
    sample = np.unique(standardised(rows), axis=0)
    if len(sample) <= max(count + 1, NEIGHBOURS):
        raise Refusal(
            f"{method} needs more than {max(count + 1, NEIGHBOURS)} different rows. "
            "Use --extract pca.",
            Fix("use PCA", {"extract": "pca"}),
        )
    places = waiting_for(f"Learning {method}", lambda: _embed(method, sample, count, spec.seed))
    places = (places - places.mean(axis=0)) / np.maximum(places.std(axis=0), 1e-12)
    return replace(base, landmarks=Landmarks(sample, places))


def _too_many(reason: str, most: int) -> Refusal:
    fewer = Fix(f"extract {most}", {"components": most}) if most > 0 else Fix.without("extract")
    return Refusal(f"{reason}. Lower --components.", fewer)


def _are_dummies(recipe: Recipe) -> list[bool]:
    return [recipe.is_dummies(block) for block in recipe.blocks for _ in block.names]


def _covariance(
    recipe: Recipe, inputs: Inputs, rows: Ints, weights: Floats, is_whole: bool
) -> tuple[Floats, Floats]:
    """The means and the covariance, of which only the diagonal is filled unless `is_whole`."""
    size = _BATCH_CELLS // len(recipe.term_names)

    def batches() -> Iterator[tuple[Floats, Floats]]:
        for start in range(0, len(rows), size):
            report("Standardising", start, len(rows))
            yield recipe.matrix(inputs, rows[start : start + size]), weights[start : start + size]

    means = np.sum([matrix @ own for matrix, own in batches()], axis=0) / weights.sum()
    products = np.zeros((len(means), len(means)))
    for matrix, own in batches():
        deviations = (matrix - means[:, None]) * np.sqrt(own)
        if is_whole:
            products += deviations @ deviations.T
        else:
            products[np.diag_indices(len(means))] += np.vecdot(deviations, deviations)
    return means, products / max(float(weights.sum()) - 1, 1)


def _principal_axes(base: Extraction, correlation: Floats, count: int) -> Extraction:
    # scikit-learn's PCA takes no weights and needs all dummies written out; this is its method.
    variances, axes = np.linalg.eigh(correlation)
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1][:, :count]
    if variances[count - 1] < 1e-10:
        most = int((variances >= 1e-10).sum())
        raise _too_many(f"The columns span only {most} dimensions", most)
    axes = axes * np.sign(axes[np.abs(axes).round(9).argmax(axis=0), np.arange(count)])
    layer = Layer(axes, np.zeros(count), squashed=False)
    return replace(base, layers=(layer,), explained=variances / variances.sum())


def _embed(method: str, sample: Floats, count: int, seed: int) -> Floats:
    from sklearn.manifold import TSNE, Isomap, LocallyLinearEmbedding

    common = {"n_neighbors": min(max(30, 2 * count), len(sample) // 3), "eigen_solver": "dense"}
    embedding: Any
    if method == "isomap":
        embedding = Isomap(n_components=count, **common)
    elif method == "lle":
        embedding = LocallyLinearEmbedding(n_components=count, reg=0.01, **common)
    else:
        perplexity = min(30, (len(sample) - 1) / 3)
        embedding = TSNE(count, perplexity=perplexity, max_iter=500, random_state=seed)
    # With one thread the number of cores changes no result, and a busy machine stalls nothing.
    with warnings.catch_warnings(), threadpool_limits(1, "openmp"):
        # Isomap warns as it joins up separate clusters, which is what is wanted.
        warnings.simplefilter("ignore")
        return np.asarray(embedding.fit_transform(sample), float)


def _autoencoder(base: Extraction, sample: Floats, count: int, seed: int) -> Extraction:
    from sklearn.neural_network import MLPRegressor

    wide = int(np.clip(2 * sample.shape[1], max(16, count), max(64, count)))
    network = MLPRegressor(
        hidden_layer_sizes=(wide, count, wide),
        activation="tanh",
        learning_rate_init=0.005,
        batch_size=int(np.clip(len(sample) // 8, 1, 256)),
        random_state=np.random.RandomState(seed),
    )
    losses: list[float] = []
    while len(losses) < _MOST_EPOCHS and (len(losses) < 20 or losses[-1] < 0.995 * losses[-11]):
        network.partial_fit(sample, sample if sample.shape[1] > 1 else sample[:, 0])
        losses.append(2 * float(network.loss_))
        report("Training the autoencoder", len(losses), None, NetworkLosses(tuple(losses)))
    layers = tuple(Layer(network.coefs_[i], network.intercepts_[i], True) for i in range(2))
    return replace(base, layers=layers, losses=np.array(losses))
