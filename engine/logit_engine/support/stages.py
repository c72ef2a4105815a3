"""Results that are computed when first asked for, and kept while their choices stay the same."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Generic, Self, TypeVar, overload

from logit_engine.spec.options import Spec, Stage
from logit_engine.support.threads import one_blas_thread

Result = TypeVar("Result")

_KEPT = 3  # earlier results of each stage, which make undo instant


class Staged:
    """Copies made by `revise` share what they can."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._shared: defaultdict[str, dict[Hashable, Any]] = defaultdict(dict)
        self._locks: defaultdict[str, threading.RLock] = defaultdict(threading.RLock)

    def revise(self, spec: Spec | None = None, **changes: Any) -> Self:
        """The same data with other choices."""
        other = object.__new__(type(self))
        spec = (spec or self.spec).but(**changes)
        holds = {level: spec.key(level) == self.spec.key(level) for level in Stage}
        for name, value in vars(self).copy().items():
            found = getattr(type(self), name, None)
            if not isinstance(found, stage) or holds[found.depends_on]:
                vars(other)[name] = value
        other.spec = spec
        return other


class stage(Generic[Result]):
    def __init__(self, depends_on: Stage, compute: Callable[[Any], Result]) -> None:
        self.depends_on, self._compute = depends_on, compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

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
                    self.store(staged, self._compute(staged))
        result: Result = vars(staged)[self._name]
        return result

    def _recall(self, staged: Staged) -> bool:
        found = staged._shared[self._name].get(staged.spec.key(self.depends_on), self)
        if found is not self:
            vars(staged)[self._name] = found
        return found is not self

    def store(self, staged: Staged, result: Result) -> None:
        kept = staged._shared[self._name]
        vars(staged)[self._name] = kept[staged.spec.key(self.depends_on)] = result
        if len(kept) > (1 if self.depends_on is Stage.READ else _KEPT):
            del kept[next(iter(kept))]


def after(depends_on: Stage) -> Callable[[Callable[[Any], Result]], stage[Result]]:
    """Marks a method as a stage that depends on the choices up to `depends_on`."""
    return lambda compute: stage(depends_on, compute)
