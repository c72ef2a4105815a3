"""The current choices, their undo history, and the results that follow from them.

Drawing asks for results with `need`. What is not ready raises Waiting and is queued. A result is
filed with the options that it read, so one for other choices can never be handed out.
"""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

from logit_engine.analysis import Analysis
from logit_engine.spec.options import Spec
from logit_engine.spec.tracing import Trace
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import Progress
from logit_engine.table.columns import Table
from logit_tui.explorer.state.faults import explain
from logit_tui.explorer.state.journal import Journal
from logit_tui.explorer.state.lanes import InThread, Job, Lane
from logit_tui.explorer.state.opening import Explored, warmed

Result = TypeVar("Result")
_MOST_RESULTS = 150
# A result that comes this soon after a key replaces the last one without a blank in between.
_GRACE_SECONDS = 0.1


class Waiting(Exception):
    """The result is on its way."""


@dataclass
class _Kept:
    job: Job
    trace: Trace
    holds_for: Spec | None = None  # the choices for which the finished job was last checked


class Workbench:
    def __init__(
        self,
        source: str,
        spec: Spec,
        in_thread: InThread,
        notify: Callable[[], object],
        ascii_only: bool = False,
    ) -> None:
        self.source, self.ascii_only = source, ascii_only
        self.journal = Journal(source)
        self.message: tuple[str, str] | None = None  # with its tone; it lasts until the next key
        self._grace_ends = 0.0
        self.analysis: Analysis = Explored(source, spec)
        self.paused = False
        self.edited = False
        self._undo: list[Spec] = []
        self._redo: list[Spec] = []
        # Browsing has a thread of its own, so that it stays quick during a long fit.
        self._lanes = {browsing: Lane(in_thread, notify) for browsing in (False, True)}
        self._jobs: dict[Hashable, _Kept] = {}
        self._wanted: dict[bool, dict[Job, None]] = {False: {}, True: {}}
        self._swept_for, self._lacks_results = spec, True
        self._tasks: dict[Job, Callable[[Any], object]] = {}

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

    @property
    def exact_spec(self) -> Spec:
        """With columns under their own names, which is what edits work on."""
        try:
            _ = self.table
            return self.analysis.choices
        except Refusal:
            return self.spec

    def fitted(self) -> Analysis:
        """The analysis, once its fit and scores can be read without any work."""
        self.need(warmed)
        return self.analysis

    @property
    def refusal(self) -> Refusal | None:
        """Why there is no model, once that is known."""
        with suppress(Exception):  # it is on its way, or the status line reports a fault
            try:
                self.fitted()
            except Refusal as refusal:
                return refusal
        return None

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
            raise job.error.with_traceback(job.trace)
        if is_done:
            return cast(Result, job.result)
        if self.paused and (not browsing or work is _table):
            raise Refusal("Stopped. Press ctrl+r to go on, or u to undo the last change.")
        self._wanted[browsing][job] = None
        raise Waiting

    def _job_for(self, work: Callable[..., object], details: tuple[Hashable, ...]) -> _Kept:
        trace = Trace(self.spec)
        return _Kept(Job(trace.recording()(partial(work, self.analysis, *details))), trace)

    def start(self, work: Callable[[Analysis], Result], then: Callable[[Result], object]) -> None:
        """A task, such as writing a file. It keeps the present choices whatever changes later."""
        self._tasks[Job(partial(work, self.analysis))] = then

    def finished_tasks(self) -> list[Callable[[], object]]:
        """What is to follow each. It raises the task's error, if there was one."""

        def follow(job: Job, then: Callable[[Any], object]) -> object:
            if job.error:
                raise job.error
            return then(job.result)

        return [partial(follow, job, self._tasks.pop(job)) for job in list(self._tasks) if job.done]

    def dispatch(self) -> None:
        """Called after drawing: sets the lanes on what that drawing lacked."""
        self._lacks_results = any(self._wanted.values())
        self._lanes[False].want([*self._tasks, *self._wanted[False]])
        self._lanes[True].want(list(self._wanted[True]))
        self._wanted = {False: {}, True: {}}
        if self._swept_for is not self.spec:  # once for all the steps of a held key
            self._swept_for, jobs = self.spec, self._jobs.items()
            self._jobs = {key: kept for key, kept in jobs if kept.trace.holds_for(self.spec)}
        for key in list(self._jobs)[:-_MOST_RESULTS]:
            del self._jobs[key]

    @property
    def running(self) -> Job | None:
        jobs = (lane.running for lane in self._lanes.values())
        return next((job for job in jobs if job and not job.cancelled), None)

    @property
    def progress(self) -> Progress | None:
        return job.progress if (job := self.running) else None

    @property
    def partial_result(self) -> object:
        """What the running training, search or extraction has so far, for the present choices."""
        job = self._lanes[False].running
        live = job and not (job.cancelled or job.done or job in self._tasks)
        return job.progress.partial if job and live and job.progress else None

    @property
    def has_tasks(self) -> bool:
        return bool(self._tasks)

    @property
    def idle(self) -> bool:
        busy = self._tasks or self._lacks_results
        return not busy and all(lane.idle for lane in self._lanes.values())

    def pause(self) -> None:
        for job in (*(kept.job for kept in self._jobs.values()), *self._tasks):
            job.cancelled = True
        self._tasks.clear()
        self.paused = True

    def close(self) -> None:
        self.pause()
        self.remember()
        self.journal.flush()

    def remember(self) -> None:
        """Merely opening a file leaves the record of earlier work on it alone."""
        if self.source and self.edited:
            self.journal.keep(self.spec)
        if self.journal.failure and not self.message:
            self.say(self.journal.failure, "warn")
            self.journal.failure = ""

    @property
    def can_resume(self) -> bool:
        """Whether to offer it unasked."""
        return not self.edited and self.journal.earlier_spec not in (None, self.spec)

    def say(self, text: str, tone: str = "accent") -> None:
        self.message = text, tone

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Any error within becomes the message."""
        try:
            yield
        except Waiting:
            raise
        except Exception as error:
            self.say(explain(error), "warn")

    def key_pressed(self) -> None:
        self.message, self._grace_ends = None, time.monotonic() + _GRACE_SECONDS

    def end_grace(self) -> None:
        self._grace_ends = 0

    @property
    def grace(self) -> float:
        """Seconds for which what is on the screen may stay, while its successor is on its way."""
        return max(self._grace_ends - time.monotonic(), 0)

    def edit(self, spec: Spec, merge: bool = False) -> None:
        """With `merge`, the edit and the one before it are undone as one."""
        if spec != self.spec:
            if not (merge and self._undo):
                self._undo.append(self.spec)
            self._redo.clear()
            self._become(spec)

    def undo(self) -> bool:
        return self._travel(self._undo, self._redo)

    def redo(self) -> bool:
        return self._travel(self._redo, self._undo)

    def _travel(self, origin: list[Spec], destination: list[Spec]) -> bool:
        if not origin:
            return False
        destination.append(self.spec)
        self._become(origin.pop())
        return True

    def _become(self, spec: Spec) -> None:
        for job, trace in ((kept.job, kept.trace) for kept in self._jobs.values()):
            job.cancelled |= not (job.done or trace.holds_for(spec))
        self.analysis = self.analysis.revise(spec)
        self.paused, self.edited = False, True


def _table(analysis: Analysis) -> Table:
    return analysis.table
