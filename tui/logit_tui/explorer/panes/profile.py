"""The profile of one column, which Data and Prepare both show."""

from functools import partial
from itertools import accumulate

from logit_engine.browse.profile import Band, Profile
from logit_engine.results.numbers import brief, percent, rough_count
from logit_engine.results.parts import Bar, Cell, Col, Listing
from logit_engine.table.columns import Kind
from logit_tui.drawing.tables import table_lines
from logit_tui.drawing.text import Line, beside, fitted, middled, shortened, width_of, wrapped
from logit_tui.drawing.upright import ruler, upright_bars
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.browsing import Target, profile_of
from logit_tui.views.columns import Standing, target_name
from logit_tui.views.likenesses import profile_chart, profile_listing
from logit_tui.views.remedies import without_flags

_FACTS, _GUTTER, _LEAST_SLOT, _MOST_SLOT = 19, 7, 5, 16


def profile_content(bench: Workbench, focused: Standing, width: int, height: int) -> Content:
    """For a panel of about that size. A flat one has its figures at the left, and else on top."""
    is_flat = width >= 56 and width > 2.5 * height
    most = _most_bands(focused, width - 4 - _GUTTER - (_FACTS + 2) * is_flat, height, is_flat)
    found, target = bench.need(profile_of, focused.name, focused.is_category, most, browsing=True)
    facts = _facts(found, bench.table.row_count)
    notes = [without_flags(notice.text) for notice in focused.column.notices]
    if bench.spec.target is None and focused.part == "target":
        notes.append("This is the target by default. Press T on another column to change that.")
    elif bench.spec.target is None and len(found.bands) == 2:
        offer = f"Press T to predict {focused.name}"
        is_guessed = bench.need(target_name, browsing=True)
        notes.append(f"The target is a guess. {offer} instead." if is_guessed else f"{offer}.")

    def draw(width: int, height: int) -> list[Line]:
        told = [line for note in notes for line in wrapped([(note, "muted")], width)]
        if is_flat:
            told = told if height >= 9 + len(told) else []
            room = width - _FACTS - 2, height - len(told)
            bands = _standing(found, target, *room) or _lying(found, target, *room)
            figures = [_fact(*fact, _FACTS) for fact in facts]
            return beside(figures, _FACTS + 2, bands + [[]] * (room[1] - len(bands))) + told
        drawn, bands = [*_paired(facts, width), []], _lying(found, target, width, height)
        spare = height - len(drawn) - len(told) - bool(told)
        if spare >= 14 and (whole := _standing(found, target, width, spare)):
            bands = whole
        return [*drawn, *bands, [], *told]

    hint = f"% is the share with {target.event_text}" if target.event else ""
    if is_flat and height < 12 and notes:
        hint = notes[0]
    table = partial(profile_listing, focused.name, found, target.event and target.event_text)
    chart = partial(profile_chart, focused.name, found)
    return Content(draw, f"{focused.name} · {focused.kind}", hint, table=table, chart=chart)


