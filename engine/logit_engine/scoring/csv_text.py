"""CSV in which text stays text when a spreadsheet opens it, and numbers stay numbers."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from logit_engine.support.threads import CORES, in_parallel
from logit_engine.table.batches import MANY
from logit_engine.table.buffers import (
    Cells,
    chunks_of,
    is_numeric,
    matching,
    strings,
    to_arrow,
    whole,
)
from logit_engine.table.types import numerals
from logit_engine.table.types.grid import Verbatim
from logit_engine.table.wide_cells import Stretch, WideCells

Part = TypeVar("Part")

_FORMULA = r"^(?:[\t\r]|[\s\x{a0}\x{3000}]*[-+=@－＋＝＠])"
_FORMULA_BYTES = b"-+=@\t\r\xef"  # the wide signs all begin with 0xEF
_ODD_BEGINNINGS = np.zeros(256, bool)
_ODD_BEGINNINGS[list(_FORMULA_BYTES + b" \n\f\xc2\xe3")] = True  # and those of the spaces
_HARMLESS = "|".join((*numerals.PATTERNS.values(), "^[-+]$"))
# Some spreadsheets also split at semicolons and tabs.
_NEEDS_QUOTES = ',"\r\n;\t'
_NOTHING, _COMMA, _NEWLINE, _QUOTE, _APOSTROPHE = strings(["", ",", "\n", '"', "'"])
_CELLS_AT_ONCE, _LEAST_ROWS = 400_000, 128


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A whole file. None and NaN become empty cells."""
    columns = [_written(cells) for cells in zip(*rows, strict=True)]
    return b"".join(for_spreadsheets([header_line(header), *row_lines(columns)]))


def for_spreadsheets(chunks: Iterable[bytes]) -> list[bytes]:
    """With a byte order mark if it takes one: Excel reads unmarked text in the local encoding."""
    held = list(chunks)
    return held if all(chunk.isascii() for chunk in held) else [BOM_UTF8, *held]


def header_line(header: Sequence[str]) -> bytes:
    return (",".join(_fields(strings(header)).to_pylist()) + "\n").encode()


def row_lines(columns: Sequence[Cells]) -> Iterator[bytes]:
    """UTF-8 with no byte order mark, in chunks of whole lines. The columns may be of any type."""
    if not columns:
        return
    is_wide = len(columns) >= MANY
    step = max(_CELLS_AT_ONCE // len(columns) + 1, _LEAST_ROWS)

    def lines_from(start: int) -> bytes:
        if is_wide:
            return _wide_lines([column.slice(start, step) for column in columns])
        return _lines([_fields(whole(column.slice(start, step))) for column in columns])

    yield from _in_turn(lines_from, range(0, len(columns[0]), step))


def lines_beside(cells: Verbatim, added: pa.Table) -> Iterator[bytes]:
    """As `row_lines`, of a file's own cells and further columns."""
    if not isinstance(cells, WideCells):
        return row_lines([*cells.columns, *added.columns])

    def lines_of(stretch: Stretch) -> bytes:
        own = _by_rows(_fields(cells.by_row(stretch)), stretch.count)
        more = added.slice(stretch.first, stretch.count).columns
        return _lines([own, *(_fields(whole(column)) for column in more)])

    return _in_turn(lines_of, cells.stretches)


def _in_turn(lines_of: Callable[[Part], bytes], parts: Sequence[Part]) -> Iterator[bytes]:
    """A few at a time, so that a slow reader never has the whole output waiting in memory."""
    for first in range(0, len(parts), 4 * CORES):
        yield from in_parallel(lines_of, parts[first : first + 4 * CORES])


def _lines(columns: Sequence[pa.Array]) -> bytes:
    *fields, last = columns
    return _letters(pc.binary_join_element_wise(*fields, _joined(last, _NEWLINE), _COMMA))


def _by_rows(fields: pa.Array, rows: int) -> pa.Array:
    """One text for each row, of fields that come row by row."""
    starts = np.arange(rows + 1, dtype=np.int32) * (len(fields) // rows)
    return pc.binary_join(pa.ListArray.from_arrays(to_arrow(starts), fields), _COMMA)


def _wide_lines(columns: Sequence[Cells]) -> bytes:
    """The cells of all columns as one array, which spares several calls for each."""
    text, rows, width = pa.string(), len(columns[0]), len(columns)
    chunks = (chunk for column in columns for chunk in chunks_of(column))
    fields = _fields(
        pa.concat_arrays([own if own.type == text else as_text(own) for own in chunks])
    )
    by_row = fields.take(to_arrow(np.arange(width * rows).reshape(width, rows).T.ravel()))
    return _lines([_by_rows(by_row, rows)])


def as_text(cells: pa.Array) -> pa.Array:
    """Strings without nulls."""
    try:
        texts = cells.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return _written(cells.to_pylist())
    return pc.coalesce(texts, _NOTHING) if texts.null_count else texts


def _written(cells: Iterable[object]) -> pa.Array:
    return strings(["" if cell is None or cell != cell else str(cell) for cell in cells])


def _fields(cells: pa.Array) -> pa.Array:
    texts = as_text(cells)
    if is_numeric(cells.type):
        return texts
    # Searching the bytes is far quicker than matching each cell, and clears most columns.
    letters = _letters(texts)
    if any(sign in letters for sign in _FORMULA_BYTES):
        texts = without_formulas(texts)
    if any(sign in letters for sign in _NEEDS_QUOTES.encode()):
        quoted = _joined(_QUOTE, pc.replace_substring(texts, '"', '""'), _QUOTE)
        texts = pc.if_else(pc.match_substring_regex(texts, f"[{_NEEDS_QUOTES}]"), quoted, texts)
    return texts


def without_formulas(texts: pa.Array) -> pa.Array:
    """Patterns are slow, so they see only the cells that begin oddly, unless all are numbers."""
    is_formula = _ODD_BEGINNINGS[_first_bytes(texts)]
    suspects = texts.filter(to_arrow(is_formula))
    if (numbers := numerals.cast_bare(suspects, "point")) is not None and np.isfinite(
        numbers
    ).all():
        return texts
    is_harmless = matching(pc.utf8_trim(suspects, " "), _HARMLESS)
    is_formula[np.flatnonzero(is_formula)] = matching(suspects, _FORMULA) & ~is_harmless
    if not is_formula.any():
        return texts
    return pc.if_else(to_arrow(is_formula), _joined(_APOSTROPHE, texts), texts)


def _first_bytes(texts: pa.Array) -> NDArray[np.uint8]:
    """Zero for an empty cell."""
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    letters = np.frombuffer(data or b"\0", np.uint8)
    first: NDArray[np.uint8] = letters.take(edges[:-1], mode="clip") * (edges[1:] > edges[:-1])
    return first


def _joined(*pieces: pa.Array | pa.Scalar) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, _NOTHING)


def _letters(texts: pa.Array) -> bytes:
    """All the cells, run together."""
    if not len(texts):
        return b""
    _, offsets, data = texts.buffers()
    start, end = np.frombuffer(offsets, np.int32)[[texts.offset, texts.offset + len(texts)]]
    return bytes(memoryview(data or b"")[start:end])
