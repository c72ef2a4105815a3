"""Reads Stata, SPSS and SAS files with their value labels."""

import io
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyreadstat

from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Refusal
from logit_engine.table.buffers import to_arrow, to_numpy
from logit_engine.table.columns import Column
from logit_engine.table.file_bytes import Source, damaged
from logit_engine.table.limits import check_memory
from logit_engine.table.reading import Reading
from logit_engine.table.types import column_notices, kinds, numerals
from logit_engine.table.types.number_column import NumberColumn
from logit_engine.table.types.text_column import TextColumn
from logit_engine.table.types.typed import Grid

_READERS: dict[str, tuple[str, Any]] = {
    ".dta": ("Stata", pyreadstat.read_dta),
    ".sav": ("SPSS", pyreadstat.read_sav),
    ".zsav": ("SPSS", pyreadstat.read_sav),
    ".por": ("SPSS", pyreadstat.read_por),
    ".sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    ".xpt": ("SAS", pyreadstat.read_xport),
}
_MEMORY_PER_CELL = 60


def read_statistical(source: Source, spec: Spec) -> Grid:
    program, reader = _READERS[source.suffix]
    data = source.take()
    options = {"encoding": spec.encoding} if spec.encoding and source.suffix != ".por" else {}
    read = partial(reader, output_format="dict", **options)
    try:
        _, about = read(io.BytesIO(data), metadataonly=True)
        check_memory(
            source.name, (about.number_rows or 0) * about.number_columns * _MEMORY_PER_CELL
        )
        columns, about = read(io.BytesIO(data))
        labels = about.variable_value_labels or _catalogue_labels(source, about)
    except UnicodeError:
        raise Refusal(f"The text in {source.name} is not UTF-8. Set --encoding.") from None
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as why:
        raise damaged(source.name, why) from None
    grid = Grid(source.name, list(columns), [], Reading(spec.na, spec.decimal), program)
    for position, (name, values) in enumerate(columns.items()):
        cells = pa.array(values, from_pandas=True)
        if (own := labels.get(name)) and pa.types.is_string(cells.type):
            cells = pa.array([own.get(value, value) for value in values], from_pandas=True)
        elif own and (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            numbers = to_numpy(cells.cast(pa.float64()))
            if (coded := _labelled(numbers, own, grid.reading)) is None:
                grid.makers[position] = partial(_partly_labelled, numbers, own)
            else:
                cells = coded[0]
                grid.makers[position] = partial(_category, *coded)
        grid.cells.append(cells)
    return grid


def _catalogue_labels(source: Source, about: Any) -> dict[str, Any]:
    """SAS keeps value labels in a catalogue beside the data."""
    if source.suffix != ".sas7bdat" or source.path is None:
        return {}
    beside = (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat"))
    if (path := next((path for path in beside if path.is_file()), None)) is None:
        return {}
    formats = pyreadstat.read_sas7bcat(path, output_format="dict")[1].value_labels
    return {name: formats.get(label) for name, label in about.variable_to_label.items()}


def _labelled(
    numbers: Floats, labels: Mapping[Any, str], reading: Reading
) -> tuple[pa.Array, Floats] | None:
    """The labels as cells, and the number behind each. None if most values have no label."""
    numbers = np.where(np.isin(numbers, reading.marker_numbers), np.nan, numbers)
    values = kinds.distinct(numbers)
    if 2 * sum(value in labels for value in values.tolist()) <= len(values):
        return None
    names = [labels.get(value) or numerals.name_of(value) for value in values.tolist()]
    positions = to_arrow(np.searchsorted(values, numbers).astype(np.int32), ~np.isnan(numbers))
    return pa.DictionaryArray.from_arrays(positions, names, ordered=True), values


def _category(cells: pa.Array, values: Floats, name: str, reading: Reading, first: bool) -> Column:
    return TextColumn(name, cells, reading, first, values)


def _partly_labelled(
    numbers: Floats, labels: Mapping[Any, str], name: str, reading: Reading, first: bool
) -> Column:
    """A label on a measurement, such as 99 for "refused", often means that it is missing."""
    values = kinds.distinct(numbers[~np.isin(numbers, reading.marker_numbers)])
    plain = [value for value in values.tolist() if value not in labels]
    # The ends of a rating scale have labels too, but lie next to the other values.
    odd = {
        value: labels[value]
        for value in values.tolist()
        if value in labels and (value < 0 or not plain[0] - 1 <= value <= plain[-1] + 1)
    }
    told = column_notices.labelled_numbers(name, odd, reading) if odd else ()
    return NumberColumn(name, numbers, reading, first, told)
