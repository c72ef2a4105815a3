"""Writing files. A task keeps its choices and goes on, whatever is edited or opened meanwhile."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

from logit_engine.support.progress import step
from logit_tui.explorer.state.faults import explain
from logit_tui.explorer.state.lanes import Job, Lane


class Outcome(NamedTuple):
    sentences: Sequence[str]
    went_well: bool


class Tasks:
    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self._names: dict[Job, str] = {}

    def __bool__(self) -> bool:
        return bool(self._names)

    def start(self, name: str, write: Callable[[], Sequence[str]]) -> None:
        """`write` returns what to tell the user."""
        self._names[Job(step(f"Writing {name}", 0)(write))] = name
        self.lane.want(list(self._names))

    def stop(self) -> None:
        for job in self._names:
            job.cancelled = True

    def outcomes(self) -> Iterator[Outcome]:
        """Of those that have ended since the last call."""
        for job, name in list(self._names.items()):
            if self.lane.holds(job):
                continue
            del self._names[job]
            if job.done and not job.error:
                yield Outcome(cast(Sequence[str], job.result), True)
            else:
                why = explain(job.error) if job.error else "You stopped it."
                yield Outcome([f"{name} was not written. {why}"], False)
