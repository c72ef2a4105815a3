"""The two stochastic solvers. Each yields its Fit so far, for the live chart and for stopping."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.arrays import Floats, Ints
from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.factor import Factor
from logit_engine.fit import sgd_loops
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.result import Fit
from logit_engine.notices import Refusal

_MOST_EPOCHS = 1000
_TEXTBOOK_EPOCHS = 500
_PATIENCE = 10  # epochs without a better loss on the rows set aside

Epoch = tuple[Floats, float]  # the parameters after it, and its mean training loss


def train(
    likelihood: Likelihood,
    solver: str,
    centres: Floats,
    epochs: int | None,
    rate: float | None,
    early_stopping: bool,
    seed: int,
) -> Iterator[Fit]:
    """A run of n epochs is always the beginning of a longer run with the same choices."""
    learning, judging = _set_aside(likelihood, seed) if early_stopping else (likelihood, None)
    generator = np.random.default_rng(seed)
    if solver == "sgd":
        run = _averaged_sgd(learning, rate, generator)
    else:
        run = _single_layer(learning, centres, rate or 1.0, generator)
        epochs = epochs or _TEXTBOOK_EPOCHS
    history: list[Floats] = []
    losses: list[float] = []
    judged: list[float] = []

    def so_far() -> Fit:
        parameters = history[int(np.argmin(judged)) if judged else -1]
        known = solver == "sgd" and not judged
        loss = (
            losses[-1] * learning.design.total_weight
            if known
            else likelihood.losses([parameters])[0]
        )
        return Fit(solver, likelihood, parameters, 2 * float(loss), losses[:], history[:])

    shown = time.monotonic()
    for parameters, loss in run:
        if not np.isfinite(loss + parameters.sum()):
            raise Refusal("Training blew up. Give a smaller --learning-rate.")
        history.append(parameters)
        losses.append(loss)
        if judging:
            judged.append(judging.losses([parameters])[0])
            if len(judged) - np.argmin(judged) > _PATIENCE:
                break
        if len(losses) == (epochs or _MOST_EPOCHS) or (not epochs and _settled(losses)):
            break
        if time.monotonic() - shown > 0.1:
            yield so_far()
            shown = time.monotonic()
    yield so_far()


def _settled(losses: list[float]) -> bool:
    """Whether the latter half of the run has hardly moved the loss."""
    recent = losses[len(losses) // 2 - 1 :]
    return len(losses) >= 10 and max(recent) - min(recent) < 5e-5 * losses[-1]


def _set_aside(likelihood: Likelihood, seed: int) -> tuple[Likelihood, Likelihood]:
    def part(aside: bool, chunk: Chunk) -> Chunk:
        order = np.random.default_rng([seed, len(chunk)]).permutation(len(chunk))
        order = order[np.argsort(chunk.y[order], kind="stable")]
        return chunk.take(np.sort(order[(np.arange(len(chunk)) % 5 == 4) == aside]))

    learning, judging = (likelihood.design.changed(partial(part, aside)) for aside in (False, True))
    if judging.row_count < 2 or learning.class_weights.min() <= 0:
        raise Refusal("There are too few rows to set some aside. Leave out --early-stopping.")
    return replace(likelihood, design=learning), replace(likelihood, design=judging)


def _averaged_sgd(
    likelihood: Likelihood, rate: float | None, generator: np.random.Generator
) -> Iterator[Epoch]:
    """Steps on whitened numbers at a falling rate. The answer is an average of recent weights."""
    design, family = likelihood.design, likelihood.family
    count, mean_weight = design.numeric_count, design.total_weight / design.row_count
    used = np.zeros(design.width)
    used[design.slots] = 1
    gram, shares = (total / design.total_weight for total in design.chunks.total(_second_moments))
    whitener = Factor.of(gram * used[:count] * used[:count, None], 1e-12).root
    boosts = used / np.clip(shares, 0.05, 1) * 0.25
    seed = int(generator.integers(2**63))
    parts = list(design.chunks.each(partial(_shuffled, whitener, mean_weight, seed)))
    numbers, codes, y, weights = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    size = count + float(boosts[count:] @ shares[count:])
    first_rate = rate or 2 / (size * weights.max() * (3 if family.link.name == "probit" else 1))
    # Rows are shuffled once. After that, long tables are visited in short runs, to stay in cache.
    run = int(np.clip(len(y) // 2048, 1, 64))
    starts = np.arange(0, len(y), run)
    cuts, beta = likelihood.layout.unpack(likelihood.null_parameters())
    state = np.concatenate([cuts, beta.ravel()])
    average = state.copy()
    kind = sgd_loops.KINDS[family.name]
    for epoch in range(2**31):
        mean = sgd_loops.sgd_epoch(
            state, len(cuts), kind, family.link.name == "probit", numbers, codes, y, weights,
            boosts, generator.permutation(starts), run,
            first_rate, epoch * len(y), 20 * size + 2 * len(y) ** 0.5 * size,
        )  # fmt: skip
        average += (mean - average) * 4 / (epoch + 4)
        beta = average[len(cuts) :].reshape(family.equations, -1).copy()
        beta[:, :count] = beta[:, :count] @ whitener
        parameters = likelihood.layout.pack(beta, average[: len(cuts)] - beta[0, 0])
        yield parameters, float(likelihood.losses([parameters])[0]) / design.total_weight


def _second_moments(chunk: Chunk) -> tuple[Floats, Floats]:
    weights = chunk.weighted(np.ones(len(chunk)))
    return chunk.weighted(chunk.numbers) @ chunk.numbers.T, chunk.transposed_times(weights[None])[0]


def _shuffled(
    whitener: Floats, mean_weight: float, seed: int, chunk: Chunk
) -> tuple[Floats, Ints, Ints, Floats]:
    mixed = chunk.take(np.random.default_rng([seed, len(chunk)]).permutation(len(chunk)))
    weights = mixed.weighted(np.ones(len(mixed))) / mean_weight
    return mixed.numbers.T @ whitener.T, mixed.codes.T, mixed.y, weights


def _single_layer(
    likelihood: Likelihood, centres: Floats, rate: float, generator: np.random.Generator
) -> Iterator[Epoch]:
    design = likelihood.design
    rows = joined(list(design.chunks.each(lambda chunk: chunk)))
    if rows.weights is not None:
        if (rows.weights % 1).any() or design.total_weight > 1e7:
            raise Refusal(
                "The single layer needs whole weights that sum to 10 million at most. Use --solver sgd."
            )
        rows = rows.take(np.repeat(np.arange(len(rows)), rows.weights.astype(int)))
    slots, count = design.slots, design.numeric_count
    offsets, used = np.zeros(design.width), np.zeros(design.width)
    offsets[slots], used[slots] = centres, 1
    numbers = np.ascontiguousarray((rows.numbers.T + offsets[:count]) * used[:count])
    codes = np.ascontiguousarray(rows.codes.T)
    weights = used.copy()
    weights[0] = 0
    batch = int(np.clip(20_000 // len(rows), 1, 50))
    while True:
        orders = generator.permuted(np.tile(np.arange(len(rows)), (batch, 1)), axis=1)
        trail, losses = sgd_loops.textbook_epochs(
            weights, used, numbers, codes, rows.y, orders, rate
        )
        trail[:, 0] += trail @ offsets
        yield from zip(trail[:, slots], losses.tolist(), strict=True)
