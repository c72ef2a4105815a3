"""Tells measurements and categories from dates, identifiers and constants."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from logit_engine.support.arrays import Floats, Mask
from logit_engine.table.columns import Kind, ValueType
from logit_engine.table.types import dates

FEW_LEVELS = 20
_UNNAMED = re.compile(r"column 1|unnamed 0|index level \d|level 0|rownames?|row names?")
_ID = re.compile(
    r"(.* )?(id|uid|uuid|guid|identifier|mrn|ssn|seqn|아이디)|id .*|"
    r"(row|user|case|subj|subject|patient|pat|customer|cust|person|record|order|emp|p)id"
)
_ADDRESS = re.compile(
    r"(.* )?(zip|zip ?code|post ?code|postal code|plz|(tele)?phone|tel|fax)( (no|nr|number))?|"
    r".*(우편|전화) ?번호"
)
_NUMBERING = re.compile(
    r"(.* )?(no|nr|num|number|key|code|serial)|.*(번호|순번|연번)|index|idx|row|obs|"
    r"observation|case|record|subject|patient|participant|respondent|customer|account|#|№|"
)
_SUBJECT = re.compile(
    r"(subj|subject|patient|participant|respondent|person|customer|account)"
    r"( (no|nr|num|number|code))?|(환자|고객) ?(번호|id)"
)
_MEASURED = re.compile(
    r"\b(dose|dosage|age|year|month|week|day|hour|minute|second|time|temp|temperature|score|rank|"
    r"level|weight|height|size|length|depth|distance|count|amount|price|conc|concentration|trial|"
    r"mg|kg|cm|km|x|value|tenure|duration|income|pressure|speed|load|visit|"
    r"timestamp|epoch|ms|created|revenue)s?\b|나이|용량"
)
_NO_MEASURE = re.compile(
    "|".join(["column 0", *(p.pattern for p in (_UNNAMED, _ID, _ADDRESS, _NUMBERING))])
)
SUBJECT = re.compile(f"{_ID.pattern}|{_SUBJECT.pattern}")
_WORD, _HUMP = re.compile(r"[^\W_]+|[#№]"), re.compile("(?<=[a-z])(?=[A-Z])")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9).decode("latin-1")
_DATED = re.compile(r"\b(date|datum|fecha|dob)\b|날짜|일자")


def words_of(name: str) -> str:
    """PassengerId and passenger_id both give 'passenger id'."""
    return " ".join(_WORD.findall(_HUMP.sub(" ", name).lower()))


def named_like(pattern: re.Pattern[str], names: Iterable[str]) -> list[str]:
    """In order, those whose words it matches whole. It must treat all digits alike."""
    known = tuple(names)
    groups = _by_words(known).items()
    return [
        known[at]
        for at in sorted(chain(*(own for words, own in groups if pattern.fullmatch(words))))
    ]


@lru_cache(4)
def _by_words(names: tuple[str, ...]) -> dict[str, list[int]]:
    """Thousands of names may differ only in their digits, and are then looked at once."""
    stems, found = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for at, name in enumerate(names):
        stems[name.translate(_ZEROS)].append(at)
    for stem, own in stems.items():
        found[words_of(stem)] += own
    return found


def distinct(values: Floats) -> Floats:
    """Sorted and without NaN. `np.unique` would import masked arrays."""
    ordered: Floats = np.sort(values[values == values])
    is_new: Mask = np.append(True, ordered[1:] != ordered[:-1])
    return ordered[is_new[: len(ordered)]]


def names_a_measurement(name: str) -> bool:
    return bool(_MEASURED.search(words_of(name)))


def _are_serial(values: Floats) -> Mask:
    """As a spreadsheet stores dates."""
    return (values > 10_000) & (values < 60_000)


def names_an_address(name: str) -> bool:
    return bool(_ADDRESS.fullmatch(words_of(name)))


def are_serial_days(name: str, values: Floats) -> bool:
    return bool(_DATED.search(words_of(name)) and _are_serial(values).all())


def _are_serial_months(values: Floats) -> bool:
    """Under any name, several numbers are not all the first or the last of a month by chance."""
    if len(values) < 4 or not _are_serial(values).all() or (values % 1).any():
        return False
    days = dates.days_of_numbers(values).astype(np.int64).astype("datetime64[D]")
    return any((own == own.astype("datetime64[M]")).all() for own in (days, days + 1))


def as_known(name: str, values: Floats, known: ValueType) -> Floats:
    """Numbers such as 20240131 or 45322 may be dates or prices."""
    if known is ValueType.NUMBER_OR_DATE and len(seen := distinct(values)):
        all_dates = dates.are_yyyymmdd(seen).all() or are_serial_days(name, seen)
        return dates.days_of_numbers(values) if all_dates else values
    if known.is_date:
        are_days = dates.are_yyyymmdd(values) | _are_serial(values)
        return dates.days_of_numbers(np.where(are_days, values, np.nan))
    return values


def of_numbers(name: str, first: bool, sample: Floats, everything: Callable[[], Floats]) -> Kind:
    """The sample settles most columns. All values are fetched only to confirm a suspicion."""
    seen = distinct(sample)
    if len(seen) < 2 and len(seen := distinct(everything())) < 2:
        return Kind.CONSTANT
    words = words_of(name)
    if are_serial_days(name, seen) or _are_serial_months(seen):
        return Kind.DATE
    if (seen != np.floor(seen)).any():
        return Kind.NUMBER
    if seen[0] > 1e7 and dates.are_yyyymmdd(seen).all():
        return Kind.DATE if dates.are_yyyymmdd(distinct(everything())).all() else Kind.NUMBER
    is_address = _ADDRESS.fullmatch(words) and seen[0] >= 500
    if (_ID.fullmatch(words) or is_address) and len(seen) > FEW_LEVELS:
        return Kind.IDENTIFIER
    if len(seen) > 0.9 * np.count_nonzero(sample == sample) and _numbers_the_rows(
        name, first, everything
    ):
        return Kind.IDENTIFIER
    return Kind.NUMBER


def are_surely_measured(names: Sequence[str], values: Floats, lows: Floats, highs: Floats) -> Mask:
    """Of (columns, rows) with their ends, those that `of_numbers` calls numbers, but for a few."""
    with np.errstate(invalid="ignore"):
        spans = highs - lows
    varied = (spans > 0) & (spans < np.inf) & ~(_are_serial(lows) & _are_serial(highs))
    surely: Mask = varied & ((lows != np.floor(lows)) | (highs != np.floor(highs)))
    if len(unsure := np.flatnonzero(varied & ~surely & (lows < 1e7))):
        own, spans = values[unsure], spans[unsure]
        most = np.minimum(FEW_LEVELS, 0.9 * (own == own).sum(axis=1))
        surely[unsure] = (spans + 1 <= most) | (own > np.floor(own)).any(axis=1)
        counts = unsure[~surely[unsure] & (spans != values.shape[1] - 1)].tolist()
        doubted = {"...1", *named_like(_NO_MEASURE, (names[at] for at in counts))}
        surely[counts] = [names[at] not in doubted for at in counts]
    return surely


def _numbers_the_rows(name: str, first: bool, everything: Callable[[], Floats]) -> bool:
    words, values = words_of(name), everything()
    # R calls the row names of a file that it wrote itself X, or ...1.
    if _UNNAMED.fullmatch(words) or _ID.fullmatch(words) or name == "...1":
        return True
    if _NUMBERING.fullmatch(words) or (_ADDRESS.fullmatch(words) and np.nanmin(values) > 1e6):
        filled = np.count_nonzero(values == values)
        return bool(len(distinct(values)) > 0.95 * filled and filled > 4)
    measured = names_a_measurement(name) and not (first and name == "X")
    if measured or len(values) < FEW_LEVELS or np.ptp(values) != len(values) - 1:
        return False
    if first:
        return len(distinct(values)) == len(values)
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def of_words(name: str, levels: int, filled: int) -> Kind:
    """Text is a category as long as its values recur enough to learn from."""
    if levels < 2:
        return Kind.CONSTANT
    rows_a_level = filled / levels
    named_so = _ID.fullmatch(words := words_of(name)) or _UNNAMED.fullmatch(words)
    too_thin = (
        (rows_a_level < 1.1 and (levels >= 10 or named_so))
        or (rows_a_level < 2 and levels > FEW_LEVELS)
        or (rows_a_level < 5 and levels > 100)
        or (rows_a_level < 20 and levels > FEW_LEVELS and named_so)
    )
    return Kind.IDENTIFIER if too_thin else Kind.CATEGORY


def words_are_strays(numbers: int, number_rows: int, words: int, word_rows: int) -> bool:
    """Whether a mix of distinct numbers and words is a column of numbers with a few mishaps."""
    share = word_rows / max(1, word_rows + number_rows)
    if numbers > 10:
        return share <= 0.1 or (words <= 5 and share < 0.7) or (words <= 20 and share < 0.3)
    return numbers > 0 and (share <= 0.05 or (word_rows <= 2 and share <= 0.25))
