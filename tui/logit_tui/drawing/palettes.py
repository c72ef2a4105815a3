"""What each tone looks like in each theme."""

from functools import cache

from rich.style import Style

THEMES = ("dark", "light", "terminal", "mono")

# Numbers are among the 256 colours that come through SSH and tmux unchanged.
_TONES = {
    #            dark              light             terminal          mono
    "":         ("253 on 233",     "235 on 231",     "default",        "none"),
    "muted":    ("246",            "242",            "dim",            "none"),
    "faint":    ("242",            "247",            "dim",            "dim"),
    "heading":  ("bold 246",       "bold 242",       "bold",           "bold"),
    "strong":   ("bold 231",       "bold 16",        "bold",           "bold"),
    "title":    ("bold 253",       "bold 235",       "bold",           "bold"),
    "group":    ("bold",           "bold",           "bold",           "bold"),
    "level":    ("none",           "none",           "none",           "none"),
    "formula":  ("bold",           "bold",           "bold",           "bold"),
    "accent":   ("80",             "25",             "cyan",           "none"),
    "key":      ("bold 80",        "bold 25",        "bold cyan",      "bold"),
    "second":   ("215",            "166",            "yellow",         "none"),
    "third":    ("141",            "91",             "magenta",        "none"),
    "fourth":   ("114",            "28",             "green",          "none"),
    "fifth":    ("211",            "161",            "red",            "none"),
    "mark":     ("bold 221",       "bold 160",       "bold red",       "bold"),
    "warn":     ("221",            "130",            "yellow",         "bold"),
    "bad":      ("bold 203",       "bold 160",       "bold red",       "bold"),
    "quiet":    ("37",             "68",             "cyan",           "none"),
    "edge":     ("238",            "251",            "dim",            "dim"),
    "mist":     ("on 235",         "on 255",         "none",           "none"),
    "rim":      ("235",            "255",            "dim",            "dim"),
    "focus":    ("66",             "68",             "cyan",           "none"),
    "row":      ("on 236",         "on 254",         "bold",           "bold"),
    "band":     ("on 235",         "on 255",         "none",           "none"),
    "cursor":   ("bold 233 on 80", "bold 231 on 25", "reverse bold",   "reverse bold"),
    "pointer":  ("bold 16 on 231", "bold 231 on 16", "reverse bold",   "reverse bold"),
    # Shades of the two sides: a correlation's sign, or rows got right and wrong.
    "cool0":    ("on 235",         "on 255",         "none",           "none"),
    "cool1":    ("231 on 23",      "16 on 195",      "cyan",           "none"),
    "cool2":    ("231 on 30",      "16 on 153",      "bold cyan",      "bold"),
    "cool3":    ("16 on 37",       "16 on 111",      "bold cyan",      "bold"),
    "cool4":    ("16 on 80",       "231 on 25",      "bold cyan",      "bold"),
    "warm0":    ("on 235",         "on 255",         "none",           "none"),
    "warm1":    ("231 on 94",      "16 on 230",      "yellow",         "none"),
    "warm2":    ("231 on 130",     "16 on 223",      "bold yellow",    "bold"),
    "warm3":    ("16 on 172",      "16 on 215",      "bold yellow",    "bold"),
    "warm4":    ("16 on 215",      "231 on 166",     "bold yellow",    "bold"),
    "bold":     ("bold",           "bold",           "bold",           "bold"),
}  # fmt: skip


@cache
def style_of(tones: str, theme: str) -> Style:
    """Later tones lie over earlier ones."""
    looks = (_TONES[tone][THEMES.index(theme)] for tone in ["", *tones.split()])
    styles = (" ".join(f"color({w})" if w.isdigit() else w for w in look.split()) for look in looks)
    return Style.combine(map(Style.parse, styles))


@cache
def shows_when_blank(tones: str, theme: str) -> bool:
    style, untoned = style_of(tones, theme), style_of("", theme)
    return bool(style.reverse) or style.bgcolor != untoned.bgcolor


def has_shades(theme: str) -> bool:
    return shows_when_blank("cool1", theme)
