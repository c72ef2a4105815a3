"""Where in a run the screen is, and how it moves through it."""

import time

_LEAST_SECONDS = 0.04  # between two moves, however often the screen is drawn
_STRIDES = 40  # in a whole run, at full speed
_LEAST_TICKS = 24  # over which a few frames are spread


class Playhead:
    """It moves by drawings and not by the clock, so a busy machine slows it but skips nothing."""

    def __init__(self) -> None:
        self.at: int | None = None  # none while it rests on the model that is kept
        self.furthest: int | None = None  # in a showing that has not reached its end
        self.is_playing = False
        self._moved, self._ticks = 0.0, 0

    def restart(self) -> None:
        self.at, self.furthest, self.is_playing = 0, 0, True
        self._moved = time.monotonic()

    def rest(self) -> None:
        self.at, self.furthest, self.is_playing = None, None, False

    def toggle(self, last: int) -> None:
        if self.is_playing or (self.at is not None and self.at < last):
            self.is_playing = not self.is_playing
        else:
            self.restart()

    def go_to(self, frame: int, last: int) -> None:
        self.at, self.is_playing = max(0, min(frame, last)), False
        if self.furthest is not None:
            self.furthest = max(self.furthest, self.at)

    def advance(self, last: int, is_live: bool) -> None:
        """Slowly at first, where most is learned. It eases off as it nears a live run's end."""
        now = time.monotonic()
        if self.at is None or not self.is_playing or now - self._moved < _LEAST_SECONDS:
            return
        self._moved, self._ticks = now, self._ticks + 1
        ahead = last - self.at
        if self._ticks < _LEAST_TICKS // max(ahead if is_live else last, 1):
            return
        if ahead <= 0 and not is_live:
            return self.rest()
        self._ticks, stride = (
            0,
            min(self.at // 8, last // _STRIDES, ahead // 8 if is_live else last),
        )
        self.go_to(self.at + max(stride, 1), last)
        self.is_playing = True
