"""What is too much, found out before memory runs out."""

from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.memory import available_memory

MOST_COLUMNS = 100_000
# The bytes of a text, its parsed cells and the typed columns are all held for a moment.
MEMORY_PER_BYTE = 4
_ALWAYS_FITS = 64 * 2**20
_FEWEST_ROWS = 500
_IN_PARTS = "Fit it in parts with --cluster local, as CSV or Parquet."


class TooLarge(Refusal):
    """The table would not fit in memory."""


def fits(needed: float) -> bool:
    return needed <= _ALWAYS_FITS or needed <= available_memory()


def check_memory(name: str, needed: float) -> None:
    if not fits(needed):
        raise TooLarge(f"{name} needs {_against_free(needed)}. {_IN_PARTS}")


def check_room(work: str, needed: float, remedy: str, *fixes: Fix) -> None:
    """For work on a table that has been read."""
    if not fits(needed):
        raise Refusal(f"{work} needs {_against_free(needed)}. {remedy}", *fixes)


def _against_free(needed: float) -> str:
    free = available_memory()
    return f"{needed / 1e9:,.1f} GB of memory or more, and {free / 1e9:,.1f} GB is free"


def rows_within(name: str, budget: int, row_bytes: float) -> int:
    """How many rows a part or a sample can have."""
    if (rows := int(budget / max(row_bytes, 1))) < _FEWEST_ROWS:
        raise Refusal(
            f"{name} is too large for memory, and its rows, at {row_bytes / 1e6:,.1f} MB each, are "
            "too long to take in parts. Save it without its columns of long text."
        )
    return rows


def out_of_memory(name: str) -> TooLarge:
    return TooLarge(f"Memory ran out while {name} was being read. {_IN_PARTS}")


def check_width(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise Refusal(
            f"{name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Keep one row for each case, and only the columns that you need."
        )
