"""The threshold of the Evaluate pane: its slider, and the keys that move it."""

import math
from functools import partial
from typing import TYPE_CHECKING

from logit_engine.spec.options import Spec
from logit_engine.support.rounding import round_step
from logit_tui.drawing.text import Line, line_width
from logit_tui.explorer.dialogs.ask import Ask
from logit_tui.explorer.keys import Command, pair, sideways
from logit_tui.explorer.widgets.form import Field, open_field
from logit_tui.explorer.widgets.panel import Content, lines
from logit_tui.views.evaluation import rule_text
from logit_tui.views.numbers import fixed

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


class Threshold:
    def __init__(self, explorer: "Explorer") -> None:
        self._explorer = explorer
        self._stepped_to: Spec | None = None  # steps in a row are undone as one

    def slider(self) -> Content:
        bench = self._explorer.bench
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

    def _step(self, direction: int, size: float = 1) -> None:
        """Steps land on round numbers, and are smaller where all the probabilities are small."""
        analysis = self._explorer.bench.fitted()
        scores = analysis.train_scores.roc.scores
        high_score = max(float(scores[len(scores) * 99 // 100]), 1e-6)
        step = min(0.01, round_step(high_score, 20)) * size
        steps = direction * (math.floor(direction * (analysis.threshold or 0) / step + 1e-6) + 1)
        spec = analysis.spec.but(threshold=max(0.0, min(round(steps * step, 10), 1.0)))
        self._explorer.edit(spec, merge=self._stepped_to == analysis.spec)
        self._stepped_to = spec

    def _set(self, rule: str) -> None:
        self._explorer.edit(self._explorer.bench.spec.but(threshold=rule))

    def _ask_cost(self) -> None:
        def accept(typed: str) -> None:
            self._set(f"cost:{typed.removesuffix(':1')}")

        prompt = "How many false alarms are as bad as one missed event?"
        self._explorer.open(Ask("Cost ratio", prompt, accept, "5"))

    def commands(self) -> tuple[list[Command], list[Command]]:
        """The main ones, and those that only the help lists."""
        youden = "Jump to Youden's threshold: the best sensitivity + specificity"
        main = [
            *sideways(self._step, "Move the threshold", "threshold"),
            Command("y", partial(self._set, "youden"), youden, "Youden"),
            Command("f", partial(self._set, "f1"), "Jump to the threshold with the best F1", "F1"),
            Command("c", self._ask_cost, "Jump to the cheapest threshold for a cost ratio", "cost"),
        ]
        creep, leap = partial(self._step, size=0.1), partial(self._step, size=10)
        ask = partial(open_field, self._explorer, Field("threshold", "Threshold"))
        return main, [
            *pair("shift+left ,", "shift+right .", creep, "Move the threshold finely", sign=", ."),
            *pair("pagedown", "pageup", leap, "Move the threshold in tenths", sign="pgup pgdn"),
            Command("=", ask, "Type a threshold"),
        ]
