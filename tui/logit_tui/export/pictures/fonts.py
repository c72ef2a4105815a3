"""The fonts of this machine that it takes to draw users' text."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, fontManager

_FIRST = "DejaVu Sans"  # matplotlib brings it
_UNREADABLE = (OSError, RuntimeError)


def fonts_for(text: str) -> tuple[list[str], str]:
    """The families, and the characters that none has."""
    families, lacking = [_FIRST], dict.fromkeys(sign for sign in text if not sign.isspace())
    for font in _candidates():
        with suppress(*_UNREADABLE):
            index_of = font_manager.get_font(font.fname).get_char_index
            left = dict.fromkeys(sign for sign in lacking if not index_of(ord(sign)))
            families += [font.name] * (left != lacking)
            lacking = left
        if not lacking:
            break
    return list(dict.fromkeys(families)), "".join(lacking)


def _candidates() -> Iterator[FontEntry]:
    yield FontEntry(fname=font_manager.findfont(_FIRST), name=_FIRST)
    yield from _installed()


@cache
def _installed() -> list[FontEntry]:
    """With any that are newer than matplotlib's own list, which it never renews."""
    for path in set(font_manager.findSystemFonts()) - {each.fname for each in fontManager.ttflist}:
        with suppress(*_UNREADABLE):
            fontManager.addfont(path)
    plain = (each for each in fontManager.ttflist if (each.style, each.weight) == ("normal", 400))
    # The last resort has a box for every character.
    real = (each for each in plain if not each.name.startswith("Last Resort"))
    return sorted(real, key=lambda each: ("Mono" in each.name, each.name, each.fname))
