"""Starting the explorer in a terminal, and leaving that terminal as it was."""

import codecs
import os
import sys
from functools import partial
from typing import NoReturn

from logit_engine.spec.options import Spec
from logit_engine.support.compiled import expect_few_fits
from logit_engine.support.notices import Refusal
from logit_tui.drawing.ascii import locale_is_utf8


def explore(source: str | None, spec: Spec, plain: bool, theme: str | None) -> NoReturn:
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
    expect_few_fits()
    # A fit in the background must hand the interpreter back quickly when a key comes.
    sys.setswitchinterval(0.0005)
    from textual.drivers import linux_driver

    from logit_tui.explorer.app import LogitApp

    # Textual takes all keys for strict UTF-8, and ends on one that is not.
    lenient = partial(codecs.getincrementaldecoder(sys.stdin.encoding), errors="replace")
    vars(linux_driver)["getincrementaldecoder"] = lambda _: lenient
    if os.environ.pop("NO_COLOR", ""):
        theme = theme or "mono"
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    app = LogitApp(source, spec, plain or not locale_is_utf8(), theme)
    app.run(mouse=False)
    sys.stderr.flush()
    # Background work may be inside a library that an orderly shutdown would wait for.
    os._exit(app.return_code or 0)
