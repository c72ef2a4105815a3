"""What the explorer needs on Linux and macOS alone. Windows has neither these signals nor bytes."""

import asyncio
import codecs
import os
import signal
import sys
from collections.abc import Callable
from functools import partial

from textual.drivers import linux_driver

from logit_engine.support.leftovers import exit_now


def take_keys_in_any_encoding() -> None:
    """Textual reads strict UTF-8, ends on any other byte, and has no setting for either."""
    lenient = partial(codecs.getincrementaldecoder(sys.stdin.encoding), errors="replace")
    vars(linux_driver)["getincrementaldecoder"] = lambda _: lenient


def leave_on_signals(loop: asyncio.AbstractEventLoop, leave: Callable[[int], None]) -> None:
    def on_signal(number: int) -> None:
        leave(128 + number)
        # With the terminal gone there is nothing to restore, and a write to it could block.
        if not os.isatty(0):
            exit_now(128 + number)

    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
        loop.add_signal_handler(number, on_signal, number)
