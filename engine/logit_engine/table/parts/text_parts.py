"""Cuts delimited text into byte ranges, never inside a quoted cell."""

import codecs
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.table.buffers import matching
from logit_engine.table.parts.files import PartFile
from logit_engine.table.parts.part import Part
from logit_engine.table.text import decoding
from logit_engine.table.text.delimited import parse_rows
from logit_engine.table.text.layout import Layout, find_layout
from logit_engine.table.types.grid import Grid

PART_BYTES = 48 * 2**20
_HEAD_BYTES = 2**22
_MOST_TRIES = 40


@record
class TextPart(Part):
    start: int  # in the unpacked bytes
    length: int
    is_last: bool
    encoding: str
    layout: Layout  # with this part's first line

    def _grid(self, spec: Spec, names: Collection[str] | None) -> Grid:
        with _opened(self.file, self.encoding) as (stream, _):
            if stream.seekable():
                stream.seek(self.start)
            while (behind := self.start - stream.tell()) > 0:
                if not stream.read(min(behind, PART_BYTES)):
                    break
            return self.parse(stream.read(self.length), spec)

    def parse(self, data: bytes, spec: Spec) -> Grid:
        layout, is_first = self.layout, not self.start
        name = self.file.name if is_first else f"{self.file.name} from line {layout.first_line}"
        text = memoryview(_as_utf8(name, data, self.encoding))[layout.start :]
        grid = parse_rows(self.file.name, text, layout, spec, is_first or self.is_last)
        return replace(
            grid,
            read_as=f"CSV · {layout.delimiter_name}",
            notices=layout.notices + grid.notices,
        )


class TextCutter:
    def __init__(self, spec: Spec, known: Collection[str] = ()) -> None:
        self._spec, self._known = spec, known
        # Once one file shows a code page, no other file of the source is given another.
        self._code_pages: Sequence[str] = decoding.CODE_PAGES

    def parts(self, file: PartFile) -> Iterator[tuple[TextPart, bytes, float]]:
        """Each with its bytes, and the share of the file that has been read."""
        encoding, guessed = self._encoding(file)
        with file.reading(), _opened(file, encoding) as (stream, packed):
            data, start, count = stream.read(max(PART_BYTES, _HEAD_BYTES)), 0, 0
            head = data if len(data) < _HEAD_BYTES else data[: _line_end(data, _HEAD_BYTES)]
            if data and not head:
                raise Refusal(f"{file.name} is no table: no line ends in its first 4 MB.")
            text = _as_utf8(file.name, head, encoding)
            layout = find_layout(file.name, text, self._spec, self._known)
            layout = replace(layout, notices=guessed + layout.notices)
            line = 1
            while data:
                more = b"" if len(data) > 2 * PART_BYTES else stream.read(PART_BYTES)
                is_last = not more and len(data) <= 2 * PART_BYTES
                block = data if is_last else _whole_rows(file.name, data, layout, line)
                lines = block.count(b"\n")
                if b"\r" in block:
                    lines += block.count(b"\r") - block.count(b"\r\n")
                skipped = 0 if stream.seekable() else count
                size = len(block)
                part = TextPart(file, lines + 1, skipped, start, size, is_last, encoding, layout)
                yield part, block, packed.tell() / file.size
                data, start, count = data[size:] + more, start + size, count + 1
                line += lines
                layout = replace(layout, start=0, first_line=line, notices=())

    def _encoding(self, file: PartFile) -> decoding.Encoding:
        with file.reading(), pa.input_stream(file.path) as stream:
            first = stream.read(max(PART_BYTES, _HEAD_BYTES))
        found = decoding.find_encoding(file.name, first, self._spec.encoding, self._code_pages)
        if not found.name.startswith("utf"):
            self._code_pages = (found.name,)
        return found


class _Unpacked:
    """A stream that can only be read onward, and knows how far it is."""

    def __init__(self, stream: pa.NativeFile) -> None:
        self._stream, self._position = stream, 0

    def seekable(self) -> bool:
        return False

    def tell(self) -> int:
        return self._position

    def read(self, size: int) -> bytes:
        data = b""
        while len(data) < size and (more := self._stream.read(size - len(data))):
            data += more
        self._position += len(data)
        return data


@contextmanager
def _opened(file: PartFile, encoding: str) -> Iterator[tuple[pa.NativeFile, pa.NativeFile]]:
    """The text, and the file beneath it."""
    with pa.OSFile(os.fsencode(file.path)) as packed:
        stream = pa.input_stream(packed, file.codec)
        if _is_wide(encoding):
            yield _Unpacked(pa.transcoding_input_stream(stream, encoding, "utf-8")), packed
        else:
            yield _Unpacked(stream) if file.codec else stream, packed


def _is_wide(encoding: str) -> bool:
    """UTF-16 cannot be cut at single bytes, so it is turned into UTF-8 as it is read."""
    return "\n".encode(encoding) != b"\n"


def _as_utf8(name: str, block: bytes, encoding: str) -> bytes:
    return decoding.as_utf8(name, block, "utf-8" if _is_wide(encoding) else encoding)


def _line_end(data: bytes, before: int) -> int:
    return max(data.rfind(b"\n", 0, before), _lone_return(data, before)) + 1


def _lone_return(data: bytes, before: int) -> int:
    at = data.rfind(b"\r", 0, min(before, len(data) - 1))
    return -1 if data[at + 1 : at + 2] == b"\n" else at


def _whole_rows(name: str, data: bytes, layout: Layout, line: int) -> bytes:
    """The longest beginning, of about PART_BYTES, that ends with a row."""
    end = _line_end(data, PART_BYTES)
    for _ in range(_MOST_TRIES):
        if end <= layout.start:
            break
        if _quotes_are_closed(block := data[:end], layout):
            return block
        # Lines without a quote cannot have opened the cell.
        end = _line_end(data, data.rfind(b'"', 0, end))
    raise Refusal(
        f"{name} cannot be cut into parts after line {line}: a quote is never closed, or a row "
        "is too long. Mend it, or save the table as Parquet."
    )


def _quotes_are_closed(block: bytes, layout: Layout) -> bool:
    """Counting quotes would not do, since one inside a cell, as in 5'11", opens nothing."""
    if b'"' not in block:
        return True
    ends = f"\\x{ord(layout.delimiter):02x}\\r\\n"
    padding, opening = (" *", '" ') if layout.padded else ("", '"')
    cell = f'{padding}(?:"(?:[^"]|"")*")?'
    cell = f"(?:{cell}|{cell}[^{opening}{ends}][^{ends}]*)"
    if layout.padded:
        cell += " *"
    text = pa.array([block.removeprefix(codecs.BOM_UTF8)], pa.binary())
    return bool(matching(text, f"^(?:{cell}[{ends}])*$")[0])
