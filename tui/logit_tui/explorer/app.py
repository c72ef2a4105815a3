"""The Textual app: a first frame at once, then the explorer, and keys in the order typed."""

import asyncio
import gc
import os
import signal
from importlib import import_module
from typing import TYPE_CHECKING

from textual import events
from textual.app import App, ComposeResult

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_tui.explorer.widgets.panel import Panel, centred
from logit_tui.views.remedies import without_flags

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


class LogitApp(App[None], inherit_bindings=False):
    CSS_PATH = "app.tcss"
    TITLE = "logit-tui"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(
        self,
        source: str | None,
        spec: Spec | None = None,
        plain: bool = False,
        look: str | None = None,
    ) -> None:
        super().__init__(ansi_color=True)
        self._source, self._spec = source, spec or Spec()
        self.plain = plain
        self.look = look or (
            "dark" if self.console.color_system in ("256", "truecolor") else "terminal"
        )
        self.explorer: Explorer | None = None
        self.faults: list[Exception] = []
        self._typed_ahead: list[events.Key | events.Paste] = []

    def compose(self) -> ComposeResult:
        splash = Panel("splash", framed=False)
        splash.content = centred(f"logit-tui · opening {os.path.basename(self._source or '')}…")  # noqa: PTH119
        yield splash

    def on_mount(self) -> None:
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGHUP, self._hang_up)
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
                loop.add_signal_handler(number, self.leave, 128 + number)
        self.call_after_refresh(self.run_worker, self._load())

    async def _load(self) -> None:
        module = await asyncio.to_thread(import_module, "logit_tui.explorer.frame")
        explorer = module.Explorer(self, self._source, self._spec)
        with self.batch_update():
            await self.mount(explorer)
            await self.query(".splash").remove()
        self.explorer = explorer
        if not self.is_headless:
            # A full collection over all that was imported would stall a key for several frames.
            gc.freeze()
        for event in self._typed_ahead:
            explorer.receive(event)

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste):
            await super().on_event(event)
        elif self.explorer:
            self.explorer.receive(event)
        else:
            self._typed_ahead.append(event)

    def explain(self, error: Exception) -> str:
        """The message for any error. None of them ends the app."""
        if isinstance(error, Refusal):
            return without_flags(str(error))
        if isinstance(error, MemoryError):
            return "Memory ran out. Leave out some columns, or use logit-tui fit with --cluster."
        self.faults = [*self.faults[-20:], error]
        return f"That failed through a fault in logit-tui ({error!r}). Your choices are kept."

    def leave(self, code: int = 0) -> None:
        if self.explorer:
            self.explorer.shut_down()
        self.exit(return_code=code)

    def _hang_up(self) -> None:
        """With the terminal gone there is nothing to restore, and a write to it could block."""
        if self.explorer:
            self.explorer.shut_down()
        if os.isatty(0):
            self.exit(return_code=128 + signal.SIGHUP)
        else:
            os._exit(128 + signal.SIGHUP)
