"""What a view is made of. These know nothing of terminals or pages."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypeVar

from logit_engine.support.records import record

Item = TypeVar("Item")
Numbers = Any  # a sequence or an array of floats
Span = tuple[str, str]  # text and its tone
Stroke = Literal["line", "points", "specks", "guide"]
SERIES_TONES = ("accent", "second", "third", "fourth", "fifth")


@record
class Bar:
    share: float
    tone: str = "accent"
    of_whole: bool = False  # a rate or a probability, and not just a size beside others


@record
class Push:
    """A bar to either side of a middle line."""

    share: float  # from −1 to 1


@record
class Interval:
    """A row of a forest plot, with no effect at 0. In a cell, positions run from −1 to 1."""

    value: float
    low: float | None
    high: float | None


@record
class Scale:
    """The heading of a forest plot: the labels at −1, 0 and 1."""

    labels: tuple[str, str, str]
    ratio: str = "odds ratio"  # what it measures, if its middle is 1


@record
class Spark:
    """A histogram that is one line high."""

    sizes: Callable[[int], Numbers]  # for at most that many bars
    tone: str = "accent"


Graphic = Bar | Push | Interval | Scale | Spark
Cell = str | Span | Graphic


@record
class Col:
    header: str | Scale
    # A label is never cut. Prose is a listing's only column, and is wrapped.
    kind: Literal["text", "label", "number", "graphic", "prose"] = "number"
    spare: int = 0  # where room is short, the column with the highest number above 0 goes first
    whole: str = ""  # the heading for a page, where `header` is cut short for a terminal


BARS = Col("", "graphic", 1)
Columns = list[tuple[Col, Callable[[Item], Cell]]]  # each knows how to write its cell


@record(eq=False)
class Listing:
    title: str
    columns: Sequence[Col]
    rows: Sequence[Sequence[Cell]]
    note: str = ""  # what the table means, or why it is empty
    items: Sequence[Any] = ()  # what each row stands for
    tight: bool = False  # its columns move closer together before any is cut
    is_detail: bool = False  # a paper has it in its supplement, whatever its chapter
    is_main: bool = False  # or among its results

    @property
    def is_prose(self) -> bool:
        return any(column.kind == "prose" for column in self.columns)


@record
class Series:
    x: Numbers
    y: Numbers
    label: str = ""
    kind: Stroke = "line"
    tone: str = ""  # by default the next of SERIES_TONES, or muted for a guide
    band: tuple[Numbers, Numbers] | None = None  # the low and high edges of its noise
    sign: str = ""  # in a terminal; by default the next of several


@record
class Mark:
    """A point, or with no `y` a vertical line, that moves over a chart."""

    x: float
    y: float | None = None
    tone: str = "mark"
    sign: str = "●"


@record(eq=False)
class Regions:
    """Each place on a chart belongs to the class that scores highest there."""

    scores: Numbers  # (classes, y, x), on an even grid from one end of each axis to the other
    is_guide: bool = False


@record(eq=False)
class Chart:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_names: Sequence[str] = ()  # labels for x = 0, 1, 2 …
    x_whole: bool = False  # ticks are whole numbers
    x_powers: bool = False  # x is a power of ten
    y_powers: bool = False
    note: str = ""
    marks: Sequence[Mark] = ()
    y_names: Sequence[str] = ()
    regions: Regions | None = None
    is_detail: bool = False  # as a Listing's


@record(eq=False)
class Forest:
    title: str
    x_label: str
    labels: Sequence[str]
    series: Mapping[str, Sequence[Interval | None]]  # one or two, the main one first
    as_ratios: bool  # the values are logs, and the axis is labelled with their ratios
    note: str = ""
    is_detail: bool = False  # as a Listing's
    headings: Collection[int] = ()  # the labels that head those below them


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell[0] if isinstance(cell, tuple) else ""


def tone_of(cell: Cell) -> str:
    return cell[1] if isinstance(cell, tuple) else ""


def heading(text: str) -> Span:
    """As a row's first cell, it makes the row a heading of the levels below it."""
    return text, "group"


def level(text: str, tone: str = "") -> Span:
    """As a row's first cell, it is indented under the row before."""
    return text, f"level {tone}".strip()


def is_heading(cell: Cell) -> bool:
    return tone_of(cell).startswith("group")


def is_level(cell: Cell) -> bool:
    return tone_of(cell).startswith("level")


def indented(cell: Cell, space: str = "  ") -> str:
    return space * is_level(cell) + text_of(cell)


def is_formula(cell: Cell) -> bool:
    return tone_of(cell).endswith("formula")


def passage(title: str, paragraphs: Sequence[Cell], note: str = "") -> Listing:
    """Running text. A line of a formula has that tone, and one that carries it on is a `level`."""
    return Listing(title, [Col("", "prose")], [[each] for each in paragraphs], note)


def tabulated(title: str, columns: Columns[Item], items: Sequence[Item], note: str = "") -> Listing:
    rows = [[cell(item) for _, cell in columns] for item in items]
    return Listing(title, [column for column, _ in columns], rows, note, items)


def facts(title: str, pairs: Sequence[tuple[str, Cell]], note: str = "") -> Listing:
    """Names with their values, without a heading row."""
    rows = [[(name, "muted"), value] for name, value in pairs]
    return Listing(title, [Col("", "label"), Col("")], rows, note)
