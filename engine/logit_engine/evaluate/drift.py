"""How far some rows are from those that a model was trained on: the population stability index."""

import math
from collections.abc import Container, Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from logit_engine.evaluate.population import Bands, Population
from logit_engine.expressions.tree import Constant, Type
from logit_engine.expressions.writing import name_of
from logit_engine.fit.model import Model
from logit_engine.prepare.variables import Category, Variable
from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import chi2_p
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_engine.table.titles import Titles

MODERATE, LARGE = 0.1, 0.25
_LEAST_ROWS = 30
_FALSE_ALARMS = 0.01  # of files drawn like the training rows, over all variables


@record
class Shift:
    name: str | None  # None for the score
    labels: tuple[str, ...]  # of the bands that have rows on either side
    before: Floats  # their shares
    after: Floats
    psi: float
    is_beyond_chance: bool

    @property
    def is_large(self) -> bool:
        return self.is_beyond_chance and self.psi >= LARGE

    @property
    def gainer(self) -> int:
        """The band whose share rose most."""
        return int((self.after - self.before).argmax())

    def gainer_text(self, titles: Titles) -> str:
        return titles.level(self.name or "", self.labels[self.gainer])


@record
class Drift:
    variables: list[Shift]  # the largest first
    score: Shift | None
    can_tell: bool  # whether both sides have rows enough

    @classmethod
    def between(
        cls, model: Model, before: Population, after: Population, dates: Container[str]
    ) -> "Drift":
        """`dates` are the variables whose numbers count days."""
        sizes, known = (before.size, after.size), model.recipe.variables
        shift = partial(_shift, sizes, _FALSE_ALARMS / (len(before.variables) + 1))
        found = [
            shift(name, _labels(known[name], bands, name in dates), bands, after.variables[name])
            for name, bands in before.variables.items()
        ]
        score = None
        if before.score and after.score:
            is_named = model.family.name == "multinomial"
            what = "probability" if model.family.class_count == 2 else "mean rank"
            ends = [f"{cut:.3g}" for cut in before.score.cuts]
            stretches = tuple(f"{what} {each}" for each in _stretches(ends))
            labels = model.recipe.outcome.classes if is_named else stretches
            score = shift(None, (*labels, ""), before.score, after.score)
        return cls(
            sorted(filter(None, found), key=lambda each: -each.psi),
            score,
            min(sizes) >= _LEAST_ROWS,
        )

    @property
    def by_variable(self) -> Mapping[str, float]:
        return {str(each.name): each.psi for each in self.variables}

    @property
    def is_large(self) -> bool:
        return any(each and each.is_large for each in (self.score, *self.variables))

    def told(self, rows: str, titles: Titles, most: int = 3) -> str:
        """Empty where the rows are too few to tell."""
        large = [each for each in self.variables if each.is_large]
        told = [
            f"{titles.variable(str(each.name))} (PSI {each.psi:.2f}: {each.gainer_text(titles)} "
            f"went from {each.before[each.gainer]:.0%} to {each.after[each.gainer]:.0%})"
            for each in large[:most]
        ]
        told += [f"{len(large) - most:,} more"] * (len(large) > most)
        score = f" The score's PSI is {self.score.psi:.2f}." if self.score else ""
        if not self.is_large:
            if not (self.can_tell and self.variables):
                return ""
            top = self.variables[0]
            highest = f"{titles.variable(str(top.name))} has the highest PSI, {top.psi:.2f}"
            chance = ", which so few rows can give by chance" * (top.psi >= LARGE)
            return f"No large drift from the training rows: {highest}{chance}.{score}"
        where = f" in {listed(told, len(told))}" if told else ""
        return f"{rows} differ widely from the training rows{where}.{score}"


def _shift(
    sizes: tuple[float, float],
    alarm: float,
    name: str | None,
    labels: tuple[str, ...],
    before: Bands,
    after: Bands,
) -> Shift | None:
    counts = np.array([before.counts, after.counts])
    if not (counts.sum(axis=1).all() and all(sizes)):
        return None
    filled = np.flatnonzero(counts.any(axis=0))
    shares = counts[:, filled] / counts.sum(axis=1, keepdims=True)
    # An empty band counts as half a row, or as the other side's share if that is less.
    stand_ins = np.minimum(0.5 / np.array(sizes)[:, None], shares[::-1])
    old, new = np.where(shares > 0, shares, stand_ins)
    psi = float((new - old) @ np.log(new / old))
    # Pearson's test, since the index itself swings widely on a band with one row or none.
    pooled = np.average(shares, axis=0, weights=sizes)
    chi2 = float(((shares[1] - shares[0]) ** 2 / pooled).sum() / (1 / sizes[0] + 1 / sizes[1]))
    is_real = min(sizes) >= _LEAST_ROWS and chi2_p(chi2, len(filled) - 1) < alarm
    return Shift(name, tuple(labels[at] for at in filled), shares[0], shares[1], psi, is_real)


def _labels(variable: Variable, bands: Bands, is_date: bool) -> tuple[str, ...]:
    if isinstance(variable, Category):
        return (*variable.levels, "(unseen)", "(missing)")
    if not is_date:
        return (*_stretches([f"{cut:.6g}" for cut in bands.cuts]), "(missing)")
    # A decile may fall between two days. Its time is shown only where it tells two apart.
    days = [float(math.floor(cut)) for cut in bands.cuts]
    cuts = days if len(set(days)) == len(days) else bands.cuts
    ends = [name_of(Constant(cut, Type.DATE)) for cut in cuts]
    return (*_stretches(ends, "after"), "(missing)")


def _stretches(ends: list[str], over: str = "over") -> tuple[str, ...]:
    if not ends:
        return ("any value",)
    inner = (f"{over} {low} to {high}" for low, high in pairwise(ends))
    return (f"up to {ends[0]}", *inner, f"{over} {ends[-1]}")
