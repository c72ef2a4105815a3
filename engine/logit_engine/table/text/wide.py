"""Parses the plain numbers of a wide text file in one go, a few rows at a time.

Arrow's reader works column by column, and takes three times as long on 15,000 of them. The
other columns are written out as a narrow text for it, so they are read as in any file.
"""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from logit_engine.spec.options import Spec
from logit_engine.support import progress
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.records import record
from logit_engine.support.threads import in_parallel
from logit_engine.table.batches import MANY
from logit_engine.table.buffers import among, bitmap, matching, to_arrow
from logit_engine.table.reading import Places, Reading
from logit_engine.table.text.header import COLUMNS_JUDGED
from logit_engine.table.text.layout import Layout
from logit_engine.table.types.grid import Bulk
from logit_engine.table.wide_cells import Stretch

_PIECE_BYTES, _LEAST_ROWS = 2**19, 8
_BARE = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_LINE, _QUOTE, _ZERO = b'\n"0'
Letters = NDArray[np.uint8]


@record
class Narrowed:
    text: bytes
    layout: Layout
    bulk: Bulk


@record
class _Piece:
    letters: Letters
    edges: Ints  # where each cell begins, then where it ends
    is_plain: Mask  # for each column
    has_na: Mask


def narrowed(name: str, text: bytes, layout: Layout, spec: Spec) -> Narrowed | None:
    """None unless it is wide, regular and mostly numbers."""
    reading, width = layout.reading(spec, Places()), len(layout.headers)
    mark = reading.decimal or reading.usual_decimal or "point"
    if width < MANY or layout.padded or layout.multiline:
        return None
    if not (reading.decimal or reading.usual_decimal) and text.find(b".", layout.start) >= 0:
        return None  # a point may group thousands
    starts = _line_starts(text, layout.start)
    step = max(int(_PIECE_BYTES / max(layout.row_bytes, 1)), _LEAST_ROWS)
    cuts = [*range(0, len(starts) - 1, step), len(starts) - 1]
    if len(cuts) < 2:
        return None
    values = np.empty((width, cuts[-1]))
    # The first columns tell which rows are data, and the last one whether any has slipped.
    is_plain = np.array([bool(header.strip()) for header in layout.headers])
    is_plain[:COLUMNS_JUDGED] = is_plain[-1] = False
    parse = partial(_parse, ord(layout.delimiter), mark, reading, is_plain)

    def piece(rows: tuple[int, int]) -> _Piece | None:
        return parse(memoryview(text)[starts[rows[0]] : starts[rows[1]]], values[:, slice(*rows)])

    pieces: list[_Piece] = []
    for found in in_parallel(piece, list(pairwise(cuts))):
        progress.report(f"Reading {name}", len(pieces), len(cuts) - 1)
        if found is None:
            return None
        pieces.append(found)
    is_plain &= np.all([each.is_plain for each in pieces], axis=0)
    if 2 * is_plain.sum() < width:
        return None
    others, own = np.flatnonzero(~is_plain), np.flatnonzero(is_plain).tolist()
    bulk = Bulk(
        [layout.headers[at] for at in own],
        [values[at] for at in own],
        np.searchsorted(others, own),
        any((each.has_na & is_plain).any() for each in pieces),
        np.flatnonzero(is_plain),
        [
            Stretch(first, end - first, _cells(each.letters, each.edges))
            for each, (first, end) in zip(pieces, pairwise(cuts), strict=True)
        ],
    )
    narrow = b"".join(_rows_of(each, others, width) for each in pieces)
    headers = tuple(layout.headers[at] for at in others)
    varied = frozenset(range(len(headers)))
    return Narrowed(narrow, replace(layout, headers=headers, varied=varied), bulk)


def _line_starts(text: bytes, start: int) -> list[int]:
    """And one beyond the end of the last line that is not empty."""
    end, starts = len(text), [start]
    while end > start and text[end - 1] in b"\r\n":
        end -= 1
    while starts[-1] < end:
        starts.append(text.find(b"\n", starts[-1], end) + 1 or end + 1)
    return starts


