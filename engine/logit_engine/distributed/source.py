"""Rows that stay on a cluster's workers, which send back only summaries and sums."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from logit_engine.distributed.connection import check_address, connected
from logit_engine.distributed.division import SpreadDivision
from logit_engine.distributed.job import Job, shared_split
from logit_engine.distributed.part_reader import FilePart
from logit_engine.distributed.passes import Passes
from logit_engine.distributed.schemas import (
    PartsSchema,
    ShapedParts,
    TestParts,
    all_parts,
    changed_columns,
    reader_of,
)
from logit_engine.distributed.shaping import Kept, count_kept, stand_ins
from logit_engine.distributed.units import repeats_in_parts, units_of_parts
from logit_engine.expressions.schema import ColumnSchema, Schema
from logit_engine.rows.plan import Plan
from logit_engine.rows.second_source import reading_of_test_file
from logit_engine.rows.shaped import Shaped, Tallies
from logit_engine.rows.shaping import Shaping
from logit_engine.rows.signs import Repeats
from logit_engine.rows.source import Division, Source
from logit_engine.rows.split import SplitRule
from logit_engine.rows.units import Units
from logit_engine.spec.declared import Topic
from logit_engine.spec.fixes import leave_out
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Mask
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.wording import counted
from logit_engine.table.columns import Column, Table
from logit_engine.table.parts.census import MOST_DISTINCT, take_census
from logit_engine.table.parts.column_types import MeasuredType
from logit_engine.table.parts.files import files_of
from logit_engine.table.parts.listing import parts_of
from logit_engine.table.parts.settling import Outline
from logit_engine.table.parts.stacking import no_rows
from logit_engine.table.types.typed import type_grid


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
        return PartsSchema(**table, reading=reading, outline=outline, parts=sized)

    def test_schema(self, spec: Spec) -> Table:
        source, reading = str(spec.test), reading_of_test_file(self.data, spec)
        parts = parts_of(files_of(source), reading)
        grids = (part.read(reading) for part in parts)
        if (grid := next((grid for grid in grids if grid.row_count), None)) is None:
            raise no_rows(source)
        table = vars(replace(type_grid(grid), name=Path(source).name or source))
        return TestParts(**table, reading=reading, parts=[FilePart(part, None) for part in parts])

    def types(self, schema: Table) -> Schema:
        assert isinstance(schema, PartsSchema)
        return ColumnSchema(schema.columns, schema.outline.is_counted)

    def shaped(
        self, joined: Table, shaping: Shaping, test: Table | None, repeated: Mask | None
    ) -> Shaped:
        assert isinstance(joined, PartsSchema) and isinstance(test, TestParts | None)
        parts = all_parts(joined, test)
        if names := changed_columns(joined, shaping, bool(test)):
            each = partial(self.workers.run, "shaping")
            kept = count_kept(each, parts, reader_of(joined, test, shaping, names), names)
        else:
            kept = Kept(Tallies(joined.row_count), [own.row_count or 0 for own in parts])
        columns, settled = stand_ins(joined.columns, shaping, kept.seen)
        table = replace(joined, columns=columns, row_count=sum(kept.part_rows))
        return ShapedParts(
            table, shaping, kept.tallies, before=joined, test=test, kept=kept, settled=settled
        )

    def repeats(self, shaped: Shaped, column: Column, surely: bool) -> Repeats:
        assert isinstance(shaped, ShapedParts)
        return repeats_in_parts(self.workers.run, shaped, column, surely)

    def units(self, shaped: Shaped, plan: Plan) -> Units:
        assert isinstance(shaped, ShapedParts)
        return units_of_parts(self.workers.run, shaped, plan)

    def divided(self, shaped: Shaped, plan: Plan, rule: SplitRule, units: Units | None) -> Division:
        assert isinstance(shaped, ShapedParts)
        if plan.study.group and rule.stratify:
            self.require_rows(
                f"--stratify, for the groups of {plan.study.group},",
                "Leave it out: many groups split evenly by themselves.",
                Fix.without("stratify"),
            )
        types = {name: shaped.type_of(name) for name in plan.columns}
        categories = [role.name for role in plan.predictors if role.categorical]
        for name in categories if plan.study.trials else (plan.target, *categories):
            if isinstance(types[name], MeasuredType):
                raise Refusal(
                    f"{name} has over {MOST_DISTINCT:,} different values, too many for a "
                    "category. Leave it out with --drop, or name it in --numeric.",
                    leave_out([name]),
                    Fix("treat it as a number", {"numeric": (name,)}),
                )
        labels = set(plan.study.labels) - {role.name for role in plan.predictors}
        reader = replace(
            reader_of(shaped.before, shaped.test, shaped.shaping, plan.columns),
            settled={
                name: kind for name, kind in shaped.settled.items() if name in types.keys() - labels
            },
            labels=labels,
        )
        split = shared_split(shaped.table, plan, rule)
        job = Job(reader, plan, rule, types, split, self.workers.store_name, units)
        parts = all_parts(shaped.before, shaped.test)
        return SpreadDivision(Passes(self.workers, job, parts, shaped.kept.part_rows), shaped)
