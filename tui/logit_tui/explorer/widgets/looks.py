"""Our palettes as Textual's themes, and the filters that all text passes on its way out."""

from rich.color import Color as RichColor
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from logit_tui.drawing.ascii import to_ascii
from logit_tui.drawing.palettes import style_of
from logit_tui.drawing.text import printable

_STYLED_TONES = ("muted", "strong", "key", "row", "cursor", "bad")


def theme_named(name: str) -> Theme:
    """Style sheets get `$TONE-ink`, `$TONE-paper` and `$TONE-style`."""
    variables = {}
    for tone in _STYLED_TONES:
        style = style_of(tone, name)
        marks = [mark for mark in ("bold", "dim", "reverse") if getattr(style, mark)]
        variables[f"{tone}-ink"], variables[f"{tone}-paper"] = (
            _css(style.color),
            _css(style.bgcolor),
        )
        variables[f"{tone}-style"] = " ".join(marks) or "not dim"
    text = style_of("", name)
    return Theme(
        name,
        primary=variables["key-ink"],
        foreground=_css(text.color),
        background=_css(text.bgcolor),
        dark=name != "light",
        variables=variables | {"ansi-background": "ansi_black", "ansi-foreground": "ansi_white"},
    )


def _css(colour: RichColor | None) -> str:
    if colour is None or colour.is_system_defined:
        return f"ansi_{colour.name if colour else 'default'}"
    return colour.get_truecolor().hex


class Printable(LineFilter):
    """So that no widget can send a control character."""

    respell = staticmethod(printable)

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(self.respell(text), style) for text, style, _ in segments]


class AsciiOnly(Printable):
    respell = staticmethod(to_ascii)
