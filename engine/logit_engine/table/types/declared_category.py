"""A column that its file declares a category, whatever its levels look like."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Self

import numpy as np
import pyarrow as pa

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.buffers import Cells, strings
from logit_engine.table.columns import UNSEEN, Kind
from logit_engine.table.names import tidy
from logit_engine.table.reading import Reading
from logit_engine.table.types import column_notices, numerals, spellings, text_notices
from logit_engine.table.types.text_column import TextColumn


class DeclaredCategory(TextColumn):
    def __init__(
        self, name: str, cells: Cells, reading: Reading, codes: Floats | None = None
    ) -> None:
        """`codes` has the number behind each level, in the order of the cells' dictionary."""
        self._codes = codes
        super().__init__(name, cells, reading)
        if self.kind is Kind.IDENTIFIER and not cells.type.ordered:
            return
        words = self._words
        own = tuple(dict.fromkeys(words.merges.get(text, text) for text in words.spelled if text))
        if cells.type.ordered:
            self.order = own
        else:
            self.declared = own
            are_numbers = not (words.no_numbers | words.limits).any()
            self.order = own if are_numbers and own == self.levels.names else ()

    def _kind(self, first: bool) -> Kind:
        return self._kind_of_words()

    def _stated(self, with_limits: bool) -> Floats:
        return super()._stated(with_limits) if self._codes is None else self._values

    @lazy
    def _values(self) -> Floats:
        if self._codes is None:
            return super()._values
        return np.where(self._words.filled, np.append(self._codes, np.nan), np.nan)

    def _about_levels(self) -> tuple[Notice, ...]:
        return text_notices.about_levels(self.name, self._words)


class LabelledCategory(DeclaredCategory):
    """Codes with value labels. Those that share a label stay apart, as in `Other (8)`."""

    _labels: list[str]
    _with_codes: list[str]

    @classmethod
    def of(
        cls,
        name: str,
        positions: pa.Array,
        codes: Sequence[float] | Sequence[str],
        labels: Mapping[Hashable, str],
        reading: Reading,
    ) -> Self:
        """`positions` tells each row's place among the `codes`."""
        spelled = [code if isinstance(code, str) else numerals.name_of(code) for code in codes]
        own = [tidy(labels.get(code, "")) or s for code, s in zip(codes, spelled, strict=True)]
        with_codes = [f"{label} ({code})" for label, code in zip(own, spelled, strict=True)]
        uses = Counter(label for label in own if label not in reading.blanks)
        names = [with_codes[k] if uses[label] > 1 else label for k, label in enumerate(own)]
        are_numbers = not any(isinstance(code, str) for code in codes)
        cells = pa.DictionaryArray.from_arrays(positions, strings(names), ordered=are_numbers)
        column = cls(name, cells, reading, np.array(codes, float) if are_numbers else None)
        column._labels, column._with_codes = own, with_codes
        return column

    def codes_for(self, names: Sequence[str]) -> Ints:
        """Where the levels were learned, other codes may have occurred."""
        found, no_values = super().codes_for(names), np.full(len(self._labels), np.nan)
        for spelled in (self._with_codes, self._labels):
            if (found == UNSEEN).any():
                lookup = np.append(spellings.positions(spelled, no_values, names), np.int32(UNSEEN))
                found = np.where(found == UNSEEN, lookup.take(self._words.entries), found)
        return found

    def _about_levels(self) -> tuple[Notice, ...]:
        sharing: dict[str, list[str]] = {}
        for label, level in zip(self._labels, self._words.spelled, strict=False):
            sharing.setdefault(label, []).extend([level] if level else [])
        shared = [levels for levels in sharing.values() if len(levels) > 1]
        return column_notices.shared_labels(self.name, shared) + super()._about_levels()
