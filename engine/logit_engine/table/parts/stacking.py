"""Puts together what parts hold, though each may store a column in its own way."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.wording import counted, listed
from logit_engine.table.buffers import Cells, decoded, is_numeric, whole
from logit_engine.table.columns import Column, Kind
from logit_engine.table.parts.part import named_cells
from logit_engine.table.reading import Places
from logit_engine.table.types.grid import Grid
from logit_engine.table.types.kinds import distinct
from logit_engine.table.types.typed import column_of

_MOST_NOTICES = 5
_COUNTER_ROWS = 5000


def common_type(types: Iterable[pa.DataType]) -> pa.DataType:
    found = set(types) - {pa.null()}
    if len(found) <= 1:
        return next(iter(found), pa.null())
    if all(map(pa.types.is_integer, found)):
        return pa.int64()
    if all(map(is_numeric, found)):
        return pa.float64()
    return pa.string()


def stored_as(cells: Cells, stored: pa.DataType, name: str) -> Cells:
    cells = decoded(cells)
    if stored == pa.string() and (
        pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type)
    ):
        # Beside another part's 2,5, the text 1.125 would be a thousand. 1.1250 cannot be.
        return pc.replace_substring_regex(cells.cast(stored), r"^-?\d+\.\d{3}$", r"\00")
    try:
        return cells if cells.type == stored else cells.cast(stored, safe=False)
    except pa.ArrowException:
        raise Refusal(
            f"{name} is stored as {cells.type} in one part and otherwise in another. "
            "Write the parts with one schema."
        ) from None


def stacked(pieces: Sequence[Cells], name: str) -> pa.Array:
    stored = common_type(piece.type for piece in pieces)
    return pa.concat_arrays([whole(stored_as(piece, stored, name)) for piece in pieces])


class Heading:
    """What a part says of the table, apart from its cells. Later parts are added to the first."""

    def __init__(self, grid: Grid) -> None:
        cells = named_cells(grid)
        self.part, self.names, self.read_as = grid.name, list(cells), grid.read_as
        self.reading = replace(grid.reading, places=Places(), has_types=True)
        self._notices = {notice: [grid.name] for notice in grid.notices}
        declared = {
            name: whole(column)
            for name, column in cells.items()
            if grid.reading.has_types and pa.types.is_dictionary(column.type)
        }
        self._levels = {name: column.dictionary for name, column in declared.items()}
        self._ordered = {name for name, column in declared.items() if column.type.ordered}
        self._counters = {
            name
            for at, (name, column) in enumerate(cells.items())
            if self._counts(name, column, at)
        }

    def _counts(self, name: str, cells: Cells, position: int) -> bool:
        """A row counter is known by its unbroken run, which no sample of rows has."""
        if pa.types.is_dictionary(cells.type) or pa.types.is_floating(cells.type):
            return False
        head = column_of(cells.slice(0, _COUNTER_ROWS), name, replace(self.reading), not position)
        return head.kind is Kind.IDENTIFIER

    def add(self, other: "Heading") -> None:
        for lacking, having in ((other, self), (self, other)):
            if absent := [name for name in having.names if name not in lacking.names]:
                raise Refusal(
                    f"{lacking.part} lacks {listed(absent)}, which {having.part} has. "
                    "Give all parts the same columns, or leave one out."
                )
        usual = self.reading.usual_decimal or other.reading.usual_decimal
        self.reading = replace(self.reading, usual_decimal=usual)
        for notice, parts in other._notices.items():
            self._notices.setdefault(notice, []).extend(parts)
        for name, levels in other._levels.items():
            self._levels[name] = stacked([self._levels.get(name, levels), levels], name).unique()
        self._ordered |= other._ordered

    def as_declared(self, name: str, cells: pa.Array) -> pa.Array:
        """As a category again, if the parts declare one."""
        if name not in self._levels:
            return cells
        levels = stacked([self._levels[name], cells.drop_null()], name).unique()
        levels = levels.sort() if is_numeric(levels.type) else levels
        codes = pc.index_in(stored_as(cells, levels.type, name), levels)
        return pa.DictionaryArray.from_arrays(codes, levels, ordered=name in self._ordered)

    def mark_counter(self, column: Column) -> None:
        if column.name in self._counters and column.kind is Kind.NUMBER:
            values = column.numbers
            if len(distinct(values)) == len(values) and not (values % 1).any():
                column.kind = Kind.IDENTIFIER

    @property
    def notices(self) -> tuple[Notice, ...]:
        return placed(self._notices)


def placed(found: dict[Notice, list[str]]) -> tuple[Notice, ...]:
    """The worst few of the parts' notices, each with the files that it is about."""
    ranked = sorted(found, key=lambda notice: -notice.severity)
    told = [
        replace(notice, text=f"{listed(dict.fromkeys(found[notice]), 2)}: {notice.text}")
        for notice in ranked[:_MOST_NOTICES]
    ]
    if rest := ranked[_MOST_NOTICES:]:
        files = listed(dict.fromkeys(name for notice in rest for name in found[notice]), 3)
        text = f"Not shown: {counted(len(rest), 'more such notice')}, about {files}."
        told.append(Notice(text, rest[0].severity))
    return tuple(told)


def no_rows(source: str) -> Refusal:
    return Refusal(f"{source} has no rows of data. Choose parts with rows below their headers.")
