"""Types the cells of an Arrow table, or of any part of one, into a Table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from logit_engine.support import progress
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.threads import for_columns
from logit_engine.support.wording import listed
from logit_engine.table.batches import MANY
from logit_engine.table.buffers import (
    Cells,
    among,
    is_numeric,
    is_text,
    matching,
    only,
    picked,
    sample_rows,
    strings,
    to_arrow,
    to_numpy,
    whole,
)
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.limits import check_width
from logit_engine.table.names import tidy, unique_names
from logit_engine.table.reading import Reading
from logit_engine.table.types import dates, numerals
from logit_engine.table.types.declared_category import DeclaredCategory
from logit_engine.table.types.grid import Grid, Maker
from logit_engine.table.types.many_numbers import number_columns
from logit_engine.table.types.number_column import DateColumn, DurationColumn, NumberColumn
from logit_engine.table.types.text_column import TextColumn

Numbers: TypeAlias = NDArray[Any]
_PLAIN = frozenset(
    [pa.float64(), pa.float32(), pa.int64(), pa.int32(), pa.int16(), pa.int8(), pa.uint8()]
)


def type_grid(grid: Grid) -> Table:
    """Empties the grid as it goes, so that no cell is held twice."""

    def from_cells(position: int, name: str, reading: Reading, first: bool) -> Column:
        cells, grid.cells[position] = grid.cells[position], None
        if position in grid.numbers:
            return mixed_column(cells, grid.numbers.pop(position), name, reading, first)
        return column_of(cells, name, reading, first)

    def maker(position: int) -> Maker | Numbers:
        if is_wide and position not in grid.makers and (own := grid.cells[position]).type in _PLAIN:
            grid.cells[position] = None
            return to_numpy(own)
        return grid.makers.get(position) or partial(from_cells, position)

    rows, is_wide = grid.row_count, len(grid.cells) >= MANY
    makers = list(map(maker, range(len(grid.cells))))
    if bulk := grid.bulk:
        makers = bulk.among(makers, bulk.values)
        grid = replace(grid, headers=bulk.among(grid.headers, bulk.headers))
    return assemble(grid, makers, rows)


def assemble(grid: Grid, makers: Sequence[Maker | Numbers], rows: int) -> Table:
    """Stored numbers need no maker."""
    check_width(grid.name, len(makers))
    if not rows or not makers:
        raise Refusal(f"{grid.name} has no rows of data. Choose a file with rows below its header.")
    names = unique_names(grid.headers)

    def make(position: int) -> Column:
        own, name = makers[position], names[position]
        if isinstance(own, np.ndarray):
            return NumberColumn(name, own, grid.reading, position == 0)
        return own(name, grid.reading, position == 0)

    stored: dict[str, Numbers] = {}
    if len(names) >= MANY and len(sample_rows(rows)) == rows:
        pairs = zip(names[1:], makers[1:], strict=True)
        stored = {name: own for name, own in pairs if isinstance(own, np.ndarray)}
    made: dict[str, Column] = dict(
        zip(stored, number_columns([*stored], [*stored.values()], grid.reading), strict=True)
    )
    for column in for_columns(make, [k for k, name in enumerate(names) if name not in made], rows):
        made[column.name] = column
        progress.report(f"Reading {grid.name}", len(made), len(names))
    columns = {name: made[name] for name in names}
    renamed = [
        f"{tidy(header) or 'an unnamed column'} is now {name}"
        for header, name in zip(grid.headers, names, strict=True)
        if name != header
        and name != tidy(header)
        and (header or columns[name].kind is not Kind.IDENTIFIER)
    ]
    told = (Notice(f"Each column needs a name of its own: {listed(renamed)}."),) if renamed else ()
    own = zip(grid.headers, names, strict=True) if grid.labels else ()
    labels = {name: tidy(grid.labels[header]) for header, name in own if header in grid.labels}
    return Table(grid.name, columns, rows, grid.notices + told, grid.read_as, grid.sheets, labels)


def column_of(cells: Cells, name: str, reading: Reading, first: bool) -> Column:
    stored = cells.type
    if is_numeric(stored):
        wide = cells.cast(pa.float32()) if pa.types.is_float16(stored) else cells
        return NumberColumn(name, to_numpy(wide), reading, first)
    if pa.types.is_decimal(stored):
        return column_of(cells.cast(pa.string()).cast(pa.float64()), name, reading, first)
    if pa.types.is_duration(stored):
        return DurationColumn(name, dates.days_of_stamps(whole(cells)), reading)
    if pa.types.is_temporal(stored) and not pa.types.is_interval(stored):
        return DateColumn(name, lambda: dates.days_of_stamps(whole(cells)), reading)
    if pa.types.is_boolean(stored):
        labelled = pa.DictionaryArray.from_arrays(whole(cells).cast(pa.int8()), _BOOLEANS)
        return DeclaredCategory(name, labelled, reading, np.array([0.0, 1.0]))
    if pa.types.is_dictionary(stored) and reading.has_types:
        return _declared(whole(cells), name, reading)
    if pa.types.is_dictionary(stored):
        return TextColumn(name, cells, reading, first)
    texts = _as_text(cells)
    if (values := _bare_numbers(texts, reading)) is not None:
        return NumberColumn(name, values, reading, first)
    return TextColumn(name, texts, reading, first)


_BOOLEANS = strings(["False", "True"])


def _declared(cells: pa.Array, name: str, reading: Reading) -> Column:
    levels = cells.dictionary
    codes = 1.0 * to_numpy(levels) if is_numeric(levels.type) else None
    return DeclaredCategory(name, cells, reading, codes)


def mixed_column(texts: Cells, numbers: Floats, name: str, reading: Reading, first: bool) -> Column:
    """Cells of a sheet or of Python objects. Only those with NaN in `numbers` are read as text."""
    is_stored = ~np.isnan(numbers)
    if not is_stored.any():
        return column_of(texts, name, reading, first)
    # A stored 1.125 and a typed 1.125 may be different numbers, so they are different entries.
    stored, typed = (whole(only(texts, k).dictionary_encode()) for k in (is_stored, ~is_stored))
    count = len(stored.dictionary)
    entries = np.where(is_stored, to_numpy(stored.indices, 0), count + to_numpy(typed.indices, 0))
    values = np.full(count + len(typed.dictionary), np.nan)
    values[entries] = numbers
    spelled = pa.concat_arrays([stored.dictionary, typed.dictionary])
    cells = pa.DictionaryArray.from_arrays(to_arrow(entries), spelled)
    return TextColumn(name, cells, reading, first, values)


def _as_text(cells: Cells) -> Cells:
    if is_text(cells.type):
        return cells
    try:
        return cells.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return strings(["" if cell is None else str(cell) for cell in cells.to_pylist()])


def _bare_numbers(texts: Cells, reading: Reading) -> Floats | None:
    """The short cut for measurements, whose cells are too varied to be worth a vocabulary."""
    mark = reading.decimal or reading.usual_decimal
    if mark is None:
        if matching(texts, "[.,]").any():
            return None
        mark = "point"
    rows = sample_rows(len(texts))
    # A failing cast is slow, so a sample goes first.
    values = _cast(texts if len(rows) == len(texts) else picked(texts, rows), mark, reading)
    if values is not None and len(rows) < len(texts):
        values = _cast(texts, mark, reading)
    if values is None or np.isinf(values).any():
        return None
    if (values[rows] % 1 > 0).any():
        return values
    suspects = to_numpy(pc.starts_with(texts, "0"), False) | (values >= 1e16)
    coded = suspects.any() and matching(texts.filter(to_arrow(suspects)), numerals.CODE).any()
    return None if coded else values


def _cast(texts: Cells, mark: str, reading: Reading) -> Floats | None:
    blank = among(texts, reading.blanks)
    values = numerals.cast_bare(only(texts, ~blank), mark)
    if values is not None and blank.any() and not blank.all():
        reading.na_among_numbers |= bool(among(texts, ("NA",)).any())
    return values
