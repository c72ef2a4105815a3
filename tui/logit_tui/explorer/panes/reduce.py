"""7 Reduce: components in place of the columns."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.prepare.extraction import Extraction
from logit_engine.prepare.reduce import NetworkLosses
from logit_engine.results.fitting import reduction
from logit_engine.results.parts import Chart, Listing
from logit_tui.explorer.panes.base import Pane, starters
from logit_tui.explorer.panes.form import Form
from logit_tui.explorer.prompts.options import Field
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel, paragraph

_METHODS = {
    "pca": ("p", "PCA", "finds the straight directions along which the rows vary most."),
    "isomap": ("i", "Isomap", "keeps distances along the surface on which the rows lie."),
    "lle": ("m", "LLE", "keeps each row's place among its nearest neighbours."),
    "tsne": ("s", "t-SNE", "keeps close rows close. Long distances mean little."),
    "autoencoder": (
        "a",
        "Autoencoder",
        "squeezes each row through a small network, and rebuilds it.",
    ),
}


def _extraction(analysis: Analysis) -> Extraction:
    assert analysis.recipe.extraction is not None
    return analysis.recipe.extraction


def _scatter(analysis: Analysis, first: int, second: int) -> Chart:
    return reduction.scatter_chart(analysis, _extraction(analysis), first, second)


def _loadings(analysis: Analysis, *shown: int) -> Listing:
    return reduction.loadings_listing(analysis, _extraction(analysis), list(dict.fromkeys(shown)))


class ReducePane(Pane):
    TITLE = "Reduce"
    ABOUT = (
        "Replaces the columns by a few components, learned from the standardised training rows. "
        "The model is then fitted on those, and every other pane works as before."
    )
    BINDINGS = bindings(
        key("x", "turn(0)", "Put the next component on the x or y axis", "axes", "x y"),
        key("y", "turn(1)"),
        key("0", "stop", "Use the columns again", "off"),
        *(
            key(letter, f"begin({method!r})", f"Extract with {name}")
            for method, (letter, name, _) in _METHODS.items()
        ),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._form, self._detail, self._variance = Form(bench, "Extract"), Panel(), Panel()
        self._chart, self._reading = Panel("results"), Panel("reading", False)
        self._axes = [0, 1]
        self.keyed = self._form

    def compose(self) -> ComposeResult:
        side = Vertical(self._form, self._variance, self._detail, classes="side")
        yield from (Horizontal(side, self._chart), self._reading)

    @property
    def _shown(self) -> list[int]:
        return [axis % self.bench.spec.components for axis in self._axes]

    def draw(self) -> None:
        spec = self.bench.spec
        counts = range(max(spec.components - 1, 1), spec.components + 2)
        fields = [
            Field("extract", "Method", "off"),
            Field("components", "Components", steps=counts, idle=not spec.extract),
        ]
        self._form.show(self._form.filled(fields))
        self.set_class(not spec.extract, "unstarted")
        self._variance.display = spec.extract == "pca"
        self._variance.styles.height = min(spec.components, 10 if self.is_tall else 4) + 3
        if not spec.extract:
            self._detail.show(starters("Start one", list(_METHODS.values())))
            about = "Components tame correlated columns, but are harder to read."
            self._reading.show(paragraph((about, "muted")))
            return
        self.fill(self._chart, lambda: self.charted(self.bench.need(_scatter, *self._shown)))
        if self._variance.display:
            self.fill(self._variance, self._variance_content, quiet=True)
        self.fill(self._detail, self._detail_content, quiet=True)
        self._reading.show(paragraph((" ".join(_METHODS[spec.extract][1:]), "")))

    def _variance_content(self) -> Content:
        return still(reduction.variance_listing(self.bench.need(_extraction)))

    def _detail_content(self) -> Content:
        try:
            extraction = self.bench.need(_extraction)
        except Waiting:
            if isinstance(live := self.bench.partial_result, NetworkLosses):
                return self.charted(reduction.network_chart(live.losses))
            raise
        if extraction.losses is not None:
            return self.charted(reduction.network_chart(extraction.losses.tolist()))
        if extraction.landmarks:
            text = (
                f"Learned on {len(extraction.landmarks.rows):,} training rows. Any other row is "
                "placed among its nearest neighbours in those."
            )
            return paragraph((text, "muted"), title="Landmarks")
        return still(self.bench.need(_loadings, *self._shown))

    def action_turn(self, axis: int) -> None:
        self._axes[axis] += 1
        if self._shown[0] == self._shown[1]:
            self._axes[axis] += 1

    def action_begin(self, method: str | None) -> None:
        self.bench.edit(with_option(self.bench.spec, "extract", method))

    def action_stop(self) -> None:
        self.action_begin(None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "begin" or bool(self.bench.spec.extract)
