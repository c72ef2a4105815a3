"""All that a pane or a dialog knows: the choices, their history and results, and the message."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

from logit_engine.analysis import Analysis
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.file_bytes import is_database
from logit_tui.explorer.state.faults import explain
from logit_tui.explorer.state.journal import Journal
from logit_tui.explorer.state.lanes import Lane
from logit_tui.explorer.state.opening import Explored, stamp_of, warmed
from logit_tui.explorer.state.results import Results, Waiting
from logit_tui.explorer.state.tasks import Tasks
from logit_tui.views.runs import Stamp

# A result that comes this soon after a key replaces the last one without a blank in between.
_GRACE_SECONDS = 0.1


def _spelled_out(analysis: Analysis) -> dict[str, object]:
    return analysis.spelled_out.changes(analysis.spec)


class Workbench(Results):
    def __init__(
        self,
        source: str,
        spec: Spec,
        new_lane: Callable[[], Lane],
        tasks: Tasks,
        ascii_only: bool = False,
    ) -> None:
        super().__init__(Explored(source, spec), new_lane)
        self.source, self.tasks, self.ascii_only = source, tasks, ascii_only
        self.is_database = is_database(source)
        self.message: tuple[str, str] | None = None  # with its tone; it lasts until the next key
        self.view_refusal: Refusal | None = None  # what a view shows in its place, if it has fixes
        self._grace_ends = 0.0
        self._stamps = self._stamps_now()  # before reading
        self.journal = Journal(source, self._stamps.get(source, ()))
        self.edited = False
        self._undo: list[Spec] = []
        self._redo: list[Spec] = []

    @property
    def exact_spec(self) -> Spec:
        """With columns under their own names, which is what edits work on."""
        try:
            _ = self.table
            return self.analysis.choices
        except Refusal:
            return self.spec

    def spell_out(self) -> None:
        """A formula gives way to the options that it stands for, which can then be edited."""
        if self.spec.formula:
            with suppress(Waiting, Refusal):
                self._become(self.spec.but(**self.need(_spelled_out, browsing=True)))

    def fitted(self) -> Analysis:
        """The analysis, once its fit and scores can be read without any work."""
        self.need(warmed)
        return self.analysis

    @property
    def refusal(self) -> Refusal | None:
        """Why there is no model, once that is known."""
        with suppress(Exception):  # it is on its way, or the status line reports a fault
            try:
                self.fitted()
            except Refusal as refusal:
                return refusal
        return None

    @property
    def inputs(self) -> list[str]:
        return [self.source, *filter(None, [self.spec.test])]

    def _stamps_now(self) -> dict[str, Stamp]:
        return {path: stamp_of(path) for path in self.inputs if path}

    def look_at_files(self) -> bool:
        """Whether the data has changed on disk since it was read. Any thread may ask."""
        source, stamps = self.analysis.source, self._stamps
        for path, stamp in self._stamps_now().items():
            source.has_changed |= stamps.setdefault(path, stamp) != stamp
        return source.has_changed

    def reload(self) -> None:
        stamps = self._stamps_now()
        if gone := [path for path, stamp in stamps.items() if not stamp]:
            raise Refusal(f"{listed(gone)} cannot be read now. What was read before is kept.")
        self._stamps, self.journal.stamp = stamps, stamps.get(self.source, ())
        self.start_over(Explored(self.source, self.spec))

    def write(self, name: str, work: Callable[[Analysis], Sequence[str]]) -> None:
        self.look_at_files()
        self.tasks.start(name, partial(work, self.analysis))
        self.say(f"Writing {name}…", "muted")

    def close(self) -> None:
        self.pause()
        self.remember()
        self.journal.flush()

    def remember(self) -> None:
        """Merely looking at a file is no visit."""
        if self.source and self.edited:
            self.journal.keep(self.spec)
        if self.journal.failure and not self.message:
            self.say(self.journal.failure, "warn")
            self.journal.failure = ""

    @property
    def can_resume(self) -> bool:
        """Whether to offer it unasked."""
        latest = self.journal.latest
        return not self.edited and latest is not None and latest.spec != self.spec

    def say(self, text: str, tone: str = "accent") -> None:
        self.message = text, tone

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Any error within becomes the message."""
        try:
            yield
        except Waiting:
            raise
        except Exception as error:
            self.say(explain(error), "warn")

    def key_pressed(self) -> None:
        self.message, self._grace_ends = None, time.monotonic() + _GRACE_SECONDS

    def end_grace(self) -> None:
        self._grace_ends = 0

    @property
    def grace(self) -> float:
        """Seconds for which what is on the screen may stay, while its successor is on its way."""
        return max(self._grace_ends - time.monotonic(), 0)

    def edit(self, spec: Spec, merge: bool = False) -> None:
        """With `merge`, the edit and the one before it are undone as one."""
        if spec != self.spec:
            if not (merge and self._undo):
                self._undo.append(self.spec)
            self._redo.clear()
            self._become(spec)
            self.edited = True

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def undo(self) -> bool:
        return self._travel(self._undo, self._redo)

    def redo(self) -> bool:
        return self._travel(self._redo, self._undo)

    def _travel(self, origin: list[Spec], destination: list[Spec]) -> bool:
        if not origin:
            return False
        destination.append(self.spec)
        self._become(origin.pop())
        return True
