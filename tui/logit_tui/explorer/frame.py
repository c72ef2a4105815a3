"""The explorer's frame: which pane or dialog has the keys, and when to draw."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_tui.explorer import bars
from logit_tui.explorer.dialogs.base import Dialog
from logit_tui.explorer.dialogs.files import pick_table
from logit_tui.explorer.keys import Command
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.panes.order import PANES
from logit_tui.explorer.shared_commands import general_commands
from logit_tui.explorer.state.journal import Journal
from logit_tui.explorer.state.opening import load_charts
from logit_tui.explorer.state.workbench import Waiting, Workbench
from logit_tui.explorer.widgets.listview import EMPTY, ListView
from logit_tui.explorer.widgets.panel import HIDDEN, Content, FloatingPanel, Panel, centred, lines
from logit_tui.views.remedies import remedies_in
from logit_tui.views.runs import run_of

if TYPE_CHECKING:
    from logit_tui.explorer.app import LogitApp

SomePane = TypeVar("SomePane", bound=Pane)
LEAST_SIZE = (60, 18)
# A result that comes this soon after a key replaces the last one without a blank in between.
_GRACE_SECONDS = 0.1


class News(Message):
    """Something may have changed."""


class Explorer(Vertical):
    def __init__(self, host: "LogitApp", source: str | None, spec: Spec) -> None:
        super().__init__()
        self.host = host
        self.panes: list[Pane] = [kind(self) for kind in PANES]
        self.pane = self.panes[0]
        self.dialogs: list[Dialog] = []
        self.message: tuple[str, str] | None = None
        self.leaving = False
        self._tabs = Panel("tabs", False, "band", margin=0)
        self._status, self._keys = Panel("status", False, "band"), Panel("keys", False)
        self._dialog, self._curtain = FloatingPanel("dialog"), Panel("cover", False)
        self._stale, self._last_key, self._grace_ends = True, "", 0.0
        self._waiting = False
        self._put_off: Callable[[], object] | None = None  # a command that waits for a result
        self._start(source or "", spec)
        if not source:
            self.pick_file()

    def compose(self) -> ComposeResult:
        yield from (self._tabs, *self.panes, self._status, self._keys, self._dialog, self._curtain)

    def _start(self, source: str, spec: Spec) -> None:
        self.bench = Workbench(source, spec, lambda: self.post_message(News()))
        self.journal = Journal(source)
        for pane in self.panes:
            pane.forget()

    def pick_file(self) -> None:
        def open_file(source: str) -> None:
            self.shut_down()
            self._start(source, Spec() if self.bench.source else self.bench.spec)
            self.go_to(self.panes[0])

        pick_table(self, "Open a table", open_file)

    def shut_down(self) -> None:
        self.bench.pause()
        self._remember()
        self.journal.flush()

    @property
    def plain(self) -> bool:
        return self.host.plain

    @property
    def settled(self) -> bool:
        """Whether the screen shows all that it is going to."""
        return self.bench.idle and not (self._stale or self._waiting or self.pane.moving)

    @property
    def in_grace(self) -> bool:
        return time.monotonic() < self._grace_ends

    @property
    def can_resume(self) -> bool:
        """Whether to offer it unasked."""
        return self.journal.earlier_spec not in (None, self.bench.spec) and not self.bench.edited

    def edit(self, spec: Spec, merge: bool = False) -> None:
        self.bench.edit(spec, merge)

    def open(self, dialog: Dialog) -> None:
        self.dialogs.append(dialog)
        self._grace_ends = 0

    def go_to(self, pane: Pane) -> None:
        self.pane, self._grace_ends = pane, 0

    def turn_to(self, kind: type[SomePane]) -> SomePane:
        pane = next(pane for pane in self.panes if isinstance(pane, kind))
        self.go_to(pane)
        return pane

    def say(self, text: str, tone: str = "accent") -> None:
        self.message = text, tone

    def commands(self) -> list[Command]:
        if self.dialogs:
            dialog = self.dialogs[-1]
            closing = Command("escape ctrl+c", dialog.close, label="close")
            return [*dialog.commands(), closing]
        return [*self.pane_commands(), *general_commands(self)]

    def pane_commands(self) -> list[Command]:
        try:
            return self.pane.commands()
        except (Waiting, Refusal):
            return []

    def receive(self, event: events.Key | events.Paste) -> None:
        typed = event.text if isinstance(event, events.Paste) else event.character or ""
        key = "" if isinstance(event, events.Paste) else event.key
        key = typed if key not in ("", "space") and typed and typed.isprintable() else key
        # Repeats of a held key share one drawing. Any other key acts on what is now to be seen.
        if self._stale and key != self._last_key:
            self._draw()
        self.message, self._grace_ends = None, time.monotonic() + _GRACE_SECONDS
        self._put_off = None
        self._attempt(lambda: self._answer(key, typed))
        self._last_key = key
        self.redraw()

    def _answer(self, key: str, typed: str) -> None:
        self.pane.interrupt()
        if command := next((command for command in self.commands() if command.answers(key)), None):
            self._attempt(command.run)
        elif self.dialogs and (entry := self.dialogs[-1].entry):
            entry.type("".join(character for character in typed if character.isprintable()))

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Waiting:
            self._put_off, self._waiting = action, True
        except Exception as error:
            self.say(self.host.explain(error), "warn")
        self.dialogs = [dialog for dialog in self.dialogs if not dialog.closed]

    def redraw(self) -> None:
        if not self._stale:
            self._stale = True
            self.post_message(News())

    def on_news(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def fill(
        self,
        panel: Panel,
        make: Callable[[], Content],
        view: ListView | None = None,
        quiet: bool = False,
    ) -> None:
        """Shows what `make` gives, or why it cannot yet. A `quiet` panel then stays blank."""
        try:
            panel.show(make())
            return
        except Waiting:
            self._waiting = True
            if self.in_grace:
                return
            progress = self.bench.progress
            content = lines() if quiet else centred(f"{progress.task if progress else 'Working'}…")
        except Exception as error:
            text = self.host.explain(error)
            if remedies_in(str(error)) and str(error) == str(self.bench.refusal):
                text += " Press ! to mend this."
            content = HIDDEN if quiet else centred(text, "warn")
        if view:
            view.load(EMPTY)
        panel.show(content)

    def _draw(self) -> None:
        self._stale = self._waiting = False
        put_off, self._put_off = self._put_off, None
        for follow in filter(None, [put_off, *self.bench.finished_tasks()]):
            self._attempt(follow)
        if self.leaving and not self.bench.has_tasks:
            return self.host.leave()
        width, height = self.host.size
        self.set_class(width >= 120, "wide")
        self.set_class(height >= 34, "tall")
        self.set_class(width < 76, "narrow")
        self.set_class(height < 22, "short")
        self._curtain.display = width < LEAST_SIZE[0] or height < LEAST_SIZE[1]
        if self._curtain.display:
            self._curtain.show(
                centred("Terminal too small: {}×{} is the least.".format(*LEAST_SIZE), "warn")
            )
        for pane in self.panes:
            pane.display = pane is self.pane and bool(self.bench.source or not self.dialogs)
        self._draw_dialog(width, height)
        self._attempt(self.pane.draw)
        with suppress(Exception):  # the status line reports it
            self.bench.fitted()
            self.journal.add(self.bench.need(run_of))
            self.bench.need(load_charts, browsing=True)
        self.fill(self._status, lambda: bars.status(self))
        self._tabs.show(bars.tabs(self))
        self._keys.show(bars.keys(self, width - 2))
        self._keys.styles.height = len(self._keys.content.draw(width - 2, 3))
        self.bench.dispatch()
        self._remember()
        if self._waiting and (left := self._grace_ends - time.monotonic()) > 0:
            self.set_timer(left + 0.005, self.redraw)

    def _draw_dialog(self, width: int, height: int) -> None:
        if self._dialog.display != bool(self.dialogs):
            self._dialog.display = bool(self.dialogs)
            for panel in self.query("Pane Panel").results(Panel):
                panel.veil(bool(self.dialogs))
        if self.dialogs:
            dialog, room = self.dialogs[-1], (max(width - 4, 20), max(height - 5, 3))
            self.fill(self._dialog, dialog.content)
            self._dialog.place(dialog.size(room), room)

    def _remember(self) -> None:
        """Merely opening a file leaves the record of earlier work on it alone."""
        if self.bench.source and self.bench.edited:
            self.journal.keep(self.bench.spec)
        if self.journal.failure and not self.message:
            self.say(self.journal.failure, "warn")
            self.journal.failure = ""
