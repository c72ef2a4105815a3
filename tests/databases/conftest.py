import os
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from tests.databases.loans import fill
from tests.databases.server import running_server
from tests.explorer.conftest import faults, own_folders, patient_keys  # noqa: F401

_numbers = count()


@pytest.fixture(scope="session")
def server():
    with running_server() as running:
        yield running


@pytest.fixture(autouse=True)
def no_settings_of_the_user(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))


class Bank:
    """A database with the table `loans`."""

    def __init__(self, source, connection, mark):
        self.source, self.run = source, connection.execute
        fill(connection, mark)


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "bank.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield Bank(str(tmp_path / "bank.db"), connection, "?")


@pytest.fixture
def postgres(server):
    name = f"bank{next(_numbers)}"
    with server.connect() as connection:
        connection.execute(f"CREATE DATABASE {name}")
    with server.connect(name) as connection:
        yield Bank(server.url(name), connection, "%s")


@pytest.fixture(params=["sqlite", "postgres"])
def bank(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["in this process", "on a server"])
def connection(request):
    """None stands for SQLite and DuckDB."""
    if request.param == "in this process":
        yield None
    else:
        with request.getfixturevalue("server").connect() as connection:
            yield connection
