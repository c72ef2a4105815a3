"""Training and test rows that stay in their parts."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from logit_engine.design.chunk import Chunk
from logit_engine.distributed.chunks import ClusterChunks
from logit_engine.distributed.passes import Passes
from logit_engine.distributed.schemas import (
    ShapedParts,
)
from logit_engine.distributed.summary import PartsSummary
from logit_engine.rows.source import Division
from logit_engine.rows.subset import Rows, Side, Split
from logit_engine.rows.usable import LostRows
from logit_engine.support.lazy import lazy
from logit_engine.support.notices import Notice
from logit_engine.table.parts.stacking import placed

Result = TypeVar("Result")


class SpreadDivision(Division):
    most_scores = 1_000_000

    def __init__(self, passes: Passes, shaped: ShapedParts) -> None:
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
        job, schema = self._passes.job, self._shaped.before
        found = dict(self.summary.notices)
        for name in job.reader.types:
            yield from schema.outline.notices(name)
            found |= self._shaped.kept.notices.get(name, {})
        yield from placed(found)
        if job.rule.share and job.split is None and not job.plan.study.group:
            yield Notice(
                "The test rows are drawn within each part, so they are not those of a fit in "
                "memory."
            )
