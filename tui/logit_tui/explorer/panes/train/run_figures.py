"""The figures and words for one frame of a run."""

from collections.abc import Mapping

import numpy as np

from logit_engine.fit.training import Training
from logit_engine.results.numbers import count, fixed
from logit_engine.results.parts import Cell, Col, Listing, facts
from logit_engine.support.wording import counted
from logit_tui.drawing.text import Line, gauge, line_width
from logit_tui.explorer.panes.train.earlier_runs import EarlierRun
from logit_tui.views.film import Film, Path

_LEAST_GAUGE = 10
ABOUT = {
    "mle": "Each Newton step uses all rows and the curvature, so a few are enough. It ends at the "
    "least loss that any weights can have, which gives standard errors and p-values their meaning.",
    "firth": "Firth's penalty keeps estimates finite where the classes are separated. The loss "
    "shown is without that penalty, so it need not fall at every step.",
    "prior": "A weak prior keeps estimates finite where the classes are separated.",
    "ridge": "A ridge pulls every coefficient towards zero, and keeps them all. Along the path λ "
    "grows, from next to no penalty until next to nothing is left.",
    "lasso": "A lasso pulls coefficients towards zero, and sets the weakest to it. Along the path "
    "λ grows, and the terms drop out one after another.",
    "elastic": "An elastic net is part lasso and part ridge. It sets the weakest coefficients to "
    "zero, but keeps correlated terms together. Along the path λ grows, and terms drop out.",
    "sgd": "Each row nudges the weights. The steps shrink, and the weights are averaged. An epoch "
    "is one pass over the training rows. The optimum is the least loss that any weights can have.",
    "single-layer": "Each row takes (p − y)x, times the rate, from the weights. An epoch is one "
    "pass over the training rows, in a new order. The rate never falls, so an epoch's last rows "
    "leave their mark: a lower rate is steadier, but slower.",
}


def _terms_in_use(film: Film, at: int) -> str:
    weights = film.setting.weights(film.course.trail[at])
    return f"{np.count_nonzero(weights):,} of {len(weights):,}"


def _hits(training: Training, at: int) -> tuple[str, str] | None:
    if not (hits := training.hits(at)):
        return None
    right, whole = count(hits[0]), count(hits[1])
    word = "catches" if training.fit.likelihood.family.class_count == 2 else "right in"
    return word, f"{right:>{len(whole)}} of {whole}"


def timeline(film: Film, at: int, sign: str, planned: int, width: int) -> Line:
    """Where the frame is in the run, and as many of its figures as fit."""
    course, last = film.course, max(film.last, planned)
    figures: list[Line] = []
    if isinstance(course, Path):
        place: Line = [("λ ", "muted"), (f"{course.strengths[at]:<8.3g}", "strong")]
        figures.append([("  terms ", "muted"), (_terms_in_use(film, at).rjust(8), "")])
    else:
        whole = f"{last + course.first:,}"
        place = [
            ("iteration " if course.first else "epoch ", "muted"),
            (f"{at + course.first:>{len(whole)},}", "strong"),
            (f" of {whole}{'+' * (film.is_live and not planned)} ", "muted"),
        ]
        losses = ("train", "accent", course.train_loss), ("test", "second", course.test_loss)
        for name, tone, loss in losses:
            figures += [[(f"  {name} ", "muted"), (fixed(loss[at]), tone)]] if loss else []
        if hits := _hits(course, at):
            figures.append([(f"  {hits[0]} ", "muted"), (hits[1], "")])
    left: Line = [(f"{sign} ", "key"), *place]
    right: Line = []
    for more in figures:
        right += more if line_width(left + right + more) + _LEAST_GAUGE <= width else []
    return [*left, *gauge(at / (last or 1), max(width - line_width(left + right), 0)), *right]


def verdict(film: Film) -> str:
    """How the run ended, where the engine has found no fault with it."""
    course, optimum = film.course, film.setting.least_loss
    if isinstance(course, Path):
        strength, used = course.strengths[course.kept], _terms_in_use(film, course.kept)
        return f"At λ = {strength:.3g} the model has {used} terms. Space follows the path."
    train, test = course.train_loss, course.test_loss
    if optimum is None:
        return (
            f"Newton's method took {counted(len(train), 'iteration')}. Press t to watch SGD learn."
        )
    if course.kept < film.last:
        return f"Stopped early: epoch {course.kept:,} did best on the rows set aside, and is kept."
    if test and test[-1] > 1.05 * min(test) + 0.01 and course.fit.method == "sgd":
        return (
            f"The test loss was lowest at epoch {np.argmin(test):,}: after that the model overfits."
        )
    if train[-1] < 1.001 * optimum:
        return "The run ends at the optimum."
    return f"The run ends with a training loss {train[-1] - optimum:.4f} above the optimum."


def frame_facts(film: Film, at: int, earlier: Mapping[str, EarlierRun]) -> Listing:
    course, setting = film.course, film.setting
    bias = setting.bias(course.trail[at])
    if isinstance(course, Path):
        pairs: list[tuple[str, Cell]] = [
            ("λ here", f"{course.strengths[at]:.3g}"),
            ("λ in use", f"{course.strengths[course.kept]:.3g}"),
            ("Terms here", _terms_in_use(film, at)),
            ("Terms in use", _terms_in_use(film, course.kept)),
        ]
        return facts("Path", pairs + [("Bias here", fixed(bias))] * (bias is not None))
    train, test = course.train_loss[at], course.test_loss[at] if course.test_loss else None
    rows: list[list[Cell]] = [
        [
            (f"{'iteration' if course.first else 'epoch'} {at + course.first:,}", "strong"),
            (fixed(train, 4), "accent"),
            (fixed(test, 4), "second"),
            fixed(bias, 2),
        ]
    ]
    if setting.least_loss is not None:
        aim = setting.bias(setting.model.parameters) if setting.has_target else None
        rows.append(["optimum", fixed(setting.least_loss, 4), "", fixed(aim, 2)])
    for label, run in reversed(list(earlier.items())):
        texts = label, fixed(run.train_loss, 4), fixed(run.test_loss, 4), ""
        rows.append([(text, "muted") for text in texts])
    columns = [Col("", "text"), Col("train"), Col("test"), Col("bias")]
    kept = [at for at, value in enumerate((0, train, test, bias)) if value is not None]
    return Listing("Loss", [columns[k] for k in kept], [[row[k] for k in kept] for row in rows])
