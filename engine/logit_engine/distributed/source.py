"""Rows that stay on a cluster's workers, which send back only summaries and sums."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from logit_engine.design.chunk import Chunk
from logit_engine.distributed.chunks import ClusterChunks
from logit_engine.distributed.connection import check_address, connected
from logit_engine.distributed.job import Job, shared_split
from logit_engine.distributed.passes import Passes
from logit_engine.distributed.summary import PartsSummary
from logit_engine.rows.plan import Plan
from logit_engine.rows.shaped import Shaped, Tallies
from logit_engine.rows.shaping import Shaping
from logit_engine.rows.source import Division, Source
from logit_engine.rows.split import SplitRule
from logit_engine.rows.subset import Rows, Side, Split
from logit_engine.rows.usable import LostRows
from logit_engine.spec.options import Spec, Topic
from logit_engine.support.arrays import Mask
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.wording import counted
from logit_engine.table.columns import Table
from logit_engine.table.parts.census import MOST_DISTINCT, take_census
from logit_engine.table.parts.files import files_of
from logit_engine.table.parts.listing import parts_of
from logit_engine.table.parts.part import Part
from logit_engine.table.parts.settling import Outline
from logit_engine.table.parts.stacking import no_rows, placed

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class _Schema(Table):
    """With what it takes to read its rows."""

    reading: Spec
    outline: Outline
    parts: list[Part]
    part_rows: list[int]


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
        return _Schema(
            **table, reading=reading, outline=outline, parts=parts, part_rows=census.part_rows
        )

    def test_schema(self, spec: Spec) -> Table:
        raise Refusal("--test cannot run with --cluster yet.")

    def shaped(
        self, joined: Table, shaping: Shaping, test: Table | None, repeated: Mask | None
    ) -> Shaped:
        if shaping != Shaping():
            raise Refusal("Shaping cannot run with --cluster yet.")
        return Shaped(joined, shaping, Tallies(joined.row_count))

    def divided(self, shaped: Shaped, plan: Plan, rule: SplitRule) -> Division:
        schema = shaped.table
        assert isinstance(schema, _Schema)
        for name in (plan.target, *(role.name for role in plan.predictors if role.categorical)):
            if not schema.outline.is_counted(name):
                raise Refusal(
                    f"{name} has over {MOST_DISTINCT:,} different values, too many for a "
                    "category. Leave it out with --drop, or name it in --numeric.",
                    Fix(f"leave out {name}", {"drop": (name,)}),
                    Fix("treat it as a number", {"numeric": (name,)}),
                )
        types = {name: schema.outline.type_of(name) for name in plan.columns}
        split = shared_split(schema, plan, rule)
        job = Job(schema.reading, plan, rule, types, split, self.workers.store_name)
        return _SpreadDivision(Passes(self.workers, job, schema.parts, schema.part_rows), schema)


class _SpreadDivision(Division):
    most_scores = 1_000_000

    def __init__(self, passes: Passes, schema: _Schema) -> None:
        self._passes, self._schema = passes, schema

    @lazy
    def summary(self) -> PartsSummary:
        return PartsSummary(self._passes, self._schema)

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
        job = self._passes.job
        for name in job.types:
            yield from self._schema.outline.notices(name)
        yield from placed(self.summary.notices)
        if job.rule.share and job.split is None:
            yield Notice(
                "The test rows are drawn within each part, so they are not those of a fit in "
                "memory."
            )
