"""What there is to say about each row that is offered to a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from logit_engine.expressions.computed import Computed
from logit_engine.expressions.schema import Known
from logit_engine.expressions.tree import Type
from logit_engine.expressions.writing import written
from logit_engine.prepare.variables import (
    BLANK_LEVEL,
    OTHER_LEVEL,
    Bins,
    Category,
    Values,
    Variable,
    reads_numbers,
)
from logit_engine.scoring.csv_text import as_text
from logit_engine.scoring.predictor import Span
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.records import record
from logit_engine.table.buffers import Cells, strings, to_arrow, to_numpy, whole
from logit_engine.table.columns import MISSING, UNSEEN, Column
from logit_engine.table.names import tidy
from logit_engine.table.types.numerals import is_number

_FAR = 0.5  # of the training range, beyond either end
LARGEST = 1e100  # products of larger values overflow
_LONGEST_QUOTE = 40


class Reason(Enum):
    MISSING = auto()
    UNSEEN = auto()
    WORD = auto()
    HUGE = auto()
    COMBINATION = auto()
    FILLED = auto()
    WORD_FILLED = auto()
    FAR = auto()
    LUMPED = auto()
    UNSEEN_BINNED = auto()
    OWN_BIN = auto()
    GAP_BINNED = auto()
    WORD_BINNED = auto()
    SOURCE_WORD = auto()
    SOURCE_UNSEEN = auto()
    UNDEFINED = auto()
    COMBINATION_SCORED = auto()
    DISAGREEING = auto()

    @property
    def stops_scoring(self) -> bool:
        return self in (Reason.MISSING, Reason.UNSEEN, Reason.WORD, Reason.HUGE, Reason.COMBINATION)


_NOTES = {
    Reason.MISSING: "{column} is missing",
    Reason.UNSEEN: "{column} has the unseen level {detail}",
    Reason.WORD: "{column} is {detail}, not a number",
    Reason.HUGE: "{column} is too large to compute with",
    Reason.WORD_FILLED: "{column} is {detail}, not a number, so its median was used",
    Reason.FAR: "{column} is far outside the training range ({detail})",
    Reason.LUMPED: "{column} has the unseen level {detail}, which counts as (other)",
    Reason.UNSEEN_BINNED: "{column} has the unseen level {detail}, so it is in the average bin",
    Reason.GAP_BINNED: "{column} is missing, unlike in training, so it is in the average bin",
    Reason.WORD_BINNED: "{column} is {detail}, not a number, so it is binned as missing",
    Reason.SOURCE_WORD: "{column} is {detail}, which is read as missing",
    Reason.SOURCE_UNSEEN: "{column} has the unseen level {detail}",
    Reason.UNDEFINED: "{detail} has no finite value",
    Reason.COMBINATION: "training never saw {detail}",
    Reason.COMBINATION_SCORED: "training never saw {detail}",
    Reason.DISAGREEING: "{column}, left out as aliased, no longer follows from {detail}",
}


class Remark(NamedTuple):
    reason: Reason
    column: str
    detail: str = ""  # the cell, the training range, or what goes with the column

    @property
    def note(self) -> str:
        """Empty for a gap that is filled, since the model was trained to expect those."""
        return _NOTES.get(self.reason, "").format(column=self.column, detail=self.detail)


@record
class Remarked:
    """Rows with one remark each on one column."""

    remarks: list[Remark]
    rows: Ints
    which: Ints  # positions in `remarks`

    @property
    def _stops(self) -> Mask:
        return np.array([remark.reason.stops_scoring for remark in self.remarks], bool)[self.which]

    @property
    def stopped_rows(self) -> Ints:
        return self.rows[self._stops]

    def counts(self, scored: Mask) -> Counter[Remark]:
        """A remark that does not stop a row counts only where the row was scored."""
        counted = self.which[self._stops | scored[self.rows]]
        counts = Counter[Remark]()
        for remark, count in zip(self.remarks, np.bincount(counted).tolist(), strict=False):
            counts[remark] += count
        return counts


def remarks_on(
    variable: Variable, values: Values, cells: Cells, span: Span, blanks: Sequence[str]
) -> Iterator[Remarked]:
    """`values` are what the variable read in `cells`. `blanks` are the ways to write no value."""
    name = variable.name
    if isinstance(variable, Bins):
        gap = _gap_in(variable)
        yield _no_numbers(name, cells, values == MISSING, blanks, gap, Reason.WORD_BINNED)
        return
    if isinstance(variable, Category):
        if variable.missing_level < 0 or variable.levels[variable.missing_level] != BLANK_LEVEL:
            yield _alike(Remark(_gap_in(variable), name), values == MISSING)
        texts, rows, which = _distinct(cells, values == UNSEEN)
        unseen = _unseen_in(variable)
        yield Remarked([Remark(unseen, name, quoted(text)) for text in texts], rows, which)
        return
    gap, word = Reason.MISSING, Reason.WORD
    if variable.fill is not None:
        gap, word = Reason.FILLED, Reason.WORD_FILLED
    yield _no_numbers(name, cells, np.isnan(values), blanks, gap, word)
    margin = _FAR * (span.high - span.low)
    is_far = (values < span.low - margin) | (values > span.high + margin)
    if is_far.any():
        is_huge = is_far & (np.abs(values) > LARGEST)
        yield _alike(Remark(Reason.HUGE, name), is_huge)
        trained = f"{span.low:.10g} to {span.high:.10g}"
        yield _alike(Remark(Reason.FAR, name, trained), is_far & ~is_huge)


def _gap_in(category: Category) -> Reason:
    if category.binned:
        return Reason.GAP_BINNED if category.blank_level < 0 else Reason.OWN_BIN
    return Reason.MISSING if category.missing_level < 0 else Reason.FILLED


def _unseen_in(category: Category) -> Reason:
    if category.unseen_level < 0:
        return Reason.UNSEEN
    is_lumped = category.levels[category.unseen_level] == OTHER_LEVEL
    return Reason.LUMPED if is_lumped else Reason.UNSEEN_BINNED


def _no_numbers(
    name: str, cells: Cells, lacking: Mask, blanks: Sequence[str], gap: Reason, word: Reason
) -> Remarked:
    texts, rows, which = _distinct(cells, lacking)
    # A number is missing if --na says so, or if its row has too many fields.
    remarks = [
        Remark(gap, name)
        if text in (*blanks, "nan") or is_number(text)
        else Remark(word, name, quoted(text))
        for text in texts
    ]
    return Remarked(remarks, rows, which)


def remarks_on_derived(
    variable: Variable, values: Values, column: Computed, span: Span
) -> Iterator[Remarked]:
    if reads_numbers(variable):
        cells = to_arrow(column.numbers)
    else:
        codes, names = column.levels.codes, column.levels.names
        cells = pa.DictionaryArray.from_arrays(to_arrow(codes, codes >= 0), strings(names))
    yield from remarks_on(variable, values, cells, span, ())
    for each in column.undefined:
        yield _alike(Remark(Reason.UNDEFINED, variable.name, written(each.part)), each.rows)


def remarks_on_source(
    column: Column, known: Known, cells: Cells, blanks: Sequence[str]
) -> Iterator[Remarked]:
    """On a column that others are derived from. Whether a row is scored is up to those."""
    if known.type is not Type.TEXT:
        reason, odd = Reason.SOURCE_WORD, np.isnan(column.numbers)
    elif known.levels is not None:
        reason, odd = Reason.SOURCE_UNSEEN, column.levels.codes >= len(known.levels)
    else:
        return
    texts, rows, which = _distinct(cells, odd)
    is_blank = [
        text in (*blanks, "nan") or (known.type is Type.NUMBER and is_number(text))
        for text in texts
    ]
    told = ~np.array(is_blank, bool)[which]
    remarks = [Remark(reason, column.name, quoted(text)) for text in texts]
    yield Remarked(remarks, rows[told], which[told])


def in_rows(remark: Remark, rows: Ints) -> Remarked:
    return Remarked([remark], rows, np.zeros(len(rows), np.int32))


def _alike(remark: Remark, applies: Mask) -> Remarked:
    return in_rows(remark, np.flatnonzero(applies))


def _distinct(cells: Cells, wanted: Mask) -> tuple[list[str], Ints, Ints]:
    """The different texts in the wanted rows, those rows, and the text of each."""
    rows = np.flatnonzero(wanted)
    if not len(rows):
        return [], rows, rows
    encoded = as_text(whole(cells.filter(to_arrow(wanted)))).dictionary_encode()
    return list(map(tidy, encoded.dictionary.to_pylist())), rows, to_numpy(encoded.indices)


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= _LONGEST_QUOTE else f"'{text[:_LONGEST_QUOTE]}…'"


def notes_of(found: Sequence[Remarked], row_count: int) -> pa.Array:
    """Each row's remarks as one text. Rows share few combinations, and each is joined once."""
    notes, note_of = [""], np.zeros(row_count, np.int64)
    for remarked in found:
        own = [remark.note for remark in remarked.remarks]
        noted = np.array([bool(note) for note in own], bool)[remarked.which]
        if not len(rows := remarked.rows[noted]):
            continue
        pairs = to_arrow(note_of[rows] * len(own) + remarked.which[noted]).dictionary_encode()
        note_of[rows] = len(notes) + to_numpy(pairs.indices)
        for pair in pairs.dictionary.to_pylist():
            before, added = notes[pair // len(own)], own[pair % len(own)]
            notes.append(f"{before}; {added}" if before else added)
    # Two ways to write a gap give the same note, and pandas refuses a category that comes twice.
    distinct = strings(notes).dictionary_encode()
    return distinct.take(to_arrow(note_of))
