"""What each format gives: headers and cells that are yet to be typed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.notices import Notice
from logit_engine.support.records import record
from logit_engine.table.buffers import Cells, decoded, strings, whole
from logit_engine.table.columns import Column
from logit_engine.table.reading import Reading
from logit_engine.table.types import dates, durations
from logit_engine.table.wide_cells import Stretch, WideCells

Item = TypeVar("Item")
Verbatim: TypeAlias = pa.Table | WideCells
# Makes a column from its name, the file's conventions, and whether it comes first.
Maker = Callable[[str, Reading, bool], Column]


@record
class Untrimmed:
    """Of text or a sheet, whose rows need not all be data: what it takes to judge them."""

    has_edges: bool = True  # the table begins or ends here, as a middle part does not
    short: Ints = field(default_factory=lambda: np.arange(0))  # rows with too few fields
    misfits: tuple[tuple[Ints, str], ...] = ()  # rows, and what to say of those that are kept
    blank_among: Callable[[Ints], Ints] = lambda empty: empty[:0]  # lines with no delimiter


@record
class Bulk:
    """A wide text's columns of plain numbers, which were never held as cells."""

    headers: list[str]
    values: list[Floats]
    after: Ints  # how many of the grid's own columns come before each
    has_na: bool
    fields: Ints  # where each is in a row of the text
    stretches: list[Stretch]

    def among(self, others: Sequence[Item], own: Sequence[Item]) -> list[Item]:
        """What is told of the grid's columns and of these, in the file's order."""
        places, both = np.append(np.arange(len(others)), self.after - 0.5), [*others, *own]
        return [both[k] for k in np.argsort(places, kind="stable").tolist()]


@dataclass
class Grid:
    """A file's data rows, not yet typed."""

    name: str
    headers: list[str]  # as they came
    cells: list[Cells]
    reading: Reading
    read_as: str
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
    makers: dict[int, Maker] = field(default_factory=dict)  # for columns with more than cells
    # Where a column mixes text with stored numbers: those numbers, and NaN for the other cells.
    numbers: dict[int, Floats] = field(default_factory=dict)
    written: list[Cells] | None = None  # the cells as they came, where `cells` differ
    untrimmed: Untrimmed | None = None
    bulk: Bulk | None = None
    labels: dict[str, str] = field(default_factory=dict)  # variable labels, by header

    @property
    def row_count(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    def verbatim(self) -> Verbatim:
        cells = list(map(_written, self.written or self.cells))
        if not (bulk := self.bulk):
            return pa.Table.from_arrays(cells, self.headers)
        places = np.array(bulk.among(range(-1, -1 - len(cells), -1), bulk.fields.tolist()))
        return WideCells(bulk.among(self.headers, bulk.headers), places, bulk.stretches, cells)


def _written(cells: Cells) -> Cells:
    if pa.types.is_duration(cells.type):
        return strings(list(map(durations.clock, dates.days_of_stamps(whole(cells)).tolist())))
    return decoded(cells)
