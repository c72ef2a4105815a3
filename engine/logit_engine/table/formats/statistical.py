"""Reads Stata, SPSS and SAS files with their variable and value labels."""

import io
import re
import struct
from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice, Refusal
from logit_engine.table.buffers import is_numeric, strings, to_arrow, to_numpy
from logit_engine.table.columns import Column
from logit_engine.table.file_bytes import FileBytes, unreadable
from logit_engine.table.formats import sheets
from logit_engine.table.formats.statistical_dates import dated
from logit_engine.table.limits import check_memory
from logit_engine.table.names import unique_names
from logit_engine.table.reading import Reading
from logit_engine.table.text import decoding
from logit_engine.table.types import column_notices, kinds, numerals
from logit_engine.table.types.declared_category import LabelledCategory
from logit_engine.table.types.grid import Grid, Maker
from logit_engine.table.types.number_column import NumberColumn

_READERS: dict[str, tuple[str, Any]] = {
    ".dta": ("Stata", pyreadstat.read_dta),
    ".sav": ("SPSS", pyreadstat.read_sav),
    ".zsav": ("SPSS", pyreadstat.read_sav),
    ".por": ("SPSS", lambda file, encoding, **how: pyreadstat.read_por(file, **how)),
    ".sas7bdat": ("SAS", pyreadstat.read_sas7bdat),
    ".xpt": ("SAS", pyreadstat.read_xport),
}
_MEMORY_PER_CELL, _MEMORY_PER_LETTER, _ROWS_MEASURED = 60, 2, 100
_ERRORS = (UnicodeError, struct.error, pyreadstat.ReadstatError, pyreadstat.PyreadstatError)
_ABOUT_TEXT = re.compile("character set|convert string")
_EVERY_BYTE = "iso8859-1"  # the encoding that keeps any bytes as they are
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(ER|V8)  HEADER RECORD!{7}")
_RECORD, _TITLE = 80, 168  # the length of a record, and where in a member its name begins

Columns = dict[str, list[Any]]
Labels = Mapping[Any, str]


class _OtherEncoding(Refusal):
    """The file's text is not in the encoding that was tried."""


def read_statistical(source: FileBytes, spec: Spec) -> Grid:
    name, (program, _), data = source.name, _READERS[source.suffix], source.take()
    members = _members(data) if source.suffix == ".xpt" else {}
    notices: tuple[Notice, ...] = ()
    read_as = program
    if members:
        chosen = sheets.named(spec.sheet, tuple(members), "data set") or next(iter(members))
        notices = () if spec.sheet else sheets.others_told(chosen, tuple(members), "data set")
        data, read_as = members[chosen], f"{program} · {chosen}"
    read = partial(_read, source, data)
    asked = spec.encoding and decoding.codec_name(spec.encoding)
    try:
        columns, labels, about = read(asked)
    except _OtherEncoding:
        if asked:
            raise
        # The file names no encoding, or a wrong one.
        encoding, guessed = decoding.find_encoding(name, _all_text(*read(_EVERY_BYTE)))
        columns, labels, about = read(encoding)
        notices += guessed
    reading = Reading(spec.na, spec.decimal)
    grid = Grid(name, list(columns), [], reading, read_as, notices, tuple(members))
    grid.labels = {column: label for column, label in about.column_names_to_labels.items() if label}
    for position, (column, values) in enumerate(columns.items()):
        display = about.original_variable_types.get(column) or ""
        cells, maker = _typed(values, labels.get(column) or {}, program, display, reading)
        grid.cells.append(cells)
        if maker:
            grid.makers[position] = maker
    return grid


def _members(data: bytes) -> dict[str, bytes]:
    """Each data set of a SAS transport file as a file of its own, if there are several."""
    heads = [head for head in _MEMBER.finditer(data) if head.start() % _RECORD == 0]
    if len(heads) < 2:
        return {}
    starts = [head.start() for head in heads]
    members = [data[start:end] for start, end in pairwise([*starts, len(data)])]
    width = 8 if heads[0][1] == b"ER" else 32
    titles = [each[_TITLE : _TITLE + width].decode(_EVERY_BYTE) for each in members]
    files = (data[: starts[0]] + member for member in members)
    return dict(zip(unique_names(titles), files, strict=True))


