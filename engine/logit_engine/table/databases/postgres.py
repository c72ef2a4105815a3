"""PostgreSQL, through psycopg. Rows come by COPY as CSV, so no cell becomes a Python object."""

import os
import select
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import ExecStatus
from psycopg.pq.abc import PGresult

from logit_engine.support.notices import Refusal
from logit_engine.support.urls import Url, name_of_source
from logit_engine.table.buffers import among, arrow_owned, strings, to_arrow, to_numpy, whole
from logit_engine.table.databases.database import BATCH_BYTES, Database, Failed, Relation

_BOOLEAN, _FRACTIONS = 16, (700, 701, 1700)  # the numbers of boolean, real, double and numeric
_TRUTHS = strings(["False", "True"])
_SECONDS_TO_CONNECT, _SECONDS_TO_CANCEL = 10, 2
# Parallel and shared scans would give the rows in another order each time.
_SESSION = """BEGIN READ ONLY; SET LOCAL max_parallel_workers_per_gather = 0;
SET LOCAL synchronize_seqscans = off; SET LOCAL extra_float_digits = 3;
SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SELECT 1"""
_RELATIONS = """SELECT
  CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text ELSE nspname || '.' || c.relname END,
  format('%I.%I', nspname, c.relname),
  (SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(conkey, attnum))
   FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
   WHERE conrelid = c.oid AND contype = 'p'),
  CASE WHEN relkind = 'v' THEN pg_get_viewdef(c.oid) END
FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY NOT pg_table_is_visible(c.oid), relispartition, 1"""


class Postgres(Database):
    system = "PostgreSQL"

    def __init__(self, url: Url) -> None:
        self._connection = _connected(url)
        self.name = self._connection.info.dbname
        with _explaining():
            self._connection.execute(_SESSION)

    def relations(self) -> dict[str, Relation]:
        with _explaining():
            found = self._connection.execute(_RELATIONS).fetchall()
        # A row moves whenever it is updated, but its key stays.
        return {
            title: Relation(name, f"SELECT * FROM {name}" + f" ORDER BY {key}" * bool(key), view)
            for title, name, key, view in found
        }

    def rows(self, query: str, mark: str = ".") -> tuple[list[str], Iterator[list[pa.Array]]]:
        wire = self._connection.pgconn
        with _explaining():
            # Only a single, whole statement can be prepared, so none can end the transaction.
            wire.send_prepare(b"", query.encode(errors="replace"))
            self._result()
            wire.send_describe_prepared(b"")
            shape = self._result()
        names = [(shape.fname(k) or b"").decode() for k in range(shape.nfields)]
        types = [shape.ftype(k) for k in range(shape.nfields)]
        return names, (_columns(text, types, mark) for text in self._copied(query))

    def _copied(self, query: str) -> Iterator[bytearray]:
        wire, text = self._connection.pgconn, bytearray()
        with _explaining():
            copy = f"COPY ({query}\n) TO STDOUT (FORMAT csv)"
            wire.send_query_params(copy.encode(errors="replace"), None)
            self._result()
            # `Cursor.copy` takes several times as long for each row.
            next_row = wire.get_copy_data
            while True:
                size, row = next_row(1)
                if size > 0:
                    text += row
                    if len(text) > BATCH_BYTES:
                        yield text
                        text = bytearray()
                elif size == 0:
                    self._receive()
                else:
                    break
            self._result()
        if text:
            yield text

    def _result(self) -> PGresult:
        """Of the statement that was sent. libpq's own waiting would hold up the other threads."""
        wire, results = self._connection.pgconn, list[PGresult]()
        while wire.flush():
            select.select([], [wire.socket], [])
        while not results or results[-1].status != ExecStatus.COPY_OUT:
            while wire.is_busy():
                self._receive()
            if (result := wire.get_result()) is None:
                break
            results.append(result)
        if results[0].status == ExecStatus.FATAL_ERROR:
            raise Failed(_reason(results[0].get_error_message()))
        return results[0]

    def _receive(self) -> None:
        select.select([self._connection.pgconn.socket], [], [])
        self._connection.pgconn.consume_input()

    def interrupt(self) -> None:
        with suppress(psycopg.Error):
            self._connection.cancel_safe(timeout=_SECONDS_TO_CANCEL)

    def close(self) -> None:
        """The transaction is never committed."""
        if self._connection.pgconn.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
            self.interrupt()
        self._connection.close()


def _connected(url: Url) -> psycopg.Connection[Any]:
    try:
        given = conninfo_to_dict(url)
        usual: dict[str, Any] = {"client_encoding": "UTF8", "autocommit": True}
        usual["fallback_application_name"] = "logit-tui"
        if "connect_timeout" not in given and "PGCONNECT_TIMEOUT" not in os.environ:
            usual["connect_timeout"] = _SECONDS_TO_CONNECT
        return psycopg.connect(url, **usual, **cast(Any, url.secrets()))
    except (psycopg.Error, UnicodeError) as why:
        reason = _reason(str(why)).rpartition("failed: ")[2].removeprefix("FATAL: ")
    # Raised here, it has no link to the driver's error, whose frames hold the password.
    remedy = "Check the URL, and that the server is running."
    if "password" in reason:
        remedy = "Give the password in PGPASSWORD, in ~/.pgpass or in the URL."
    raise Refusal(f"There is no connection to {name_of_source(url)}: {reason}. {remedy}")


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except psycopg.Error as why:
        raise Failed(_reason(str(why))) from None


def _reason(message: str) -> str:
    first, *others = message.splitlines() or [""]
    hints = (line.removeprefix("HINT:") for line in others if line.startswith("HINT:"))
    return " ".join(".".join([first.removeprefix("ERROR:"), *hints]).split()).rstrip(".")


def _columns(text: bytearray, types: list[int], mark: str) -> list[pa.Array]:
    keys = [str(position) for position in range(len(types))]
    table = arrow_csv.read_csv(
        arrow_owned(memoryview(text)),
        arrow_csv.ReadOptions(column_names=keys, block_size=len(text) + 1, use_threads=False),
        arrow_csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string()), check_utf8=False),
    )
    columns = list(map(whole, table.columns))
    for at, (cells, stored) in enumerate(zip(columns, types, strict=True)):
        if stored == _BOOLEAN:
            is_there = to_numpy(pc.binary_length(cells)) > 0
            columns[at] = _TRUTHS.take(to_arrow(among(cells, ("t",)).view("int8"), is_there))
        elif stored in _FRACTIONS and mark != ".":
            columns[at] = pc.replace_substring(cells, ".", mark)
    return columns
