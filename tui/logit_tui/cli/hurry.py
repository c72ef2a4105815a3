"""What a process that runs one command and ends may do to end sooner."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Modules and the table last as long as the process, so no collection need visit them."""
    gc.disable()
    try:
        yield
        gc.freeze()
        gc.set_threshold(200_000)  # a wide table makes many objects, and none is garbage
    finally:
        gc.enable()


@contextmanager
def importing(name: str) -> Iterator[Callable[[], object]]:
    """The module is loaded after the block. Given a call that starts on it in another thread."""
    from concurrent.futures import ThreadPoolExecutor  # not before the explorer's first frame

    with ThreadPoolExecutor(1) as thread:
        yield partial(thread.submit, import_module, name)
    import_module(name)


def quick_ending() -> Callable[[int], int]:
    """Gives a call that notes the exit status. Taking 600 modules apart, 17 ms, is then left out.

    Threads are still waited for, and the libraries that load after this still clean up first.
    """
    noted: list[int] = []

    def note(status: int) -> int:
        noted.append(status)
        return status

    @atexit.register
    def end() -> None:
        if noted:
            with suppress(OSError):
                sys.stdout.flush()
                sys.stderr.flush()
            os._exit(noted[0])

    return note
