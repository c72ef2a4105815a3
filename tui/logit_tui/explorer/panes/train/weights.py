"""The weights as bars to either side of zero, against marks for where they should end."""

from itertools import groupby
from operator import itemgetter

from logit_engine.results.numbers import figure, fixed
from logit_engine.results.parts import Col, Forest, Interval, Listing
from logit_engine.support.arrays import Floats
from logit_tui.drawing.text import Line, fitted, shortened, width_of
from logit_tui.explorer.widgets.listview import Scroller, pointed_at
from logit_tui.explorer.widgets.panel import Content, centred
from logit_tui.views.film import Film
from logit_tui.views.forests import forest_of

_TARGET = "◆"
_ROOM_FOR_FIGURES = 38
_NAMES_SHARE = 0.48


def _bar(share: float, target: float | None, half: int) -> Line:
    """A share of 1 fills the `half` cells on its side of zero."""
    cells = [(" ", "")] * (2 * half + 1)
    cells[half] = "│", "faint"
    side, tone, tip, beyond = (1, "accent", "╸", "▸") if share > 0 else (-1, "second", "╺", "◂")
    whole, rest = divmod(round(min(abs(share), 2) * half * 2), 2)
    signs = "━" * whole + tip * rest if whole <= half else "━" * (half - 1) + beyond
    for step, sign in enumerate(signs[:half], 1):
        cells[half + side * step] = sign, tone
    if target is not None:
        cells[half + round(target * half)] = _TARGET, "muted"
    return [("".join(s for s, _ in run), tone) for tone, run in groupby(cells, itemgetter(1))]


class Weights(Scroller):
    def content(self, film: Film, parameters: Floats, active: bool) -> Content:
        setting = film.setting
        title, self.count = "Weights" + " per SD" * setting.per_sd, len(setting.names)
        if not self.count:
            return centred("The model has no terms.", title=title)
        self.go_to(self.cursor)
        weights, targets = map(setting.weights, (parameters, setting.model.parameters))

        def draw(width: int, height: int) -> list[Line]:
            shown, lines, inner = self.window(height), list[Line](), width - 2 * active
            longest = max(width_of(setting.names[at]) for at in shown)
            # With two lines for each, a name that would be cut goes above its bar.
            is_stacked = 2 * self.count <= height and longest > inner * _NAMES_SHARE
            figures = 7 * (is_stacked or width >= _ROOM_FOR_FIGURES)
            names = min(longest, int((inner - figures) * _NAMES_SHARE))
            bars = (inner - figures - (1 if is_stacked else names + 2)) // 2 * 2 + 1
            names = inner + 1 if is_stacked else inner - figures - bars
            spacing = min((height + 1) // self.count - is_stacked, 2) - 1
            for at in shown:
                target = targets[at] / film.reach if setting.has_target else None
                bar = _bar(weights[at] / film.reach, target, bars // 2)
                name = fitted(shortened(setting.names[at], names - 1), min(names, inner)), ""
                value = fitted(fixed(weights[at], 2 * (film.reach < 99)), figures, True), "muted"
                first, *rest = [[name], [*bar, value]] if is_stacked else [[name, *bar, value]]
                if active and at == self.cursor:
                    lines.append(pointed_at(first, width))
                else:
                    rest.insert(0, first)
                lines += [[("  " * active, ""), *line] for line in rest]
                lines += [[]] * spacing
            return lines

        def hint() -> str:
            place = self.cursor + 1 if active else self._page
            where = f"{place:,} of {self.count:,}" * (self.count > self._page)
            return " · ".join(filter(None, [f"{_TARGET} {aim}" * setting.has_target, where]))

        aim = "in use" if setting.least_loss is None else "optimum"
        shown = {"now": weights, aim: targets} if setting.has_target else {"now": weights}

        def table() -> Listing:
            rows = zip(setting.names, *(map(figure, each) for each in shown.values()), strict=True)
            return Listing(title, [Col("term", "text"), *map(Col, shown)], list(rows))

        def chart() -> Forest:
            points = {name: [Interval(w, None, None) for w in own] for name, own in shown.items()}
            return forest_of(
                title,
                "weight" + " per SD" * setting.per_sd,
                list(setting.names),
                points,
                as_ratios=False,
            )

        return Content(draw, title, hint, active, table, chart)

    def reading(self, film: Film, parameters: Floats) -> str:
        setting, at = film.setting, self.cursor
        now, aim = (figure(setting.weights(p)[at]) for p in (parameters, setting.model.parameters))
        where = "in the model in use" if setting.least_loss is None else "at the optimum"
        text = f"{setting.names[at]} weighs {now}{' per SD' * setting.per_sd} here"
        return f"{text}, and {aim} {where}." if setting.has_target else f"{text}."
