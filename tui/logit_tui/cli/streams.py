"""The standard streams, which may be closed, full, or a terminal that text could command."""

import os
import sys
from typing import TextIO

from logit_tui.drawing.text import printable


def print_bytes(lines: bytes) -> None:
    """UTF-8 lines, which reach a file or a pipe as they are."""
    if sys.stdout.isatty():
        lines = "\n".join(map(printable, lines.decode(errors="replace").split("\n"))).encode()
    sys.stdout.buffer.write(lines)
    sys.stdout.buffer.flush()


def tell(sentence: str) -> None:
    send(sys.stderr, printable(sentence) + "\n")


def send(stream: TextIO, text: str) -> None:
    """Work goes on if nobody hears its messages, but not if its results are lost."""
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        if stream is not sys.stderr:
            raise
        silence(stream)


def silence(stream: TextIO) -> None:
    """Python would complain at exit if it flushed to a broken stream again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
