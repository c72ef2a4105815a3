"""Long work reports to whoever watches the current thread. The watcher cancels by raising."""

import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import Context, ContextVar, copy_context
from importlib import import_module
from typing import TypeVar

from logit_engine.support.records import record

Result = TypeVar("Result")


class Cancelled(BaseException):
    """Raised by a watcher. Not an Exception, so that no library swallows it."""


@record
class Progress:
    task: str
    done: float = 0
    total: float | None = None
    partial: object = None  # the result so far, for work that is drawn live


Watcher = Callable[[Progress], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def unwatched_context() -> Context:
    """For work that is handed to another thread, since only this one may report."""
    with watching(None):
        return copy_context()


def is_watched() -> bool:
    return _watcher.get() is not None


def report(task: str, done: float = 0, total: float | None = None, partial: object = None) -> None:
    if watcher := _watcher.get():
        watcher(Progress(task, done, total, partial))


@contextmanager
def step(
    task: str, done: float, total: float | None = None, partial: object = None
) -> Iterator[None]:
    """Whatever the enclosed work reports is passed on as this one step of a larger task."""
    outer = _watcher.get()
    whole = Progress(task, done, total, partial)
    report(task, done, total, partial)
    with watching(outer and (lambda _: outer(whole))):
        yield


def waiting_for(task: str, call: Callable[[], Result]) -> Result:
    """For work that reports seldom or never, such as a library's. Its last report is repeated.

    If cancelled, it runs on unheeded until its next report.
    """
    if not (outer := _watcher.get()):
        return call()
    future: Future[Result] = Future()
    latest, is_abandoned = [Progress(task)], threading.Event()

    def note(progress: Progress) -> None:
        if is_abandoned.is_set():
            raise Cancelled
        latest[0] = progress

    def run() -> None:
        try:
            with watching(note):
                future.set_result(call())
        except (Exception, Cancelled) as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    try:
        while not wait([future], 0.1).done:
            outer(latest[0])
    finally:
        is_abandoned.set()
    return future.result()


def load_scikit_learn(module: str) -> None:
    """It takes seconds, which must show and can be stopped."""
    if (name := f"sklearn.{module}") not in sys.modules:
        waiting_for("Loading scikit-learn", lambda: import_module(name))
