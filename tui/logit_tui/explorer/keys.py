"""Named commands. The same list answers keys and fills the footer, the help and the palette."""

from collections.abc import Callable
from dataclasses import dataclass

_SIGNS = {
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
    "escape": "esc",
    "pageup": "pgup",
    "pagedown": "pgdn",
}


@dataclass(frozen=True)
class Command:
    keys: str  # separated by spaces; none for a command that is only in the palette
    run: Callable[[], object]
    help: str = ""  # without it, the command is left out of the help and the palette
    label: str = ""  # without it, the command is left out of the footer
    sign: str = ""  # how to write its keys, if not as the first of them

    @property
    def shown_keys(self) -> str:
        first = self.keys.partition(" ")[0]
        return self.sign or _SIGNS.get(first, first)

    def answers(self, key: str) -> bool:
        return key in self.keys.split()


def pair(
    back: str,
    forth: str,
    run: Callable[[int], object],
    help: str = "",
    label: str = "",
    sign: str = "",
) -> list[Command]:
    """Two opposite keys, which run with −1 and 1 and are listed as one."""
    return [Command(back, lambda: run(-1)), Command(forth, lambda: run(1), help, label, sign)]


def sideways(run: Callable[[int], object], help: str, label: str = "") -> list[Command]:
    return pair("left h", "right l", run, help, label, "←→")
