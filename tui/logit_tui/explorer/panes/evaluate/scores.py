"""Scores by class: a histogram for each class, cut by the threshold into the matrix's cells."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from logit_engine.evaluate.scores import Scores
from logit_engine.results.numbers import count, rough_count
from logit_engine.results.parts import Chart, Mark
from logit_engine.support.arrays import Floats
from logit_engine.support.rounding import round_step
from logit_tui.drawing.text import Line, fitted, line_width, shortened
from logit_tui.drawing.upright import ruler, upright_bars
from logit_tui.explorer.widgets.panel import Content
from logit_tui.views.likenesses import outlined

_TITLE = "Scores by class"
_GUTTER, _LEAST_BARS = 5, 25
_CELLS = (("TN", "FP"), ("FN", "TP"))
NOTE_FOR_MANY = "The further right a row lies, the surer the model is of its true class."
NOTE = "The less the classes overlap, the better. Each has its own scale."


def scores_content(scores: Scores, classes: Sequence[str], threshold: float | None) -> Content:
    draw = partial(_lines, scores, classes, threshold)
    return Content(draw, _TITLE, chart=partial(_chart, scores, classes, threshold))


def _chart(scores: Scores, classes: Sequence[str], threshold: float | None) -> Chart:
    edges = np.linspace(0, _reach(scores), _LEAST_BARS + 1)
    sizes = {name: _sizes(scores, k, edges) for k, name in enumerate(classes)}
    series = [outlined(edges, own / (own.sum() or 1), name) for name, own in sizes.items()]
    marks = [] if threshold is None else [Mark(threshold)]
    of = classes[-1] if threshold is not None else "its own class"
    return Chart(_TITLE, f"predicted P({of})", "share of the class", series, marks=marks)


def _reach(scores: Scores) -> float:
    """A rare event's probabilities would all lie in the first bar."""
    roc = scores.roc
    if scores.class_count > 2 or not roc.hits[0]:
        return 1
    high = roc.scores[min(np.searchsorted(-roc.hits, -0.02 * roc.hits[0]), len(roc.scores) - 1)]
    return min(round_step(max(float(high), 1e-4), 1), 1)


def _sizes(scores: Scores, k: int, edges: Floats) -> Floats:
    """The rows of class k between the edges. The last bar takes in all above."""
    roc = scores.rocs[k % len(scores.rocs)]
    above = roc.false_alarms if scores.class_count == 2 and k == 0 else roc.hits
    cuts = np.searchsorted(roc.scores, edges[1:-1], side="right")
    return -np.diff(above[[0, *cuts, -1]])


def _lines(
    scores: Scores, classes: Sequence[str], threshold: float | None, width: int, height: int
) -> list[Line]:
    reach, room = _reach(scores), width - _GUTTER - 1
    # Few rows get few bars, which stay narrow enough to show a shape.
    wanted = max(_LEAST_BARS, min(int(2 * np.sqrt(len(scores.y))), 100))
    slot = max(1, round(room / wanted))
    bars = max(room // slot, 1)
    cells, edges = bars * slot, np.linspace(0, reach, bars + 1)
    cut = cells if threshold is None else min(round(threshold / reach * cells), cells)
    shown = range(len(classes))[::-1][: max((height - 2) // 2, 1)]
    depth, drawn = max((height - 2) // len(shown) - 1, 1), list[Line]()
    for k in shown if threshold is not None else shown[::-1]:
        sizes = _sizes(scores, k, edges)
        filled = np.arange(slot) < slot - (slot > 2)  # wide bars keep apart
        shares = np.outer(sizes / (sizes.max() or 1), filled).ravel().tolist()
        tones = ("second", "accent") if k else ("accent", "second")
        tones = tones if threshold is not None else ("accent", "accent")
        below, above = (
            upright_bars([(share, 1, tone) for share in part], depth)
            for part, tone in zip((shares[:cut], shares[cut:]), tones, strict=True)
        )
        mark: Line = [] if threshold is None else [("┊" if threshold <= reach else "▸", "mark")]
        drawn.append(_heading(scores, k, classes[k], threshold, tones, width))
        for at, (left, right) in enumerate(zip(below, above, strict=True)):
            top = rough_count(sizes.max()) * (at == 0)
            edge: Line = [(top.rjust(_GUTTER - 1), "muted"), ("┤" if top else "│", "faint")]
            drawn.append([*edge, *left, *mark, *right])
    step = round_step(reach, max(cells // 8, 2))
    ticks = {
        round(n * step / reach * cells): f"{n * step:g}" for n in range(round(reach / step) + 1)
    }
    ticks[cells] = f"≥{reach:g}" if reach < 1 else "1"
    axis = "".join("┬" if cell in ticks else "─" for cell in range(cells + 1))
    drawn.append([(" " * (_GUTTER - 1) + "└" + axis, "faint")])
    drawn.append([(ruler([(_GUTTER + at, text) for at, text in ticks.items()], width), "muted")])
    return drawn


def _heading(
    scores: Scores, k: int, name: str, threshold: float | None, tones: Sequence[str], width: int
) -> Line:
    if threshold is None:
        return [(shortened(name, width // 2), "heading"), (f" · P({name})", "muted")]
    sizes = scores.confusion(threshold).counts[k]
    cells: Line = [
        (f"{_CELLS[k][0]} {count(sizes[0])}", tones[0]),
        (" · ", "faint"),
        (f"{_CELLS[k][1]} {count(sizes[1])}", tones[1]),
    ]
    return [(fitted(f"actual {name}", width - line_width(cells)), "heading"), *cells]
