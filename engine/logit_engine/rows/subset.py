"""Some rows of a table. A split, a fold, a resample and a second file are all made of these."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.table.columns import Table

Side = Literal["train", "test"]


@dataclass(frozen=True)
class Rows:
    """Each array has an entry for each of the rows."""

    table: Table
    positions: Ints  # in the table
    counts: Floats | None = None  # how often each row counts, by its weight or by being drawn
    offsets: Floats | None = None  # added to the linear predictor
    groups: Ints | None = None  # equal for rows that belong together

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, picks: Ints | Mask | slice) -> "Rows":
        arrays = {name: own for name, own in vars(self).items() if name != "table"}
        return replace(self, **{n: own[picks] for n, own in arrays.items() if own is not None})


class Split(NamedTuple):
    """Rows on neither side have something missing. The sides may be of different tables."""

    train: Rows
    test: Rows

    def side(self, side: Side) -> Rows:
        return self.train if side == "train" else self.test
