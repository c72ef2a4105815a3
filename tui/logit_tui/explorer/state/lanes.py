"""A line of background jobs, which does what is wanted most and drops what no longer is."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import TracebackType

from logit_engine.support.progress import Cancelled, Progress, watching

InThread = Callable[[Callable[[], None]], object]
_SECONDS_BETWEEN_NEWS = 0.1


@dataclass(eq=False)
class Job:
    work: Callable[[], object]
    cancelled: bool = False
    started: float = 0
    progress: Progress | None = None
    result: object = None
    error: Exception | None = None
    traceback: TracebackType | None = None
    done: bool = False


class Lane:
    def __init__(self, in_thread: InThread, notify: Callable[[], object]) -> None:
        """`notify` is called from the thread when there is something new to show."""
        self._in_thread, self._notify = in_thread, notify
        self._queue: list[Job] = []
        self._lock = threading.Lock()
        self._notified = 0.0
        self.running: Job | None = None
        self._serving = False

    @property
    def idle(self) -> bool:
        with self._lock:
            return self.running is None and not self._queue

    def holds(self, job: Job) -> bool:
        with self._lock:
            return job is self.running or job in self._queue

    def want(self, jobs: list[Job]) -> None:
        """Replaces the queue. A running job that is not in it gives way to any that is."""
        with self._lock:
            self._queue = [job for job in jobs if not job.done and job is not self.running]
            if self.running and self._queue and self.running not in jobs:
                self.running.cancelled = True
            if self._queue and not self._serving:
                self._serving = True
                self._in_thread(self._serve)

    def _serve(self) -> None:
        while job := self._next():
            try:
                with watching(self._watch):
                    job.result = job.work()
                job.done = True
            except Cancelled:
                pass
            except Exception as error:
                job.error, job.traceback, job.done = error, error.__traceback__, True

    def _next(self) -> Job | None:
        with self._lock:
            self._queue = [job for job in self._queue if not job.cancelled]
            has_ended = self.running or not self._queue
            job = self.running = self._queue.pop(0) if self._queue else None
            if job is None:
                self._serving = False
            else:
                job.started = time.monotonic()
            if has_ended:
                self._notify()
            return job

    def _watch(self, progress: Progress) -> None:
        job = self.running
        assert job is not None
        if job.cancelled:
            raise Cancelled
        job.progress = progress
        if (now := time.monotonic()) - max(self._notified, job.started) > _SECONDS_BETWEEN_NEWS:
            self._notified = now
            self._notify()
