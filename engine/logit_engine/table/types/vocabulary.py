"""The distinct cells of a text column. Cleaning and parsing happen here, once for each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.table.buffers import (
    Cells,
    among,
    matching,
    only,
    strings,
    to_arrow,
    to_numpy,
    whole,
)
from logit_engine.table.names import tidy
from logit_engine.table.reading import PLACEHOLDER, Reading
from logit_engine.table.types import dates, durations, kinds, numerals, spellings

_EITHER_MARK = r"^[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*$"
_WITH_UNIT = r"^-?[0-9][0-9.,]* ?([\pL°][\pL/²³]{0,7})$"
_SPACES = " \0\t\r\n\u00a0\u202f\u3000\u200b\ufeff"


def trimmed(texts: Cells) -> Cells:
    return pc.utf8_trim(texts, _SPACES)


class Vocabulary:
    """`entries[row]` is the row's position in `texts`. The last text is empty, for null cells."""

    def __init__(self, cells: Cells, reading: Reading, stored: Floats | None = None) -> None:
        """`stored` has the number of each entry that its format stored as one, or else NaN."""
        self.reading = reading
        encoded = whole(cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode())
        size = len(encoded.dictionary)
        self.texts = pa.concat_arrays([trimmed(encoded.dictionary.cast(pa.string())), _EMPTY])
        width = pa.int16() if size < 2**15 else pa.int32()
        self.entries: Ints = to_numpy(encoded.indices.cast(width, safe=False), size)
        self.counts: Ints = np.bincount(self.entries, minlength=size + 1)
        blank = among(self.texts, reading.blanks) | to_numpy(self.texts.is_null())
        self.filled: Mask = ~blank & (self.counts > 0)
        self.present = only(self.texts, self.filled)
        self._stored = np.full(size + 1, np.nan) if stored is None else np.append(stored, np.nan)
        self._is_stored = self.filled & ~np.isnan(self._stored)

    def rows_of(self, chosen: Mask) -> int:
        return int(self.counts[chosen].sum())

    def positions_of(self, chosen: Mask) -> Ints:
        return np.flatnonzero(chosen.take(self.entries))

    def listing(self, chosen: Mask) -> list[str]:
        texts: list[str] = self.texts.filter(to_arrow(chosen)).to_pylist()
        return texts

    @lazy
    def has_digits(self) -> bool:
        """Without any, there are no numbers, codes or dates, and no pattern need be compiled."""
        return bool((self._letters - np.uint8(ord("0")) < 10).any())

    @property
    def _letters(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.texts.buffers()[2] or b"", np.uint8)

    @lazy
    def _is_beyond(self) -> Mask:
        # Each of the signs has one of these bytes.
        if not self.has_digits or not any((self._letters == byte).any() for byte in b"<>\xe2\xef"):
            return np.zeros_like(self.filled)
        return matching(self.present, numerals.BEYOND)

    @lazy
    def _typed(self) -> pa.Array:
        """The texts that are left to parse, without the sign of a limit."""
        texts = only(self.present, ~self._is_stored)
        if not self._is_beyond.any():
            return texts
        return pc.replace_substring_regex(texts, numerals.BEYOND, "")

    @lazy
    def limits(self) -> Mask:
        """Cells such as <0.01 and >60."""
        return self._is_beyond & ~np.isnan(self._numbers_and_limits)

    @lazy
    def clocks(self) -> Floats | None:
        """In days, if most cells are written as 7:30 or 36:15:00."""
        if not (self._letters == ord(":")).any() or matching(self.present, "^[0-9]{4}-").any():
            return None
        days = durations.days_of_clocks(self.present)
        return days if 2 * self.rows_of(~np.isnan(days)) > self.rows_of(self.filled) else None

    @lazy
    def holds_durations(self) -> bool:
        """Lengths of time, and not times of day. A few such as 60:40 and 50:50 are groups."""
        if (days := self.clocks) is None:
            return False
        if (self._is_stored & ~np.isnan(days)).any() or matching(self.present, "day").any():
            return True
        are_many = self.filled.sum() > 10 or matching(self.present, ":.*:").any()
        return bool(are_many and ((days > 1) | (days < 0)).any())

    @lazy
    def holds_dates(self) -> bool:
        dated = self.has_digits and self.rows_of(dates.are_dates(self.present))
        return dated > 0 and dated >= 0.8 * self.rows_of(self.filled & ~self.placeholders)

    @lazy
    def na_rows(self) -> int:
        return self.rows_of(among(self.texts, ("NA",)) & ~self.filled)

    @lazy
    def _bare(self) -> Floats | None:
        """Bare numbers need no thought about their decimal mark."""
        reading = self.reading
        if (reading.decimal or self._mark_by_size or reading.usual_decimal) != "point":
            return None
        return numerals.cast_bare(self._typed, "point")

    @property
    def is_bare(self) -> bool:
        return self._bare is not None

    @lazy
    def unit(self) -> str:
        """The kg of 80 kg, where the column has that one unit."""
        if self.is_bare or not (measured := matching(self._typed, _WITH_UNIT)).any():
            return ""
        if 2 * self.rows_of(measured) < self.rows_of(
            self.filled & ~matching(self.present, PLACEHOLDER)
        ):
            return ""
        units = pc.replace_substring_regex(
            self._typed.filter(to_arrow(measured)), _WITH_UNIT, r"\1"
        )
        unit, *others = units.unique().to_pylist()
        return "" if others or numerals.is_number(f"1{unit}") else str(unit)

    @lazy
    def _amounts(self) -> pa.Array:
        if not self.unit:
            return self._typed
        return pc.replace_substring_regex(self._typed, rf" ?\Q{self.unit}\E$", "")

    @lazy
    def _proven_mark(self) -> str | None:
        point, comma = (matching(self._amounts, p) for p in numerals.PATTERNS.values())
        lead = self.rows_of(comma & ~point) - self.rows_of(point & ~comma)
        # One slip such as 2,5 among many 1,200 must not turn all those into 1.2.
        if abs(lead) <= 0.02 * self.rows_of(matching(self._typed, _EITHER_MARK)):
            return None
        return "comma" if lead > 0 else "point"

    @lazy
    def _mark_by_size(self) -> str | None:
        """Among stored numbers near 2, a typed 1,125 is no thousand."""
        sizes = np.abs(self._stored[self._is_stored & (self._stored != 0)])
        if not len(sizes) or not (either := matching(self._typed, _EITHER_MARK)).any():
            return None

        def distance(mark: str) -> float:
            read = np.abs(numerals.parse(self._typed, mark)[either])
            return float(np.nansum(np.abs(np.log(read / np.median(sizes)))))

        return min(numerals.PATTERNS, key=distance)

    @lazy
    def doubtful(self) -> Mask:
        """Cells such as 1.234, if neither the user, the file nor the column settles them."""
        if self.reading.decimal or self.reading.usual_decimal or self._proven_mark:
            return np.zeros_like(self.filled)
        return matching(self._typed, _EITHER_MARK)

    @lazy
    def mark(self) -> str:
        reading = self.reading
        if (
            settled := reading.decimal
            or self._proven_mark
            or self._mark_by_size
            or reading.usual_decimal
        ):
            return settled
        commas = (self.doubtful & matching(self.present, ",")).any()
        # Beside 987, the cell 1,234 is a thousand and more.
        if matching(self.present, "^[^0-9]*[1-9][0-9]{2}[^0-9]*$").any():
            return "point" if commas else "comma"
        return reading.likely_decimal if commas else "point"

    @lazy
    def _may_hold_numbers(self) -> bool:
        if not self.has_digits or not (alike := matching(self.present, numerals.NUMBER_LIKE)).any():
            return False
        return bool((alike & ~matching(self.present, numerals.NEVER_NUMBER)).any())

    @lazy
    def _parsed(self) -> Floats:
        """With no number beside them, the likes of <50 and >=50 are bands."""
        values = self._numbers_and_limits
        are_bands = self.limits.any() and np.isnan(values[~self.limits]).all()
        return np.full_like(values, np.nan) if are_bands else values

    @lazy
    def _numbers_and_limits(self) -> Floats:
        stored = np.where(np.isfinite(self._stored), self._stored, np.nan)
        return np.where(self._is_stored, stored, self._from_texts())

    def _from_texts(self) -> Floats:
        if self.clocks is not None and self.holds_durations:
            return self.clocks
        if not self._may_hold_numbers:
            return np.full(len(self.filled), np.nan)
        if self._bare is not None:
            return np.where(np.isfinite(self._bare), self._bare, np.nan)
        return numerals.parse(self._amounts, self.mark)

    @lazy
    def values(self) -> Floats:
        """Each text as a number."""
        markers = self.reading.marker_numbers
        if not len(markers):
            return self._parsed
        return np.where(np.isin(self._parsed, markers) & ~self.limits, np.nan, self._parsed)

    def with_limits(self, values: Floats, count: bool) -> Floats:
        """For a caller who knows whether they count as numbers."""
        return np.where(self.limits, self._numbers_and_limits if count else np.nan, values)

    @lazy
    def no_numbers(self) -> Mask:
        return self.filled & np.isnan(self._parsed)

    @lazy
    def placeholders(self) -> Mask:
        if not self.no_numbers.any():
            return self.no_numbers
        return matching(self.present, PLACEHOLDER)

    @lazy
    def has_codes(self) -> bool:
        """Digits that name rather than count. 00 beside 2.5 is only padding."""
        coded = self.has_digits and matching(self.present, numerals.CODE).any()
        return bool(coded and not (self._parsed % 1 > 0).any())

    @lazy
    def is_numeric(self) -> bool:
        numbers = self.filled & ~self.no_numbers
        # A few doses such as 5 mg and 10 mg are groups.
        if not numbers.any() or self.has_codes or (self.unit and numbers.sum() <= 10):
            return False
        words = self.no_numbers & ~self.placeholders
        if not (words | self.limits).any():
            return True
        # In 0, 1, 2, 3+ or 0, 1, 2, >2 the last is a class like the others, however rare.
        classes = words & matching(self.present, "[0-9]")
        if not (self._parsed % 1 > 0).any():
            classes |= self.limits
        if (numbers & ~self.limits).sum() <= 10 and self.rows_of(classes) > 2:
            return False
        return kinds.words_are_strays(
            int(numbers.sum()), self.rows_of(numbers), int(words.sum()), self.rows_of(words)
        )

    @lazy
    def spelled(self) -> list[str]:
        """Each text without its invisible differences, empty where it is missing."""
        return [tidy(text or "") for text in self.present.to_pylist()]

    @lazy
    def spelling_counts(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for spelling, count in zip(self.spelled, self.counts.tolist(), strict=True):
            if spelling:
                counts[spelling] = counts.get(spelling, 0) + count
        return counts

    @lazy
    def merges(self) -> dict[str, str]:
        return spellings.merged(self.spelling_counts)


_EMPTY = strings([""])
