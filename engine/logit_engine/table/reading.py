"""What all columns of one file share: its missing markers, its decimal mark, its line numbers."""

from dataclasses import dataclass, field

import numpy as np

from logit_engine.support.arrays import Ints
from logit_engine.support.records import record
from logit_engine.support.wording import counted, listed
from logit_engine.table.names import as_number, tidy

DEFAULT_MARKERS = (
    *("NA", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "#NA", "<NA>", "NaN", "nan", "NAN", "NaT"),
    *("NULL", "null", "Null", "\\N"),
)
# Signs for "no value". However many stand among numbers, the column is still one of numbers.
PLACEHOLDER = (
    r"(?i)^(?:[-–—−?.*_/]+|#[a-z/0]+[!?]?|#+|[-+]?(?:inf|infinity|∞|nan)|n[./ ]?a\.?|null|"
    r"missing|\.[a-z]|err:\d+)$"
)


@record
class Places:
    """Where in the file each row stands."""

    word: str = "row"
    first: int = 1
    numbers: Ints | None = None  # None while the rows follow each other without a gap

    def of(self, rows: Ints) -> Ints:
        return rows + self.first if self.numbers is None else self.numbers[rows]

    def told(self, rows: Ints) -> str:
        """'line 7', 'lines 7, 9 and 12 more'."""
        shown = [*map(str, self.of(rows[:5]))]
        more = [f"{len(rows) - 5:,} more"] if len(rows) > 5 else []
        return f"{self.word}{'s' * (len(rows) > 1)} {listed(shown + more)}"

    def counted(self, rows: int) -> str:
        """To follow what is said of so many rows."""
        return f" ({counted(rows, 'row')})"

    def keeping(self, rows: Ints) -> "Places":
        return Places(self.word, numbers=self.of(rows))


@dataclass
class Reading:
    na: tuple[str, ...] | None = None
    decimal: str | None = None  # as the user set it
    usual_decimal: str | None = "point"  # for columns that prove neither; None if in doubt
    likely_decimal: str = "point"  # what settles that doubt
    places: Places = field(default_factory=Places)
    quotes_na: bool = False  # "NA" in quotes, which is how R writes the real text
    has_types: bool = False  # the format stores them, so a dictionary is a declared category
    # Set while typing: a file that writes NA among numbers means the same by it among words.
    na_among_numbers: bool = False

    def __post_init__(self) -> None:
        self.markers = DEFAULT_MARKERS if self.na is None else tuple(map(tidy, self.na))
        self.blanks = ("", *self.markers)
        numbers = (as_number(marker) for marker in self.na or ())
        self.marker_numbers = np.array([number for number in numbers if number is not None])
