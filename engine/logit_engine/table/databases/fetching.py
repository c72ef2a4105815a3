"""Chooses the table or the query, and fetches its rows as long as they fit in memory."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from logit_engine.spec.options import Spec, flag
from logit_engine.support import progress
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.urls import Url
from logit_engine.support.wording import listed
from logit_engine.table.buffers import Cells, is_numeric, strings
from logit_engine.table.databases import statements
from logit_engine.table.databases.database import (
    CHANGE_QUERY,
    Database,
    Failed,
    Relation,
    too_large,
)
from logit_engine.table.databases.session import Session
from logit_engine.table.file_bytes import FileBytes
from logit_engine.table.formats import sheets
from logit_engine.table.limits import MEMORY_PER_BYTE, check_width
from logit_engine.table.memory import available_memory
from logit_engine.table.reading import Reading
from logit_engine.table.types.grid import Grid, Untrimmed

CHOOSE_TABLE = Fix.choose("table")
_MEMORY_PER_CELL = 16
_EMPTY = strings([""])[0]


def titles_in(source: Url | FileBytes) -> dict[str, str]:
    """Each table and view, and which of the two it is."""
    found = Session(source).run(lambda database: database.relations())
    return {title: "view" if own.definition else "table" for title, own in found.items()}


def read_database(source: Url | FileBytes, spec: Spec) -> Grid:
    for option in ("sheet", "header", "delimiter", "encoding"):
        if getattr(spec, option) is not None:
            raise Refusal(
                f"{flag(option)} does not apply to a database, which takes --table or --query.",
                Fix.without(option),
            )
    if spec.table and spec.query:
        raise Refusal(
            "Give either --table or --query, not both.", *map(Fix.without, ("table", "query"))
        )
    query = spec.query and statements.one_query(spec.query)
    work = partial(_grid, spec.table, query, Reading(spec.na, spec.decimal))
    return Session(source).run(work)


def _grid(asked: str | None, query: str | None, reading: Reading, database: Database) -> Grid:
    title, relation = "query", Relation("", query or "", query)
    if not query:
        title, relation = _chosen(database, asked)
    name = f"The query of {database.name}" if query else f"The table {title}"
    fix, room = CHANGE_QUERY if query else CHOOSE_TABLE, available_memory()
    try:
        count = None if relation.definition else _counted(database, relation, name, room)
        progress.report(f"Reading {database.name}")
        mark = "," if reading.decimal == "comma" else "."
        headers, batches = database.rows(relation.every_row, mark)
        check_width(name, len(headers))
        columns = _gathered(batches, name, room, count) if headers else []
        cells = [_of_one_type(chunks, mark) for chunks in columns]
    except Failed as why:
        raise Refusal(f"{name} cannot be read: {why}.", fix) from None
    if not cells:
        raise Refusal(f"{name} has no rows.", fix)
    notices: tuple[Notice, ...] = ()
    if relation.definition and not statements.is_ordered(relation.definition):
        text = (
            f"{name} has no ORDER BY, so its rows may one day come in another order, "
            "and with them the split."
        )
        notices = (Notice(text, fixes=(Fix.choose("query", "order the rows in a query"),)),)
    read_as = f"{database.system} · {title}"
    untrimmed = Untrimmed(has_edges=False)
    return Grid(database.name, headers, cells, reading, read_as, notices, untrimmed=untrimmed)


def _chosen(database: Database, asked: str | None) -> tuple[str, Relation]:
    """Among several, none is likelier than another, and a wrong one may be vast."""
    relations = database.relations()
    if not relations:
        raise Refusal(f"{database.name} has no table or view that you may read.")
    if asked is None and len(relations) > 1:
        raise Refusal(
            f"{database.name} holds {listed(relations, 12)}. Choose one with --table, "
            "or give a --query.",
            CHOOSE_TABLE,
            Fix.choose("query", "type a query"),
        )
    in_full = {own.name.replace('"', ""): title for title, own in relations.items()}
    asked = asked if asked in relations else in_full.get(asked or "", asked)
    title = sheets.named(asked, tuple(relations), "table", CHOOSE_TABLE) or next(iter(relations))
    return title, relations[title]


def _counted(database: Database, table: Relation, name: str, room: int) -> int:
    """No further than it takes to see that they are too many."""
    row_bytes = _MEMORY_PER_CELL * max(len(database.rows(f"{table.every_row} LIMIT 0")[0]), 1)
    most = room // row_bytes
    query = f"SELECT count(*) FROM (SELECT 1 FROM {table.name} LIMIT {most + 1}) AS own"
    ((counts,),) = database.rows(query)[1]
    if (count := int(counts[0].as_py())) > most:
        raise too_large(name, count * row_bytes, room)
    return count


def _gathered(
    batches: Iterator[list[pa.Array]], name: str, room: int, count: int | None
) -> list[Sequence[pa.Array]]:
    kept, rows, size = [], 0, 0
    for batch in batches:
        rows, size = rows + len(batch[0]), size + sum(column.nbytes for column in batch)
        needed = float(size * MEMORY_PER_BYTE)
        # Later rows may be shorter, so a table's course must be well beyond the limit.
        if count and needed > room / 100 and needed * count / rows > 2 * room:
            needed *= count / rows
        if needed > room:
            raise too_large(name, needed, room)
        kept.append(batch)
        progress.report(f"Reading {name[0].lower()}{name[1:]}", rows, count)
    return list(zip(*kept, strict=True))


def _of_one_type(chunks: Sequence[pa.Array], mark: str) -> Cells:
    def as_text(chunk: pa.Array) -> pa.Array:
        if is_numeric(chunk.type):
            chunk = pc.replace_substring(chunk.cast(pa.string()), ".", mark)
        return pc.coalesce(chunk, _EMPTY) if chunk.null_count else chunk

    types = {chunk.type for chunk in chunks}
    if not all(map(is_numeric, types)):
        return pa.chunked_array(map(as_text, chunks))
    return pa.chunked_array(
        [own.cast(pa.float64()) for own in chunks] if len(types) > 1 else chunks
    )
