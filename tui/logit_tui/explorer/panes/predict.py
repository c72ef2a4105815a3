"""8 Predict: change a case's values and watch its probability."""

from dataclasses import replace
from functools import partial

import numpy as np
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from logit_engine.analysis import Analysis
from logit_engine.prepare.variables import Category
from logit_engine.results.effects.across import curve_chart
from logit_engine.results.equation.text import equation_listing
from logit_engine.results.numbers import brief
from logit_engine.results.parts import Mark
from logit_engine.rows.kept import file_rows, kept_row
from logit_engine.scoring.cases import (
    Explained,
    case_of_row,
    explain_case,
    settled,
    typical_case,
    unseen_combination,
)
from logit_engine.scoring.predictor import Predictor
from logit_engine.support.notices import Refusal
from logit_engine.support.rounding import round_step
from logit_engine.table.names import as_number
from logit_tui.drawing.tables import prose_lines
from logit_tui.drawing.text import Line, wrapped
from logit_tui.explorer.panes.base import Pane
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.prompts.read import Read
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key, pair, sideways
from logit_tui.explorer.widgets.listview import ListView, still
from logit_tui.explorer.widgets.panel import Content, Panel, centred, paragraph
from logit_tui.views import cases


def _predictor(analysis: Analysis) -> Predictor:
    return analysis.predictor


