"""Parses delimited text with a known layout. Every cell stays text."""

import csv
import io
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from logit_engine.spec.options import Spec
from logit_engine.support import progress
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.threads import in_parallel
from logit_engine.table.buffers import (
    Cells,
    arrow_owned,
    chunks_of,
    matching,
    strings,
    to_arrow,
    to_numpy,
    whole,
)
from logit_engine.table.file_bytes import FileBytes
from logit_engine.table.reading import Places
from logit_engine.table.text import decoding
from logit_engine.table.text.header import CHOOSE_HEADER
from logit_engine.table.text.layout import CHOOSE_DELIMITER, Layout, find_layout
from logit_engine.table.text.wide import narrowed
from logit_engine.table.types.grid import Grid, Untrimmed

_CODED = pa.dictionary(pa.int32(), pa.string())
_BLOCK = 2**20
_ROWS_WORTH_ENCODING = 5000
Ragged = dict[int, list[str]]  # the rows with too few or too many fields, by position


def read_text(
    source: FileBytes, spec: Spec, known: Collection[str], beside_parser: Callable[[], object]
) -> Grid:
    name, text = source.name, source.take()
    encoding, guessed = decoding.find_encoding(name, text, spec.encoding)
    text = decoding.as_utf8(name, text, encoding)
    layout = find_layout(name, text, spec, known)
    beside_parser()
    body = memoryview(text)[layout.start :]
    grid = _wide_grid(name, text, layout, spec) or parse_rows(name, body, layout, spec)
    return replace(
        grid,
        read_as=f"CSV · {encoding} · {layout.delimiter_name}",
        notices=guessed + layout.notices + grid.notices,
    )


def _wide_grid(name: str, text: bytes, layout: Layout, spec: Spec) -> Grid | None:
    """Whatever is amiss is left for the usual way to tell, with the file's own columns."""
    if wide := narrowed(name, text, layout, spec):
        with suppress(Refusal):
            grid = parse_rows(name, wide.text, wide.layout, spec)
            misfits = grid.untrimmed.misfits if grid.untrimmed else ()
            if grid.row_count == len(wide.bulk.values[0]) and not any(len(m[0]) for m in misfits):
                grid.reading.na_among_numbers = wide.bulk.has_na
                return replace(grid, bulk=wide.bulk)
    return None


def parse_rows(
    name: str, text: bytes | memoryview, layout: Layout, spec: Spec, edges: bool = True
) -> Grid:
    """Whole UTF-8 lines without a header. `edges` also looks for a units row and a footer."""
    progress.report(f"Reading {name}")
    cells, ragged = _parse(name, _unpadded(text, layout) if layout.padded else text, layout)
    width, written = len(layout.headers), None
    short, long, overhanging = _misfits(ragged, layout.headers)
    if ragged:
        fitted = {k: [*row, *[""] * width][:width] for k, row in ragged.items()}
        if too_long := long.tolist():
            join = layout.delimiter.join
            kept = {k: [*ragged[k][: width - 1], join(ragged[k][width - 1 :])] for k in too_long}
            written = _with_rows(cells, fitted | kept)
        cells = _with_rows(cells, fitted | {k: [""] * width for k in too_long})
    places = _places(name, written or cells, layout)
    if len(long) > max(3, len(cells[0]) / 5):
        raise Refusal(
            f"{name} has more fields than its {width} column names on {places.told(long)}. "
            "Put quotes around cells that hold the delimiter, or set --delimiter or --header.",
            CHOOSE_DELIMITER,
            CHOOSE_HEADER,
        )
    # Where many rows end in a delimiter, that is only the writer's habit.
    overhanging = overhanging if 10 * len(overhanging) < len(cells[0]) else overhanging[:0]
    misfits = (
        (long, "Too many fields on {}: all values there are read as missing."),
        (short, "Too few fields on {}: the last columns there are read as missing."),
        (overhanging, "An empty field too many on {}: check that no value there has slipped."),
    )
    untrimmed = Untrimmed(edges, short, misfits, partial(_blank_lines, text, places, layout))
    reading, headers = layout.reading(spec, places), list(layout.headers)
    return Grid(name, headers, cells, reading, "CSV", written=written, untrimmed=untrimmed)


def _blank_lines(text: bytes | memoryview, places: Places, layout: Layout, empty: Ints) -> Ints:
    """Of the empty rows, those without even a delimiter. Arrow reads the two kinds alike."""
    lines, sign = bytes(text).splitlines() if len(empty) else [], layout.delimiter.encode()
    own = (b"".join(lines[k : k + 1]) for k in places.of(empty) - layout.first_line)
    return empty.compress([sign not in line.strip(b" ") for line in own])


