"""An analysis's parts, and the workers that work through them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING, TypeVar

from logit_engine.distributed.job import Job, PlacedPart
from logit_engine.distributed.part_reader import FilePart
from logit_engine.rows.subset import Split

if TYPE_CHECKING:
    from logit_engine.distributed.workers import Workers

Result = TypeVar("Result")


class Passes:
    def __init__(
        self, workers: "Workers", job: Job, parts: Sequence[FilePart], sizes: list[int]
    ) -> None:
        self.workers, self.job, self.shared_job = workers, job, workers.share(job)
        starts = accumulate(sizes, initial=0)
        self.parts = [
            PlacedPart(part, at, start, size)
            for at, (part, start, size) in enumerate(zip(parts, starts, sizes, strict=False))
            if size
        ]

    def over_tables(
        self, title: str, work: Callable[[Job, PlacedPart, Split], Result]
    ) -> Iterator[Result]:
        """Reads the source anew, unless a worker still holds the part."""
        return self.workers.run(title, partial(_on_table, work), self.parts, self.shared_job)

    def each(self, title: str, work: Callable[[Split], Result]) -> Iterator[Result]:
        return self.over_tables(title, partial(_on_rows, work))


def _on_rows(work: Callable[[Split], Result], job: Job, placed: PlacedPart, split: Split) -> Result:
    return work(split)


def _on_table(
    work: Callable[[Job, PlacedPart, Split], Result], placed: PlacedPart, job: Job
) -> Result:
    return work(job, placed, job.read_and_keep(placed))