class PredictPane(Pane):
    TITLE = "Predict"
    ABOUT = (
        "Start from a typical row or a row of the file, and change its values. A bar shows how far "
        "each variable pushes the log odds, up or down, from those of the typical row. A "
        "scorecard shows its points instead, and the three bins that cost the row most."
    )
    BINDINGS = bindings(
        sideways("step", "Lower or raise this value", "change"),
        key("enter", "ask_value", "Type or pick this value", "type"),
        key("s", "flip", "Compare the logistic, tanh and erf sigmoids"),
        key("f", "screen.score", "Score another file", "score a file"),
        key("d", "ask_row", "Start from a row of the file", "row"),
        key("v", "screen.validate", "Validate on a file that has the outcome, and write a report"),
        key("0", "start_from(None)", "Start from the typical row"),
        pair("N", "n", "next_row", "Start from the next row (N for the one before)"),
        key("=", "show_equation", "Show the whole equation"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._list, self._chain, self._curve = ListView(), Panel("chain"), Panel("curve")
        self._across, self._equation = Panel("across"), Panel("equation")
        self._file_row: int | None = None  # which outlasts a filter
        self._changes: dict[str, float | str] = {}  # levels by name, which outlast a refit
        self._all_sigmoids = False
        self._known: tuple[Predictor, dict[str, float], Explained] | None = None
        self.keyed = self._list

    def compose(self) -> ComposeResult:
        side = Vertical(self._chain, self._curve, classes="side")
        yield from (Horizontal(Vertical(self._list, self._across), side), self._equation)

    def _predictor(self) -> Predictor:
        self.bench.fitted()
        return self.bench.need(_predictor)

    @property
    def _row(self) -> int | None:
        """Its place among the rows that are kept, if it is one of them."""
        return None if self._file_row is None else kept_row(self.bench.table, self._file_row)

    def _case(self) -> dict[str, float]:
        predictor, analysis = self._predictor(), self.bench.fitted()
        case = typical_case(predictor.spans)
        if (row := self._row) is not None:
            case = case_of_row(predictor.model, analysis.inputs, row, case)
        for name, value in self._changes.items():
            variable = predictor.model.recipe.variables.get(name)
            if isinstance(variable, Category) and value in variable.levels:
                case[name] = variable.levels.index(str(value))
            elif variable and not isinstance(variable, Category) and isinstance(value, float):
                case[name] = value
        return settled(predictor.model, case) if predictor.model.ties.followers else case

    def _explained(self) -> tuple[Predictor, dict[str, float], Explained]:
        predictor, case = self._predictor(), self._case()
        if self._known is None or self._known[0] is not predictor or self._known[1] != case:
            self._known = (
                predictor,
                case,
                explain_case(predictor.model, case, typical_case(predictor.spans)),
            )
        return self._known

    def _unseen(self) -> tuple[str, bool]:
        """What training never saw of this case, and whether that leaves it no probability."""
        predictor, case, _ = self._explained()
        if not (found := unseen_combination(predictor, case)):
            return "", False
        return f"Training never saw {found[0].words(found[1])}", found[0].stops

    def draw(self) -> None:
        self.fill(self._list, self._values_content)
        room = self.app.size.height - 11
        self._across.display = self.is_tall and room - self._list.count >= 13
        self._list.styles.height = max(self._list.count + 3, 6) if self._across.display else "1fr"
        if self._across.display:
            self.fill(self._across, self._across_content, quiet=True)
        self.fill(self._chain, self._chain_content, quiet=True)
        self.fill(self._curve, self._curve_content, quiet=True)
        self.fill(self._equation, self._equation_content, quiet=True)

    def _values_content(self) -> Content:
        predictor, case, explained = self._explained()
        title, row = "A typical row", self._row
        if row is not None:
            title = f"Row {self.bench.analysis.row_names(np.array([row]))[0]}"
        if self._changes:
            title += ", changed"
        listing = cases.values_listing(
            predictor.model,
            self.bench.fitted().titles,
            case,
            typical_case(predictor.spans),
            explained,
            title,
        )
        listing = cases.with_points(listing, predictor, case)
        self._list.load(listing)
        span, hint = predictor.spans.get(self._list.item), ""
        if span and not isinstance(predictor.model.recipe.variables[self._list.item], Category):
            outside = not span.low <= case[self._list.item] <= span.high
            where = "! outside" if outside else "trained on"
            hint = f"{where} {brief(span.low)} to {brief(span.high)}"
        if leaders := cases.leaders_of(predictor.model, self._list.item):
            hint = f"follows from {leaders}"
        return self._list.content(listing, hint=hint)

    def _across_content(self) -> Content:
        predictor, case, explained = self._explained()
        if (name := self._list.item) not in case:
            return centred("Move to a variable to see the probability across its values.")
        others = tuple((other, value) for other, value in case.items() if other != name)
        chart = self.bench.need(curve_chart, name, others)
        two = len(predictor.model.recipe.outcome.classes) == 2 and not self._unseen()[0]
        height = float(explained.estimates.probabilities[1, 0]) if two else None
        return self.charted(chart, [Mark(case[name], height)], "the other values as above")

    def _chain_content(self) -> Content:
        predictor, _, explained = self._explained()
        analysis, (unseen, stops) = self.bench.fitted(), self._unseen()
        if stops:
            self._chain.styles.height = 7
            text = f"{unseen}. Change a value, or press n for a row of the file."
            return paragraph((text, "warn"), title="No probability")
        listing = cases.chain_listing(
            predictor.model, analysis.class_titles, explained, analysis.threshold
        )
        self._chain.styles.height = min(len(listing.rows) + 2, max(self.app.size.height - 16, 6))
        if len(predictor.model.recipe.outcome.classes) > 4:
            # Where not all classes fit, the likeliest must.
            order = (-explained.estimates.probabilities[:, 0]).argsort(kind="stable")
            listing = replace(listing, rows=[listing.rows[at] for at in order])
        return replace(still(listing), hint="! an unseen combination" if unseen else "")

    def _curve_content(self) -> Content:
        predictor, _, explained = self._explained()
        score, probability, about = cases.place_on_curve(predictor.model, explained)
        chart = cases.sigmoid_chart(predictor.model.family.link.name, self._all_sigmoids)
        return self.charted(chart, [] if self._unseen()[1] else [Mark(score, probability)], about)

    def _equation_text(self) -> str:
        predictor, _, explained = self._explained()
        return cases.equation_text(predictor.model, cases.equation_of(explained))

    def _equation_content(self) -> Content:
        predictor, case, _ = self._explained()
        if predictor.scorecard and not self._unseen()[1]:
            score, reasons = cases.score_texts(predictor, case)
            return paragraph((reasons, ""), title=score, hint="= shows the equation")
        text, cut = self._equation_text(), False

        def draw(width: int, height: int) -> list[Line]:
            nonlocal cut
            lines = wrapped([(text[: width * (height + 1)], "")], width)
            cut = len(lines) > height
            return lines

        title = "Equation" + (", in scaled units" if self.bench.spec.scale != "none" else "")
        return Content(draw, title, lambda: "= shows it all" if cut else "")

    def _focused_name(self) -> str:
        self._values_content()
        if (name := self._list.item) not in self._predictor().spans:
            raise Refusal("Move to a variable first.")
        if leaders := cases.leaders_of(self._predictor().model, name):
            raise Refusal(f"{name} follows from {leaders}. Change that instead.")
        return str(name)

    def action_step(self, direction: int) -> None:
        name = self._focused_name()
        predictor, value = self._predictor(), self._case()[name]
        variable, span = predictor.model.recipe.variables[name], predictor.spans[name]
        if isinstance(variable, Category):
            self._changes[name] = variable.levels[(int(value) + direction) % len(variable.levels)]
            return
        if name in self.bench.analysis.exposures:
            self._changes[name] = float(value < 0.5)
            return
        step = round_step(span.high - span.low or 1, 40)
        whole = all(number % 1 == 0 for number in (span.low, span.high, 2 * span.typical))
        self._changes[name] = float(f"{value + direction * (max(step, 1) if whole else step):.12g}")

    def action_ask_value(self) -> None:
        name = self._focused_name()
        titles = self.bench.fitted().titles
        choose = partial(self._changes.__setitem__, name)
        variable, value = self._predictor().model.recipe.variables[name], self._case()[name]
        if isinstance(variable, Category):
            choices = [Choice(titles.level(name, level), level) for level in variable.levels]
            return Pick(titles.variable(name), choices, choose, variable.levels[int(value)]).open()

        def parse(typed: str) -> float:
            if (number := as_number(typed)) is None or abs(number) > 1e50:
                raise Refusal("Type a number, such as 12.5.")
            return number

        Ask(
            titles.variable(name), "Its value for this case.", parse, choose, f"{value:.12g}"
        ).open()

    def action_start_from(self, row: int | None) -> None:
        in_file = None if row is None else int(file_rows(self.bench.table, np.array([row]))[0])
        self._file_row, self._changes = in_file, {}

    def action_ask_row(self) -> None:
        table, analysis = self.bench.table, self.bench.analysis
        counts = {False: analysis.file.row_count}
        counts[True] = analysis.shaped.tallies.from_test_file

        def parse(typed: str) -> int:
            is_test = typed.startswith("test") and bool(counts[True])
            number = as_number(typed.removeprefix("test" * is_test).replace(",", "")) or 0
            if not 1 <= number <= counts[is_test] or number % 1:
                raise Refusal(f"Type a row's number, from 1 to {counts[is_test]:,}.")
            if (row := kept_row(table, int(number) - 1 + counts[False] * is_test)) is None:
                raise Refusal(f"Row {typed} is filtered out.")
            return row

        prompt = "Its number, as under Data. A missing value or an unseen level is made typical."
        Ask("Start from a row", prompt, parse, self.action_start_from).open()

    def action_next_row(self, direction: int) -> None:
        row = self._row
        self.action_start_from(0 if row is None else (row + direction) % self.bench.table.row_count)

    def action_flip(self) -> None:
        self._all_sigmoids = not self._all_sigmoids

    def action_show_equation(self) -> None:
        self.bench.fitted()
        listing = self.bench.need(equation_listing)
        Read("Equation", partial(prose_lines, listing), table=lambda: listing).open()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("step", "ask_value") or bool(self._list.item)
