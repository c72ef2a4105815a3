"""Reading the file or the database that holds the test rows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

from logit_engine.spec.declared import Topic
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.columns import Table
from logit_engine.table.file_bytes import is_database
from logit_engine.table.read import read_table

_FOR_TEST_ROWS = {"table": "test_table", "query": "test_query"}


def reading_of_test_file(first: object, spec: Spec) -> Spec:
    """Missing markers belong to the data. A layout carries over to a file of the same kind."""
    name = first.name if isinstance(first, Table) else first
    is_alike = isinstance(name, str | PathLike) and Path(name).suffix == Path(str(spec.test)).suffix
    if is_database(spec.test) or is_database(name):
        is_alike = is_database(spec.test) and is_database(name)
    reading = spec.about(Topic.READING) if is_alike else Spec(na=spec.na)
    if spec.test_table or spec.test_query:
        return reading.but(table=spec.test_table, query=spec.test_query)
    return reading


def read_test_file(first: object, spec: Spec, reading: Spec) -> Table:
    source = str(spec.test)
    if isinstance(first, str | PathLike) and str(first) == source and is_database(source):
        source = str(first)  # which has the password
        if (reading.table, reading.query) == (spec.table, spec.query):
            raise Refusal(
                "The test rows would be the very rows that are fitted. Name others with "
                "--test-table or --test-query.",
                Fix.choose("test_table"),
                Fix.without("test"),
            )
    with about_test_rows():
        table = read_table(source, reading)
    if not is_database(source):
        return table
    notices = [replace(own, fixes=tuple(map(_for_test_rows, own.fixes))) for own in table.notices]
    return replace(table, name=f"the test rows of {table.name}", notices=tuple(notices))


@contextmanager
def about_test_rows() -> Iterator[None]:
    """A refusal within names the options that choose the test rows' table."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (re.sub(r"--(table|query)\b", r"--test-\1", str(refusal)),)
        refusal.fixes = tuple(map(_for_test_rows, refusal.fixes))
        raise


def _for_test_rows(fix: Fix) -> Fix:
    edit = {_FOR_TEST_ROWS.get(option, option): value for option, value in fix.edit.items()}
    return Fix(fix.label, edit, _FOR_TEST_ROWS.get(fix.asks or "", fix.asks))
