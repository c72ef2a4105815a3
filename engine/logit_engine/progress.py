"""Long work reports to whoever watches the current thread. The watcher cancels by raising."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(BaseException):
    """Raised by a watcher. Not an Exception, so that no library swallows it."""


@dataclass(frozen=True)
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
