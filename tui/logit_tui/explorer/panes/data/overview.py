"""The Columns view of the Data pane: one line a column, sorted by any of its figures."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from logit_engine.analysis import Analysis
from logit_engine.browse.overview import Outline
from logit_engine.results.numbers import fixed, percent
from logit_engine.results.parts import Bar, Cell, Col, Listing, Spark
from logit_engine.support.progress import report
from logit_tui.drawing.tables import natural_widths
from logit_tui.drawing.text import fitted
from logit_tui.explorer.panes.data.basis import rests_on
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, pair, sideways
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.explorer.widgets.panel import Content, paragraph
from logit_tui.views.browsing import Overview, Target, overview_of
from logit_tui.views.columns import Standing, values_text
from logit_tui.views.likenesses import late_if_many

# By each heading: what is sorted, and whether the largest come first.
_SORTS: dict[str, tuple[Callable[[int, Standing, Outline], Any], bool]] = {
    "#": (lambda at, standing, outline: at, False),
    "column": (lambda at, standing, outline: standing.name.casefold(), False),
    "type": (lambda at, standing, outline: standing.kind, False),
    "missing": (lambda at, standing, outline: outline.missing, True),
    "shape": (lambda at, standing, outline: outline.lopsidedness, True),
    "AUC alone": (lambda at, standing, outline: _auc(standing, outline), True),
}
_STRENGTHS = (
    (0.97, "almost perfectly: is it known before the outcome?"),
    (0.8, "well."),
    (0.7, "fairly well."),
    (0.6, "weakly."),
    (0.0, "hardly better than a coin."),
)


def _auc(standing: Standing, outline: Outline) -> float | None:
    return None if standing.part in ("target", "weights") else outline.auc


def _cells(count: int, entry: tuple[int, Standing, Outline]) -> list[Cell]:
    at, standing, outline = entry
    values = fitted(values_text(standing), 34).rstrip() if standing.part != "unusable" else ""
    is_used, auc = standing.part in ("in", "target", "weights"), _auc(standing, outline)
    tone, quiet = ("", "muted") if is_used else ("faint", "faint")
    is_target = standing.part == "target"
    kind = standing.kind if standing.part in ("in", "unusable") else standing.part
    return [
        (f"{at + 1:,}".rjust(len(f"{count:,}")) + "  ", "faint"),
        (standing.name, "accent" if is_target else tone),
        (kind, "accent" if is_target else quiet),
        (percent(outline.missing) + "  ", "warn" if outline.missing >= 0.2 else tone)
        if outline.missing
        else ("·  ", "faint"),
        Spark(
            lambda most: outline.histogram(min(most, 32)).tolist(), "quiet" if is_used else "edge"
        ),
        ("" if auc is None else f"{fixed(auc, 2)} {' ↑↓'[outline.direction]} ", tone),
        "" if auc is None else Bar(2 * auc - 1, "second" if is_used else "faint", of_whole=True),
        (values, quiet),
    ]


def _listing(_: Analysis, overview: Overview, heading: str, descending: bool) -> Listing:
    """The target leads, and what has no such figure comes last."""
    entries = [(at, *each) for at, each in enumerate(overview.columns)]
    value = _SORTS[heading][0]
    keys = []
    for done, each in enumerate(entries):
        report("Sorting the columns", done, len(entries))
        keys.append(value(*each))
    known = (each for each in entries if keys[each[0]] is not None)
    ranked = sorted(known, key=lambda each: keys[each[0]], reverse=descending)
    ranked += [each for each in entries if keys[each[0]] is None]
    ranked.sort(key=lambda each: heading != "#" and each[1].part != "target")
    kinds: list[Any] = ["number", "text", "label", "number", "graphic", "number"]
    columns = [
        Col(name + ("  " if name != heading else " ▼" if descending else " ▲"), kind)
        for name, kind in zip(_SORTS, kinds, strict=True)
    ]
    columns += [Col("", "graphic", 1), Col("values", "text", 2)]
    rows = late_if_many(ranked, partial(_cells, len(ranked)))
    listing = Listing("Columns", columns, rows, items=[each[1:] for each in ranked])
    natural_widths(listing)  # measured here, so that no key waits for it
    return listing


def _read(standing: Standing, outline: Outline, target: Target) -> str:
    name, auc = standing.name, _auc(standing, outline)
    if standing.part in ("target", "weights"):
        return f"{name} is the {standing.part}."
    if not target.name:
        return "Choose a target with T, to see how well each column predicts it."
    if auc is None:
        why = (
            "its rows hold one class"
            if len(outline.sizes)
            else f"it is of the type {standing.kind}"
        )
        return f"{name} has no AUC, since {why}."
    how = next(words for least, words in _STRENGTHS if auc >= least)
    way = f" {'Higher' if outline.direction > 0 else 'Lower'} values go with {target.event_text}."
    has_way = auc >= 0.6 and outline.direction
    return f"Alone, {name} predicts {target.name} {how}{way if has_way else ''}"


class OverviewView(ListView):
    BINDINGS = bindings(
        sideways("sort_by", "Sort by the next heading, or the one before", "sort by"),
        pair("[", "]", "sort", "Sort up or down", sign="[ ]"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("overview")
        self._bench, self.heading, self._descending = bench, "AUC alone", True
        self._listed: Overview | None = None
        self.cursor = 1  # below the target

    def empty(self) -> None:
        """It remembers its column."""
        self.count = 0

    def _load(self) -> Overview:
        """A new order keeps the cursor at its place, and new choices keep it on its column."""
        overview = self._bench.need(overview_of, browsing=True)
        listing = self._bench.need(
            _listing, overview, self.heading, self._descending, browsing=True
        )
        if listing is not self.listing:
            name = self.item[0].name if self.item and self._listed is not overview else None
            self._listed = overview
            self.load(listing)
            names = [standing.name for standing, _ in self.listing.items] if name else []
            self.go_to(names.index(name) if name in names else self.cursor)
        self.count = len(listing.rows)
        return overview

    def view_content(self) -> Content:
        rows = rests_on(self._bench, self._load().rows)
        return replace(self.content(self.listing), title=f"Columns · {rows}")

    def reading(self) -> Content:
        target = self._load().target
        standing, outline = self.item
        return paragraph((_read(standing, outline, target), ""))

    def column_name(self) -> str:
        self._load()
        return str(self.item[0].name)

    def action_sort_by(self, step: int) -> None:
        headings = list(_SORTS)
        self.heading = headings[(headings.index(self.heading) + step) % len(headings)]
        self._descending = _SORTS[self.heading][1]

    def action_sort(self, direction: int) -> None:
        self._descending = direction > 0
