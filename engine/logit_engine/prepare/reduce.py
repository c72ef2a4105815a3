"""Learning an Extraction from the training rows, with scikit-learn."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from logit_engine.design.attended import attended_if_large
from logit_engine.design.design import LocalChunks
from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.enough import check_memory
from logit_engine.prepare.extraction import NEIGHBOURS, Extraction, Landmarks, Layer
from logit_engine.prepare.learn import centred
from logit_engine.prepare.recipe import Recipe
from logit_engine.rows.subset import Rows
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import load_scikit_learn, report, waiting_for
from logit_engine.support.records import record

MOST_LANDMARKS = 2000
_MOST_NETWORK_ROWS = 20_000
_MOST_EPOCHS = 200


@record
class NetworkLosses:
    """The autoencoder's mean squared error after each epoch so far."""

    losses: tuple[float, ...]


def learn_extraction(recipe: Recipe, training: Rows, spec: Spec) -> Extraction:
    work = partial(_learned, recipe, training, spec)
    return attended_if_large("Standardising", len(recipe.term_names) ** 2, work)


def _learned(recipe: Recipe, training: Rows, spec: Spec) -> Extraction:
    inputs, rows, weights = recipe.read(training.table), training.positions, training.counts
    method, count = str(spec.extract), spec.components
    own_weights = np.ones(len(rows)) if weights is None else weights
    means, covariance = _moments(recipe, training, method == "pca")
    spreads = np.sqrt((covariance.diagonal() if method == "pca" else covariance).clip(min=0))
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
        """Row by row in memory, as the learners take them."""
        return (np.ascontiguousarray(recipe.matrix(inputs, picks).T) - base.means) / base.spreads

    generator = np.random.default_rng(spec.seed)
    cap = _MOST_NETWORK_ROWS if method == "autoencoder" else MOST_LANDMARKS
    shares = own_weights / own_weights.sum()
    if weights is not None and method == "autoencoder":
        rows = generator.choice(rows, int(min(cap, max(own_weights.sum(), len(rows)))), p=shares)
    elif len(rows) > cap:
        rows = generator.choice(rows, cap, replace=False, p=shares)
    load_scikit_learn("neural_network" if method == "autoencoder" else "manifold")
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


def _moments(recipe: Recipe, training: Rows, is_whole: bool) -> tuple[Floats, Floats]:
    """The terms' means, and their covariance if `is_whole`, or else their variances."""
    report("Standardising")
    encoder = Encoder(recipe := centred(recipe, training), len(training))
    check_memory(encoder, len(training))
    design = encoder.design(LocalChunks(encoder.chunks(training)))
    total, (means, spreads) = design.total_weight, design.moments()
    products = spreads[1:] ** 2 * total
    if is_whole:
        products = (np.asarray(design.gram()) - total * np.outer(means, means))[1:, 1:]
    return (means + recipe.term_centres)[1:], products / max(total - 1, 1)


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
    from sklearn.manifold import TSNE, LocallyLinearEmbedding

    from logit_engine.prepare.isomap import isomap

    neighbours = min(max(30, 2 * count), len(sample) // 3)
    embed = partial(isomap, neighbours=neighbours, count=count)
    if method == "lle":
        embed = LocallyLinearEmbedding(
            n_neighbors=neighbours, n_components=count, reg=0.01, eigen_solver="dense"
        ).fit_transform
    elif method == "tsne":
        perplexity = min(30, (len(sample) - 1) / 3)
        embed = TSNE(count, perplexity=perplexity, max_iter=500, random_state=seed).fit_transform
    # With one thread the number of cores changes no result, and a busy machine stalls nothing.
    with warnings.catch_warnings(), threadpool_limits(1, "openmp"):
        warnings.simplefilter("ignore")
        return np.asarray(embed(sample), float)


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
