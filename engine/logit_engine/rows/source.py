"""Where an analysis gets its rows: from memory here, or from a cluster."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Chunks, LocalChunks
from logit_engine.expressions.schema import ColumnSchema, Schema
from logit_engine.rows.dividing import usable_split
from logit_engine.rows.kept import KeptColumn, kept_rows
from logit_engine.rows.plan import Plan
from logit_engine.rows.second_file import stacked
from logit_engine.rows.second_source import about_test_rows, read_test_file, reading_of_test_file
from logit_engine.rows.shaped import Shaped, shaped, with_columns
from logit_engine.rows.shaping import Shaping
from logit_engine.rows.signs import Repeats
from logit_engine.rows.split import SplitRule
from logit_engine.rows.subset import Rows, Side, Split
from logit_engine.rows.summary import HeldSummary, RowSummary
from logit_engine.rows.units import UnitCensus, Units
from logit_engine.rows.usable import LostRows
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.records import record
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.read import TableSource, read_table

Result = TypeVar("Result")
Method = TypeVar("Method")

TEST_FRAME = "(data frame)"

_needs: list["RowsNeeded"] = []


class Division(ABC):
    """A source's usable rows, divided into training and test rows, wherever they are."""

    most_scores: float = math.inf  # with more rows, their scores come back in bins

    @property
    @abstractmethod
    def summary(self) -> RowSummary:
        """Of the training rows."""

    @property
    @abstractmethod
    def test_count(self) -> int: ...

    @property
    @abstractmethod
    def lost(self) -> LostRows: ...

    @property
    @abstractmethod
    def sample(self) -> Rows:
        """Training rows that are at hand, which need not be all of them."""

    @abstractmethod
    def each(self, title: str, work: Callable[[Split], Result]) -> Iterable[Result]:
        """One result for each part of the rows. `work` may have to be pickled."""

    @abstractmethod
    def chunks(self, side: Side, encode: Callable[[Rows], list[Chunk]]) -> Chunks:
        """Encoded where the rows are."""

    @abstractmethod
    def notices(self) -> Iterable[Notice]:
        """How the cells of the columns in use were read, and how the rows were divided."""


@record
class RowsNeeded:
    """Marks the method behind a choice that needs all rows in one process."""

    is_asked_for: Callable[[Spec], object]
    choice: str  # as it is typed, with options in braces
    remedy: str
    fix: Fix

    def __call__(self, method: Method) -> Method:
        _needs.append(self)
        return method


class Source(ABC):
    data: object  # a path, a frame or a Table
    has_all_rows: bool  # in its schema, and divided in one part
    has_changed = False  # on disk since it was read, as far as anyone has looked

    @abstractmethod
    def schema(self, spec: Spec) -> Table:
        """Its columns have the types, levels and range of all rows, but need not hold them."""

    @abstractmethod
    def test_schema(self, spec: Spec) -> Table:
        """The same for the file that `spec.test` names."""

    def joined(self, schema: Table, test: Table | None) -> Table:
        """With the test file's rows below the others, where the rows are at hand."""
        return schema

    def types(self, schema: Table) -> Schema:
        """What an expression can know of its columns."""
        return ColumnSchema(schema.columns)

    @abstractmethod
    def shaped(
        self, joined: Table, shaping: Shaping, test: Table | None, repeated: Mask | None
    ) -> Shaped:
        """`joined` has the markers of single columns already."""

    @abstractmethod
    def repeats(self, shaped: Shaped, column: Column, surely: bool) -> Repeats:
        """Of one of the shaped table's columns."""

    @abstractmethod
    def units(self, shaped: Shaped, plan: Plan) -> Units:
        """For a study that has any."""

    @abstractmethod
    def divided(
        self, shaped: Shaped, plan: Plan, rule: SplitRule, units: Units | None
    ) -> Division: ...

    def require_rows(self, work: str, remedy: str = "Leave out --cluster.", *fixes: Fix) -> None:
        if not self.has_all_rows:
            raise Refusal(f"{work} cannot run with --cluster. {remedy}", *fixes)

    def check(self, spec: Spec) -> None:
        """Refuses at once the choices that would ask for rows in vain later on."""
        for need in () if self.has_all_rows else _needs:
            if need.is_asked_for(spec):
                self.require_rows(need.choice.format_map(vars(spec)), need.remedy, need.fix)


