"""A table as the rest of the engine sees it: named, typed columns of equal length."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import field
from enum import StrEnum

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.notices import Notice
from logit_engine.support.records import record

MISSING, UNSEEN = -1, -2  # the codes that are no position in a list of levels


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    DATE = "date"
    IDENTIFIER = "identifier"  # also a row counter, and free text
    CONSTANT = "constant"  # also a column with no values


class ValueType(StrEnum):
    """How a column's cells became values. Saved models hold these names."""

    CATEGORY = "category"
    NUMBER = "number"
    ZERO_OR_ONE = "zero or one"  # for which false and true will do
    DURATION = "duration"
    DATE = "date"
    DAY_FIRST = "date, day first"
    NUMBER_OR_DATE = "number or date"  # models of format 1 did not say

    @property
    def is_date(self) -> bool:
        return self in (ValueType.DATE, ValueType.DAY_FIRST)


@record
class Levels:
    """A column as a category. Every name occurs, and names sort as the contract says."""

    codes: Ints  # int32 positions in `names`; -1 where missing
    names: tuple[str, ...]

    def take(self, rows: Ints) -> "Levels":
        return Levels(self.codes.take(rows), self.names)


class Column(ABC):
    """Any column can be seen as numbers or as levels. Each view is made once, when asked for."""

    name: str
    kind: Kind
    order: tuple[str, ...] = ()  # the order of the levels, where the file declares one
    declared: tuple[str, ...] = ()  # the file's own order of levels that have no ranks

    @property
    @abstractmethod
    def numbers(self) -> Floats:
        """Finite float64 values, NaN where a cell is missing or no number. Dates count days."""

    @property
    @abstractmethod
    def levels(self) -> Levels:
        """Numbers are named as `1` and `2.5`, codes keep their leading zeros."""

    @property
    @abstractmethod
    def missing(self) -> Mask | None:
        """Where the column, seen as its own kind, has no value. None if it is complete."""

    def text(self, rows: Ints) -> list[str]:
        """The cells of a few rows for display, empty where missing."""
        levels = self.levels
        return ["" if code < 0 else levels.names[code] for code in levels.codes[rows]]

    @abstractmethod
    def codes_for(self, names: Sequence[str]) -> Ints:
        """Each row's int32 position among levels learned elsewhere, or MISSING, or UNSEEN."""

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Findings about this column's cells, which matter only if it is used."""
        return ()

    @property
    def number_type(self) -> ValueType:
        """What `numbers` are."""
        if self.kind is Kind.DATE:
            return ValueType.DATE
        if not all(0 <= first <= 1 or first != first for first in self.numbers[:3].tolist()):
            return ValueType.NUMBER
        ends = np.fmin.reduce(self.numbers), np.fmax.reduce(self.numbers)
        return ValueType.ZERO_OR_ONE if ends == (0, 1) else ValueType.NUMBER

    @property
    def limits(self) -> Levels | None:
        """Where a cell such as `>60` stands for its limit, and MISSING in the other rows."""
        return None

    @property
    def limit_cells(self) -> tuple[str, ...]:
        return self.limits.names if self.limits else ()

    def numbers_as(self, known: ValueType) -> Floats:
        """`numbers`, where their type is known and need not be guessed from these rows."""
        return self.numbers

    def repeats(self, surely: bool) -> bool:
        """Whether two rows share a value. Unless `surely`, a glance may answer no."""
        codes = self.levels.codes
        return int(np.count_nonzero(codes >= 0)) > len(self.levels.names)

    def number_notices(self, with_words: bool) -> tuple[Notice, ...]:
        """How `numbers` were read, whatever the column's kind, and which words were none."""
        return self.notices if with_words else ()


@record
class Table:
    name: str  # the file's name, without its folder
    columns: dict[str, Column]
    row_count: int
    notices: tuple[Notice, ...] = ()  # about the file and its cells
    read_as: str = ""  # such as "CSV · cp949 · semicolon"
    sheets: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # the file's own words for its columns
