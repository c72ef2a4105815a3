"""Columns that are stored as numbers or as dates."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from logit_engine.support.arrays import Floats, Ints, Mask, class_sizes
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.buffers import sample_rows, to_arrow, to_numpy
from logit_engine.table.columns import MISSING, Column, Kind, Levels, ValueType
from logit_engine.table.reading import Reading
from logit_engine.table.types import column_notices, dates, kinds, numerals, spellings


def recoded(codes: Ints, lookup: Ints) -> Ints:
    """Each code replaced by its entry in `lookup`. MISSING, as the last entry, stays."""
    return np.append(lookup, MISSING).astype(np.int32).take(codes)


def levels_of(values: NDArray[Any], present: Mask | None, name: Callable[[Any], str]) -> Levels:
    if (small := _as_small_whole_numbers(values, present)) is not None:
        # As in most outcomes. They are their own index.
        top = int(small.max())
        occurs = class_sizes(small if present is None else small[present], None, top + 1) > 0
        found = np.flatnonzero(occurs)
        codes = small if occurs.all() else recoded(small, np.cumsum(occurs) - 1)
        return Levels(codes, tuple(map(name, found.astype(values.dtype))))
    encoded = pc.dictionary_encode(to_arrow(values + 0, present))  # adding 0 makes -0.0 into 0.0
    found = to_numpy(encoded.dictionary)
    order = np.argsort(found)
    names = [name(value) for value in found[order]]
    # Two instants within one second have one name.
    position = {text: k for k, text in enumerate(dict.fromkeys(names))}
    lookup = np.array([position[text] for text in names], np.int32)[np.argsort(order)]
    return Levels(recoded(to_numpy(encoded.indices, MISSING), lookup), tuple(position))


def _as_small_whole_numbers(values: NDArray[Any], present: Mask | None) -> Ints | None:
    """With MISSING for those that are not present."""
    if not len(values) or not 0 <= np.fmin.reduce(values) <= np.fmax.reduce(values) < 1000:
        return None
    known = values if present is None else np.where(present, values, np.int8(MISSING))
    small = known.astype(np.int32)
    is_whole = values.dtype.kind != "f" or (small == known).all()
    return small if is_whole and small.max() >= 0 else None


class MeasuredColumn(Column):
    """Whatever follows from one stored number a row."""

    _stored: NDArray[Any]
    _name_of: Callable[[Any], str]

    @lazy
    def missing(self) -> Mask | None:
        gaps: Mask = np.isnan(self.numbers)
        return gaps if gaps.any() else None

    @lazy
    def levels(self) -> Levels:
        present = None if self.missing is None else ~self.missing
        return levels_of(self._stored, present, self._name_of)

    def repeats(self, surely: bool) -> bool:
        values = self._stored if self.missing is None else self._stored[~self.missing]
        return not (values[1:] > values[:-1]).all() and len(kinds.distinct(values)) < len(values)

    def codes_for(self, names: Sequence[str]) -> Ints:
        if names == (own := self.levels.names):
            return self.levels.codes
        values = np.array(own if self.kind is not Kind.DATE else [np.nan] * len(own), float)
        return recoded(self.levels.codes, spellings.positions(own, values, names))

    def text(self, rows: Ints) -> list[str]:
        present = ~np.isnan(self.numbers[rows])
        cells = zip(self._stored[rows], present, strict=True)
        return [self._name_of(value) if shown else "" for value, shown in cells]


class NumberColumn(MeasuredColumn):
    """Float64 values are not copied, and are scanned only when they are asked for."""

    _known: tuple[Notice, ...] = ()
    _name_of = staticmethod(numerals.name_of)

    def __init__(
        self,
        name: str,
        values: NDArray[Any],
        reading: Reading,
        first: bool = False,
        known: tuple[Notice, ...] = (),
    ) -> None:
        self.name, self._stored, self._reading, self._known = name, values, reading, known
        sample = self._usable(values[sample_rows(len(values))])
        self.kind = kinds.of_numbers(name, first, sample, lambda: self._values)

    @classmethod
    def measured(cls, name: str, values: NDArray[Any], reading: Reading, is_complete: bool) -> Self:
        """One that is known to be a measurement."""
        own = cls.__new__(cls)
        own.name, own.kind, own._stored, own._reading = name, Kind.NUMBER, values, reading
        if is_complete:
            own._complete, own.missing, own.notices = True, None, ()
            if values.dtype == np.float64:
                own.numbers = values
        return own

    def _usable(self, stored: NDArray[Any]) -> Floats:
        values: Floats = stored.astype(np.float64, copy=False)
        unusable = np.isinf(values)
        if len(self._reading.marker_numbers):
            unusable |= np.isin(values, self._reading.marker_numbers)
        return np.where(unusable, np.nan, values) if unusable.any() else values

    @lazy
    def _complete(self) -> bool:
        """One scan: a NaN or an infinity anywhere spoils the sum."""
        if len(self._reading.marker_numbers):
            return False
        with np.errstate(all="ignore"):
            return self._stored.dtype.kind != "f" or bool(np.isfinite(self._stored.sum()))

    @lazy
    def _values(self) -> Floats:
        if self._complete:
            return self._stored.astype(np.float64, copy=False)
        return self._usable(self._stored)

    @lazy
    def numbers(self) -> Floats:
        return dates.days_of_numbers(self._values) if self.kind is Kind.DATE else self._values

    def numbers_as(self, known: ValueType) -> Floats:
        return kinds.as_known(self.name, self._values, known)

    @lazy
    def missing(self) -> Mask | None:
        return None if self._complete else super().missing

    @lazy
    def notices(self) -> tuple[Notice, ...]:
        if self._complete or self._values is self._stored:
            return self._known
        infinite = np.flatnonzero(np.isinf(self._stored))
        words = list(dict.fromkeys(map(str, self._stored[infinite])))
        return self._known + column_notices.strays(self.name, words, infinite, self._reading)


class DurationColumn(NumberColumn):
    number_type = ValueType.DURATION

    def __init__(self, name: str, days: Floats, reading: Reading) -> None:
        super().__init__(name, days, reading, known=column_notices.durations(name))


class DateColumn(MeasuredColumn):
    """Dates are seldom used, so even their conversion to days waits until it is asked for."""

    kind = Kind.DATE

    def __init__(self, name: str, days: Callable[[], Floats], reading: Reading) -> None:
        self.name, self._days, self._reading = name, days, reading
        self._name_of = dates.name_of_day

    @lazy
    def numbers(self) -> Floats:
        days = self._days()
        return np.where(dates.are_possible(days), days, np.nan)

    def numbers_as(self, known: ValueType) -> Floats:
        if known.is_date or known is ValueType.NUMBER_OR_DATE:
            return self.numbers
        is_short = (known is ValueType.DURATION) & (self.numbers >= 0) & (self.numbers < 1)
        return np.where(is_short, self.numbers, np.nan)

    @lazy
    def _stored(self) -> NDArray[Any]:  # type: ignore[override]
        return self.numbers

    @lazy
    def notices(self) -> tuple[Notice, ...]:
        rows = np.flatnonzero(np.isnan(self.numbers) & ~np.isnan(self._days()))
        return column_notices.impossible_dates(self.name, rows, self._reading)
