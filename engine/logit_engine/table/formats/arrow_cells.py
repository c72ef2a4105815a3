"""Arrow's cells as other programs store them: text as views, and categories."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.support.arrays import Ints
from logit_engine.table.buffers import Cells, chunks_of, to_arrow, whole


def without_views(cells: Cells) -> Cells:
    """Few of Arrow's functions take the string views that polars gives."""
    stored = cells.type
    if pa.types.is_dictionary(stored) and stored.value_type == pa.string_view():
        return cells.cast(pa.dictionary(pa.int32(), pa.large_string(), stored.ordered))
    wider = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return cells.cast(wider[stored]) if stored in wider else cells


def as_meant(cells: Cells, field: pa.Field) -> Cells:
    """polars keeps a Categorical's levels as they came, which is no order of the user's."""
    cells = without_views(cells)
    if not any(key.startswith(b"_PL_CATEGORICAL") for key in field.metadata or ()):
        return cells
    return as_category(cells.cast(pa.large_string()), ordered=False)


def as_category(cells: Cells, ordered: bool) -> pa.Array:
    levels = cells.unique().drop_null().sort()
    codes = whole(pc.index_in(cells, levels))
    return pa.DictionaryArray.from_arrays(codes, levels, ordered=ordered)


def repeated_text(cells: Cells) -> int:
    """The bytes of texts that rows may share, were they written out for each row."""
    return sum(_repeated_text(chunk) for chunk in chunks_of(cells) if len(chunk))


def _repeated_text(array: pa.Array) -> int:
    stored = array.type
    if stored in (pa.string_view(), pa.binary_view()):
        return int(_view_lengths(array).sum())
    if pa.types.is_dictionary(stored):
        if stored.value_type not in (pa.string(), pa.large_string(), pa.binary(), pa.string_view()):
            return 0
        names = array.dictionary
        is_view = names.type == pa.string_view()
        lengths = to_arrow(_view_lengths(names)) if is_view else pc.binary_length(names)
        return int(pc.sum(lengths.take(array.indices)).as_py() or 0)
    if pa.types.is_struct(stored):
        return sum(map(repeated_text, array.flatten()))
    return repeated_text(array.values) if hasattr(array, "values") else 0


def _view_lengths(views: pa.Array) -> Ints:
    """A view is four 32-bit numbers, of which the first is the length."""
    numbers = np.frombuffer(views.buffers()[1] or b"", np.int32, 4 * (views.offset + len(views)))
    return numbers[4 * views.offset :: 4]
