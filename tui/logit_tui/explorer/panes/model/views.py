"""The views of the Model pane, and which of them a model has."""

from collections.abc import Callable

from logit_engine.analysis import Analysis
from logit_engine.results.contents import views
from logit_engine.results.model.diagnostics import influence_listing
from logit_engine.results.parts import Col, Listing
from logit_engine.results.section import EFFECTS, MODEL
from logit_engine.spec.options import Spec
from logit_tui.explorer.state.binning import near_at_hand


def _variables(analysis: Analysis) -> Listing:
    names = [name for name in analysis.leading_variables if name in analysis.spans]
    return Listing(
        "Variable",
        [Col("", "text")],
        [[analysis.titles.variable(name)] for name in names],
        "The model has no variables.",
        names,
    )


DECLARED = views(MODEL, EFFECTS)
OWN: dict[str, Callable[[Analysis], Listing | None]] = {
    "Curves": _variables,
    "Influence": influence_listing,
}
_ORDER = (
    "Coefficients",
    "Odds",
    "Within",
    "Splines",
    "Groups",
    "Tests",
    "Risks",
    "Effects",
    "Curves",
    "VIF",
    "Residuals",
    "Influence",
)
_NOT_FOR = {
    "clustered": ("Groups",),
    "random": ("Residuals", "Influence"),
    "matched": ("Risks", "Effects", "Residuals", "Influence"),
}
_WAITING_FOR = {"Within": "interact", "Splines": "spline"}
VIEWS = tuple(dict.fromkeys((*_ORDER, *DECLARED)))


def views_for(spec: Spec) -> list[str]:
    waiting = [view for view, option in _WAITING_FOR.items() if not getattr(spec, option)]
    left = [view for view in VIEWS if view not in (*waiting, *_NOT_FOR[spec.grouping])]
    return near_at_hand("Scorecard", left, spec)
