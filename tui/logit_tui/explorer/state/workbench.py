"""The current choices, their undo history, and the results that follow from them.

Drawing asks for results with `need`. What is not ready raises Waiting and is queued. A result is
filed with the options that it read, so one for other choices can never be handed out.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from logit_engine.analysis import Analysis
from logit_engine.rows.plan import with_exact_names
from logit_engine.spec.options import Spec
from logit_engine.spec.tracing import Trace
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import Progress
from logit_engine.table.columns import Table
from logit_tui.explorer.state.opening import Explored, warmed
from logit_tui.explorer.state.worker import Job, Worker

Result = TypeVar("Result")
_MOST_RESULTS = 150


class Waiting(Exception):
    """The result is on its way."""


class Workbench:
    def __init__(self, source: str, spec: Spec, notify: Callable[[], object]) -> None:
        self.source = source
        self.analysis: Analysis = Explored(source, spec)
        self.paused = False
        self.edited = False
        self._undo: list[Spec] = []
        self._redo: list[Spec] = []
        # Browsing has a thread of its own, so that it stays quick during a long fit.
        self._workers = {False: Worker(notify), True: Worker(notify)}
        self._jobs: dict[Hashable, tuple[Job, Trace]] = {}
        self._wanted: dict[bool, dict[Job, None]] = {False: {}, True: {}}
        self._tasks: dict[Job, Callable[[Any], object]] = {}

    @property
    def spec(self) -> Spec:
        return self.analysis.spec

    @property
    def table(self) -> Table:
        return self.need(_table, browsing=True)

    @property
    def exact_spec(self) -> Spec:
        """With columns under their own names, which is what edits work on."""
        try:
            return with_exact_names(self.spec, self.table)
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
        job, trace = self._jobs.pop(key) if key in self._jobs else self._job_for(work, details)
        # A job that outlived an edit may since have read what the edit changed.
        is_done = job.done
        if (job.cancelled and not is_done) or not trace.holds_for(self.spec):
            job.cancelled, is_done = True, False
            job, trace = self._job_for(work, details)
        self._jobs[key] = job, trace
        if is_done and job.error:
            raise job.error.with_traceback(job.trace)
        if is_done:
            return cast(Result, job.result)
        if self.paused and (not browsing or work is _table):
            raise Refusal("Stopped. Press ctrl+r to go on, or u to undo the last change.")
        self._wanted[browsing][job] = None
        raise Waiting

    def _job_for(
        self, work: Callable[..., object], details: tuple[Hashable, ...]
    ) -> tuple[Job, Trace]:
        trace = Trace(self.spec)
        return Job(trace.recording()(partial(work, self.analysis, *details))), trace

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
        """Called after drawing: sets the workers on what that drawing lacked."""
        self._workers[False].want([*self._tasks, *self._wanted[False]])
        self._workers[True].want(list(self._wanted[True]))
        self._wanted = {False: {}, True: {}}
        for key in list(self._jobs)[:-_MOST_RESULTS]:
            del self._jobs[key]

    @property
    def running(self) -> Job | None:
        jobs = (worker.running for worker in self._workers.values())
        return next((job for job in jobs if job and not job.cancelled), None)

    @property
    def progress(self) -> Progress | None:
        return job.progress if (job := self.running) else None

    @property
    def partial_result(self) -> object:
        """What the running training, search or extraction has so far, for the present choices."""
        job = self._workers[False].running
        live = job and not (job.cancelled or job.done or job in self._tasks)
        return job.progress.partial if job and live and job.progress else None

    @property
    def has_tasks(self) -> bool:
        return bool(self._tasks)

    @property
    def idle(self) -> bool:
        return not self._tasks and all(worker.idle for worker in self._workers.values())

    def pause(self) -> None:
        for job in (*(job for job, _ in self._jobs.values()), *self._tasks):
            job.cancelled = True
        self._tasks.clear()
        self.paused = True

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
        for key in [key for key, (_, trace) in self._jobs.items() if not trace.holds_for(spec)]:
            self._jobs.pop(key)[0].cancelled = True
        self.analysis = self.analysis.revise(spec)
        self.paused, self.edited = False, True


def _table(analysis: Analysis) -> Table:
    return analysis.table
