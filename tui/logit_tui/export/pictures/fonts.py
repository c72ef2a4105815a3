"""The fonts of this machine that it takes to draw users' text."""

from matplotlib import font_manager

FIRST = "DejaVu Sans"  # matplotlib brings it


def fonts_for(text: str) -> tuple[list[str], str]:
    """The families, and the characters that none has."""
    families, lacking = [], {sign for sign in text if not sign.isspace()}
    upright = (
        f for f in font_manager.fontManager.ttflist if (f.style, f.weight) == ("normal", 400)
    )
    for font in sorted(upright, key=lambda f: (f.name != FIRST, "Mono" in f.name, f.name, f.fname)):
        if font.name.startswith("Last Resort"):  # it has a box for every character
            continue
        try:
            index_of = font_manager.get_font(font.fname).get_char_index
        except (OSError, RuntimeError):  # it has gone since matplotlib listed it
            continue
        if drawn := {sign for sign in lacking if index_of(ord(sign))}:
            families.append(font.name)
            lacking -= drawn
        if not lacking:
            break
    return families or [FIRST], "".join(sorted(lacking))
