"""Unpacks compressed files and reads pipes, without holding what will not fit."""

import io
import lzma
import zipfile
from collections import deque
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

import pyarrow as pa

from logit_engine.support import progress
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table import endings
from logit_engine.table.limits import MEMORY_PER_BYTE, check_memory, fits

ZIP = b"PK\x03\x04"
_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ": "xz"}
_CODECS |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 10)}
_BLOCK = 16 * 2**20
_FAIR_SAMPLE = 256 * 2**20  # after so much, the rest of a file is judged by its beginning


def drained(name: str, stream: IO[bytes]) -> bytes:
    """A pipe's size is not known beforehand, so memory is checked as it comes."""
    held = io.BytesIO()
    for block in _blocks(name, stream):
        held.write(block)
        check_memory(name, held.tell() * (MEMORY_PER_BYTE - 1))
    return held.getvalue()


def unpacked(name: str, file: IO[bytes]) -> tuple[str, bytes] | None:
    """The name and the bytes of what is inside. None if the file is itself the table."""
    beginning = file.read(8)
    if beginning.startswith(ZIP):
        return _unzipped(name, zipfile.ZipFile(file))
    codec = next((codec for magic, codec in _CODECS.items() if beginning.startswith(magic)), None)
    return None if codec is None else (PurePath(name).stem, _inflated(name, file, codec))


def _blocks(name: str, stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(_BLOCK):
        yield block
        progress.report(f"Reading {name}")


class _Packed(io.RawIOBase):
    """Gives a decompressor little at a time, so that the file's position shows how far it is."""

    def __init__(self, file: IO[bytes], codec: str) -> None:
        self._file, self._codec, self.size = file, codec, file.seek(0, io.SEEK_END)
        self.step = min(max(self.size // 10_000, 64), 2**16)

    def read(self, size: int = -1) -> bytes:
        return self._file.read(min(size, self.step))

    def readable(self) -> bool:
        return True

    def from_the_start(self) -> IO[bytes]:
        self._file.seek(0)
        stream: IO[bytes] = (
            lzma.LZMAFile(self)  # type: ignore[arg-type]  # noqa: SIM115
            if self._codec == "xz"
            else pa.CompressedInputStream(pa.PythonFile(self, "r"), self._codec)
        )
        return stream


def _inflated(name: str, file: IO[bytes], codec: str) -> bytes:
    """These formats do not tell their size. Once it may be too large, it is only counted."""
    packed, size = _Packed(file, codec), 0
    held: io.BytesIO | None = io.BytesIO()
    recent = deque([(0, 0)], 8)  # the sizes, unpacked and packed, after the last few blocks
    for block in _blocks(name, packed.from_the_start()):
        size, used = size + len(block), file.tell()
        ratio = (size - recent[0][0]) / max(used - recent[0][1], packed.step)
        recent.append((size, used))
        at_this_rate = size + (packed.size - used) * ratio
        if held and fits(at_this_rate * MEMORY_PER_BYTE - size):
            held.write(block)
            continue
        held = None
        at_least = size * packed.size / used / 2 if size >= _FAIR_SAMPLE else 0
        check_memory(name, max(size, at_least) * MEMORY_PER_BYTE)
    return held.getvalue() if held else drained(name, _Packed(file, codec).from_the_start())


def _unzipped(name: str, archive: zipfile.ZipFile) -> tuple[str, bytes] | None:
    members = archive.namelist()
    if {"[Content_Types].xml", "content.xml"} & set(members):
        return None
    tables = [
        member
        for member in members
        if member.lower().endswith(endings.SUFFIXES) and not PurePath(member).name.startswith(".")
    ]
    tables = [member for member in tables if not member.lower().endswith(".txt")] or tables
    if len(tables) != 1:
        held = listed(tables) or "no table"
        raise Refusal(f"{name} holds {held}. Unpack it and open one table.")
    check_memory(name, archive.getinfo(tables[0]).file_size * MEMORY_PER_BYTE)
    return tables[0], drained(name, archive.open(tables[0]))
