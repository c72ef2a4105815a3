"""Loops that Numba compiles when they are first needed.

Loading Numba takes longer than most whole fits. A loop may therefore name a NumPy stand-in that
gives the same bits, and runs until it has used up the process's patience.
"""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Generic, ParamSpec, TypeVar

Params = ParamSpec("Params")
Result = TypeVar("Result")

_SLOW_CALL_SECONDS = 2e-4  # quicker calls are mostly overhead, which compiling does not remove
_ANY_ORDER = {"reassoc", "contract", "arcp", "nsz"}  # but NaN and infinity stay what they are
_compiling = threading.Lock()
_analyses = 0


class Loop(Generic[Params, Result]):
    patience = 1.5  # seconds that stand-ins may still use

    def __init__(
        self,
        source: Callable[Params, Result],
        stand_in: Callable[Params, Result] | None = None,
        *,
        helpers: Iterable[Callable[..., Any]] = (),
        in_any_order: bool = False,
    ) -> None:
        """`source` may call `helpers`. Sums `in_any_order` are made several at a time."""
        self.source, self.stand_in, self._helpers = source, stand_in, helpers
        self._options = {"error_model": "numpy", "fastmath": in_any_order and _ANY_ORDER}
        self._compiled: Callable[Params, Result] | None = None

    def __call__(self, *args: Params.args, **kwargs: Params.kwargs) -> Result:
        if self.stand_in is None or Loop.patience <= 0:
            return self.compiled()(*args, **kwargs)
        start = time.thread_time()
        result = self.stand_in(*args, **kwargs)
        if (seconds := time.thread_time() - start) > _SLOW_CALL_SECONDS:
            Loop.patience -= seconds
        return result

    @property
    def is_ready(self) -> bool:
        """Whether a call would start at once."""
        return bool(getattr(self._compiled, "signatures", None))

    def compiled(self) -> Callable[Params, Result]:
        if self._compiled is None:
            with _compiling:
                self._compiled = self._compiled or _compile(
                    self.source, self._helpers, self._options
                )
        return self._compiled


def _compile(
    source: Callable[..., Any], helpers: Iterable[Callable[..., Any]], options: dict[str, Any]
) -> Any:
    from numba import njit
    from numba.extending import register_jitable

    from logit_engine.support.loop_cache import ForgivingCache

    for helper in helpers:
        register_jitable(**options)(helper)
    loop = njit(source, nogil=True, **options)
    with suppress(RuntimeError, OSError):  # no folder for the cache can be written
        loop._cache = ForgivingCache(source)  # where `cache=True` would put Numba's own
    return loop


def note_analysis() -> None:
    """A script's one fit should not wait for Numba. A second is likely one of many."""
    global _analyses
    _analyses += 1
    if is_one_of_several_analyses():
        Loop.patience = min(Loop.patience, 0.02)


def is_one_of_several_analyses() -> bool:
    return _analyses > 1
