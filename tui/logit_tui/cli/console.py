"""Writing lines and progress to an ordinary terminal, a pipe or a file."""

import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from logit_engine.support.progress import Progress, watching
from logit_tui.cli.streams import send
from logit_tui.drawing.ascii import locale_is_utf8, to_ascii
from logit_tui.drawing.text import Line, gauge, printable

_SGR = {
    "strong": "1",
    "title": "1;36",
    "accent": "36",
    "muted": "2",
    "heading": "2",
    "faint": "2",
    "edge": "2",
    "warn": "33",
    "bad": "1;31",
}
_WIDTH_OF_FILES = 110
_QUIET_SECONDS = 0.7


class Console:
    def __init__(self, stream: TextIO, ascii_only: bool) -> None:
        self._stream, self._ascii_only = stream, ascii_only or not locale_is_utf8()
        self._is_terminal = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._coloured = self._is_terminal and not os.environ.get("NO_COLOR")
        self.width = (
            min(shutil.get_terminal_size().columns, 120) if self._is_terminal else _WIDTH_OF_FILES
        )

    def write(self, lines: Iterable[Line]) -> None:
        self._send("".join(self._text(line).rstrip() + "\n" for line in lines))

    def _text(self, line: Line) -> str:
        spans = ((printable(text), self._coloured and _SGR.get(tone)) for text, tone in line)
        return "".join(f"\x1b[{code}m{text}\x1b[0m" if code else text for text, code in spans)

    def _send(self, text: str) -> None:
        encoding = self._stream.encoding or "utf-8"
        text = to_ascii(text) if self._ascii_only else text
        send(self._stream, text.encode(encoding, "replace").decode(encoding))

    @contextmanager
    def progress(self) -> Iterator[None]:
        """On a terminal, shows a bar once the work has taken a moment."""
        due, shown = time.monotonic() + _QUIET_SECONDS, False

        def show(progress: Progress) -> None:
            nonlocal due, shown
            if time.monotonic() >= due:
                due, shown = time.monotonic() + 0.1, True
                share = progress.done / progress.total if progress.total else None
                tail = (
                    (f"{progress.done:,.0f}" if progress.done else "")
                    if share is None
                    else self._text([*gauge(share, 24), (f" {share:.0%}", "")])
                )
                self._send("\r\x1b[K" + f"{printable(progress.task)[: self.width - 32]} {tail}")

        try:
            with watching(show if self._is_terminal else None):
                yield
        finally:
            if shown:
                self._send("\r\x1b[K")
