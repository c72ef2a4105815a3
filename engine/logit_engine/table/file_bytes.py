"""Gets the bytes of a file, unpacks them, and tells their format."""

import io
import lzma
import sys
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO

import pyarrow as pa

from logit_engine.support import progress
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table import endings
from logit_engine.table.limits import check_memory

# The bytes, their parsed cells and the typed columns are all held for a moment.
MEMORY_PER_BYTE = 4
_BLOCK = 16 * 2**20
_PACKED = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ": "xz"}
_PACKED |= {b"BZh%d1AY" % level: "bz2" for level in range(1, 9)}
_SIGNATURES = {
    b"PAR1\x15": ".parquet",
    b"ARROW1\0": ".feather",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"<stata_dta>": ".dta",
    b"$FL2": ".sav",
    b"$FL3": ".sav",
    b"HEADER RECORD*******LIB": ".xpt",
    bytes(12) + b"\xc2\xea\x81\x60": ".sas7bdat",
}


@dataclass
class Source:
    name: str
    data: bytes
    suffix: str  # of the format that the bytes really have
    path: Path | None = None

    def take(self) -> bytes:
        """Hands the bytes over, so that they are freed as soon as they are parsed."""
        data, self.data = self.data, b""
        return data


def load(where: str | Path) -> Source:
    if str(where) == "-":
        name, path = "standard input", None
        if sys.stdin is None or sys.stdin.isatty():
            raise Refusal("Nothing is piped to standard input. Pipe a table in, or name a file.")
        data = _drain(name, sys.stdin.buffer)
    else:
        path = Path(where).expanduser()
        name, data = path.name, _read(path)
    try:
        inner, data = _unpacked(name, data)
    except (OSError, EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error) as why:
        raise damaged(name, why) from None
    if not data or data.isspace():
        raise Refusal(f"{name} is empty. Choose a file with a header and rows.")
    return Source(name, data, _suffix(inner, data), path)


def damaged(name: str, why: Exception) -> Refusal:
    reason = str(why).partition("\n")[0].rstrip(". ")[:200]
    return Refusal(f"{name} is damaged or protected ({reason}). Save or copy it again.")


def _read(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise Refusal(
                f"{path} is a folder. Name a file in it, or fit its parts with --cluster local."
            )
        with path.open("rb") as file:
            if not path.is_file():
                return _drain(path.name, file)
            check_memory(path.name, path.stat().st_size * MEMORY_PER_BYTE)
            progress.report(f"Reading {path.name}")
            return file.read()
    except FileNotFoundError:
        raise Refusal(f"There is no file {path}. {_look_again(path)}") from None
    except OSError as why:
        raise Refusal(
            f"{path} cannot be read: {why.strerror}. Check its name and its permissions."
        ) from None


def _look_again(path: Path) -> str:
    from difflib import get_close_matches

    tables = [file.name for file in path.parent.glob("*") if file.suffix in endings.SUFFIXES]
    near = get_close_matches(path.name, tables, 1, 0.8)
    return f"Did you mean {near[0]}?" if near else "Check its name and its folder."


def _drain(name: str, stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    """A stream's size is not known beforehand, so memory is checked as it comes."""
    collected = io.BytesIO()
    while block := stream.read(_BLOCK):
        collected.write(block)
        check_memory(name, collected.tell() * (MEMORY_PER_BYTE - 1))
        progress.report(f"Reading {name}")
    return collected.getvalue()


def _unpacked(name: str, data: bytes) -> tuple[str, bytes]:
    """The name and the bytes of what is inside."""
    if data.startswith(b"PK\x03\x04"):
        return _unzipped(name, data)
    codec = next((codec for magic, codec in _PACKED.items() if data.startswith(magic)), None)
    if codec is None:
        return name, data
    if codec == "xz":
        return PurePath(name).stem, _drain(name, lzma.LZMAFile(io.BytesIO(data)))
    return PurePath(name).stem, _drain(name, pa.CompressedInputStream(pa.py_buffer(data), codec))


def _unzipped(name: str, data: bytes) -> tuple[str, bytes]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_memory(name, sum(entry.file_size for entry in archive.infolist()) * MEMORY_PER_BYTE)
    members = archive.namelist()
    if {"[Content_Types].xml", "content.xml"} & set(members):
        return ".xlsx", data
    tables = [
        member
        for member in members
        if member.lower().endswith(endings.SUFFIXES) and not PurePath(member).name.startswith(".")
    ]
    tables = [member for member in tables if not member.lower().endswith(".txt")] or tables
    if len(tables) != 1:
        held = listed(tables) or "no table"
        raise Refusal(f"{name} holds {held}. Unpack it and open one table.")
    return tables[0], archive.read(tables[0])


def _suffix(name: str, data: bytes) -> str:
    """The content decides, as endings lie: many an exported .xls is text."""
    if data.startswith(b"PK\x03\x04"):
        return ".xlsx"
    signed = (suffix for magic, suffix in _SIGNATURES.items() if data.startswith(magic))
    ending = PurePath(name).suffix.lower()
    return next(signed, ending if ending in endings.STATISTICAL else ".csv")
