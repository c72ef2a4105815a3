"""The Textual app: a first frame at once, then the explorer on one file after another."""

import asyncio
import gc
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import App, ComposeResult
from textual.content import Content
from textual.filter import LineFilter
from textual.widgets import Static

from logit_engine.spec.options import Spec
from logit_engine.support.urls import name_of_source, without_password
from logit_tui.drawing.palettes import THEMES
from logit_tui.explorer.widgets.looks import AsciiOnly, Printable, theme_named

if TYPE_CHECKING:
    from logit_tui.explorer.commands import Explorer
    from logit_tui.explorer.keyboard import Keyboard
    from logit_tui.explorer.state.workbench import Workbench

SECONDS_BETWEEN_LOOKS = 2.0
_MODULES_WORTH_SPARING = 20


class LogitApp(App[None], inherit_bindings=False):
    CSS = """
    Screen { overflow: hidden; color: $foreground; background: $background; }
    #splash { height: 1fr; content-align: center middle; color: $muted-ink; }
    """
    TITLE = "logit-tui"
    AUTO_FOCUS = None
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False  # dialogs/help.py says why

    def __init__(
        self,
        source: str | None,
        spec: Spec | None = None,
        ascii_only: bool = False,
        theme: str | None = None,
    ) -> None:
        super().__init__(ansi_color=True)
        self._source: str = without_password(source or "")
        self._spec, self._ascii_only = spec or Spec(), ascii_only
        self._text_filters = [Printable(), *[AsciiOnly()] * ascii_only]
        for name in THEMES:
            self.register_theme(theme_named(name))
        has_colours = self.console.color_system in ("256", "truecolor")
        # Assigning it would parse all styles a second time before the first frame.
        self.set_reactive(App.theme, theme or ("dark" if has_colours else "terminal"))
        self.stylesheet.set_variables(self.get_css_variables())
        self.explorer: Explorer | None = None
        self._keyboard: Keyboard | None = None
        self._typed_early: list[events.Key | events.Paste] = []
        self._alarm: asyncio.TimerHandle | None = None
        self._unpainted, self._modules_spared = ExitStack(), 0
        self._is_held = self._is_told = self._leaving = False

    def get_line_filters(self) -> Sequence[LineFilter]:
        return self._text_filters

    def compose(self) -> ComposeResult:
        yield Static(Content(f"logit-tui · opening {name_of_source(self._source)}…"), id="splash")

    def on_mount(self) -> None:
        self.call_after_refresh(self.run_worker, self._load())

    async def _load(self) -> None:
        """The panes are imported while the file is parsed, which leaves the interpreter free."""
        await asyncio.to_thread(import_module, "logit_tui.explorer.state.workbench")
        from logit_tui.explorer.state.opening import wait_for_parser
        from logit_tui.explorer.state.results import Waiting

        bench = self._bench_for(self._source)
        with suppress(Waiting):
            _ = bench.table
        bench.dispatch()
        await asyncio.to_thread(wait_for_parser, bench.analysis)
        await asyncio.to_thread(import_module, "logit_tui.explorer.commands")
        self.call_later(self._start, bench)

    async def _start(self, bench: "Workbench") -> None:
        from logit_tui.explorer.keyboard import Keyboard

        self.stylesheet.read(Path(__file__).with_name("frame.tcss"))
        self.screen_change_signal.subscribe(self, self._hold_painting, immediate=True)
        await self._show(bench)
        self._keyboard = Keyboard(self, self._typed_early)
        self.run_worker(self._watch_files())
        if not self._source:
            self.action_open_file()

    async def _open(self, source: str) -> None:
        await self._show(self._bench_for(source))

    def _bench_for(self, source: str) -> "Workbench":
        from logit_tui.explorer.state.lanes import Lane
        from logit_tui.explorer.state.tasks import Tasks
        from logit_tui.explorer.state.workbench import Workbench

        before = self.explorer
        if before:
            before.bench.close()
        spec = Spec() if before and before.bench.source else self._spec
        new_lane = partial(Lane, partial(self.run_worker, thread=True), self._tell)
        tasks = before.bench.tasks if before else Tasks(new_lane())
        return Workbench(source, spec, new_lane, tasks, self._ascii_only)

    async def _show(self, bench: "Workbench") -> None:
        from logit_tui.explorer.commands import Explorer

        before, self.explorer = self.explorer, Explorer(bench)
        await (self.switch_screen if before else self.push_screen)(self.explorer)
        self._tell()

    async def _watch_files(self) -> None:
        """Many parts on a slow disk are looked at less often."""
        spent = 0.0
        while self.explorer:
            await asyncio.sleep(max(SECONDS_BETWEEN_LOOKS, 100 * spent))
            bench, began = self.explorer.bench, time.monotonic()
            if not bench.analysis.source.has_changed and await asyncio.to_thread(
                bench.look_at_files
            ):
                self._tell()
            spent = min(time.monotonic() - began, 0.3)

    def _hold_painting(self, _: object) -> None:
        """Until the next drawing. Textual would paint a new screen five times over as it forms."""
        self._unpainted.enter_context(self.batch_update())
        self._is_held = True

    def _release_painting(self) -> None:
        self._unpainted.close()
        self._is_held = False
        self.screen.refresh()

    def _tell(self) -> None:
        """Something may have changed. Any thread may say so, and one drawing serves them all."""
        if not self._is_told:
            self._is_told = True
            self.call_later(self._redraw)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste):
            # Textual would take the focus away, and with it the keys in the footer.
            if not isinstance(event, events.AppBlur):
                await super().on_event(event)
        elif self._keyboard and self.explorer:
            self._keyboard.add(event)
            await self._keyboard.catch_up(self.explorer)
            self._tell()
        else:
            self._typed_early.append(event)

    def on_resize(self) -> None:
        self._tell()

    async def _redraw(self) -> None:
        self._is_told = False
        if not (self._keyboard and self.explorer):
            return
        await self._keyboard.resume(self.explorer)
        explorer = self.explorer
        if not explorer.tell_of_tasks():
            self._leaving = False  # a failure must be read
        with suppress(Exception):  # it waits, or the status line reports it
            explorer.greet()
        explorer.draw()
        explorer.bench.dispatch()
        self._spare_modules()
        if self._is_held:
            self.call_later(self.screen.call_later, self._release_painting)  # after both queues
        if self._leaving and not explorer.bench.tasks:
            return self.leave()
        if self._alarm:
            self._alarm.cancel()
        if waits := [wait for wait in (explorer.next_change, self._keyboard.patience) if wait]:
            self._alarm = asyncio.get_running_loop().call_later(min(waits), self._tell)

    def _spare_modules(self) -> None:
        """A full collection over all that was imported would stall a key for several frames."""
        if len(sys.modules) > self._modules_spared + _MODULES_WORTH_SPARING:
            self._modules_spared = len(sys.modules)
            gc.freeze()
            gc.enable()  # it is off for the start

    @property
    def settled(self) -> bool:
        """Whether the screen shows all that it is going to."""
        keyboard, explorer = self._keyboard, self.explorer
        return bool(keyboard and keyboard.idle and explorer and explorer.settled) and not (
            self._is_held or self._is_told
        )

    def action_open_file(self) -> None:
        from logit_tui.explorer.prompts.files import pick_table

        pick_table("Open a table", self._open)

    def action_copy_table(self) -> None:
        """For a dialog, which hides the explorer's keys."""
        assert self.explorer
        self.explorer.action_copy_table()

    def action_save_table(self) -> None:
        assert self.explorer
        self.explorer.action_save_table()

    def action_save_chart(self) -> None:
        assert self.explorer
        self.explorer.action_save_chart()

    def action_next_theme(self) -> None:
        assert self.explorer
        self.theme = THEMES[(THEMES.index(self.theme) + 1) % len(THEMES)]
        self.explorer.refresh()
        self.explorer.bench.say(f"Theme: {self.theme}. To start in it, add --theme {self.theme}.")

    def action_leave(self) -> None:
        assert self.explorer
        if self._leaving or not self.explorer.bench.tasks:
            return self.leave()
        self._leaving = True
        self.explorer.bench.say(
            "Finishing what is being written. Press q again to quit now.", "warn"
        )

    def leave(self, code: int = 0) -> None:
        if self.explorer:
            self.explorer.bench.close()
            self.explorer.bench.tasks.stop()
        self.exit(return_code=code)
