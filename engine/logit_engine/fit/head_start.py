"""Something to watch while Numba loads and compiles, which takes up to two seconds."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from logit_engine.support.compiled import Loop, Params, Result
from logit_engine.support.progress import is_watched, waiting_for

_MOST_EPOCHS = 64
_MOST_SECONDS = 0.8
_MOST_CELLS = 400_000  # of the rows; plain Python takes about a third of a second over so many


class HeadStart:
    """Runs the first epochs of a watched run as plain Python, which gives the same bits."""

    def __init__(self, cells: int) -> None:
        self._epochs_left = _MOST_EPOCHS if cells <= _MOST_CELLS else 0
        self._seconds_left = _MOST_SECONDS

    def lasts_for(self, loop: Loop[Params, Result]) -> bool:
        has_time = self._epochs_left > 0 and self._seconds_left > 0
        return has_time and is_watched() and not loop.is_ready

    def of(self, loop: Loop[Params, Result]) -> Callable[Params, Result]:
        def run(*args: Params.args, **kwargs: Params.kwargs) -> Result:
            if not self.lasts_for(loop):
                return waiting_for("Compiling", partial(loop, *args, **kwargs))
            start = time.thread_time()
            with np.errstate(all="ignore"):
                result = loop.source(*args, **kwargs)
            self._epochs_left -= 1
            self._seconds_left -= time.thread_time() - start
            return result

        return loop if loop.is_ready else run
