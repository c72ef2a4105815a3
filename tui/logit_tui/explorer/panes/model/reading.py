"""What the Model pane says under its table."""

from dataclasses import replace
from typing import Any

from logit_engine.explain.coefficients import Coefficient
from logit_engine.explain.odds import OddsRow
from logit_engine.results.effects.across import curve_chart
from logit_engine.results.model.comparisons import wald_note
from logit_engine.results.model.overview import fit_facts, inference_note, model_text
from logit_engine.results.model.sentences import read_coefficient, read_odds
from logit_engine.results.parts import Listing, text_of
from logit_tui.drawing.text import Line, line_width
from logit_tui.explorer.panes.model import compared
from logit_tui.explorer.panes.model.toggles import Out
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, paragraph

_FIGURES = ("Deviance", "AIC", "BIC", "McFadden R²", "Model p", "Nagelkerke R²", "Null deviance")


def sentence(bench: Workbench, view: str, listing: Listing, item: Any, caveat: str) -> Content:
    """The row under the cursor, read aloud."""
    analysis = bench.fitted()
    text, hint = listing.note, ""
    if isinstance(item, Out):
        text = f"{analysis.titles.variable(item.name)} is out of the model. Space puts it back."
    elif isinstance(item, Coefficient | OddsRow):
        text = (
            read_coefficient(analysis, item)
            if isinstance(item, Coefficient)
            else read_odds(analysis, item)
        )
        hint = inference_note(analysis)
    elif isinstance(item, compared.Compared):
        text = compared.read_aloud(analysis, item)
        hint = (wald_note if view == "Risks" else inference_note)(analysis)
    elif view == "Curves" and item:
        text = bench.need(curve_chart, item).note
    hint = caveat or hint
    if analysis.spec.is_stochastic:
        title = "No p-values from learned weights. Press E for the exact fit"
        why = "standard errors hold only at the exact optimum"
        return paragraph((text, ""), title=title, hint=why)
    return paragraph((text, ""), hint=hint)


def facts(bench: Workbench) -> Content:
    listing = bench.need(fit_facts)
    return still(replace(listing, note=model_text(bench.fitted()) + "."))


def figures(bench: Workbench) -> Content:
    """As many of the facts as one line holds."""
    texts = {text_of(name): text_of(value) for name, value in bench.need(fit_facts).rows}

    def draw(width: int, height: int) -> list[Line]:
        line: Line = []
        for name in dict.fromkeys((*_FIGURES, *texts)):
            more: Line = [(f"{name} ", "muted"), (texts.get(name, ""), ""), ("  ", "")]
            line += more if name in texts and line_width(line + more) <= width + 2 else []
        return [line[:-1]]

    return Content(draw)
