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
from logit_engine.fit.head_start import HeadStart
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.result import Fit
from logit_engine.spec.fixes import USE_SGD
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.progress import is_watched

_MOST_EPOCHS = 1000
_TEXTBOOK_EPOCHS = 500
TEXTBOOK_RATE = 1.0
_SECONDS_BETWEEN_YIELDS = 0.1
_PATIENCE = 10  # epochs without a better loss on the rows set aside


def planned_epochs(solver: str, epochs: int | None) -> int | None:
    """None if the run goes on until it settles."""
    return epochs or (_TEXTBOOK_EPOCHS if solver == "single-layer" else None)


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
        start = learning.null_parameters()
        run = averaged_sgd(learning, start, rate, generator)
    else:
        start = np.append(centres[1:].sum(), np.ones(len(centres) - 1))  # for the centred terms
        run = _single_layer(learning, centres, rate or TEXTBOOK_RATE, generator)
    epochs = planned_epochs(solver, epochs)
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
        figures = 2 * float(loss), losses[:], history[:]
        return Fit(solver, likelihood, parameters, *figures, start=start, is_measured=known)

    shown = time.monotonic() - (_SECONDS_BETWEEN_YIELDS if is_watched() else 0)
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
        if time.monotonic() - shown >= _SECONDS_BETWEEN_YIELDS:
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
    own = own.take(np.flatnonzero(own.counts))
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
    rows = joined(design.gathered())
    if rows.weights is not None:
        if (rows.weights % 1).any() or design.total_weight > 1e7:
            raise Refusal(
                "The single layer needs whole weights that sum to 10 million at most. "
                "Use --solver sgd.",
                USE_SGD,
            )
        rows = rows.take(np.repeat(np.arange(len(rows)), rows.weights.astype(int)))
    slots, count = design.slots, design.numeric_count
    offsets, used = np.zeros(design.width), np.zeros(design.width)
    offsets[slots], used[slots] = centres, 1
    numbers = np.ascontiguousarray((rows.numbers.T + offsets[:count]) * used[:count])
    codes = np.ascontiguousarray(rows.codes.T)
    weights = used.copy()
    weights[0] = 0
    loop, head_start = sgd_loops.textbook_epochs, HeadStart(len(rows) * len(slots))
    while True:
        batch = 1 if head_start.lasts_for(loop) else int(np.clip(20_000 // len(rows), 1, 50))
        orders = generator.permuted(np.tile(np.arange(len(rows)), (batch, 1)), axis=1)
        trail, losses = head_start.of(loop)(weights, used, numbers, codes, rows.y, orders, rate)
        with np.errstate(over="ignore", invalid="ignore"):  # a blow-up is refused
            trail[:, 0] += (trail * offsets).sum(axis=1)  # BLAS would round by the batch
        yield from zip(trail[:, slots], losses.tolist(), strict=True)
