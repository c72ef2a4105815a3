"""The model matrix on a cluster. Workers encode their parts once, and send back only sums."""

import uuid
from collections.abc import Callable, Iterator
from dataclasses import field, replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from logit_engine.design.chunk import Chunk
from logit_engine.design.design import Sums, add_up
from logit_engine.distributed.job import Job, PlacedPart
from logit_engine.distributed.part_store import part_store_named
from logit_engine.distributed.passes import Passes
from logit_engine.rows.subset import Rows, Side
from logit_engine.support.records import record
from logit_engine.support.threads import one_of_many

Result = TypeVar("Result")
Change = Callable[[Chunk], Chunk]


@record
class _Encoding:
    side: Side
    encode: Callable[[Rows], list[Chunk]]
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def chunks(self, placed: PlacedPart, job: Job) -> list[Chunk]:
        encode = partial(self._encoded, placed, job)
        return part_store_named(job.store_name).fetch((self.key, placed.position), encode)

    def _encoded(self, placed: PlacedPart, job: Job) -> list[Chunk]:
        with one_of_many():
            chunks = self.encode(job.read(placed).side(self.side))
        return [replace(chunk, rows=chunk.rows + placed.first_row) for chunk in chunks]


@record
class ClusterChunks:
    passes: Passes
    shared_encoding: Any
    title: str
    changes: tuple[Change, ...] = ()

    @classmethod
    def of(
        cls, passes: Passes, side: Side, encode: Callable[[Rows], list[Chunk]]
    ) -> "ClusterChunks":
        encoding = passes.workers.share(_Encoding(side, encode))
        return cls(passes, encoding, "test rows" if side == "test" else "training rows")

    def __getstate__(self) -> None:
        """Work may refer to its Design for the layout. The way to the cluster stays here."""

    def each(self, work: Callable[[Chunk], Result]) -> list[Result]:
        return list(chain.from_iterable(self._run(list, work)))

    def total(self, work: Callable[[Chunk], Sums]) -> Sums:
        return add_up(filter(None, self._run(_added, work)))

    def changed(self, change: Change) -> "ClusterChunks":
        """The change is made anew in each pass, so it takes no room."""
        return replace(self, changes=(*self.changes, change))

    def _run(
        self, combine: Callable[..., Result], work: Callable[[Chunk], Any]
    ) -> Iterator[Result]:
        passes, task = self.passes, partial(_on_chunks, combine, work, self.changes)
        return passes.workers.run(
            self.title, task, passes.parts, passes.shared_job, self.shared_encoding
        )


def _on_chunks(
    combine: Callable[[Iterator[Any]], Result],
    work: Callable[[Chunk], Any],
    changes: tuple[Change, ...],
    placed: PlacedPart,
    job: Job,
    encoding: _Encoding,
) -> Result:
    chunks = iter(encoding.chunks(placed, job))
    for change in changes:
        chunks = map(change, chunks)
    return combine(map(work, chunks))


def _added(sums: Iterator[Sums]) -> Sums:
    """Nothing, for a part that has none of the rows."""
    first = next(sums, None)
    return () if first is None else add_up(chain([first], sums))
