"""One pool of threads for all parallel work."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from logit_engine.support.progress import unwatched_context

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_is_one_of_many = ContextVar("is_one_of_many", default=False)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(CORES, "logit-engine")


# A forked child inherits the pool but none of its threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


@contextmanager
def one_of_many() -> Iterator[None]:
    """The enclosed work stays in its thread, since others already keep the cores busy."""
    token = _is_one_of_many.set(True)
    try:
        yield
    finally:
        _is_one_of_many.reset(token)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """The results in the order of the items, so that sums never depend on timing."""
    if len(items) < 2 or CORES < 2 or _is_one_of_many.get():
        return map(work, items)
    with one_of_many():
        context = unwatched_context()
    return _pool().map(lambda item: context.copy().run(work, item), items)


def for_columns(
    work: Callable[[Item], Result], items: Sequence[Item], rows: int
) -> Iterator[Result]:
    """In parallel if the columns are long enough to pay for handing them over."""
    return in_parallel(work, items) if rows > 20_000 else map(work, items)


@cache
def _controller() -> ThreadpoolController:
    import numpy  # noqa: F401  Only a BLAS that is already loaded can be found.

    return ThreadpoolController()


class _BlasLimit:
    """Our threads each call BLAS, whose own threads would only compete with them.

    The limit is the whole process's, so the first user sets it and the last one lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limiter = _controller().limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limiter.restore_original_limits()


one_blas_thread = _BlasLimit()
