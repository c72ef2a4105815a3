"""Runs the explorer on an imitated terminal, presses its keys and reads what it has painted."""

import asyncio
import gc
import time
from contextlib import asynccontextmanager

import pyte
from textual import events
from textual.binding import Binding
from textual.drivers.headless_driver import HeadlessDriver

from logit_engine.spec.options import Spec
from logit_tui.explorer.app import LogitApp
from logit_tui.samples import SAMPLES, sample_path

PATIENCE = 60  # seconds, for a machine that is busy with other tests


def key_event(key):
    (binding,) = Binding.make_bindings([({",": "comma", " ": "space"}.get(key, key), "")])
    return events.Key(binding.key, " " if key == "space" else key if len(key) == 1 else None)


def app_for(source, ascii_only=False, theme="dark", **options):
    path = sample_path(source) if source in SAMPLES else source
    return LogitApp(path and str(path), Spec(**options), ascii_only, theme)


class Driver:
    def __init__(self, pilot, output=None):
        self.app, self.pilot, self.output = pilot.app, pilot, output
        self._terminal, self._fed = pyte.Screen(*self.app.size), 0

    @property
    def explorer(self):
        return self.app.explorer

    @property
    def bench(self):
        return self.explorer.bench

    @property
    def spec(self):
        return self.bench.spec

    @property
    def dialog(self):
        return None if self.app.screen is self.explorer else self.app.screen

    @property
    def terminal(self):
        pyte.Stream(self._terminal).feed("".join(self.output[self._fed :]))
        self._fed = len(self.output)
        return self._terminal

    @property
    def screen(self):
        terminal = self.terminal
        rows = (terminal.buffer[y] for y in range(terminal.lines))
        lines = ("".join(row[x].data for x in range(terminal.columns)) for row in rows)
        return "\n".join(map(str.rstrip, lines))

    @property
    def words(self):
        """The screen as running text, for sentences that wrap."""
        return " ".join(self.screen.replace("│", " ").split())

    async def resize(self, width, height):
        self._terminal, self._fed = pyte.Screen(width, height), len(self.output)
        await self.pilot.resize_terminal(width, height)
        self.app.screen.refresh()

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.output and self.screen
            await asyncio.sleep(0.005)

    async def settle(self):
        for _ in range(2):
            await self.until(lambda: self.app.settled)
            await self.pilot.pause(0)
        await self.until(lambda: self.app.settled)

    async def send(self, *keys):
        """All at once, and without waiting for the work that they set off."""
        for key in keys:
            self.app.post_message(key_event(key))
        taken = asyncio.Event()
        self.app.call_later(taken.set)
        await asyncio.wait_for(taken.wait(), PATIENCE)

    async def press(self, keys):
        for key in keys.split():
            await self.send(key)
            await self.until(lambda: self.app.settled)
        await self.settle()

    async def type(self, text):
        await self.send(*text)
        await self.press("enter")


@asynccontextmanager
async def explore(source, size=(80, 24), typed_ahead="", **options):
    output = []

    class Recording(HeadlessDriver):
        is_headless = False

        def write(self, data):
            output.append(data)

    app = app_for(source, **options)
    app.driver_class = Recording
    async with app.run_test(size=size, headless=False) as pilot:
        driver = Driver(pilot, output)
        await driver.send(*typed_ahead.split())
        await driver.settle()
        try:
            yield driver
        finally:
            driver.bench.close()
            gc.unfreeze()
