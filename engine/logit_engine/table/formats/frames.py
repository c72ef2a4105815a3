"""Types a pandas DataFrame, without changing it or copying its numbers."""

from datetime import date, time
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.table.batches import MANY
from logit_engine.table.buffers import Cells, sample_rows, strings, to_arrow, whole
from logit_engine.table.columns import Column, Table
from logit_engine.table.formats.arrow_cells import without_views
from logit_engine.table.reading import Reading
from logit_engine.table.types import dates, numerals
from logit_engine.table.types.declared_category import DeclaredCategory
from logit_engine.table.types.grid import Grid, Maker
from logit_engine.table.types.number_column import DateColumn, NumberColumn
from logit_engine.table.types.typed import Numbers, assemble, column_of, mixed_column


def read_frame(frame: pd.DataFrame, spec: Spec) -> Table:
    reading = Reading(spec.na, spec.decimal, has_types=True)
    grid = Grid("DataFrame", _headers(frame), [], reading, "DataFrame", labels=_labels(frame))
    makers: dict[int, Maker | Numbers] = {}
    types = frame.dtypes.to_numpy()
    # A Series for each of many columns would take longer than all else.
    for stored in set(types) if len(types) >= MANY else ():
        if _is_plain(stored):
            own = np.flatnonzero([each == stored for each in types])
            makers |= zip(
                own.tolist(), np.ascontiguousarray(frame.iloc[:, own].to_numpy().T), strict=True
            )
    every = [
        makers[k] if k in makers else partial(_column, frame.iloc[:, k]) for k in range(len(types))
    ]
    return assemble(grid, every, len(frame))


def _is_plain(stored: object) -> bool:
    return isinstance(stored, np.dtype) and stored.kind in "iuf" and stored != np.float16


def frame_cells(frame: pd.DataFrame) -> pa.Table:
    cells = [_cells(series) for _, series in frame.items()]
    return Grid("DataFrame", _headers(frame), cells, Reading(), "DataFrame").verbatim()


def _labels(frame: pd.DataFrame) -> dict[str, str]:
    """Where `read_spss` leaves them, or under the name that `to_stata` has for them."""
    found = frame.attrs.get("variable_labels") or frame.attrs.get("column_names_to_labels")
    pairs = found.items() if isinstance(found, dict) else ()
    return {str(name): label for name, label in pairs if isinstance(label, str)}


def _headers(frame: pd.DataFrame) -> list[str]:
    return [
        " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
        for name in frame.columns.tolist()
    ]


def _column(series: "pd.Series[Any]", name: str, reading: Reading, first: bool) -> Column:
    stored = series.dtype
    if _is_plain(stored):
        return NumberColumn(name, series.to_numpy(), reading, first)
    if isinstance(stored, pd.CategoricalDtype):
        are_numbers = stored.categories.dtype.kind in "iuf"
        codes = stored.categories.to_numpy(float) if are_numbers else None
        return DeclaredCategory(name, _cells(series), reading, codes)
    if stored == np.dtype(object) and _holds_dates(series):
        return DateColumn(name, partial(_days, series), reading)
    if (cells := _converted(series)) is not None:
        return column_of(cells, name, reading, first)
    numbers = np.array([_as_number(cell) for cell in series])
    return mixed_column(_texts(series), numbers, name, reading, first)


def _holds_dates(series: "pd.Series[Any]") -> bool:
    sample = series.to_numpy()[sample_rows(len(series))]
    present = sample[pd.notna(sample)]
    return len(present) > 0 and all(isinstance(cell, date | time) for cell in present)


def _days(series: "pd.Series[Any]") -> Any:
    cells = whole(_cells(series))
    is_text = pa.types.is_string(cells.type)
    return dates.days_of_texts(cells) if is_text else dates.days_of_stamps(cells)


def _cells(series: "pd.Series[Any]") -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        names = strings([_as_text(level) for level in series.cat.categories.tolist()])
        return pa.DictionaryArray.from_arrays(
            to_arrow(codes, codes >= 0), names, ordered=bool(series.cat.ordered), safe=False
        )
    cells = _converted(series)
    return _texts(series) if cells is None else cells


def _converted(series: "pd.Series[Any]") -> Cells | None:
    """None for mixed objects, and for what Arrow would store as something else."""
    if isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        return None
    try:
        sparse = isinstance(series.dtype, pd.SparseDtype)
        return without_views(pa.array(np.asarray(series) if sparse else series, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return None


def _as_number(cell: Any) -> float:
    """Whole numbers are safe as text, where one too long for a float stays a code."""
    return float(cell) if isinstance(cell, float | np.floating | Decimal) else np.nan


def _texts(series: "pd.Series[Any]") -> Cells:
    """As a file would hold them."""
    gaps = series.isna().tolist()
    return strings(["" if gap else _as_text(cell) for cell, gap in zip(series, gaps, strict=True)])


def _as_text(cell: Any) -> str:
    return numerals.name_of(cell) if isinstance(cell, float) else str(cell)
