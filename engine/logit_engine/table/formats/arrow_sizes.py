"""What an Arrow file or stream will take once it is unpacked, read from its headers.

Arrow has no call for this. The headers are flatbuffers, laid out by Arrow's Message.fbs and
File.fbs; the constants below are positions of fields there.
"""

import struct
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from logit_engine.support.records import record

_FOOTER_DICTIONARIES, _FOOTER_BATCHES = 2, 3
_MESSAGE_KIND, _MESSAGE_HEADER, _MESSAGE_BODY = 1, 2, 3
_IS_DICTIONARY, _IS_BATCH, _DICTIONARY_BATCH = 2, 3, 1
_BATCH_COLUMNS, _BATCH_BUFFERS, _BATCH_COMPRESSION = 1, 2, 3


@record
class _Record:
    data: bytes
    start: int = 0

    def _read(self, layout: str, at: int) -> int:
        return int(struct.unpack_from(f"<{layout}", self.data, at)[0])

    def place(self, field: int) -> int | None:
        fields = self.start - self._read("i", self.start)
        entry = 4 + 2 * field
        offset = entry < self._read("H", fields) and self._read("H", fields + entry)
        return self.start + offset if offset else None

    def number(self, field: int, layout: str) -> int:
        return self._read(layout, at) if (at := self.place(field)) else 0

    def pointed_to(self, at: int | None) -> "_Record":
        return _Record(self.data, (at or 0) + self._read("I", at or 0))

    def structs(self, field: int, layout: str) -> list[tuple[Any, ...]]:
        if not (at := self.place(field)):
            return []
        start, each = self.pointed_to(at).start, struct.Struct(f"<{layout}")
        return list(each.iter_unpack(self.data[start + 4 :][: self._read("I", start) * each.size]))


def unpacked_size(file: pa.NativeFile, is_stream: bool) -> tuple[int, int]:
    """The cells, and the bytes."""
    cells = size = 0
    for message, body in _of_stream(file) if is_stream else _of_file(file):
        kind = message.number(_MESSAGE_KIND, "B")
        if kind not in (_IS_DICTIONARY, _IS_BATCH):
            continue
        batch = message.pointed_to(message.place(_MESSAGE_HEADER))
        if kind == _IS_DICTIONARY:
            batch = batch.pointed_to(batch.place(_DICTIONARY_BATCH))
        cells += sum(rows for rows, _ in batch.structs(_BATCH_COLUMNS, "QQ"))
        is_packed = batch.place(_BATCH_COMPRESSION)
        for offset, length in batch.structs(_BATCH_BUFFERS, "QQ"):
            # A compressed buffer begins with its full length.
            full = _number(file, "q", body + offset) if is_packed and length else 0
            size += max(length, full)
    return cells, size


def _number(file: pa.NativeFile, layout: str, at: int) -> int:
    return int(struct.unpack(f"<{layout}", file.read_at(struct.calcsize(layout), at))[0])


def _root(file: pa.NativeFile, at: int, length: int) -> _Record:
    return _Record(file.read_at(min(length, file.size()), at)).pointed_to(0)


def _message(file: pa.NativeFile, at: int) -> tuple[_Record, int] | None:
    """With the place of its body. None at the mark that ends a stream."""
    at += 4 * (_number(file, "i", at) == -1)
    length = _number(file, "I", at)
    return (_root(file, at + 4, length), at + 4 + length) if length else None


def _of_stream(file: pa.NativeFile) -> Iterator[tuple[_Record, int]]:
    at = 0
    while at < file.size() and (found := _message(file, at)):
        yield found
        at = found[1] + found[0].number(_MESSAGE_BODY, "Q")


def _of_file(file: pa.NativeFile) -> Iterator[tuple[_Record, int]]:
    end = file.size() - len(b"ARROW1") - 4
    length = _number(file, "I", end)
    footer = _root(file, end - length, length)
    for field in (_FOOTER_DICTIONARIES, _FOOTER_BATCHES):
        blocks = footer.structs(field, "QQQ")
        yield from filter(None, (_message(file, start) for start, _, _ in blocks))