def _most_bands(focused: Standing, width: int, height: int, is_flat: bool) -> int:
    """As many as can stand side by side with their labels, unless more can lie down."""
    names = focused.column.levels.names[:200] if focused.is_category else ()
    slot = (
        8 if focused.kind == Kind.DATE else max(_LEAST_SLOT, *(width_of(n) + 1 for n in names), 0)
    )
    lying = (height - 3) * (1 + (width >= 80)) if is_flat else height - 9
    stands = width // slot > lying or (not names and (is_flat or width >= 8 * _LEAST_SLOT))
    return max(3, min(width // slot if stands else lying, 30))


def _facts(found: Profile, rows: int) -> list[tuple[str, str]]:
    missing = f"{rough_count(found.missing)} ({percent(found.missing / rows)})"
    figures = [(label, v if isinstance(v, str) else brief(v)) for label, v in found.summary.items()]
    return [("missing", missing if found.missing else "none"), *figures]


def _fact(label: str, value: str, width: int) -> Line:
    return [(label, "muted"), (fitted(value, width - len(label), True), "")]


def _paired(facts: list[tuple[str, str]], width: int) -> list[Line]:
    half = (width - 3) // 2
    if any(len(label) + len(value) >= half for label, value in facts):
        return [_fact(*fact, width) for fact in facts]
    lines, middle = [_fact(*fact, half) for fact in facts], (len(facts) + 1) // 2
    return beside(lines[:middle], width - half, lines[middle:])


def _is_pooled(band: Band) -> bool:
    return band.label.endswith(" more)")


def _short_label(band: Band) -> str:
    return "rest" if _is_pooled(band) else "NA" if band.label == "(missing)" else band.label


def _rate_label(target: Target) -> str:
    is_word = target.event.isalpha() and width_of(target.event) < _GUTTER - 2
    return f"% {target.event}" if is_word else "%"


def _shares(found: Profile) -> list[float]:
    """Of the largest band. The one that pools the rare levels would dwarf the others."""
    sizes = [0 if _is_pooled(band) else band.rows for band in found.bands]
    return [size / (max(sizes) or 1) for size in sizes]


def _standing(found: Profile, target: Target, width: int, height: int) -> list[Line]:
    """A histogram over its counts and event rates. Nothing, where the labels would not fit."""
    bands, room = found.bands, width - _GUTTER
    slot = min(room // max(len(bands), 1), _MOST_SLOT + 8 * (height > 12))
    names = [band.label if slot > 11 else _short_label(band) for band in bands]
    if slot < _LEAST_SLOT or not (found.edges or all(width_of(name) < slot for name in names)):
        return []
    starts = list(accumulate([slot] * len(bands), initial=0))
    edges = found.edges[: -1 if found.missing and slot < 8 else None]  # to leave room for NA
    labels = list(zip(starts, edges, strict=False))
    labels += [(at + slot // 2, name) for at, name in zip(starts, names, strict=False)][
        max(len(found.edges) - 1, 0) :
    ]

    def bars(shares: list[float], tone: str, lines: int) -> list[Line]:
        gap = 1 if found.edges or slot < 8 else 2
        tones = ["faint" if band.label == "(missing)" else tone for band in bands]
        each = (((0.0, gap, t), (s, slot - gap, t)) for s, t in zip(shares, tones, strict=True))
        drawn = upright_bars([bar for pair in each for bar in pair], lines)
        return [[(" " * _GUTTER, ""), *line] for line in drawn]

    def figures(label: str, texts: list[str], tone: str) -> Line:
        cells = "".join(" " + middled(text, slot - 1) for text in texts)
        return [(fitted(label, _GUTTER - 1, True) + " ", "muted"), (cells, tone)]

    axis = ruler([(_GUTTER + at, label) for at, label in labels], width)
    below = [[(axis, "")], figures("rows", [rough_count(band.rows) for band in bands], "muted")]
    if target.event:
        rates = [band.event_rate if band.event_rate > 0 else 0 for band in bands]
        if height >= 12:
            below += [[], *bars([r / (max(rates) or 1) for r in rates], "second", height // 3 - 1)]
        below.append(
            figures(_rate_label(target), [percent(band.event_rate) for band in bands], "second")
        )
    return bars(_shares(found), "accent", height - len(below)) + below


def _lying(found: Profile, target: Target, width: int, height: int) -> list[Line]:
    """A line for each band, in two halves where that is the only way to show them all."""
    rows: list[list[Cell]] = [
        [
            shortened(band.label, 40),
            Bar(share, "faint" if band.label == "(missing)" else "accent"),
            (f"{band.rows:,.0f}", "muted"),
            (percent(band.event_rate), "second"),
            Bar(band.event_rate if band.event_rate > 0 else 0, "second", of_whole=True),
        ]
        for band, share in zip(found.bands, _shares(found), strict=True)
    ]
    rate = Col(_rate_label(target))
    columns = [Col("", "text"), Col("", "graphic"), Col("rows", spare=1), rate]
    columns = [*columns, Col("", "graphic", 2)] if target.event else columns[:3]

    def table(part: list[list[Cell]], width: int) -> list[Line]:
        return table_lines(Listing("", columns, [row[: len(columns)] for row in part]), width)

    if len(rows) < height or width < 80:
        return table(rows, width)
    half, middle = width // 2 - 2, (len(rows) + 1) // 2
    return beside(table(rows[:middle], half), width - half, table(rows[middle:], half))
