"""Taking variables out of the Model pane's tables, and showing how far the others move."""

from dataclasses import replace

from logit_engine.analysis import Analysis
from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.effects import MarginalEffect
from logit_engine.explain.odds import OddsRow
from logit_engine.results.model.movement import with_movement
from logit_engine.results.model.overview import has_odds
from logit_engine.results.parts import Listing
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_tui.explorer.panes.model.compared import Compared
from logit_tui.explorer.state import edits


@record
class Out:
    """A variable that was taken out here. It stays listed, so that space can put it back."""

    name: str


@record
class Move:
    """The table as it was before a variable went out or came back."""

    view: str
    before: Listing
    rows_before: int
    leads_to: object  # the data and choices for which it holds


def name_of(item: object) -> str | None:
    """The variable that a row of any of the tables is about."""
    if isinstance(item, Coefficient | OddsRow):
        return item.block.name if item.block else None
    if isinstance(item, MarginalEffect | Compared):
        return item.variable
    if isinstance(item, Out):
        return item.name
    return item if isinstance(item, str) else None


class Toggles:
    def __init__(self) -> None:
        self._places: dict[str, int] = {}  # the row at which each was taken out
        self._crossed: dict[str, tuple[str, ...]] = {}  # interactions that were taken out
        self._move: Move | None = None

    def toggled(self, analysis: Analysis, spec: Spec, name: str) -> Spec:
        if analysis.spec.is_selected or spec.extract:
            return spec.but(adopt=_adopted(analysis, name))
        present = {":".join(names): names for names in analysis.plan.interactions}
        if names := present.get(name) or self._crossed.get(name):
            self._crossed[name] = names
            return edits.with_interaction_toggled(spec, *names)
        return edits.with_column_toggled(spec, name)

    def note(self, name: str, place: int, move: Move) -> None:
        self._places[name] = place
        if move.view in ("Coefficients", "Odds"):
            self._move = move

    def _move_in(self, view: str, analysis: Analysis) -> Move | None:
        move, choices = self._move, (analysis.source, analysis.spec)
        return move if move and (move.view, move.leads_to) == (view, choices) else None

    def marked(self, listing: Listing, view: str, analysis: Analysis) -> Listing:
        """With the latest movement, and a row for each variable that is out."""
        if move := self._move_in(view, analysis):
            listing = with_movement(listing, move.before, has_odds(analysis))
        rows, items = list(listing.rows), list(listing.items)
        present = {block.name for block in analysis.blocks}
        blanks = [""] * (len(listing.columns) - 2)
        for name, at in sorted(self._places.items(), key=lambda pair: pair[1]):
            if name not in present:
                rows.insert(
                    at, [(analysis.titles.variable(name), "muted"), ("out", "warn"), *blanks]
                )
                items.insert(at, Out(name))
        return replace(listing, rows=rows, items=items)

    def caveat(self, view: str, analysis: Analysis) -> str:
        move, rows = self._move_in(view, analysis), analysis.row_counts.fitted
        if move is None or move.rows_before == rows:
            return ""
        return f"Part of the move may be the rows: {move.rows_before:,} before, {rows:,} now."


def _adopted(analysis: Analysis, name: str) -> list[str]:
    """An interaction goes out with either of its main effects, and comes back with both."""
    blocks = {block.name: block for block in analysis.recipe.blocks}
    if name not in blocks:
        raise Refusal(f"{name} is no longer a candidate. Put it back under Prepare.")
    present, block = [each.name for each in analysis.blocks], blocks[name]
    if name in present:
        return [other for other in present if other != name and not blocks[other].contains(block)]
    return [*present, *(other for other in blocks if block.contains(blocks[other])), name]
