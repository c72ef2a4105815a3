"""The values that a variable is given, to see what it does."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from logit_engine.explain.chosen import Chosen
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Number, Values
from logit_engine.rows.summary import RowSummary
from logit_engine.support.records import record
from logit_engine.table.columns import MISSING

_QUARTILES = ("lower quartile", "median", "upper quartile")


@record
class Setting:
    """One value for a variable in every row, or else a shift of each row's own."""

    variable: str
    value: float  # as the variable reads it
    level: str | None = None
    is_shift: bool = False
    note: str = ""  # what a number's value is, such as its median

    @property
    def name(self) -> str:
        if self.level is not None:
            return f"{self.variable}[{self.level}]"
        return f"{self.variable}{'+' if self.is_shift else '='}{self.value:.12g}"

    def applied(self, own: Values, fill: float | None = None) -> Values:
        if not self.is_shift:
            return np.full(len(own), self.value)
        return (own if fill is None else np.where(np.isnan(own), fill, own)) + self.value


@record
class Comparison:
    term: str
    reference: Setting
    setting: Setting
    unit: float | None = None  # the step of a number that it is for

    @property
    def variable(self) -> str:
        return self.setting.variable

    @property
    def stretch(self) -> float:
        """Turns the difference that it makes into that of one unit."""
        return self.unit / (self.setting.value - self.reference.value) if self.unit else 1


@record
class Levels:
    """Of a category, or of a number that is only ever 0 or 1."""

    settings: tuple[Setting, ...]
    sizes: Callable[[], Values]
    term: str | None = None  # a number's, which does not name a level

    @property
    def typical(self) -> Setting:
        return self.settings[int(self.sizes().argmax())]

    def comparisons(self) -> list[Comparison]:
        reference, *others = self.settings
        return [Comparison(self.term or each.name, reference, each) for each in others]

    slopes = steps = comparisons


@record
class Range:
    """Of a number."""

    variable: Number
    summary: RowSummary
    chosen: Chosen
    is_curved: bool

    @cached_property
    def _quartiles(self) -> list[Setting]:
        values = self.summary.quantiles(self.variable.name, [0.25, 0.5, 0.75])
        return [self.at(value, note) for value, note in zip(values, _QUARTILES, strict=True)]

    def at(self, value: float, note: str = "") -> Setting:
        return Setting(self.variable.name, float(value), note=note)

    @property
    def typical(self) -> Setting:
        return self._quartiles[1]

    @property
    def reference(self) -> Setting:
        return self.typical if self.chosen.against is None else self.at(self.chosen.against)

    @cached_property
    def settings(self) -> tuple[Setting, ...]:
        """The quartiles. Where most rows have one value, it goes further out for others."""
        if self.chosen.at:
            return tuple(map(self.at, self.chosen.at))
        low, middle, high = self._quartiles
        for share, notes in (0.05, ("5th centile", "95th centile")), (0, ("least", "greatest")):
            if low.value == high.value:
                ends = self.summary.quantiles(self.variable.name, [share, 1 - share])
                low, high = map(self.at, ends, notes)
        below, above = [low] * (low.value < middle.value), [high] * (high.value > middle.value)
        return (*below, middle, *above)

    def comparisons(self) -> list[Comparison]:
        """For a risk, which depends on where a step starts."""
        chosen, name = self.chosen, self.variable.name
        if chosen.at or chosen.against is not None or (self.is_curved and not chosen.unit):
            return self._against(self.reference)
        if chosen.unit:
            return [Comparison(name, self._shift(0), self._shift(chosen.unit), chosen.unit)]
        low, high = self.settings[0], self.settings[-1]
        return [Comparison(name, low, high)] if low != high else []

    def steps(self) -> list[Comparison]:
        """For an odds ratio. On a straight line, every step of one size has the same."""
        if self.is_curved:
            return self._against(self.reference)
        moments = self.summary.moments(self.variable.name)
        ends = self.at(moments.low), self.at(max(moments.high, moments.low + 1))
        return [Comparison(self.variable.name, *ends, self._unit)]

    def slopes(self) -> list[Comparison]:
        nudge = 1e-4 * (self.summary.moments(self.variable.name).deviation or 1)
        return [Comparison(self.variable.name, self._shift(-nudge), self._shift(nudge), self._unit)]

    @property
    def _unit(self) -> float:
        return self.chosen.unit or self.variable.spread

    def _shift(self, by: float) -> Setting:
        return replace(self.at(by), is_shift=True)

    def _against(self, reference: Setting) -> list[Comparison]:
        others = (each for each in self.settings if each.value != reference.value)
        return [Comparison(each.name, reference, each) for each in others]


Axis = Levels | Range


def axis_of(
    recipe: Recipe,
    name: str,
    summary: RowSummary,
    chosen: Chosen,
    exposure: Category | None,
    is_curved: bool,
) -> Axis:
    """`exposure` is the category that a 0/1 number amounts to."""
    variable = recipe.variables[name]
    if isinstance(variable, Category):
        # A level that also takes the gaps is set by its own spelling, which others may follow.
        values = {at: value for value, at in reversed(list(enumerate(variable.level_of)))}
        levels = enumerate(variable.levels)
        return Levels(
            tuple(Setting(name, values.get(at, MISSING), level) for at, level in levels),
            lambda: class_counts(variable, recipe.outcome.category, summary).sum(axis=1),
        )
    if exposure and chosen == Chosen():
        settings = (Setting(name, float(at), level) for at, level in enumerate(exposure.levels))
        return Levels(tuple(settings), lambda: np.array([0.5, summary.moments(name).mean]), name)
    return Range(variable, summary, chosen, is_curved)
