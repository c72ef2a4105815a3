"""The threshold of the Evaluate pane: its slider, and the keys that move it."""

import math

from logit_engine.analysis import Analysis
from logit_engine.findings.threshold import few_caught
from logit_engine.results.judging.evaluation import rule_text
from logit_engine.results.numbers import fixed
from logit_engine.spec.options import Spec
from logit_engine.support.rounding import round_step
from logit_tui.drawing.text import Line, line_width
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.options import choose_option
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, key, pair, sideways
from logit_tui.explorer.widgets.panel import Content, Panel, lines

_YOUDEN = "the best sensitivity + specificity"


def _better(analysis: Analysis) -> float | None:
    return analysis.better_threshold


class Threshold(Panel):
    BINDINGS = bindings(
        sideways("step", "Move the threshold", "threshold"),
        key("y", "rule('youden')", f"Jump to Youden's threshold: {_YOUDEN}", "balance"),
        key("f", "rule('f1')", "Jump to the threshold with the best F1"),
        key("c", "cost", "Jump to the cheapest threshold for a cost ratio"),
        pair("shift+left ,", "shift+right .", "creep", "Move the threshold finely", sign=", ."),
        pair("pagedown", "pageup", "leap", "Move the threshold in tenths", sign="pgup pgdn"),
        key("=", "type", "Type a threshold"),
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("slider", False)
        self._bench = bench
        self._stepped_to: Spec | None = None  # steps in a row are undone as one

    def slider(self) -> Content:
        bench = self._bench
        if (threshold := bench.fitted().threshold) is None:
            return lines()
        value = fixed(threshold, 4 if 0 < threshold < 0.01 else 3)
        start: Line = [("Threshold ", "muted"), (value, "mark"), ("  0 ", "muted")]
        end: Line = [(f" 1  {rule_text(bench.spec.threshold):22}", "muted")]

        def draw(width: int, height: int) -> list[Line]:
            length = max(width - line_width(start + end), 3)
            place = round(threshold * (length - 1))
            below, above = "━" * place, "─" * (length - place - 1)
            return [[*start, (below, "accent"), ("●", "mark"), (above, "faint"), *end]]

        return Content(draw)

    def warning(self) -> str:
        try:
            better = self._bench.need(_better)
        except Waiting:
            return ""
        if not few_caught(self._bench.fitted(), better):
            return ""
        return f"Almost no event is caught. Press y for Youden's threshold, {better:.3g}."

    def action_step(self, direction: int, size: float = 1) -> None:
        """Steps land on round numbers, and are smaller where all the probabilities are small."""
        analysis = self._bench.fitted()
        scores = analysis.judged.train_scores.roc.scores
        high_score = max(float(scores[len(scores) * 99 // 100]), 1e-6)
        step = min(0.01, round_step(high_score, 20)) * size
        steps = direction * (math.floor(direction * (analysis.threshold or 0) / step + 1e-6) + 1)
        spec = analysis.spec.but(threshold=max(0.0, min(round(steps * step, 10), 1.0)))
        self._bench.edit(spec, merge=self._stepped_to == analysis.spec)
        self._stepped_to = spec

    def action_creep(self, direction: int) -> None:
        self.action_step(direction, 0.1)

    def action_leap(self, direction: int) -> None:
        self.action_step(direction, 10)

    def action_rule(self, rule: str) -> None:
        self._bench.edit(self._bench.spec.but(threshold=rule))

    def action_cost(self) -> None:
        def parse(typed: str) -> Spec:
            return self._bench.spec.but(threshold=f"cost:{typed.removesuffix(':1')}")

        prompt = "How many false alarms are as bad as one missed event?"
        Ask("Cost ratio", prompt, parse, self._bench.edit, "5").open()

    def action_type(self) -> None:
        choose_option(self._bench, "threshold")
