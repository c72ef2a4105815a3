"""Keys act one after another, in the order typed, on what the ones before have left.

Textual would hand each to a widget's own queue, where a later key can overtake it. So the app's
queue runs their bindings instead, and holds them back behind one that waits for a result.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable
from inspect import isawaitable

from textual.app import App
from textual.events import Key, Paste

from logit_tui.explorer import hangul
from logit_tui.explorer.frame import Frame
from logit_tui.explorer.prompts.base import Dialog
from logit_tui.explorer.prompts.entry import Entry
from logit_tui.explorer.state.results import Insisting, Waiting
from logit_tui.explorer.widgets.panel import Panel

Step = Key | Paste | Callable[[], object]  # the last is what a dialog was closed for
# A key that has waited this long gives way to the keys behind it.
PATIENCE_SECONDS = 0.5
_WAYS_OUT = ("escape", "q", "ctrl+c", "ctrl+q")


class Keyboard:
    def __init__(self, app: App[None], typed: Iterable[Step]) -> None:
        self._app, self._steps = app, deque(typed)
        self._last_key: str | None = None
        self._waits_since: float | None = None

    @property
    def idle(self) -> bool:
        return not self._steps

    @property
    def patience(self) -> float | None:
        """Seconds until a waiting key should be looked at again, if others are behind it."""
        return PATIENCE_SECONDS / 5 if len(self._steps) > 1 else None

    def add(self, event: Key | Paste) -> None:
        self._steps.append(event)

    async def resume(self, frame: Frame) -> None:
        """Results may have arrived."""
        self._last_key, frame.is_stale = None, True
        await self.catch_up(frame)

    async def catch_up(self, frame: Frame) -> None:
        while self._steps and frame.is_attached:
            step = self._by_place(self._steps.popleft())
            key = step.key if isinstance(step, Key) else ""
            # Repeats of a held key share one drawing. Any other acts on what is now to be seen.
            if frame.is_stale and key != self._last_key:
                frame.draw()
            if key and self._waits_since is None:
                frame.bench.key_pressed()
            self._last_key, frame.is_stale = key, True
            try:
                with frame.bench.reporting():
                    frame.greet(key)
                    await self._take(step)
                self._waits_since = None
            except Waiting as waiting:
                if not self._gives_way(frame.bench.is_reading or isinstance(waiting, Insisting)):
                    return self._steps.appendleft(step)

    def _by_place(self, step: Step) -> Step:
        """Outside a text field, Hangul stands for the keys that typed it, one at a time."""
        letters = hangul.strokes(step.character or "") if isinstance(step, Key) else ""
        if not letters or (isinstance(screen := self._app.screen, Dialog) and screen.takes_text):
            return step
        self._steps.extendleft(Key(letter, letter) for letter in reversed(letters[1:]))
        return Key(latin := hangul.key_at(letters[0]), latin)

    def _gives_way(self, insists: bool) -> bool:
        now = time.monotonic()
        wants_out = any(isinstance(step, Key) and step.key in _WAYS_OUT for step in self._steps)
        if self._waits_since is None or (insists and not wants_out):
            self._waits_since = now
        return bool(self._steps) and now - self._waits_since > PATIENCE_SECONDS

    async def _take(self, step: Step) -> None:
        screen = self._app.screen
        if isinstance(screen, Dialog):
            await screen.mounted()
        focused = screen.focused
        if not isinstance(step, Key | Paste):
            if isawaitable(outcome := step()):
                await outcome
            return
        bound = screen.active_bindings.get(step.key) if isinstance(step, Key) else None
        if (
            isinstance(focused, Panel)
            and focused.is_waiting
            and (not bound or bound.node is focused)
        ):
            raise Waiting
        if bound:
            await self._app.run_action(bound.binding.action, bound.node)
        elif isinstance(focused, Entry):
            focused.take(step.text if isinstance(step, Paste) else step.character or "")
        if isinstance(screen, Dialog) and screen.sequel:
            self._steps.appendleft(screen.sequel)
