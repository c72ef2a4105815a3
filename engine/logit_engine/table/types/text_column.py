"""A column that is stored as text, whatever it turns out to hold."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.buffers import SAMPLE_SIZE, Cells, among, picked, sample_rows
from logit_engine.table.columns import MISSING, Column, Kind, Levels, ValueType
from logit_engine.table.names import tidy
from logit_engine.table.reading import Reading
from logit_engine.table.types import dates, durations, kinds, numerals, spellings, text_notices
from logit_engine.table.types.number_column import levels_of
from logit_engine.table.types.vocabulary import Vocabulary

_MOST_LEVELS_CLEANED = 20_000


class TextColumn(Column):
    def __init__(
        self,
        name: str,
        cells: Cells,
        reading: Reading,
        first: bool = False,
        stored: Floats | None = None,
    ) -> None:
        """`stored` has the numbers that need no parsing, in the order of the cells' dictionary."""
        self.name, self._reading, self._stored = name, reading, stored
        self._cells: Cells | None = cells
        self._numeric = False
        encoded = pa.types.is_dictionary(cells.type)
        if (kind := None if encoded else self._kind_by_sample(cells)) is None:
            kind, self._cells = self._kind(first), None
        self.kind = kind

    @lazy
    def _words(self) -> Vocabulary:
        return Vocabulary(self._cells, self._reading, self._stored)

    def _kind_by_sample(self, cells: Cells) -> Kind | None:
        """Dates and identifiers are costly to encode, and plain to see in a sample."""
        rows = sample_rows(len(cells))
        if len(rows) == len(cells):
            return None
        sample = Vocabulary(picked(cells, rows), self._reading)
        filled = sample.rows_of(sample.filled)
        if filled < SAMPLE_SIZE / 2 or sample.filled.sum() <= kinds.FEW_LEVELS:
            return None
        if sample.holds_dates:
            # One time beyond 24:00, anywhere, makes them all lengths.
            return None if sample.clocks is not None else Kind.DATE
        # Sorted groups look unique in a spread sample, but not in neighbouring rows.
        neighbours = len(cells.slice(0, SAMPLE_SIZE).unique())
        unique = sample.filled.sum() == filled and neighbours == SAMPLE_SIZE
        return Kind.IDENTIFIER if unique and not sample.is_numeric else None

    def _kind(self, first: bool) -> Kind:
        words = self._words
        if words.is_numeric:
            self._numeric = True
            self._reading.na_among_numbers |= words.na_rows > 0
            sample = words.values[words.entries[sample_rows(len(words.entries))]]
            return kinds.of_numbers(self.name, first, sample, lambda: words.values[words.entries])
        return Kind.DATE if words.filled.sum() > 1 and words.holds_dates else self._kind_of_words()

    def _kind_of_words(self) -> Kind:
        words = self._words
        levels = int(words.filled.sum())
        if levels <= _MOST_LEVELS_CLEANED:
            levels = len(words.spelling_counts) - len(words.merges)
        return kinds.of_words(self.name, levels, words.rows_of(words.filled))

    @lazy
    def _values(self) -> Floats:
        """The number of each entry of the vocabulary."""
        words = self._words
        if self._numeric:
            return dates.days_of_numbers(words.values) if self.kind is Kind.DATE else words.values
        if self.kind is not Kind.IDENTIFIER and words.holds_dates:
            return dates.days_of_texts(words.present)
        return self._with_truths(words.values, spellings.TRUTH)

    def _with_truths(self, values: Floats, truths: Mapping[str, float]) -> Floats:
        lowered = pc.ascii_lower(self._words.present)
        for word, number in truths.items():
            values = np.where(among(lowered, (word,)), number, values)
        return values

    def _stated(self, with_limits: bool) -> Floats:
        """The number that each entry of the vocabulary states."""
        return self._words.with_limits(self._words.values, with_limits)

    @lazy
    def limits(self) -> Levels | None:
        words = self._words
        if not words.limits.any():
            return None
        codes = np.where(words.limits, np.cumsum(words.limits) - 1, MISSING).astype(np.int32)
        return Levels(codes.take(words.entries), tuple(words.listing(words.limits)))

    @property
    def number_type(self) -> ValueType:
        words = self._words
        if words.holds_durations:
            return ValueType.DURATION
        if not self._numeric and words.holds_dates:
            return ValueType.DAY_FIRST if dates.day_comes_first(words.present) else ValueType.DATE
        return super().number_type

    def numbers_as(self, known: ValueType) -> Floats:
        words, truths = self._words, spellings.TRUTH
        stated = self._stated(with_limits=known is not ValueType.NUMBER_OR_DATE)
        values = self._with_truths(
            kinds.as_known(self.name, stated, known),
            truths if known is ValueType.ZERO_OR_ONE else dict.fromkeys(truths, np.nan),
        )
        if known is ValueType.DURATION:
            values = np.where(np.isnan(values), durations.days_of_clocks(words.present), values)
        elif known.is_date or (known is ValueType.NUMBER_OR_DATE and words.holds_dates):
            days = dates.days_of_texts(words.present, known is ValueType.DAY_FIRST)
            values = np.where(np.isnan(values), days, values)
        return values.take(words.entries)

    @lazy
    def numbers(self) -> Floats:
        return self._values.take(self._words.entries)

    @lazy
    def levels(self) -> Levels:
        words = self._words
        if self._numeric:
            own = levels_of(words.values, ~np.isnan(words.values), numerals.name_of)
            return own.take(words.entries)
        merges = words.merges
        names = spellings.in_level_order(words.spelling_counts.keys() - merges.keys())
        position = {name: k for k, name in enumerate(names)}
        lookup = [position.get(merges.get(text, text), MISSING) for text in words.spelled]
        return Levels(np.array(lookup, np.int32).take(words.entries), tuple(names))

    @lazy
    def missing(self) -> Mask | None:
        words = self._words
        gaps = np.isnan(words.values) if self._numeric else ~words.filled
        return gaps.take(words.entries) if words.rows_of(gaps) else None

    def repeats(self, surely: bool) -> bool:
        """Naming the levels of a million identifiers would take longer than the fit."""
        cells = self._cells
        if cells is not None and (not surely or len(cells.unique()) == len(cells)):
            return False
        return bool((self._words.counts[self._words.filled] > 1).any())

    def codes_for(self, names: Sequence[str]) -> Ints:
        if self.kind is Kind.CATEGORY and names == self.levels.names:
            return self.levels.codes
        words = self._words
        values = words.values if self.kind is Kind.DATE else self._values
        if not self._numeric:  # the band >2 is not the level 2
            values = np.where(words.limits, np.nan, values)
        lookup = spellings.positions(words.spelled, values, names)
        absent = ~words.filled
        if self._numeric:
            absent |= np.isnan(words.values) & (words.placeholders | ~words.no_numbers)
        lookup[absent & ((lookup < 0) | ~words.filled)] = MISSING
        return lookup.take(words.entries)

    def text(self, rows: Ints) -> list[str]:
        if self._cells is not None:
            cells = (tidy(cell or "") for cell in picked(self._cells, rows).to_pylist())
            return ["" if cell in self._reading.blanks else cell for cell in cells]
        words = self._words
        entries = words.entries[rows]
        if self._numeric:
            return [numerals.name_of(value) for value in words.values[entries]]
        merges = words.merges if self.kind in (Kind.CATEGORY, Kind.CONSTANT) else {}
        cells = (tidy(cell or "") for cell in picked(words.present, entries).to_pylist())
        return [merges.get(cell, cell) for cell in cells]

    @lazy
    def notices(self) -> tuple[Notice, ...]:
        if self._numeric or self.kind is Kind.DATE:
            return self.number_notices(with_words=True)
        return self._about_levels()

    def number_notices(self, with_words: bool) -> tuple[Notice, ...]:
        name, words = self.name, self._words
        unread = np.isnan(self._values) if with_words else np.zeros_like(words.filled)
        if not self._numeric and words.holds_dates:
            return text_notices.about_dates(name, words, unread)
        return text_notices.about_numbers(name, words, unread)

    def _about_levels(self) -> tuple[Notice, ...]:
        found = text_notices.about_levels(self.name, self._words)
        return found + text_notices.about_numbers_among_words(self.name, self._words)
