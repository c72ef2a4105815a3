"""Rows that stay on a cluster's workers, which send back only summaries and sums."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from logit_engine.design.chunk import Chunk
from logit_engine.distributed.chunks import ClusterChunks
from logit_engine.distributed.connection import check_address, connected
from logit_engine.distributed.job import Job, shared_split
from logit_engine.distributed.part_reader import FilePart, PartReader
from logit_engine.distributed.passes import Passes
from logit_engine.distributed.shaping import Kept, count_kept, stand_ins
from logit_engine.distributed.summary import PartsSummary
from logit_engine.expressions.schema import ColumnSchema, Schema
from logit_engine.expressions.tree import columns_in
from logit_engine.rows.plan import Plan
from logit_engine.rows.shaped import Shaped, Tallies
from logit_engine.rows.shaping import Shaping
from logit_engine.rows.source import Division, Source, reading_of_test_file
from logit_engine.rows.split import SplitRule
from logit_engine.rows.subset import Rows, Side, Split
from logit_engine.rows.usable import LostRows
from logit_engine.spec.options import Spec, Topic
from logit_engine.support.arrays import Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.wording import counted
from logit_engine.support.writing import expanded
from logit_engine.table.columns import Kind, Table
from logit_engine.table.parts.census import MOST_DISTINCT, take_census
from logit_engine.table.parts.column_types import ColumnType, CountedType, MeasuredType
from logit_engine.table.parts.files import files_of
from logit_engine.table.parts.listing import parts_of
from logit_engine.table.parts.part import row_count
from logit_engine.table.parts.settling import Outline
from logit_engine.table.parts.stacking import no_rows, placed
from logit_engine.table.reading import Reading
from logit_engine.table.types.typed import type_grid

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class _Schema(Table):
    """With what it takes to read its rows."""

    reading: Spec
    outline: Outline
    parts: list[FilePart]


@dataclass(frozen=True, kw_only=True)
class _TestSchema(Table):
    """That of its first part. Each part is typed by itself, and then read as the training rows."""

    reading: Spec
    parts: list[FilePart]


@dataclass(frozen=True, kw_only=True)
class _Shaped(Shaped):
    parts: list[FilePart]
    kept: Kept
    reader: Callable[[Sequence[str]], PartReader]  # of these columns
    settled: dict[str, CountedType]


class OnCluster(Source):
    data: str
    has_all_rows = False

    def __init__(self, data: str, address: str) -> None:
        check_address(address)
        self.data, self._address, self._files = data, address, files_of(data)

    @contextmanager
    def connected(self) -> Iterator[None]:
        with connected(self._address) as self.workers:
            yield

    def schema(self, spec: Spec) -> Table:
        reading = spec.about(Topic.READING)
        parts = parts_of(self._files, reading)
        census = take_census(partial(self.workers.run, "settling types"), parts, reading, spec.seed)
        if census is None:
            raise no_rows(self.data)
        name, files = Path(self.data).name or self.data, [part.file.name for part in parts]
        outline = Outline(name, census, files)
        read_as = f"{outline.table.read_as} · {counted(len(parts), 'part')}"
        table = vars(replace(outline.table, read_as=read_as))
        sized = list(map(FilePart, parts, census.part_rows))
        return _Schema(**table, reading=reading, outline=outline, parts=sized)

    def test_schema(self, spec: Spec) -> Table:
        source, reading = str(expanded(str(spec.test))), reading_of_test_file(self.data, spec)
        parts = parts_of(files_of(source), reading)
        if (grid := next(filter(row_count, (part.read(reading) for part in parts)), None)) is None:
            raise no_rows(source)
        table = vars(replace(type_grid(grid), name=Path(source).name or source))
        return _TestSchema(**table, reading=reading, parts=[FilePart(part, None) for part in parts])

    def types(self, schema: Table) -> Schema:
        assert isinstance(schema, _Schema)
        return ColumnSchema(schema.columns, schema.outline.is_counted)

    def shaped(
        self, joined: Table, shaping: Shaping, test: Table | None, repeated: Mask | None
    ) -> Shaped:
        assert isinstance(joined, _Schema) and isinstance(test, _TestSchema | None)
        outline, parts = joined.outline, joined.parts + (test.parts if test else [])
        types = ColumnSchema(outline.table.columns, outline.is_counted)

        def reader(names: Sequence[str]) -> PartReader:
            own, read = shaping.leading_to(names), shaping.reads(names)
            named = (
                read if test else columns_in(*own.tests, *(s.expression for s in own.derivations))
            )
            return PartReader(
                joined.reading,
                {name: outline.type_of(name) for name in read or list(joined.columns)[:1]},
                own,
                {name: types[name] for name in named if name in read},
                test.reading if test else joined.reading,
            )

        if names := _changed_columns(joined, shaping, bool(test)):
            each = partial(self.workers.run, "shaping")
            kept = count_kept(each, parts, reader(names), names)
        else:
            kept = Kept(Tallies(joined.row_count), [own.row_count or 0 for own in parts])
        columns, settled = stand_ins(joined.columns, shaping, kept.seen)
        table = replace(joined, columns=columns, row_count=sum(kept.part_rows))
        return _Shaped(
            table,
            joined,
            shaping,
            kept.tallies,
            parts=parts,
            kept=kept,
            reader=reader,
            settled=settled,
        )

    def divided(self, shaped: Shaped, plan: Plan, rule: SplitRule) -> Division:
        assert isinstance(shaped, _Shaped)
        reader = shaped.reader(plan.columns)
        settled = {name: kind for name, kind in shaped.settled.items() if name in plan.columns}
        types: dict[str, ColumnType] = {}
        for name in plan.columns:
            measured = MeasuredType(name, Kind.NUMBER, pa.float64(), Reading())
            is_changed = name in shaped.kept.seen
            types[name] = settled.get(name, measured) if is_changed else reader.types[name]
        for name in (plan.target, *(role.name for role in plan.predictors if role.categorical)):
            if isinstance(types[name], MeasuredType):
                raise Refusal(
                    f"{name} has over {MOST_DISTINCT:,} different values, too many for a "
                    "category. Leave it out with --drop, or name it in --numeric.",
                    Fix(f"leave out {name}", {"drop": (name,)}),
                    Fix("treat it as a number", {"numeric": (name,)}),
                )
        split = shared_split(shaped.table, plan, rule)
        job = Job(
            replace(reader, settled=settled), plan, rule, types, split, self.workers.store_name
        )
        return _SpreadDivision(
            Passes(self.workers, job, shaped.parts, shaped.kept.part_rows), shaped
        )


def _changed_columns(schema: _Schema, shaping: Shaping, has_test_file: bool) -> list[str]:
    """Those whose levels and range are no longer known. Varied dates and identifiers have no use."""
    names = [*dict(shaping.markers), *(step.name for step in shaping.derivations)]
    names += columns_in(*shaping.tests)
    if shaping.filters or has_test_file:
        own = schema.columns.items()
        names += (n for n, c in own if c.kind is Kind.NUMBER or schema.outline.is_counted(n))
    return list(dict.fromkeys(names or list(schema.columns)[: len(shaping.tests) + has_test_file]))


class _SpreadDivision(Division):
    most_scores = 1_000_000

    def __init__(self, passes: Passes, shaped: _Shaped) -> None:
        self._passes, self._shaped = passes, shaped

    @lazy
    def summary(self) -> PartsSummary:
        return PartsSummary(self._passes, self._shaped.table)

    @property
    def test_count(self) -> int:
        return self.summary.test_count

    @property
    def lost(self) -> LostRows:
        return self.summary.lost

    @property
    def sample(self) -> Rows:
        return self.summary.sample

    def each(self, title: str, work: Callable[[Split], Result]) -> Iterator[Result]:
        return self._passes.each(title, work)

    def chunks(self, side: Side, encode: Callable[[Rows], list[Chunk]]) -> ClusterChunks:
        return ClusterChunks.of(self._passes, side, encode)

    def notices(self) -> Iterator[Notice]:
        job, schema = self._passes.job, self._shaped.table
        assert isinstance(schema, _Schema)
        found = dict(self.summary.notices)
        for name in job.reader.types:
            yield from schema.outline.notices(name)
            found |= self._shaped.kept.notices.get(name, {})
        yield from placed(found)
        if job.rule.share and job.split is None:
            yield Notice(
                "The test rows are drawn within each part, so they are not those of a fit in "
                "memory."
            )
