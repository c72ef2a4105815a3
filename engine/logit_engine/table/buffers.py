"""Between Arrow and NumPy by way of buffers, since Arrow's own converters import pandas."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from logit_engine.support.arrays import Ints, Mask

Cells: TypeAlias = pa.Array | pa.ChunkedArray
SAMPLE_SIZE = 1000


def chunks_of(cells: Cells) -> list[pa.Array]:
    return list(cells.chunks) if isinstance(cells, pa.ChunkedArray) else [cells]


def whole(cells: Cells) -> pa.Array:
    if not isinstance(cells, pa.ChunkedArray):
        return cells
    if cells.num_chunks < 2:
        return cells.chunk(0) if cells.num_chunks else pa.nulls(0, cells.type)
    return cells.combine_chunks()


def decoded(cells: Cells) -> Cells:
    return cells.cast(cells.type.value_type) if pa.types.is_dictionary(cells.type) else cells


def is_numeric(stored: pa.DataType) -> bool:
    return bool(pa.types.is_integer(stored) or pa.types.is_floating(stored))


def is_text(stored: pa.DataType) -> bool:
    return stored in (pa.string(), pa.large_string())


def _bits(buffer: pa.Buffer, array: pa.Array) -> Mask:
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(np.bool_)


def to_numpy(cells: Cells, null: float = np.nan) -> NDArray[Any]:
    """Numbers or booleans. A view where nothing is null."""
    array = whole(cells)
    valid, data = array.buffers()
    data = data or b""
    values: NDArray[Any]
    if pa.types.is_boolean(array.type):
        values = _bits(data, array)
    else:
        letter = "f" if pa.types.is_floating(array.type) else str(array.type)[0]
        values = np.frombuffer(data, f"{letter}{array.type.byte_width}", array.offset + len(array))
        values = values[array.offset :]
    return np.where(_bits(valid, array), values, null) if array.null_count else values


def bitmap(valid: Mask | None) -> pa.Buffer | None:
    return None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))


def to_arrow(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [bitmap(valid), pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def strings(texts: Sequence[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def arrow_owned(data: bytes | memoryview) -> pa.Buffer:
    """A copy for Arrow's readers, whose threads may let go of it after the read has returned.

    Letting go of Python's memory takes the GIL, and asking for that at exit aborts the process.
    """
    buffer = pa.allocate_buffer(len(data))
    np.frombuffer(buffer, np.uint8)[:] = np.frombuffer(data, np.uint8)  # without the GIL
    return buffer


def only(cells: Cells, keep: Mask) -> Cells:
    """The same cells, null outside `keep`."""
    return cells if keep.all() else pc.if_else(to_arrow(keep), cells, pa.nulls(1, cells.type)[0])


def matching(texts: Cells, pattern: str) -> Mask:
    return to_numpy(pc.match_substring_regex(texts, pattern), False)


def among(texts: Cells, wanted: tuple[str, ...]) -> Mask:
    return to_numpy(pc.is_in(texts, value_set=_value_set(wanted)), False)


_value_set = lru_cache(32)(strings)


def picked(cells: Cells, rows: Ints) -> pa.Array:
    """A few rows, with no dictionary. Arrow's own `take` would first join all chunks."""
    chunks = chunks_of(cells)
    if len(chunks) > 1 and len(rows):
        starts = np.cumsum([0, *map(len, chunks)])
        owners = np.searchsorted(starts, rows, "right") - 1
        pieces = [
            picked(chunks[k], rows[owners == k] - starts[k]) for k in sorted(set(owners.tolist()))
        ]
        places = np.argsort(np.argsort(owners, kind="stable"))
        return pa.concat_arrays(pieces).take(to_arrow(places))
    taken = whole(cells.take(to_arrow(np.asarray(rows, np.int64))))
    return taken.dictionary_decode() if pa.types.is_dictionary(taken.type) else taken


@lru_cache(8)
def sample_rows(count: int) -> Ints:
    """Rows from all over a table. Golden-ratio steps never fall in with a repeating pattern."""
    if count <= 4 * SAMPLE_SIZE:
        return np.arange(count)
    return np.sort((np.arange(SAMPLE_SIZE) * 0.6180339887498949 % 1 * count).astype(np.int64))
