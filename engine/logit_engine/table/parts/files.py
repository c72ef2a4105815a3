"""Which files a folder or a glob stands for."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.support.urls import is_url, without_password
from logit_engine.support.writing import expanded
from logit_engine.table import endings
from logit_engine.table.file_bytes import is_database, unreadable

_PARQUET = (".parquet", ".pq")
_PACKED = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_WILDCARD = re.compile(r"[*?[]")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class NotInParts(Refusal):
    """The source can only be read whole."""


@record
class PartFile:
    path: Path  # absolute, since workers have other working folders
    name: str  # below the source's folder
    size: int

    @property
    def codec(self) -> str | None:
        return _PACKED.get(self.path.suffix)

    @property
    def is_parquet(self) -> bool:
        with self.reading(), self.path.open("rb") as file:
            return self.path.suffix.lower() in _PARQUET or file.read(4) == b"PAR1"

    @property
    def folder_cells(self) -> dict[str, str]:
        """The columns that folders such as `year=2024` stand for."""
        pairs = (unquote(folder).partition("=") for folder in Path(self.name).parent.parts)
        return {name: value.replace(_NO_VALUE, "") for name, sign, value in pairs if name and sign}

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Whatever goes wrong with the file becomes a refusal that names it."""
        try:
            if self.path.stat().st_size != self.size:
                raise changed(self.name)
            yield
        except (FileNotFoundError, PermissionError) as why:
            raise Refusal(
                f"{self.path} cannot be read: {why.strerror}. Every worker must be able to read "
                "it, under the same path."
            ) from None
        except (OSError, UnicodeError, MemoryError, pa.ArrowException) as why:
            raise unreadable(self.name, why) from None


def changed(name: str) -> Refusal:
    return Refusal(f"{name} changed while it was being read. Try again once it is written.")


def is_parts(source: str) -> bool:
    """Whether the source is a folder or a glob. A file may have brackets in its name."""
    path = expanded(source)
    is_glob = bool(_WILDCARD.search(source)) and not is_url(source)
    return path.is_dir() or (is_glob and not path.exists())


def files_of(source: str) -> list[PartFile]:
    """In the order of their names, with part-9 before part-10."""
    if is_database(without_password(source)):
        raise NotInParts("A database cannot be read in parts. Leave out --cluster.")
    path = expanded(source).absolute()
    if source == "-" or (path.exists() and not path.is_dir() and not path.is_file()):
        raise NotInParts("A pipe cannot be read in parts. Save it as a CSV or Parquet file first.")
    if not is_parts(source):
        if not path.exists():
            raise Refusal(f"There is no file {source}. Check its name and its folder.")
        root, found = path.parent, [path]
    else:
        root, found = _matches(path)
    if not found:
        raise Refusal(f"{source} holds no CSV or Parquet file. Check the folder or the pattern.")
    files = [PartFile(each, each.relative_to(root).as_posix(), _size(each)) for each in found]
    for file in files:
        suffix = file.path.suffix.lower()
        if suffix in endings.SUFFIXES and suffix not in (*endings.TEXT, *_PARQUET, *_PACKED):
            raise NotInParts(f"{file.name} cannot be read in parts. Save it as CSV or Parquet.")
        if not file.size:
            raise Refusal(f"{file.name} is empty. Write it again, or remove it.")
    return sorted(files, key=lambda file: _natural(file.name))


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError as why:
        raise unreadable(path.name, why) from None


def _matches(path: Path) -> tuple[Path, list[Path]]:
    if path.is_dir():
        root, matched = path, [path]
    else:
        depth = sum(1 for _ in takewhile(lambda part: not _WILDCARD.search(part), path.parts))
        while Path(*path.parts[: depth + 1]).is_dir():
            depth += 1
        root, pattern = Path(*path.parts[:depth]), str(Path(*path.parts[depth:]))
        matched = [root / name for name in glob.glob(pattern, root_dir=root, recursive=True)]  # noqa: PTH207
    found = {file for each in matched for file in (_tables_in(each) if each.is_dir() else [each])}
    # Spark and others leave _SUCCESS, _temporary and checksums beside their parts.
    return root, [file for file in found if not _is_hidden(file.relative_to(root))]


def _is_hidden(path: Path) -> bool:
    return any(name.startswith((".", "_")) and name != ".." for name in path.parts)


def _tables_in(folder: Path) -> list[Path]:
    tables = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in endings.SUFFIXES and not file.is_dir()
    ]
    # Beside other tables, a .txt is a README.
    return [file for file in tables if file.suffix.lower() != ".txt"] or tables


def _natural(name: str) -> list[str | int]:
    return [int(run) if at % 2 else run for at, run in enumerate(re.split(r"([0-9]+)", name))]
