"""Runs a model's exports everywhere, and holds them against `predict`."""

import csv
import sqlite3
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import duckdb
import numpy as np

from logit_engine.scoring.code.export import code_of
from logit_engine.table.databases.database import quoted_name

_TYPES = {
    bool: "BOOLEAN",
    int: "BIGINT",
    float: "DOUBLE PRECISION",
    date: "DATE",
    datetime: "TIMESTAMP",
}


def as_csv(rows, path="rows.csv"):
    with Path(path).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def as_texts(rows):
    return [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]


def module_of(predictor):
    exec(compile(code_of(predictor, ".py"), "model.py", "exec"), module := {})
    return module


def by_python(predictor, rows, names):
    module = module_of(predictor)

    def value(name, row):
        function, _, level = name.partition("[")
        found = module[function](row)
        return found[level[:-1]] if level and found else found

    return [[value(name, row) for name in names] for row in rows]


def by_sql(connection, query, rows, names):
    def declared(name):
        kinds = {type(row[name]) for row in rows} - {type(None)}
        return _TYPES.get(kinds.pop(), "TEXT") if len(kinds) == 1 else "TEXT"

    def literal(value, kind):
        if value is None or kind == "BOOLEAN":
            return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
        return "'" + str(value).replace("'", "''") + "'"

    kinds = {name: declared(name) for name in rows[0]}
    connection.execute("DROP TABLE IF EXISTS input")
    columns = ", ".join(f"{quoted_name(name)} {kind}" for name, kind in kinds.items())
    connection.execute(f"CREATE TABLE input ({columns})")
    if isinstance(connection, sqlite3.Connection):
        cells = ([str(v) if isinstance(v, date) else v for v in row.values()] for row in rows)
        connection.executemany(f"INSERT INTO input VALUES ({','.join('?' * len(kinds))})", cells)
    else:
        lines = (", ".join(literal(row[name], kinds[name]) for name in kinds) for row in rows)
        connection.execute(f"INSERT INTO input VALUES ({'), ('.join(lines)})")
    cursor = connection.execute(query)
    found = [column[0] for column in cursor.description]
    assert found == [*kinds, *sorted(names, key=lambda name: name != "score")]
    return [[row[found.index(name)] for name in names] for row in cursor.fetchall()]


def results(predictor, rows, names, postgres=None):
    """For each way to run it, an array with NaN for NULL and None."""
    query = code_of(predictor, ".sql")
    found = {"Python": by_python(predictor, rows, names)}
    if postgres:
        found["PostgreSQL"] = by_sql(postgres, query, rows, names)
    else:
        with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
            found["SQLite"] = by_sql(lite, query, rows, names)
            found["DuckDB"] = by_sql(duck, query, rows, names)
    assert all(v is None or v == v for own in found.values() for row in own for v in row)
    return {way: np.array(own, float) for way, own in found.items()}


def assert_agrees(predictor, rows, postgres=None, forms=(list, as_texts)):
    """Returns what `predict` gives."""
    scored = predictor.predict(as_csv(rows))
    names = [n for n in scored if n.startswith("probability") or n in ("odds_ratio", "score")]
    expected = scored[names].to_numpy(float, na_value=np.nan)
    for form in forms:
        for way, found in results(predictor, form(rows), names, postgres).items():
            wrong = ~np.isclose(found, expected, 1e-9 * ("odds_ratio" in names), 1e-9, True).all(1)
            assert not wrong.any(), (way, rows[wrong.argmax()], found[wrong][0], expected[wrong][0])
    return expected
