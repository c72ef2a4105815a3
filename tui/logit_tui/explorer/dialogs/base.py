"""What every dialog has in common."""

from abc import ABC, abstractmethod

from logit_tui.explorer.keys import Command
from logit_tui.explorer.widgets.entry import Entry
from logit_tui.explorer.widgets.panel import Content


class Dialog(ABC):
    """While one is open it gets every key. Escape closes it."""

    entry: Entry | None = None
    closed = False

    @abstractmethod
    def content(self) -> Content: ...

    @abstractmethod
    def size(self, room: tuple[int, int]) -> tuple[int, int]:
        """The width and height that it would like within its frame."""

    def commands(self) -> list[Command]:
        return []

    def close(self) -> None:
        self.closed = True
