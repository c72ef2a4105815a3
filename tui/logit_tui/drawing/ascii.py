"""Plain ASCII in place of our signs, one cell for one. Users' own letters stay as they are."""

import locale
import os
import sys

_SIGNS = {
    "|": "│┃║▏▕",
    "-": "─–—−▔▃▄",
    "_": "▁▂",
    "=": "━═╸╺▅",
    ":": "┊▒",
    ".": "·┈…░",
    "#": "█▉▊▋▌▍▎▆▇▀▐■▓",
    "O": "●",
    "o": "○•",
    "<": "◂←≤",
    ">": "▸→≥",
    "^": "↑▲",
    "v": "↓▼",
    "x": "×✓",
    "*": "◆",
    "2": "²",
    "f": "ƒ",
    "L": "λ",
    "X": "χ",
    "d": "Δ",
    "+": "±",
    "~": "≈↵",
    "?": "�",
    "'": "‘’",
    '"': "“”",
    " ": "\u00a0",
}
_TABLE = {
    **dict.fromkeys(range(0x2500, 0x2580), "+"),
    **dict.fromkeys(range(0x2580, 0x25A0), "#"),
    **{ord(sign): stand_in for stand_in, signs in _SIGNS.items() for sign in signs},
}


def to_ascii(text: str) -> str:
    return text if text.isascii() else text.translate(_TABLE)


def locale_is_utf8() -> bool:
    if sys.platform == "win32":  # its console takes Unicode, whatever the code page is
        return "utf" in sys.stdout.encoding.lower()
    # Under the C locale Python switches itself to UTF-8, and leaves these two traces.
    coerced = sys.flags.utf8_mode and os.environ.get("LC_CTYPE") == "C.UTF-8"
    return not coerced and "utf" in locale.getencoding().lower()
