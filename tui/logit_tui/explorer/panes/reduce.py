"""7 Reduce: components in place of the columns."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.prepare.extraction import Extraction
from logit_engine.prepare.reduce import NetworkLosses
from logit_engine.results.parts import Chart, Listing
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.keys import Command
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.workbench import Waiting
from logit_tui.explorer.widgets.form import Field, Form
from logit_tui.explorer.widgets.listview import still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph
from logit_tui.views import reduction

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

    def compose(self) -> ComposeResult:
        self._choices, self._detail, self._variance = (
            Panel("choices"),
            Panel("detail"),
            Panel("variance"),
        )
        self._chart, self._reading = Panel("chart"), Panel("reading", False)
        yield Horizontal(
            Vertical(self._choices, self._variance, self._detail, classes="side"), self._chart
        )
        yield self._reading

    def forget(self) -> None:
        self._form = Form(self.explorer, "Extract")
        self._axes = [0, 1]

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
        self._choices.show(self._form.filled(fields, spec))
        self._variance.display = spec.extract == "pca"
        self._variance.styles.height = min(spec.components, 10 if self.is_tall else 4) + 3
        if not spec.extract:
            self._detail.show(Content(self._methods, "Start one"))
            self._chart.show(
                centred("The rows are drawn here on any two components, marked by class.")
            )
            self._reading.show(
                paragraph(
                    (
                        "Components tame correlated columns, but are harder to read.",
                        "muted",
                    )
                )
            )
            return
        self.fill(
            self._chart,
            lambda: self.charted(self.bench.need(_scatter, *self._shown)),
        )
        if self._variance.display:
            self.fill(
                self._variance,
                lambda: still(reduction.variance_listing(self._extraction())),
                quiet=True,
            )
        self.fill(self._detail, self._detail_content, quiet=True)
        self._reading.show(paragraph((" ".join(_METHODS[spec.extract][1:]), "")))

    @staticmethod
    def _methods(width: int, height: int) -> list[Line]:
        lines: list[Line] = []
        for key, name, about in _METHODS.values():
            lines.append([(f"{key}  ", "key"), (name, "")])
            if height > 20:
                lines += [[("   ", ""), *line] for line in wrapped([(about, "muted")], width - 3)]
        return lines

    def _extraction(self) -> Extraction:
        return self.bench.need(_extraction)

    def _detail_content(self) -> Content:
        try:
            extraction = self._extraction()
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

    def _turn(self, axis: int) -> None:
        self._axes[axis] += 1
        if self._shown[0] == self._shown[1]:
            self._axes[axis] += 1

    def _begin(self, method: str | None) -> None:
        self.explorer.edit(with_option(self.bench.spec, "extract", method))

    def commands(self) -> list[Command]:
        commands = self._form.commands()
        if self.bench.spec.extract:
            commands += [
                Command(
                    "x",
                    partial(self._turn, 0),
                    "Put the next component on the x axis",
                    "axes",
                    "x y",
                ),
                Command("y", partial(self._turn, 1)),
                Command("0", partial(self._begin, None), "Use the columns again", "off"),
            ]
        starts = [
            Command(key, partial(self._begin, method), f"Extract with {name}")
            for method, (key, name, _) in _METHODS.items()
        ]
        return [*commands, *starts]
