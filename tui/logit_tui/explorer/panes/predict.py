"""8 Predict: change a case's values and watch its probability."""

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.prepare.variables import Category
from logit_engine.results.parts import Mark
from logit_engine.scoring.cases import Explained, case_of_row, explain_case, typical_case
from logit_engine.scoring.predictor import Predictor
from logit_engine.support.notices import Refusal
from logit_engine.support.rounding import round_step
from logit_engine.table.names import as_number
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.dialogs.ask import Ask
from logit_tui.explorer.dialogs.outputs import score_another_file
from logit_tui.explorer.dialogs.pick import Choice, Pick
from logit_tui.explorer.dialogs.read import Read, paragraphs
from logit_tui.explorer.keys import Command, pair, sideways
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.widgets.listview import ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, centred
from logit_tui.views import cases
from logit_tui.views.inference import curve_chart
from logit_tui.views.numbers import brief


def _predictor(analysis: Analysis) -> Predictor:
    return analysis.predictor


class PredictPane(Pane):
    TITLE = "Predict"
    ABOUT = (
        "Start from a typical row or a row of the file, and change its values. A bar shows how far "
        "each variable pushes the log odds, up or down, from those of the typical row."
    )

    def compose(self) -> ComposeResult:
        self._values, self._chain, self._curve = Panel("values"), Panel("chain"), Panel("curve")
        self._across, self._equation = Panel("across"), Panel("equation")
        side = Vertical(self._chain, self._curve, classes="side")
        yield Horizontal(Vertical(self._values, self._across), side)
        yield self._equation

    def forget(self) -> None:
        self._list = ListView()
        self._row: int | None = None
        self._changes: dict[str, float | str] = {}  # levels by name, which outlast a refit
        self._all_sigmoids = False
        self._known: tuple[Predictor, dict[str, float], Explained] | None = None

    def _predictor(self) -> Predictor:
        self.bench.fitted()
        return self.bench.need(_predictor)

    def _case(self) -> dict[str, float]:
        predictor, analysis = self._predictor(), self.bench.fitted()
        case = typical_case(predictor.spans)
        if self._row is not None and self._row < analysis.table.row_count:
            case = case_of_row(predictor.model, analysis.inputs, self._row, case)
        for name, value in self._changes.items():
            variable = predictor.model.recipe.variables.get(name)
            if isinstance(variable, Category) and value in variable.levels:
                case[name] = variable.levels.index(str(value))
            elif variable and not isinstance(variable, Category) and isinstance(value, float):
                case[name] = value
        return case

    def _explained(self) -> tuple[Predictor, dict[str, float], Explained]:
        predictor, case = self._predictor(), self._case()
        if self._known is None or self._known[0] is not predictor or self._known[1] != case:
            self._known = (
                predictor,
                case,
                explain_case(predictor.model, case, typical_case(predictor.spans)),
            )
        return self._known

    def draw(self) -> None:
        self.fill(self._values, self._values_content, self._list)
        room = self.explorer.host.size.height - 11
        self._across.display = self.is_tall and room - self._list.count >= 13
        self._values.styles.height = max(self._list.count + 3, 6) if self._across.display else "1fr"
        if self._across.display:
            self.fill(self._across, self._across_content, quiet=True)
        self.fill(self._chain, self._chain_content, quiet=True)
        self.fill(self._curve, self._curve_content, quiet=True)
        self.fill(self._equation, self._equation_content, quiet=True)

    def _values_content(self) -> Content:
        predictor, case, explained = self._explained()
        title = "A typical row" if self._row is None else f"Row {self._row + 1:,}"
        if self._changes:
            title += ", changed"
        listing = cases.values_listing(
            predictor.model, case, typical_case(predictor.spans), explained, title
        )
        self._list.load(listing)
        span, hint = predictor.spans.get(self._list.item), ""
        if span and not isinstance(predictor.model.recipe.variables[self._list.item], Category):
            outside = not span.low <= case[self._list.item] <= span.high
            where = "! outside" if outside else "trained on"
            hint = f"{where} {brief(span.low)} to {brief(span.high)}"
        return self._list.content(listing, hint=hint)

    def _across_content(self) -> Content:
        predictor, case, explained = self._explained()
        if (name := self._list.item) not in case:
            return centred("Move to a variable to see the probability across its values.")
        others = tuple((other, value) for other, value in case.items() if other != name)
        chart = self.bench.need(curve_chart, name, others)
        two = len(predictor.model.recipe.outcome.classes) == 2
        height = float(explained.estimates.probabilities[1, 0]) if two else None
        return self.charted(chart, [Mark(case[name], height)], "the other values as above")

    def _chain_content(self) -> Content:
        predictor, _, explained = self._explained()
        listing = cases.chain_listing(predictor.model, explained, self.bench.fitted().threshold)
        self._chain.styles.height = min(
            len(listing.rows) + 2, max(self.explorer.host.size.height - 16, 6)
        )
        if len(predictor.model.recipe.outcome.classes) > 4:
            # Where not all classes fit, the likeliest must.
            order = (-explained.estimates.probabilities[:, 0]).argsort(kind="stable")
            listing = replace(listing, rows=[listing.rows[at] for at in order])
        return still(listing)

    def _curve_content(self) -> Content:
        predictor, _, explained = self._explained()
        score, probability, about = cases.place_on_curve(predictor.model, explained)
        chart = cases.sigmoid_chart(predictor.model.family.link.name, self._all_sigmoids)
        return self.charted(chart, [Mark(score, probability)], about)

    def _equation_text(self) -> str:
        predictor, _, explained = self._explained()
        return cases.equation_text(predictor.model, cases.equation_of(predictor.model, explained))

    def _equation_content(self) -> Content:
        text, cut = self._equation_text(), False

        def draw(width: int, height: int) -> list[Line]:
            nonlocal cut
            lines = wrapped([(text[: width * (height + 1)], "")], width)
            cut = len(lines) > height
            return lines

        title = "Equation" + (", in scaled units" if self.bench.spec.scale != "none" else "")
        return Content(draw, title, lambda: "= shows it all" if cut else "")

    def _step(self, name: str, direction: int) -> None:
        predictor, value = self._predictor(), self._case()[name]
        variable, span = predictor.model.recipe.variables[name], predictor.spans[name]
        if isinstance(variable, Category):
            self._changes[name] = variable.levels[(int(value) + direction) % len(variable.levels)]
            return
        step = round_step(span.high - span.low or 1, 40)
        whole = all(number % 1 == 0 for number in (span.low, span.high, 2 * span.typical))
        self._changes[name] = float(f"{value + direction * (max(step, 1) if whole else step):.12g}")

    def _ask_value(self, name: str) -> None:
        variable, value = self._predictor().model.recipe.variables[name], self._case()[name]
        if isinstance(variable, Category):
            choices = [Choice(level, level) for level in variable.levels]
            choose = partial(self._changes.__setitem__, name)
            return self.explorer.open(Pick(name, choices, choose, variable.levels[int(value)]))

        def accept(typed: str) -> None:
            if (number := as_number(typed)) is None or abs(number) > 1e50:
                raise Refusal("Type a number, such as 12.5.")
            self._changes[name] = number

        self.explorer.open(Ask(name, "Its value for this case.", accept, f"{value:.12g}"))

    def start_from(self, row: int | None) -> None:
        self._row, self._changes = row, {}

    def _ask_row(self) -> None:
        count = self.bench.table.row_count

        def accept(typed: str) -> None:
            number = as_number(typed.replace(",", "")) or 0
            if not 1 <= number <= count or number % 1:
                raise Refusal(f"Type a row's number, from 1 to {count:,}.")
            self.start_from(int(number) - 1)

        prompt = "Its number, as under Data. A missing value or an unseen level is made typical."
        self.explorer.open(Ask("Start from a row", prompt, accept))

    def _next_row(self, direction: int) -> None:
        self.start_from(
            0 if self._row is None else (self._row + direction) % self.bench.table.row_count
        )

    def _flip(self) -> None:
        self._all_sigmoids = not self._all_sigmoids

    def commands(self) -> list[Command]:
        name, commands = self._list.item, self._list.commands()
        if name and name in self._predictor().spans:
            commands += sideways(partial(self._step, name), "Lower or raise this value", "change")
            commands.append(
                Command("enter", partial(self._ask_value, name), "Type or pick this value", "type")
            )
        return [
            *commands,
            Command("d", self._ask_row, "Start from a row of the file", "row"),
            Command("s", self._flip, "Compare the logistic, tanh and erf sigmoids", "sigmoids"),
            Command(
                "f",
                partial(score_another_file, self.explorer),
                "Score another file",
                "score a file",
            ),
            Command("0", partial(self.start_from, None), "Start from the typical row", "typical"),
            *pair("N", "n", self._next_row, "Start from the next row (N for the one before)"),
            Command(
                "=",
                lambda: self.explorer.open(Read("Equation", paragraphs(self._equation_text()))),
                "Show the whole equation",
            ),
        ]
