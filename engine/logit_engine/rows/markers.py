"""Values that mean "missing" in one column only, such as a blood pressure of 0."""

from collections.abc import Sequence

import numpy as np

from logit_engine.expressions.computed import occurring
from logit_engine.expressions.writing import days_of
from logit_engine.rows.kept import ColumnView
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.columns import MISSING, Column, Kind, Levels
from logit_engine.table.names import as_number, match
from logit_engine.table.types.numerals import name_of
from logit_engine.table.types.spellings import in_level_order


def marked_by(column: Column, marker: str) -> Mask:
    """The cells that the marker stands for: a number, a level or its code, a limit, or a day."""
    if (limits := column.limits) and (cell := match(marker, limits.names)):
        return np.asarray(limits.codes == limits.names.index(cell))
    number = as_number(marker)
    if column.kind in (Kind.DATE, Kind.NUMBER) and (day := days_of(marker)) is not None:
        return np.asarray((column.numbers if day % 1 else np.floor(column.numbers)) == day)
    is_measured = column.kind is Kind.NUMBER or (column.kind is Kind.IDENTIFIER and number)
    if not is_measured and (level := match(marker, column.levels.names)):
        return np.asarray(column.levels.codes == column.levels.names.index(level))
    is_equal: Mask = column.numbers == (np.nan if number is None else number)
    return is_equal & (limits.codes == MISSING) if limits else is_equal


def idle_markers(column: Column, markers: Sequence[str]) -> list[str]:
    """Those that no cell has. A word among numbers cannot be told, since it is missing already."""
    told = (
        each for each in markers if column.kind is not Kind.NUMBER or as_number(each) is not None
    )
    return [marker for marker in told if not marked_by(column, marker).any()]


class MarkedColumn(ColumnView):
    def __init__(self, whole: Column, markers: Sequence[str]) -> None:
        self._marked: Mask = np.logical_or.reduce([marked_by(whole, each) for each in markers])
        super().__init__(whole, len(self._marked))

    def _kind(self) -> Kind:
        """Without its `unknown`, a column of doses is one of numbers."""
        kind = super()._kind()
        if kind is Kind.CATEGORY and self._had_words and self._are_numbers(self.levels.names):
            return Kind.NUMBER
        return kind

    @lazy
    def _had_words(self) -> bool:
        return self.whole.kind is Kind.CATEGORY and not self._are_numbers(self.whole.levels.names)

    @staticmethod
    def _are_numbers(levels: Sequence[str]) -> bool:
        """And no codes, as 007 is."""
        return all(
            as_number(level) is not None and not (level[0] == "0" and level[1:2].isdigit())
            for level in levels
        )

    @lazy
    def numbers(self) -> Floats:
        return np.where(self._marked, np.nan, self.whole.numbers)

    @lazy
    def levels(self) -> Levels:
        whole = self.whole.levels
        levels = occurring(Levels(np.where(self._marked, MISSING, whole.codes), whole.names))
        if not (self._had_words and self._are_numbers(levels.names)):
            return levels
        names = [name_of(float(level)) for level in levels.names]
        place = {name: position for position, name in enumerate(in_level_order(set(names)))}
        lookup = np.array([*map(place.get, names), MISSING], np.int32)
        return Levels(lookup.take(levels.codes), tuple(place))

    @lazy
    def missing(self) -> Mask | None:
        gaps = self._marked if self.whole.missing is None else self._marked | self.whole.missing
        return gaps if gaps.any() else None

    def text(self, rows: Ints) -> list[str]:
        cells = zip(self.whole.text(rows), self._marked[rows], strict=True)
        return ["" if marked else cell for cell, marked in cells]

    def codes_for(self, names: Sequence[str]) -> Ints:
        return np.where(self._marked, MISSING, self.whole.codes_for(names))

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Without those that the markers have settled."""
        return tuple(notice for notice in self.whole.notices if not self._settles(notice))

    def _settles(self, notice: Notice) -> bool:
        if notice.kind == "limits" and (limits := self.whole.limits):
            return bool(self._marked[limits.codes != MISSING].all())
        for fix in notice.fixes:
            if "numeric" in fix.edit:
                return self.kind is Kind.NUMBER
            for _, offered in fix.edit.get("na_in", ()):
                return set(offered).isdisjoint(self.levels.names)
        return False
