"""SQLite, through the standard library. Each cell has a type of its own there."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.table.buffers import strings, to_arrow
from logit_engine.table.databases.database import (
    BATCH_BYTES,
    Database,
    Failed,
    Relation,
    quoted_name,
)
from logit_engine.table.file_bytes import FileBytes, unreadable
from logit_engine.table.limits import MEMORY_PER_BYTE
from logit_engine.table.memory import available_memory

_MOST_CELLS_AT_ONCE = 2**16  # so few Python objects stay in the processor's cache
_ROWS_TO_PAY = 1024  # for making each column of a batch, however wide the table is
_EXACT = 2**53
_NUMBERS = {int, float, NoneType}
_RELATIONS = """SELECT name, CASE type WHEN 'view' THEN sql END FROM sqlite_master AS own
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY rowid"""
_JOURNAL_MODE = slice(18, 20)  # in the file's header


class Sqlite(Database):
    system = "SQLite"

    def __init__(self, file: FileBytes) -> None:
        self.name = file.name
        with self._explaining():
            self._connection = _connected(file)
            longest = min(available_memory() // MEMORY_PER_BYTE, 2**30)
            self._connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, max(longest, BATCH_BYTES))
            self._connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
            self._connection.executescript("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")

    def relations(self) -> dict[str, Relation]:
        with self._explaining():
            found = self._connection.execute(_RELATIONS).fetchall()
        # An index that holds all columns would give the rows in its own order.
        return {
            title: Relation(name, f"SELECT * FROM {name}" + " NOT INDEXED" * (not view), view)
            for title, view in found
            for name in [quoted_name(title)]
        }

    def rows(self, query: str, mark: str = ".") -> tuple[list[str], Iterator[list[pa.Array]]]:
        with self._explaining():
            cursor = self._connection.execute(query)
        return [column[0] for column in cursor.description or ()], self._batches(cursor, mark)

    def _batches(self, cursor: sqlite3.Cursor, mark: str) -> Iterator[list[pa.Array]]:
        count = 1  # until the rows' length is known
        with self._explaining():
            while rows := cursor.fetchmany(count):
                yield (batch := _columns(rows, mark))
                fitting = count * BATCH_BYTES // sum(column.nbytes for column in batch)
                most = max(_MOST_CELLS_AT_ONCE // len(batch), _ROWS_TO_PAY)
                count = max(min(4 * count, fitting, most), 1)

    def interrupt(self) -> None:
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeError) as why:
            if getattr(why, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise unreadable(self.name, why) from None
            raise Failed(str(why)[:200]) from None


def _connected(file: FileBytes) -> sqlite3.Connection:
    if file.path and not file.data:
        path = file.path.resolve()
        # Without a log beside it, the file is whole. SQLite would still want to create one.
        is_fixed = not (os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists())
        is_fixed = is_fixed and _keeps_a_log(path)
        uri = f"{path.as_uri()}?mode=ro" + "&immutable=1" * is_fixed
        return sqlite3.connect(uri, uri=True, check_same_thread=False)
    data = bytearray(file.take())
    data[_JOURNAL_MODE] = b"\1\1"  # a database in memory can have no log
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.deserialize(data)
    return connection


def _keeps_a_log(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(_JOURNAL_MODE.stop)[_JOURNAL_MODE] == b"\2\2"


def _columns(rows: list[tuple[Any, ...]], mark: str) -> list[pa.Array]:
    """Numbers are converted all at once and row by row, which is how they lie in memory."""
    count, width = len(rows), len(rows[0])
    cells = np.fromiter(chain.from_iterable(rows), object, count * width).reshape(count, width)
    numeric = [at for at, cell in enumerate(rows[0]) if type(cell) in _NUMBERS]
    if not _are_numbers((block := cells.take(numeric, 1)).ravel()):
        block = cells.take(numeric := [at for at in numeric if _are_numbers(cells[:, at])], 1)
    values = np.ascontiguousarray(block.astype(float).T)
    is_there = values == values
    are_whole = ((values == np.floor(values)) | ~is_there).all(axis=1)
    found = {}
    for at in np.flatnonzero(~(np.abs(values) >= _EXACT).any(axis=1)).tolist():
        own = (
            np.where(is_there[at], values[at], 0).astype(np.int64) if are_whole[at] else values[at]
        )
        found[numeric[at]] = to_arrow(own, is_there[at])
    return [
        found[at] if at in found else _texts(cells[:, at].tolist(), mark) for at in range(width)
    ]


def _are_numbers(cells: Iterable[object]) -> bool:
    return _NUMBERS.issuperset(map(type, cells))


def _texts(cells: list[Any], mark: str) -> pa.Array:
    texts = cells if set(map(type, cells)) == {str} else [_text(cell, mark) for cell in cells]
    # Encoding them all at once takes a fraction of the time.
    parted = pc.split_pattern(strings(["\0".join(texts)]), "\0").values
    return parted if len(parted) == len(texts) else strings(texts)


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    if isinstance(cell, bytes):
        return f"\\x{cell.hex()}"
    return "" if cell is None else str(cell)
