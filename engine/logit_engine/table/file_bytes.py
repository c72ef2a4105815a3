"""Finds a file, unpacks it, and tells its format."""

import errno
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa

from logit_engine.spec.options import Spec
from logit_engine.support import progress
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.urls import is_url
from logit_engine.support.writing import expanded
from logit_engine.table import endings
from logit_engine.table.buffers import arrow_owned
from logit_engine.table.limits import MEMORY_PER_BYTE, check_memory, out_of_memory
from logit_engine.table.unpacking import ZIP, drained, unpacked

UNPACKING_ERRORS = (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
_SQLITE = b"SQLite format 3\0"
_SIGNATURES = {
    _SQLITE: ".sqlite",
    ZIP: ".xlsx",
    b"PAR1\x15": ".parquet",
    b"ARROW1\0": ".arrow",
    b"\xff\xff\xff\xff": ".arrows",
    b"FEA1\0": ".feather",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"<stata_dta>": ".dta",
    b"$FL2": ".sav",
    b"$FL3": ".zsav",
    b"HEADER RECORD*******LIB": ".xpt",
    bytes(12) + b"\xc2\xea\x81\x60": ".sas7bdat",
}
# How libraries say it in their own errors. A thread that cannot start has no room for its stack.
_NO_MEMORY = re.compile(r"(?i)allocat|out of memory|insufficient memory|launch worker thread")


@dataclass
class FileBytes:
    name: str
    suffix: str  # of the format that the bytes really have
    path: Path | None
    data: bytes | None  # None if they are the file's own, and still on the disk

    def take(self) -> bytes:
        """Hands the bytes over, so that they are freed as soon as they are parsed."""
        data, self.data = self.data or b"", None
        if self.path and not data:
            with _opened(self.path) as file:
                check_memory(self.name, os.fstat(file.fileno()).st_size * MEMORY_PER_BYTE)
                data = file.read()
        if not data or data.isspace():
            raise _empty(self.name)
        return data

    def open(self) -> pa.NativeFile:
        """For Arrow's readers, which fetch only what they need."""
        if self.path and not self.data:
            return pa.OSFile(os.fsencode(self.path))
        return pa.BufferReader(arrow_owned(self.take()))


def load(where: str | Path) -> FileBytes:
    if str(where) == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise Refusal("Nothing is piped to standard input. Pipe a table in, or name a file.")
        return _piped("standard input", sys.stdin.buffer)
    path = expanded(where)
    progress.report(f"Reading {path.name}")
    with _opened(path) as file:
        return _source(path.name, file, path, None) if path.is_file() else _piped(path.name, file)


def is_database(source: object) -> bool:
    """Without reading from a pipe, or unpacking."""
    if is_url(source) or not isinstance(source, str | os.PathLike):
        return is_url(source)
    with suppress(OSError, ValueError):
        if (path := expanded(source)).is_file():
            with path.open("rb") as file:
                is_packed = path.suffix in endings.COMPRESSED
                is_named = is_packed and PurePath(path.stem).suffix in endings.DATABASES
                return is_named or file.read(len(_SQLITE)) == _SQLITE
    return False


def check_no_database(name: str, spec: Spec) -> None:
    for option in ("table", "query"):
        if getattr(spec, option):
            raise Refusal(
                f"{name} is no database, so --{option} does not apply. Leave it out.",
                Fix.without(option),
            )


def _piped(name: str, pipe: IO[bytes]) -> FileBytes:
    data = drained(name, pipe)
    return _source(name, io.BytesIO(data), None, data)


def _source(name: str, file: IO[bytes], path: Path | None, data: bytes | None) -> FileBytes:
    try:
        inner, data = unpacked(name, file) or (name, data)
    except UNPACKING_ERRORS as why:
        raise unreadable(name, why) from None
    file.seek(0)
    if not (beginning := file.read(32) if data is None else data[:32]):
        raise _empty(name)
    return FileBytes(name, _suffix(inner, beginning), path, data)


def _empty(name: str) -> Refusal:
    return Refusal(f"{name} is empty. Choose a file with a header and rows.")


def unreadable(name: str, why: Exception) -> Refusal:
    """For a library's error. The file is not blamed where memory is at fault."""
    reason = str(why).partition("\n")[0].rstrip(". ")[:200]
    is_short = isinstance(why, MemoryError) or getattr(why, "errno", 0) == errno.ENOMEM
    if is_short or _NO_MEMORY.search(reason):
        return out_of_memory(name)
    return Refusal(f"{name} is damaged or protected ({reason}). Save or copy it again.")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.is_dir():
            raise Refusal(
                f"{path} is a folder. Name a file in it, or fit its parts with --cluster local."
            )
        with path.open("rb") as file:
            yield file
    except FileNotFoundError:
        raise Refusal(f"There is no file {path}. {_look_again(path)}") from None
    except OSError as why:
        raise Refusal(
            f"{path} cannot be read: {why.strerror}. Check its name and its permissions."
        ) from None


def _look_again(path: Path) -> str:
    from difflib import get_close_matches

    known = (*endings.SUFFIXES, *endings.DATABASES)
    tables = [file.name for file in path.parent.glob("*") if file.suffix in known]
    near = get_close_matches(path.name, tables, 1, 0.8)
    return f"Did you mean {near[0]}?" if near else "Check its name and its folder."


def _suffix(name: str, beginning: bytes) -> str:
    """The content decides, as endings lie: many an exported .xls is text."""
    signed = (suffix for magic, suffix in _SIGNATURES.items() if beginning.startswith(magic))
    ending = PurePath(name).suffix.lower()
    return next(signed, ending if ending in endings.STATISTICAL else ".csv")
