"""Runs the explorer without a terminal, presses its keys and reads its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from logit_engine.spec.options import Spec
from logit_tui.explorer.app import LogitApp
from logit_tui.samples import SAMPLES, sample_path

PATIENCE = 120  # seconds, for a machine that is busy with other tests


def key_event(key):
    return events.Key(key, " " if key == "space" else key if len(key) == 1 else None)


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def explorer(self):
        return self.app.explorer

    @property
    def spec(self):
        return self.explorer.bench.spec

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    @property
    def words(self):
        """The screen as running text, for sentences that wrap."""
        return " ".join(self.screen.replace("│", " ").split())

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.005)

    async def settle(self):
        await self.until(lambda: self.explorer and self.explorer.settled)
        await self.pilot.pause(0)
        await self.until(lambda: self.explorer.settled)

    async def send(self, *keys):
        """Without waiting for the work that the keys set off."""
        for key in keys:
            await self.app.on_event(key_event(key))

    async def press(self, keys):
        for key in keys.split():
            await self.send(key)
            await self.until(lambda: self.explorer.settled)
        await self.settle()

    async def type(self, text):
        await self.send(*("space" if character == " " else character for character in text))
        await self.press("enter")


@asynccontextmanager
async def explore(source, size=(80, 24), plain=False, **options):
    path = sample_path(source) if source in SAMPLES else source
    app = LogitApp(path and str(path), Spec(**options), plain, "dark")
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        try:
            yield driver
        finally:
            app.explorer.shut_down()
    if app.faults:
        raise app.faults[0]
