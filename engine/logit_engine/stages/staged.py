"""Results that are computed when first asked for, and kept while the options they read stay."""

import threading
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from typing import Any, Generic, NamedTuple, Self, TypeVar, overload

from logit_engine.spec.options import Spec
from logit_engine.spec.tracing import Trace
from logit_engine.support.threads import one_blas_thread

Result = TypeVar("Result")


class _Kept(NamedTuple):
    result: Any
    trace: Trace


class Staged:
    """Copies made by `revise` share what they can."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._own: dict[str, _Kept] = {}
        self._recent: defaultdict[str, list[_Kept]] = defaultdict(list)
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)

    def revise(self, spec: Spec | None = None, **changes: Any) -> Self:
        """The same data with other choices."""
        other = copy(self)
        other.spec = (spec or self.spec).but(**changes)
        own = self._own.copy().items()
        other._own = {name: kept for name, kept in own if kept.trace.holds_for(other.spec)}
        return other

    def apart(self, **changes: Any) -> Self:
        """A revision for a trial, which takes no room from the results that undo needs."""
        other = self.revise(**changes)
        other._recent = defaultdict(list)
        return other


class stage(Generic[Result]):
    """A lazy attribute. Its result must not hold a Spec, whose other options would go stale."""

    remembered = 4  # results under recent choices, the twin's too, which make undo instant

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute, self._name, self.__doc__ = compute, compute.__name__, compute.__doc__

    @overload
    def __get__(self, staged: None, owner: type) -> Self: ...

    @overload
    def __get__(self, staged: Staged, owner: type) -> Result: ...

    def __get__(self, staged: Staged | None, owner: type) -> Self | Result:
        if staged is None:
            return self
        if not self._recall(staged):
            # A second thread that wants the same result waits for it.
            with staged._locks[self._name], one_blas_thread():
                if not self._recall(staged):
                    self.settle(staged, self._compute)
        kept = staged._own[self._name]
        kept.trace.repeat(staged.spec)
        result: Result = kept.result
        return result

    def _recall(self, staged: Staged) -> bool:
        if self._name not in staged._own:
            for kept in staged._recent[self._name]:
                if kept.trace.holds_for(staged.spec):
                    staged._own[self._name] = kept
                    break
        return self._name in staged._own

    def settle(self, staged: Staged, compute: Callable[[Any], Result]) -> None:
        """Keeps `compute(staged)` as the stage's result."""
        trace = Trace(staged.spec)
        with trace.recording():
            staged._own[self._name] = kept = _Kept(compute(staged), trace)
        staged._recent[self._name] = [kept, *staged._recent[self._name]][: self.remembered]


class large_stage(stage[Result]):
    """One that holds a whole table, of which memory may not have room for two."""

    remembered = 1