def _misfits(ragged: Ragged, headers: Sequence[str]) -> tuple[Ints, Ints, Ints]:
    """The rows that lack a named field, those with a value too many, and those with a blank."""
    named = max((k + 1 for k, header in enumerate(headers) if header.strip()), default=0)
    short, long, overhanging = [], [], []
    for position, row in ragged.items():
        if len(row) < named:
            short.append(position)
        elif "".join(row[len(headers) :]).strip():
            long.append(position)
        elif len(row) > len(headers):
            overhanging.append(position)
    return np.array(short, np.int64), np.array(long, np.int64), np.array(overhanging, np.int64)


def _parse(name: str, text: bytes | memoryview, layout: Layout) -> tuple[list[Cells], Ragged]:
    keys = [str(position) for position in range(len(layout.headers))]
    # Cells that repeat are encoded while they are parsed, and then typed once for each value.
    many_rows = len(text) > _ROWS_WORTH_ENCODING * layout.row_bytes
    types = {
        key: _CODED if many_rows and k not in layout.varied else pa.string()
        for k, key in enumerate(keys)
    }
    end = len(text)
    while end and text[end - 1] in b"\r\n":
        end -= 1
    if not end:
        return [strings([]) for _ in keys], {}
    data = arrow_owned(text[: end + 1])
    ragged: Ragged = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        fields = csv.reader(io.StringIO(row.text, ""), delimiter=layout.delimiter)
        ragged[row.number - 1] = next(fields, [])
        return "skip"

    def read(block: int, careful: bool) -> list[Cells]:
        columns: list[Cells] = arrow_csv.read_csv(
            data,
            # Only a single thread knows the number of a row.
            arrow_csv.ReadOptions(column_names=keys, block_size=block, use_threads=not careful),
            arrow_csv.ParseOptions(
                delimiter=layout.delimiter,
                newlines_in_values=careful or layout.multiline,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside if careful else None,
            ),
            arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
        ).columns

        def join_chunks(position: int) -> None:
            columns[position] = whole(columns[position])

        list(in_parallel(join_chunks, [k for k, key in enumerate(keys) if types[key] == _CODED]))
        return columns

    try:
        return read(max(_BLOCK, 4096 * len(keys)), careful=False), {}
    except pa.ArrowInvalid:
        progress.report(f"Reading {name}")
    try:
        return read(64 * _BLOCK, careful=True), ragged
    except pa.ArrowInvalid:
        raise Refusal(f"A quote in {name} is never closed. Close or remove it.") from None


def _unpadded(text: bytes | memoryview, layout: Layout) -> bytes:
    """Arrow knows no padding, so such text is first written again without it."""
    lines = (line.strip(" \r\n") + "\n" for line in io.StringIO(str(text, "utf-8"), ""))
    unpadded = io.StringIO()
    rows = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True)
    csv.writer(unpadded, delimiter=layout.delimiter, lineterminator="\n").writerows(rows)
    return unpadded.getvalue().encode()


def _with_rows(cells: list[Cells], rows: Ragged) -> list[Cells]:
    """Puts the rows that were set aside back in their places."""
    is_extra = np.zeros(len(cells[0]) + len(rows), bool)
    is_extra[list(rows)] = True
    order = to_arrow(np.argsort(np.argsort(is_extra, kind="stable")))
    joined = []
    for column, texts in zip(cells, zip(*rows.values(), strict=True), strict=True):
        extra = strings(texts)
        extra = extra.dictionary_encode() if column.type == _CODED else extra
        joined.append(whole(pa.chunked_array([*chunks_of(column), extra])).take(order))
    return joined


def _places(name: str, cells: list[Cells], layout: Layout) -> Places:
    """Rows are lines, except where a quoted cell holds line breaks."""
    broken = [column.cast(pa.string()) for column in cells if _holds_line_break(column)]
    if not broken:
        return Places("line", layout.first_line)
    breaks = sum(to_numpy(pc.count_substring_regex(column, r"\r\n?|\n")) for column in broken)
    extra = np.cumsum(breaks) - breaks
    places = Places("line", numbers=layout.first_line + np.arange(len(extra)) + extra)
    # A stray quote swallows the rows after it, each with all of its delimiters.
    sign, count = f"\\x{ord(layout.delimiter):02x}", len(layout.headers) - 1
    whole_row = rf"(?:[^{sign}\r\n]*{sign}){{{min(count, 30)}}}[^\r\n]*\r?\n"
    swallowed = rf"\n(?:{whole_row}){{{1 if count > 3 else 3}}}"
    for column in broken if count else ():
        if len(rows := np.flatnonzero(matching(column, swallowed))):
            raise Refusal(
                f"A quote on {places.told(rows[:1])} of {name} is not closed, and takes in the "
                "rows after it. Close or remove it."
            )
    return places


def _holds_line_break(column: Cells) -> bool:
    chunks = [column.dictionary] if column.type == _CODED else chunks_of(column)
    letters = (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in chunks)
    return any(
        part.min(initial=255) <= 13 and ((part == 10) | (part == 13)).any() for part in letters
    )