def _read(
    source: FileBytes, data: bytes, encoding: str | None
) -> tuple[Columns, dict[str, Labels], Any]:
    # ReadStat takes iconv's names, which have dashes where Python's have underscores.
    options = {"encoding": encoding and encoding.replace("_", "-"), "output_format": "dict"}

    def read(**how: Any) -> Any:
        reader = _READERS[source.suffix][1]
        return reader(io.BytesIO(data), disable_datetime_conversion=True, **options, **how)

    try:
        _check_size(source, data, read)
        columns, about = read()
        return columns, about.variable_value_labels or _catalogue(source, about, options), about
    except _ERRORS as why:
        if not isinstance(why, UnicodeError) and not _ABOUT_TEXT.search(str(why)):
            raise unreadable(source.name, why) from None
    raise _OtherEncoding(
        f"The text in {source.name} cannot be read as {encoding}. Name another with --encoding.",
        decoding.CHOOSE_ENCODING,
    )


def _check_size(source: FileBytes, data: bytes, read: Callable[..., Any]) -> None:
    about = read(metadataonly=True)[1]
    if (rows := about.number_rows) is None:
        # A .zsav ends with the place and the size of its last block, as it is when unpacked.
        size = sum(struct.unpack("<q8xi4x", data[-24:])) if data[:4] == b"$FL3" else len(data)
        rows = size // max(sum(about.variable_storage_width.values()), 1)
    cells = rows * about.number_columns * _MEMORY_PER_CELL
    check_memory(source.name, cells)
    # A long text may be stored once for many rows.
    first = read(row_limit=_ROWS_MEASURED)[0].values()
    letters = sum(len(cell) for column in first for cell in column if isinstance(cell, str))
    check_memory(source.name, cells + rows * letters / _ROWS_MEASURED * _MEMORY_PER_LETTER)


def _catalogue(source: FileBytes, about: Any, options: Mapping[str, Any]) -> dict[str, Labels]:
    """SAS keeps value labels in a catalogue beside the data."""
    if source.suffix != ".sas7bdat" or source.path is None:
        return {}
    beside = (source.path.with_suffix(".sas7bcat"), source.path.with_name("formats.sas7bcat"))
    if (path := next((path for path in beside if path.is_file()), None)) is None:
        return {}
    formats = pyreadstat.read_sas7bcat(path, **options)[1].value_labels
    return {name: formats.get(label, {}) for name, label in about.variable_to_label.items()}


def _all_text(columns: Columns, labels: Mapping[str, Labels], about: Any) -> bytes:
    words = (own.values() for own in labels.values())
    groups = (columns, about.column_labels, *words, *columns.values())
    texts = dict.fromkeys(text for group in groups for text in group if isinstance(text, str))
    return "\n".join(texts).encode(_EVERY_BYTE, "replace")


def _typed(
    values: list[Any], labels: Labels, program: str, display: str, reading: Reading
) -> tuple[pa.Array, Maker | None]:
    """The cells as people see them, and the column's maker where they do not tell all."""
    cells = pa.array(values, from_pandas=True)
    if is_numeric(cells.type):
        numbers = to_numpy(cells.cast(pa.float64()))
        if found := dated(numbers, program, display):
            return found
        if not labels:
            return cells, None
        numbers = np.where(np.isin(numbers, reading.marker_numbers), np.nan, numbers)
        codes = kinds.distinct(numbers)
        if 2 * sum(code in labels for code in codes.tolist()) <= len(codes):
            return cells, partial(_partly_labelled, numbers, labels)
        positions = to_arrow(np.searchsorted(codes, numbers).astype(np.int32), ~np.isnan(numbers))
        return _labelled(positions, codes.tolist(), labels)
    if labels and pa.types.is_string(cells.type):
        letters = cells.unique().drop_null().sort()
        return _labelled(pc.index_in(cells, letters), letters.to_pylist(), labels)
    return cells, None


def _labelled(positions: pa.Array, codes: list[Any], labels: Labels) -> tuple[pa.Array, Maker]:
    shown = [labels.get(c) or (c if isinstance(c, str) else numerals.name_of(c)) for c in codes]
    return (
        pa.DictionaryArray.from_arrays(positions, strings(shown)),
        lambda name, reading, _: LabelledCategory.of(name, positions, codes, labels, reading),
    )


def _partly_labelled(
    numbers: Floats, labels: Labels, name: str, reading: Reading, first: bool
) -> Column:
    """A label on a measurement, such as 99 for "refused", often means that it is missing."""
    values = kinds.distinct(numbers).tolist()
    unlabelled = [value for value in values if value not in labels]
    # The ends of a rating scale have labels too, but lie next to the other values.
    odd = {
        value: labels[value]
        for value in values
        if value in labels and (value < 0 or not unlabelled[0] - 1 <= value <= unlabelled[-1] + 1)
    }
    told = column_notices.labelled_numbers(name, odd) if odd else ()
    return NumberColumn(name, numbers, reading, first, told)
