"""Which options a piece of work has read, and so when its result still holds."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from operator import itemgetter
from typing import Any, TypeVar

Answer = TypeVar("Answer")
_Question = tuple[Callable[..., Any], tuple[Hashable, ...]]

_recording: ContextVar[tuple["Trace", ...]] = ContextVar("recording", default=())


class Traceable:
    """Frozen options, every reading of which is noted by the traces that are recording."""

    def __init_subclass__(cls) -> None:
        if options := frozenset(cls.__annotations__):
            cls.__getattribute__ = _noting(options, cls.__getattribute__)  # type: ignore[method-assign]

    def answer(self, question: Callable[..., Answer], *details: Hashable) -> Answer:
        """`question(self, *details)`. Work depends on the answer, not on the options behind it."""
        outer, inner = _recording.get(), Trace(self)
        token = _recording.set((inner,))
        try:
            found = question(self, *details)
        finally:
            _recording.reset(token)
        for trace in outer:
            if trace.spec is self:
                trace.behind_answers |= inner.options | inner.behind_answers
                trace.answers[question, details] = found
            else:
                trace.options |= inner.options | inner.behind_answers
        return found


def _noting(options: frozenset[str], read: Callable[..., Any]) -> Callable[[object, str], Any]:
    def noted(spec: object, name: str) -> Any:
        if name in options:
            for trace in _recording.get():
                trace.options.add(name)
        return read(spec, name)

    return noted


class Trace:
    def __init__(self, spec: Traceable) -> None:
        self.spec = spec
        self.options: set[str] = set()
        self.answers: dict[_Question, object] = {}
        self.behind_answers: set[str] = set()

    @contextmanager
    def recording(self) -> Iterator[None]:
        token = _recording.set((*_recording.get(), self))
        try:
            yield
        finally:
            _recording.reset(token)

    def holds_for(self, spec: Traceable) -> bool:
        """Whether the work so far would have gone the same way. Safe while it still runs."""
        if self._differ(self.options, spec):
            return False
        if not self._differ(self.behind_answers, spec):
            return True
        token = _recording.set(())
        try:
            answers = tuple(self.answers.items())
            return all(ask(spec, *details) == found for (ask, details), found in answers)
        finally:
            _recording.reset(token)

    def repeat(self, spec: Traceable) -> None:
        """Work that takes over the result, under `spec`, depends on all that it did."""
        for trace in _recording.get():
            trace.options |= self.options
            if self._differ(self.behind_answers, spec):
                for question, details in self.answers:
                    spec.answer(question, *details)
            elif trace.spec is spec:
                trace.behind_answers |= self.behind_answers
                trace.answers.update(self.answers)
            else:
                trace.options |= self.behind_answers

    def _differ(self, options: set[str], spec: Traceable) -> bool:
        if spec is self.spec or not options:
            return False
        values = itemgetter(*tuple(options))  # a held key asks this of every result, so no loop
        return bool(values(vars(self.spec)) != values(vars(spec)))