def _parse(
    delimiter: int, mark: str, reading: Reading, wanted: Mask, text: memoryview, out: Floats
) -> _Piece | None:
    """Writes the numbers to `out`, which is (columns, rows)."""
    letters, shape = np.frombuffer(text, np.uint8), out.shape[::-1]
    if letters[-1] != _LINE:
        letters = np.append(letters[: len(letters) - (letters[-1] == 13)], np.uint8(_LINE))
    ends = np.flatnonzero((letters == delimiter) | (letters == _LINE))
    if len(ends) > out.size:  # some delimiters may be within quotes
        ends = ends[np.searchsorted(np.flatnonzero(letters == _QUOTE), ends) % 2 == 0]
    if len(ends) != out.size or (letters[ends[shape[1] - 1 :: shape[1]]] != _LINE).any():
        return None
    edges = np.empty(2 * out.size + 1, np.int32)
    edges[0], edges[1::2] = 0, ends
    np.add(edges[1::2], 1, out=edges[2::2])
    starts = edges[:-1:2].reshape(shape)
    if (ends[COLUMNS_JUDGED - 1 :: shape[1]] - starts[:, 0] < COLUMNS_JUDGED).any():
        return None  # whether such a row is empty depends on all its cells
    is_number = (letters.take(ends - 1) - np.uint8(_ZERO) < 10).reshape(shape) & wanted
    is_plain, has_na = wanted.copy(), np.zeros(len(wanted), bool)
    if len(odd := np.flatnonzero(wanted ^ is_number)):
        cells = _cells(letters, edges).take(to_arrow(2 * odd))
        is_plain[odd[~among(cells, reading.blanks)] % shape[1]] = False
        has_na[odd[among(cells, ("NA",))] % shape[1]] = True
    digits = letters if mark == "point" else _with_points(letters)
    try:
        values = _cast(digits, edges, is_number)
    except pa.ArrowInvalid:
        is_bare = matching(_cells(digits, edges), _BARE)[::2].reshape(shape)
        is_plain &= (is_bare | ~is_number).all(axis=0)
        values = _cast(digits, edges, is_number := is_number & is_bare)
    out[:] = values.T
    if len(odd):
        out[odd % shape[1], odd // shape[1]] = np.nan
    with np.errstate(invalid="ignore"):
        # Leading zeros and very many digits make a code, which the usual way looks into.
        is_code = (values >= 1e16) | (values == -np.inf)
        if (is_whole := (values == np.floor(values)) & is_number).any():
            first = starts[is_whole]
            after = letters.take(first + 1) - np.uint8(_ZERO) < 10
            is_code[is_whole] |= (letters.take(first) == _ZERO) & after
    return _Piece(letters, edges, is_plain & ~(is_code & is_number).any(axis=0), has_na)


def _with_points(letters: Letters) -> Letters:
    """A point that was there becomes a comma, and spoils its cell."""
    swapped = np.arange(256, dtype=np.uint8)
    swapped[list(b",.")] = list(b".,")
    return swapped.take(letters)


def _cells(letters: Letters, edges: Ints, valid: Mask | None = None) -> pa.Array:
    """With the delimiters as entries between them, which spares a copy of the text."""
    buffers = [bitmap(valid), pa.py_buffer(edges), pa.py_buffer(letters)]
    return pa.Array.from_buffers(pa.string(), len(edges) - 1, buffers)


def _cast(letters: Letters, edges: Ints, is_number: Mask) -> Floats:
    valid = is_number.astype("<u2").view(np.bool_).ravel()
    numbers = pc.cast(_cells(letters, edges, valid), pa.float64())
    return np.frombuffer(numbers.buffers()[1], np.float64, len(valid))[::2].reshape(is_number.shape)


def _rows_of(piece: _Piece, columns: Ints, width: int) -> bytes:
    """Those columns of its rows, each cell with the delimiter or the line's end after it."""
    cells = (np.arange(0, len(piece.edges) // 2, width)[:, None] + columns).ravel()
    starts = piece.edges[2 * cells]
    sizes = piece.edges[2 * cells + 2] - starts
    shifts = np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
    return bytes(piece.letters[np.arange(len(shifts)) + shifts].data)
