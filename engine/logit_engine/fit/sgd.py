"""The two stochastic solvers. Each yields its Fit so far, for the live chart and for stopping."""

from __future__ import annotations  # or naming np.random would import it

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.design.chunk import Chunk, joined
from logit_engine.design.dealing import dealt
from logit_engine.fit import sgd_loops
from logit_engine.fit.averaged import Epoch, averaged_sgd
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.result import Fit
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Refusal

_MOST_EPOCHS = 1000
_TEXTBOOK_EPOCHS = 500
_PATIENCE = 10  # epochs without a better loss on the rows set aside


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
        run = averaged_sgd(learning, rate, generator)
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
            raise Refusal(
                "Training blew up. Give a smaller --learning-rate.", Fix.choose("learning_rate")
            )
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


def _fifth(seed: int, aside: bool, chunk: Chunk) -> Chunk:
    """A fifth of each class or of the groups, or all the others."""
    own = dealt(seed, 5, 4, aside, chunk)
    own = own.take(np.flatnonzero(own.weighted(np.ones(len(own)))))
    return replace(own, weights=None) if chunk.weights is None else own


def _set_aside(likelihood: Likelihood, seed: int) -> tuple[Likelihood, Likelihood]:
    learning, judging = (
        likelihood.design.changed(partial(_fifth, seed, aside)) for aside in (False, True)
    )
    if judging.row_count < 2 or learning.class_weights.min() <= 0:
        raise Refusal(
            "There are too few rows to set some aside. Leave out --early-stopping.",
            Fix.without("early_stopping"),
        )
    return replace(likelihood, design=learning), replace(likelihood, design=judging)


def _single_layer(
    likelihood: Likelihood, centres: Floats, rate: float, generator: np.random.Generator
) -> Iterator[Epoch]:
    design = likelihood.design
    rows = joined(list(design.chunks.each(lambda chunk: chunk)))
    if rows.weights is not None:
        if (rows.weights % 1).any() or design.total_weight > 1e7:
            raise Refusal(
                "The single layer needs whole weights that sum to 10 million at most. "
                "Use --solver sgd.",
                Fix("use SGD", {"solver": "sgd"}),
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
        with np.errstate(over="ignore", invalid="ignore"):  # a blow-up is refused
            trail[:, 0] += trail @ offsets
        yield from zip(trail[:, slots], losses.tolist(), strict=True)
