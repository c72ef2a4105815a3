"""Temporary files and folders, which may hold rows, are removed however the process is ended.

So is work that a server would go on with.
"""

import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn, TypeVar

Made = TypeVar("Made")

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_paths: set[Path] = set()
_stops: set[Callable[[], None]] = set()
_making = threading.RLock()


@contextmanager
def temporary(path: Path, make: Callable[[Path], Made]) -> Iterator[Made]:
    """Gives `make(path)`. Whatever is still at `path` afterwards is removed."""
    with _unwinding_on_signals():
        try:
            with _making:
                _paths.add(path)
                made = make(path)
            yield made
        finally:
            _remove(path)
            _paths.discard(path)


@contextmanager
def stopping(stop: Callable[[], None]) -> Iterator[None]:
    """Calls `stop` unless the block runs to its end."""
    with _unwinding_on_signals():
        try:
            _stops.add(stop)
            yield
        except BaseException:
            stop()
            raise
        finally:
            _stops.discard(stop)


def exit_now(status: int) -> NoReturn:
    """`os._exit`, but for what any thread has left. A negative status is the signal to die of."""
    _making.acquire()  # for good, so that no thread starts another file
    for path in list(_paths):
        _remove(path)
    for stop in list(_stops):
        stop()
    if status < 0:
        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(128 - status if status < 0 else status)  # a container's first process outlives that


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            # Other processes may still be adding files, but only under the old name.
            shutil.rmtree(path.rename(f"{path}.gone"), ignore_errors=True)
        else:
            path.unlink()


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """A signal that would end the process first unwinds the block, as Ctrl+C does.

    Outside such blocks it acts at once, even in a long native call. A program that has handlers
    of its own, or that writes in other threads, ends with `exit_now`.
    """
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # a hang-up often comes twice
            raise SystemExit(128 + number)

    is_main = threading.current_thread() is threading.main_thread()
    handled = [each for each in _ENDINGS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    try:
        for number in handled:
            signal.signal(number, unwind)
        yield
    finally:
        if received:
            exit_now(-received[0])
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
