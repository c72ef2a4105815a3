"""Starting the explorer in a terminal, and leaving that terminal as it was."""

import asyncio
import gc
import os
import sys
from typing import NoReturn

from logit_engine.spec.options import Spec
from logit_engine.support.leftovers import exit_now
from logit_engine.support.notices import Refusal
from logit_tui.drawing.ascii import locale_is_utf8


def explore(source: str | None, spec: Spec, ascii_only: bool, theme: str | None) -> NoReturn:
    if source == "-":
        raise Refusal(
            "The explorer needs the keyboard, so it cannot read a pipe. Use logit-tui fit -."
        )
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise Refusal(
            "The explorer needs a terminal: use ssh -t, or logit-tui fit FILE for a printed result."
        )
    # Textual paints on a timer, whose usual period would use up a whole frame before each answer.
    os.environ.setdefault("TEXTUAL_FPS", "500")
    os.environ.setdefault("ESCDELAY", "50")
    # A fit in the background must hand the interpreter back quickly when a key comes.
    sys.setswitchinterval(0.0005)
    gc.disable()  # until the app has loaded its modules
    from logit_tui.explorer.app import LogitApp

    if os.environ.pop("NO_COLOR", ""):
        theme = theme or "mono"
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    app = LogitApp(source, spec, ascii_only or not locale_is_utf8(), theme)
    loop = asyncio.new_event_loop()
    if sys.platform != "win32":
        from logit_tui.explorer import unix

        unix.take_keys_in_any_encoding()
        unix.leave_on_signals(loop, app.leave)
    app.run(mouse=False, loop=loop)
    sys.stderr.flush()
    # Background work may be inside a library that an orderly shutdown would wait for.
    exit_now(app.return_code or 0)
