"""One more pass where the table is shaped: which rows are kept, and what their columns hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from logit_engine.distributed.part_reader import FilePart, PartReader
from logit_engine.expressions.computed import ComputedNumbers
from logit_engine.expressions.tree import Field, Type
from logit_engine.rows.shaped import Tallies
from logit_engine.rows.shaping import Shaping
from logit_engine.support.arrays import Floats
from logit_engine.support.notices import Notice
from logit_engine.support.records import record
from logit_engine.table.columns import MISSING, Column, Kind, Levels
from logit_engine.table.parts.census import MOST_DISTINCT, SAMPLE_ROWS
from logit_engine.table.parts.column_types import CountedType
from logit_engine.table.parts.settling import STAND_IN_ROWS
from logit_engine.table.types import kinds
from logit_engine.table.types.spellings import in_level_order


@dataclass
class Seen:
    """A column's values in the rows that are kept."""

    counts: Counter[str] | None  # by level, "" for missing; None if they are too varied to count
    numbers: dict[str, float]  # of each level
    sample: list[Floats]

    @classmethod
    def of(cls, column: Column, share: float) -> "Seen":
        numbers = column.numbers
        sample = [numbers[:: max(int(1 / share), 1)].copy()]
        if len(kinds.distinct(numbers[: 2 * MOST_DISTINCT])) > MOST_DISTINCT:
            return cls(None, {}, sample)
        codes, names = column.levels.codes + 1, ("", *column.levels.names)
        counts, values = np.bincount(codes, minlength=len(names)), np.empty(len(names))
        if len(occurring := np.flatnonzero(counts).tolist()) > MOST_DISTINCT:
            return cls(None, {}, sample)
        values[codes] = numbers
        own = Counter({names[at]: int(counts[at]) for at in occurring})
        return cls(own, {names[at]: float(values[at]) for at in occurring}, sample)

    def add(self, other: "Seen") -> None:
        self.sample += other.sample
        self.numbers |= other.numbers
        both = None if self.counts is None or other.counts is None else self.counts + other.counts
        self.counts = both if both is not None and len(both) <= MOST_DISTINCT else None
        if self.counts is None:
            self.numbers = {}


@dataclass
class Kept:
    tallies: Tallies = field(default_factory=Tallies)
    part_rows: list[int] = field(default_factory=list)
    seen: dict[str, Seen] = field(default_factory=dict)
    notices: dict[str, dict[Notice, list[str]]] = field(default_factory=dict)  # by column

    def add(self, other: "Kept") -> None:
        self.tallies = self.tallies.plus(other.tallies)
        self.part_rows += other.part_rows
        for name, seen in other.seen.items():
            if self.seen.setdefault(name, seen) is not seen:
                self.seen[name].add(seen)
        for name, notices in other.notices.items():
            for notice, files in notices.items():
                self.notices.setdefault(name, defaultdict(list))[notice] += files


def count_kept(
    each: Callable[..., Iterable[Kept]],
    parts: Sequence[FilePart],
    reader: PartReader,
    names: list[str],
) -> Kept:
    share = SAMPLE_ROWS / max(sum(own.part.about_rows for own in parts), 1)
    total = Kept()
    for part in each(partial(_kept_of, reader, names, share), parts):
        total.add(part)
    return total


def _kept_of(reader: PartReader, names: list[str], share: float, own: FilePart) -> Kept:
    if own.row_count == 0 or not (table := reader.columns(own)).row_count:
        return Kept(part_rows=[0])
    shaped = reader.shaped(own, table)
    count, columns = shaped.table.row_count, shaped.table.columns
    return Kept(
        shaped.tallies,
        [count],
        {name: Seen.of(columns[name], share) for name in names if count},
        {n: {each: [table.name] for each in c.notices} for n, c in table.columns.items()},
    )


def stand_ins(
    before: dict[str, Column], shaping: Shaping, seen: dict[str, Seen]
) -> tuple[dict[str, Column], dict[str, CountedType]]:
    """The shaped table's columns, and the types of those that were seen and could be counted."""
    columns, types = dict(before), dict[str, CountedType]()
    likes = {name: _Like.of(column) for name, column in before.items() if name in seen}
    for step in shaping.derivations:
        if isinstance(step.expression, Field) and step.expression.name in likes:
            likes[step.name] = likes[step.expression.name]
        else:
            levels = step.known.levels or ()
            likes[step.name] = _Like(_KINDS[step.known.type], levels, levels * step.known.ordered)
    for name, like in likes.items():
        if name not in seen:
            continue
        if (counts := seen[name].counts) is None:
            columns[name] = ComputedNumbers(name, np.concatenate(seen[name].sample))
            columns[name].kind = Kind.IDENTIFIER if like.kind is Kind.CATEGORY else like.kind
            continue
        types[name] = kind = like.counted(name, counts, seen[name].numbers)
        sizes = np.array([counts[level] for level in (*kind.levels.names, "")])
        repeats = np.ceil(sizes * min(STAND_IN_ROWS / sizes.sum(), 1)).astype(np.int64)
        columns[name] = kind.held(np.repeat(kind.levels.codes, repeats))
        columns[name].order, columns[name].declared = like.order, like.declared
    return columns, types


_KINDS = {Type.NUMBER: Kind.NUMBER, Type.DATE: Kind.DATE, Type.TEXT: Kind.CATEGORY}


@record
class _Like:
    """What a column is, whichever of its rows are kept."""

    kind: Kind
    levels: tuple[str, ...]
    order: tuple[str, ...]
    declared: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: Column) -> "_Like":
        levels = column.levels.names if column.kind is Kind.CATEGORY else ()
        return cls(column.kind, levels, column.order, column.declared)

    def counted(self, name: str, counts: Counter[str], numbers: dict[str, float]) -> CountedType:
        """Its entries are the levels' codes, of which the last is MISSING."""
        others = counts.keys() - {"", *self.levels}
        names = (*(level for level in self.levels if level in counts), *in_level_order(others))
        codes = np.array([*range(len(names)), MISSING], np.int32)
        values = np.array([*(numbers[level] for level in names), np.nan])
        kind = self.kind if len(names) > 1 else Kind.CONSTANT
        return CountedType(name, kind, pa.nulls(0), values, Levels(codes, names), codes < 0)
