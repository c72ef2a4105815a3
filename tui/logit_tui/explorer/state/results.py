"""The results that follow from the current choices, worked out in the background.

Drawing asks for results with `need`. What is not ready raises Waiting and is queued. A result is
filed with the options that it read, so one for other choices can never be handed out.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import TypeVar, cast

from logit_engine.analysis import Analysis
from logit_engine.spec.options import Spec
from logit_engine.spec.tracing import Trace
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import Progress
from logit_engine.table.columns import Table
from logit_tui.explorer.state.lanes import Job, Lane

Result = TypeVar("Result")
_MOST_RESULTS = 150


class Waiting(Exception):
    """The result is on its way."""


class Insisting(Waiting):
    """The keys behind this one must wait too, since they would mean something else without it."""


@dataclass
class _Kept:
    job: Job
    trace: Trace
    holds_for: Spec | None = None  # the choices for which the finished job was last checked


class Results:
    def __init__(self, analysis: Analysis, new_lane: Callable[[], Lane]) -> None:
        self.analysis, self.paused = analysis, False
        # Browsing has a thread of its own, so that it stays quick during a long fit.
        self._lanes = self._fitting, self._browsing = new_lane(), new_lane()
        self._jobs: dict[Hashable, _Kept] = {}
        self._wanted: dict[Lane, dict[Job, None]] = {lane: {} for lane in self._lanes}
        self._swept_for, self._lacks_results = analysis.spec, True

    @property
    def spec(self) -> Spec:
        return self.analysis.spec

    @property
    def table(self) -> Table:
        return self.need(_table, browsing=True)

    @property
    def is_reading(self) -> bool:
        """Whether the table is still on its way."""
        known = self._jobs.get((_table, ()))
        return not (known and known.job.done and known.trace.holds_for(self.spec))

    def need(
        self, work: Callable[..., Result], *details: Hashable, browsing: bool = False
    ) -> Result:
        """`work(analysis, *details)`, which is kept while the options that it read stay."""
        key = work, details
        kept = self._jobs.pop(key, None) or self._job_for(work, details)
        is_done = kept.job.done
        if kept.holds_for is not self.spec:
            # A job that outlived an edit may since have read what the edit changed.
            if (kept.job.cancelled and not is_done) or not kept.trace.holds_for(self.spec):
                kept.job.cancelled, is_done = True, False
                kept = self._job_for(work, details)
            kept.holds_for = self.spec if is_done else None
        self._jobs[key], job = kept, kept.job
        if is_done and job.error:
            raise job.error.with_traceback(job.traceback)
        if is_done:
            return cast(Result, job.result)
        if self.paused and (not browsing or work is _table):
            raise Refusal("Stopped. Press ctrl+r to go on, or u to undo the last change.")
        self._wanted[self._browsing if browsing else self._fitting][job] = None
        raise Waiting

    def _job_for(self, work: Callable[..., object], details: tuple[Hashable, ...]) -> _Kept:
        trace = Trace(self.spec)
        return _Kept(Job(trace.recording()(partial(work, self.analysis, *details))), trace)

    def dispatch(self) -> None:
        """Called after drawing: sets the lanes on what that drawing lacked."""
        self._lacks_results = any(self._wanted.values())
        for lane, jobs in self._wanted.items():
            lane.want(list(jobs))
            jobs.clear()
        if self._swept_for is not self.spec:  # once for all the steps of a held key
            self._swept_for, known = self.spec, self._jobs.items()
            self._jobs = {key: kept for key, kept in known if kept.trace.holds_for(self.spec)}
        for key in list(self._jobs)[:-_MOST_RESULTS]:
            del self._jobs[key]

    @property
    def running(self) -> Job | None:
        """One that reports comes first: a silent one may only be waiting for its result."""
        jobs = (job for lane in self._lanes if (job := lane.running) and not job.cancelled)
        return min(jobs, key=lambda job: job.progress is None, default=None)

    @property
    def progress(self) -> Progress | None:
        return job.progress if (job := self.running) else None

    @property
    def partial_result(self) -> object:
        """What the running training, search or extraction has so far, for the present choices."""
        job = self._fitting.running
        live = job and not (job.cancelled or job.done)
        return job.progress.partial if job and live and job.progress else None

    @property
    def idle(self) -> bool:
        return not self._lacks_results and all(lane.idle for lane in self._lanes)

    def pause(self) -> None:
        for kept in self._jobs.values():
            kept.job.cancelled = True
        self.paused = True

    def start_over(self, analysis: Analysis) -> None:
        self.pause()
        self.analysis, self._jobs, self.paused = analysis, {}, False

    def _become(self, spec: Spec) -> None:
        for kept in self._jobs.values():
            kept.job.cancelled |= not (kept.job.done or kept.trace.holds_for(spec))
        self.analysis = self.analysis.revise(spec)
        self.paused = False


def _table(analysis: Analysis) -> Table:
    return analysis.table
