"""Some rows of a table. A split, a fold, a resample and a second file are all made of these."""

from typing import Any, Literal, NamedTuple

import numpy as np

from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record
from logit_engine.table.columns import Levels, Table

Side = Literal["train", "test"]
TRIAL_CLASSES = ("no", "yes")


@record
class Rows:
    """Each array has an entry for each of the rows."""

    table: Table
    positions: Ints  # in the table
    counts: Floats | None = None  # how often each row counts, by its weight or by being drawn
    offsets: Floats | None = None  # added to the linear predictor
    groups: Ints | None = None  # equal for rows that belong together
    strata: Ints | None = None  # in any survey, whose counts are sampling weights
    classes: Ints | None = None  # of trials: a row's events, then its others, at one position

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, picks: Ints | Mask | slice) -> "Rows":
        return Rows(
            self.table, self.positions[picks], **{n: a[picks] for n, a in self.roles.items()}
        )

    @property
    def roles(self) -> dict[str, Any]:
        """The arrays that it has beside the positions."""
        _, _, *arrays = vars(self).items()
        return {name: own for name, own in arrays if own is not None}

    @property
    def weights(self) -> Floats:
        """The counts, or ones."""
        return np.ones(len(self)) if self.counts is None else self.counts

    @property
    def total(self) -> float:
        return float(len(self) if self.counts is None else self.counts.sum())

    @property
    def are_copies(self) -> bool:
        """Whether each row stands for so many like it, which a split may part."""
        return self.counts is not None and self.strata is None

    def levels_of(self, target: str) -> Levels:
        if self.classes is not None:
            return Levels(self.classes, TRIAL_CLASSES)
        levels = self.table.columns[target].levels
        return Levels(levels.codes.take(self.positions), levels.names)

    def for_quantiles(self) -> "Rows":
        """As R takes them: by the table's rows, whatever their trials or sampling weights."""
        if self.classes is None and self.strata is None:
            return self
        return Rows(self.table, self.positions[np.diff(self.positions, prepend=-1) != 0])


class Split(NamedTuple):
    """Rows on neither side have something missing. The sides may be of different tables."""

    train: Rows
    test: Rows

    def side(self, side: Side) -> Rows:
        return self.train if side == "train" else self.test
