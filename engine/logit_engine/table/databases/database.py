"""What reading needs of a database, whichever it is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import pyarrow as pa

from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record

BATCH_BYTES = 8 * 2**20
CHANGE_QUERY = Fix.choose("query", "change the query")


class Failed(Exception):
    """The database would not run a statement. The text is its reason."""


@record
class Relation:
    """A table or a view."""

    name: str  # as it is written in SQL
    every_row: str  # the query that reads it, in an order that lasts where it has one
    definition: str | None = None  # of a view


class Database(ABC):
    """An open connection, which cannot write."""

    name: str
    system: str

    @abstractmethod
    def relations(self) -> dict[str, Relation]:
        """By the titles that the user knows them by."""

    @abstractmethod
    def rows(self, query: str, mark: str = ".") -> tuple[list[str], Iterator[list[pa.Array]]]:
        """The names, and batches of columns. Numbers that come as text have this decimal `mark`."""

    @abstractmethod
    def interrupt(self) -> None:
        """From another thread. It does nothing if no statement is running."""

    @abstractmethod
    def close(self) -> None: ...


def quoted_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def too_large(name: str, needed: float, free: float) -> Refusal:
    return Refusal(
        f"{name} needs {needed / 1e9:,.1f} GB of memory or more, and {free / 1e9:,.1f} GB is "
        "free. Take fewer rows or columns with --query.",
        Fix.choose("query", "take part of it with a query"),
    )
