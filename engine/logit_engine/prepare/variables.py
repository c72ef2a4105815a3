"""The kinds of predictor. Each reads a column, and writes its terms for any rows."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logit_engine.design import kernels
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record
from logit_engine.table.batches import batches
from logit_engine.table.columns import MISSING, Column

MISSING_LEVEL, OTHER_LEVEL = "(missing)", "(other)"
BLANK_LEVEL = "(blank)"  # of a tick box

Values: TypeAlias = NDArray[Any]  # what `read` gives: numbers, or positions among spellings


@record(kw_only=True)
class Scaled:
    kind: str  # by which a saved model tells the classes apart
    name: str
    shift: float = 0.0
    spread: float = 1.0

    def scale(self, values: Floats) -> None:
        if self.shift != 0 or self.spread != 1:
            values -= self.shift
            values /= self.spread


@record(kw_only=True)
class Number(Scaled):
    kind: str = "number"
    fill: float | None = None  # takes the place of a missing value

    @property
    def terms(self) -> tuple[str, ...]:
        return (self.name,)

    def read(self, column: Column) -> Values:
        return column.numbers

    def unusable(self, values: Values) -> Mask:
        return np.asarray(np.isnan(values) & (self.fill is None))

    def write(self, values: Values, rows: Ints, out: Floats) -> None:
        kernels.gather(out[0], values, rows, np.nan if self.fill is None else self.fill, 0.0)
        self.scale(out[0])


@record(kw_only=True)
class Spline(Number):
    """The basis of R's `ns`: cubic between the outer knots, straight beyond them."""

    kind: str = "spline"
    knots: tuple[float, ...]  # from the least value to the greatest: one more than there are terms

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(f"ns({self.name}){number}" for number in range(1, len(self.knots)))

    def __getstate__(self) -> dict[str, Any]:
        """Without SciPy's spline, which fails on arrays that have come from another worker."""
        return {name: value for name, value in vars(self).items() if name != "_basis"}

    @cached_property
    def _basis(self) -> Any:
        from scipy.interpolate import BSpline

        low, *inner, high = self.knots
        knots = np.array([low] * 4 + inner + [high] * 4)
        cubics = np.eye(len(self.knots) + 2)[:, 1:]
        bends = BSpline(knots, cubics, 3)([low, high], 2)
        unbent = np.linalg.qr(bends.T, mode="complete")[0][:, 2:]
        return BSpline(knots, cubics @ unbent, 3)

    def powers(self) -> Floats:
        """(power, knot, term): each term as a cubic in the distance beyond each knot."""
        return np.array([self._basis(self.knots, n) / math.factorial(n) for n in range(4)])

    def write(self, values: Values, rows: Ints, out: Floats) -> None:
        super().write(values, rows, out)
        inside = np.clip(out[0], self.knots[0], self.knots[-1])
        beyond = out[0] - inside
        out[:] = self._basis(inside).T
        if beyond.any():
            out += self._basis(inside, 1).T * beyond


@record(kw_only=True)
class Category(Scaled):
    """The first level is the reference."""

    kind: str = "category"
    levels: tuple[str, ...]
    spellings: tuple[str, ...]  # the file's own levels, of which several may make up one of ours
    level_of: tuple[int, ...]  # for each spelling
    missing_level: int = -1
    unseen_level: int = -1  # takes the values that training never saw
    label: bool = False  # one term, of `level_values`, in place of dummies
    evidence: tuple[float, ...] = ()  # of each level, for a term of weights of evidence
    binned: bool = False  # its levels are bins, and every value falls in one

    @staticmethod
    def plain(name: str, levels: tuple[str, ...]) -> "Category":
        """With each level spelled in one way."""
        every = tuple(range(len(levels)))
        return Category(name=name, levels=levels, spellings=levels, level_of=every)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        if self.label:
            return (self.name,)
        return tuple(f"{self.name}[{level}]" for level in self.levels[1:])

    @cached_property
    def lookup(self) -> Ints:
        """The level for each value that `read` gives, or −1. UNSEEN and MISSING index the end."""
        return np.array([*self.level_of, self.unseen_level, self.missing_level], np.int32)

    @cached_property
    def level_values(self) -> Floats:
        """What each level is in a single term, before scaling."""
        return np.array(self.evidence or range(len(self.levels)), float)

    @property
    def blank_level(self) -> int:
        """The level that missing values have to themselves, or −1."""
        return -1 if self.missing_level in self.level_of else self.missing_level

    def value_of(self, level: int) -> int:
        """A value that `read` would give for a row with this level."""
        return MISSING if level == self.blank_level else self._first_spellings[level]

    @cached_property
    def _first_spellings(self) -> dict[int, int]:
        return {level: at for at, level in reversed(list(enumerate(self.level_of)))}

    def read(self, column: Column) -> Values:
        return column.codes_for(self.spellings)

    def unusable(self, values: Values) -> Mask:
        if self.unseen_level >= 0:
            return np.asarray((values == MISSING) & (self.missing_level < 0))
        return np.asarray(values < (0 if self.missing_level < 0 else MISSING))

    def codes(self, values: Values, rows: Ints) -> Ints:
        return self.lookup.take(values.take(rows))

    def write(self, values: Values, rows: Ints, out: Floats) -> None:
        if self.label:
            out[0] = self.level_values.take(self.lookup).take(values.take(rows))
            self.scale(out[0])
        else:
            codes = self.codes(values, rows)
            out[:] = codes == np.arange(1, len(self.levels), dtype=np.int32)[:, None]


@record(kw_only=True)
class Bins(Category):
    """A number as a category. Its spellings name the ranges between the cuts, from the lowest."""

    kind: str = "bins"
    cuts: tuple[float, ...]  # rising. A value that equals a cut lies above it

    def read(self, column: Column) -> Values:
        return self.places(column.numbers)

    def places(self, numbers: Floats) -> Ints:
        # For a few cuts, comparing with each is several times quicker than a binary search.
        places = np.isnan(numbers) * np.array(MISSING, np.int8 if len(self.cuts) < 128 else int)
        for cut in self.cuts:
            places += (numbers >= cut).view(np.int8)
        return np.asarray(places, np.int32)


Variable: TypeAlias = Number | Spline | Category | Bins
Inputs: TypeAlias = dict[str, Values]


def reads_numbers(variable: Variable) -> bool:
    return isinstance(variable, Number | Bins)


def write_numbers(numbers: Sequence[Number], inputs: Inputs, rows: Ints, out: Floats) -> None:
    """What `Number.write` gives for each, a batch at a time."""
    for part, values in batches([inputs[each.name] for each in numbers], rows):
        own = numbers[part]
        if np.isnan(values).any():
            fills = np.array([each.fill for each in own], float)[:, None]
            values = np.where(np.isnan(values), fills, values)
        if any(each.shift != 0 or each.spread != 1 for each in own):
            values -= np.array([each.shift for each in own])[:, None]
            values /= np.array([each.spread for each in own])[:, None]
        out[part] = values
