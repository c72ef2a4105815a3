"""What is too much, found out before memory runs out."""

from contextlib import suppress
from pathlib import Path

from logit_engine.support.notices import Refusal

MOST_COLUMNS = 20_000
_ALWAYS_FITS = 64 * 2**20
_CGROUP = Path("/sys/fs/cgroup")


class TooLarge(Refusal):
    """The table would not fit in memory."""


def available_memory() -> int:
    import psutil

    free = int(psutil.virtual_memory().available)
    # In a container the limit may be far below the machine's memory. "max" is no number.
    with suppress(OSError, ValueError):
        limit = int((_CGROUP / "memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return free


def check_memory(name: str, needed: float) -> None:
    if needed > _ALWAYS_FITS and needed > (free := available_memory()):
        raise TooLarge(
            f"{name} needs {needed / 1e9:,.1f} GB of memory or more, and {free / 1e9:,.1f} GB is "
            "free. Fit it in parts with --cluster local, as CSV or Parquet."
        )


def check_width(name: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise Refusal(
            f"{name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. "
            "Keep one row for each case, and only the columns that you need."
        )
