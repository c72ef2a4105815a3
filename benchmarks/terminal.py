"""A program in a pseudo-terminal, whose screen can be read and whose answers can be timed."""

import fcntl
import os
import re
import select
import subprocess
import sys
import termios
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

import pyte

_PATIENCE = 120
# pyte does not know the sequences with which programs ask for newer terminal features.
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[[<>=?][0-9;]*(?:[mu]|\$p)")


def program(name: str = "logit-tui") -> list[str]:
    return [str(Path(sys.executable).with_name(name))]


class Terminal:
    def __init__(
        self, command: list[str], size: tuple[int, int] = (80, 24), **settings: str
    ) -> None:
        self.received = b""
        self._screen = pyte.Screen(*size)
        self._parser, self._parsed = pyte.ByteStream(self._screen), 0
        self.fd, far_end = os.openpty()
        termios.tcsetwinsize(far_end, size[::-1])
        unwanted = ("LC_", "NO_COLOR", "COLUMNS", "LINES", "COLORTERM")
        environment = {k: v for k, v in os.environ.items() if not k.startswith(unwanted)}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env=environment | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | settings,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )
        os.close(far_end)
        self._arrived = self.started

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self) -> None:
        if self.fd >= 0:
            os.close(self.fd)
            self.fd = -1

    @property
    def text(self) -> str:
        self._parser.feed(_UNKNOWN_TO_PYTE.sub(b"", self.received[self._parsed :]))
        self._parsed = len(self.received)
        return "\n".join(self._screen.display)

    def send(self, keys: str | bytes) -> None:
        os.write(self.fd, keys.encode() if isinstance(keys, str) else keys)

    def _read(self, seconds: float) -> bool:
        if not select.select([self.fd], [], [], seconds)[0]:
            return False
        try:
            self.received += os.read(self.fd, 1 << 16)
        except OSError:  # the program has ended
            return False
        self._arrived = time.perf_counter()
        return True

    def wait_until(self, condition: Callable[[], object]) -> float:
        """Seconds from the program's start to the last output before the condition held."""
        deadline = time.perf_counter() + _PATIENCE
        while not condition():
            if time.perf_counter() > deadline:
                raise TimeoutError(self.text)
            self.settle(0.005, 0.05)
        return self._arrived - self.started

    def wait_for(self, text: str) -> float:
        return self.wait_until(lambda: text in self.text)

    def wait_for_exit(self) -> int:
        self.wait_until(lambda: self.process.poll() is not None)
        self.settle(0.05)
        return self.process.returncode

    def settle(self, quiet: float, longest: float = _PATIENCE) -> tuple[float, int]:
        """Reads until the program pauses. Returns the seconds to its last byte, and the bytes."""
        start, before = time.perf_counter(), len(self.received)
        while self._read(quiet) and self._arrived - start < longest:
            pass
        return max(self._arrived - start, 0), len(self.received) - before

    def press(self, keys: str, quiet: float = 0.1) -> tuple[float, int]:
        self.send(keys)
        return self.settle(quiet)

    def answer_time(self, keys: str, least_bytes: int) -> float:
        """Seconds to the end of the first burst of output that is large enough to be the answer."""
        start = time.perf_counter()
        self.send(keys)
        while self.settle(0.002, 1)[1] < least_bytes:
            if time.perf_counter() - start > _PATIENCE:
                raise TimeoutError(self.text)
        return self._arrived - start
