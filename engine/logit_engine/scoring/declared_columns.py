"""Columns from a caller who has already said what they are, so that nothing is guessed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from logit_engine.spec.options import NO_GROUP, Spec
from logit_engine.support.arrays import Floats, Ints
from logit_engine.table.columns import UNSEEN, Column, Kind, Levels
from logit_engine.table.read import read_table

AS_DECLARED = Spec(na=(), test_size=0, group=NO_GROUP)


def declared_columns(frame: pd.DataFrame) -> dict[str, Column]:
    """Numbers and declared categories stay so, however much they look like dates or row numbers."""
    columns = read_table(frame, AS_DECLARED).columns
    for column, stored in zip(columns.values(), frame.dtypes, strict=True):
        if column.kind in (Kind.DATE, Kind.IDENTIFIER):
            if isinstance(stored, pd.CategoricalDtype):
                column.kind = Kind.CATEGORY
            elif stored.kind in "iuf":
                column.kind = Kind.NUMBER
    return columns


class ClassColumn(Column):
    """Class labels, none of which is taken for a missing value or for another's spelling."""

    kind = Kind.CATEGORY
    missing = None

    def __init__(self, name: str, levels: Levels, order: Sequence[str]) -> None:
        self.name, self._levels, self.order = name, levels, tuple(order)

    @property
    def levels(self) -> Levels:
        return self._levels

    @property
    def numbers(self) -> Floats:
        return self.levels.codes.astype(float)

    def codes_for(self, names: Sequence[str]) -> Ints:
        lookup = [names.index(name) if name in names else UNSEEN for name in self.levels.names]
        return np.array(lookup, np.int32)[self.levels.codes]
