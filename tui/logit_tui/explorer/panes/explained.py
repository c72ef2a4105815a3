"""Which terms of the glossary a pane has in sight."""

from contextlib import suppress
from typing import Protocol, runtime_checkable

from logit_tui.explorer.panes.base import Pane, PaneOfViews, term_key
from logit_tui.explorer.panes.form import Form
from logit_tui.views.glossary import Term, glossary


@runtime_checkable
class HasFigures(Protocol):
    @property
    def terms(self) -> list[str]:
        """The keys of those that have the focus."""


def terms_in_sight(pane: Pane) -> tuple[list[Term], list[Term]]:
    """Those that have the focus, and the others."""
    known, view = glossary(), pane.view if isinstance(pane, PaneOfViews) else ""
    own, status = term_key(pane, view), ["auc"]
    focused = [*(pane.terms if isinstance(pane, HasFigures) else []), own]
    if isinstance(form := pane.keyed, Form) and form.item:
        option = form.item.option
        values = [
            f"{option}={value}" for value in (getattr(pane.bench.spec, option), *form.item.values)
        ]
        focused = [option, *values]
    with suppress(Exception):  # with no model, the status line has no figures
        analysis = pane.bench.fitted()
        method = analysis.fit.method.replace("mle", "newton")
        status += [f"penalty={method}", f"solver={method}", *["twin"] * bool(analysis.twin)]
    shown = [key for at in (own, pane.TITLE) if at in known for key in known[at].shows.split()]
    others = [key for key in (own, *shown, *status) if key not in focused]
    first, rest = (
        [known[k] for k in dict.fromkeys(keys) if k in known] for keys in (focused, others)
    )
    return first, rest