@record(eq=False)
class InMemory(Source):
    data: "TableSource | Table"
    split: Split | None = None  # takes the place of the rule, as in a fold
    test_frame: "TableSource | None" = None  # stands in for the file TEST_FRAME
    read: Table | None = None  # `data`, if it has been read, by choices that will not change
    has_all_rows = True

    def schema(self, spec: Spec) -> Table:
        if isinstance(self.data, Table):
            return self.data
        return self.read or read_table(self.data, spec.about(Topic.READING))

    def test_schema(self, spec: Spec) -> Table:
        reading = reading_of_test_file(self.data, spec)
        if spec.test == TEST_FRAME and self.test_frame is not None:
            with about_test_rows():
                return replace(read_table(self.test_frame, reading), name="the test frame")
        return read_test_file(self.data, spec, reading)

    def joined(self, schema: Table, test: Table | None) -> Table:
        return stacked(schema, test) if test else schema

    def shaped(
        self, joined: Table, shaping: Shaping, test: Table | None, repeated: Mask | None
    ) -> Shaped:
        return shaped(joined, shaping, test.row_count if test else 0, repeated)

    def repeats(self, shaped: Shaped, column: Column, surely: bool) -> Repeats:
        if shaped.tallies.from_test_file and shaped.is_test is not None:
            column = KeptColumn(column, np.flatnonzero(~shaped.is_test))
        return Repeats.of(column, surely)

    def units(self, shaped: Shaped, plan: Plan) -> Units:
        return Units(plan.study, census_of(shaped, plan))

    def divided(self, shaped: Shaped, plan: Plan, rule: SplitRule, units: Units | None) -> Division:
        if self.split:
            return _HeldDivision(self.split, plan, shaped)
        split = usable_split(shaped.table, plan, units, rule, shaped.is_test)
        return _HeldDivision(split, plan, shaped)


def census_of(shaped: Shaped, plan: Plan) -> UnitCensus:
    """A filter leaves a survey's design whole."""
    whole = shaped.table
    if plan.study.is_survey and shaped.shaping.filters:
        whole = with_columns(shaped.before, shaped.shaping.derivations)
    return UnitCensus.of(whole, shaped.table, plan.study, plan.weights)


class _HeldDivision(Division):
    def __init__(self, split: Split, plan: Plan, shaped: Shaped) -> None:
        self._shaped = shaped
        self._split, self._plan, self._table = split, plan, split.train.table

    @lazy
    def summary(self) -> RowSummary:
        return HeldSummary(self._split.train, self._plan.target)

    @property
    def test_count(self) -> int:
        return len(self._split.test)

    @lazy
    def lost(self) -> LostRows:
        lost, is_test = LostRows.of(self._table, self._plan), self._shaped.is_test
        if is_test is None or not self._shaped.tallies.from_test_file:
            return lost
        tested = kept_rows(self._table, np.flatnonzero(is_test))
        return replace(lost, tested=LostRows.of(tested, self._plan))

    @property
    def sample(self) -> Rows:
        return self._split.train

    def each(self, title: str, work: Callable[[Split], Result]) -> list[Result]:
        return [work(self._split)]

    def chunks(self, side: Side, encode: Callable[[Rows], list[Chunk]]) -> Chunks:
        return LocalChunks(encode(self._split.side(side)))

    def notices(self) -> Iterator[Notice]:
        plan, columns = self._plan, self._table.columns
        yield from columns[plan.target].notices
        for role in plan.predictors:
            column = columns[role.name]
            is_forced = not role.categorical and column.kind is not Kind.NUMBER
            yield from column.number_notices(with_words=True) if is_forced else column.notices
        for name in filter(None, (plan.weights, plan.study.trials, plan.study.offset)):
            yield from columns[name].number_notices(with_words=True)
        for name in plan.study.labels:
            yield from columns[name].notices
        shaping = self._shaped.shaping
        told = set(plan.columns) - {step.name for step in shaping.derivations}
        for name in shaping.reads(plan.columns):
            if name not in told:
                yield from self._shaped.before.columns[name].notices
