"""The charts that stand under the tables of risks and of interactions, where there is room."""

from dataclasses import replace

import numpy as np

from logit_engine.explain.within import Cell
from logit_engine.inference import Inference
from logit_engine.prepare.variables import Category
from logit_engine.results.effects.across import curve_chart
from logit_engine.results.effects.risks import risk_rows
from logit_engine.results.model.comparisons import cell_text, value_text
from logit_engine.results.parts import SERIES_TONES, Chart, Series


def interaction_chart(analysis: Inference, name: str, cells: tuple[Cell, ...], held: Cell) -> Chart:
    """The probability across a variable, with a line for each cell."""
    variables = analysis.acting.recipe.variables

    def chart_at(cell: Cell) -> Chart:
        values = []
        for each in (each for each in cell + held if each.variable in variables):
            own = variables[each.variable]
            value = own.lookup[int(each.value)] if isinstance(own, Category) else each.value
            values.append((each.variable, float(value)))
        return curve_chart(analysis, name, tuple(values))

    first, *others = charts = list(map(chart_at, cells))
    if not others:
        return replace(first, title=f"{first.title}, at {cell_text(analysis, cells[0])}")
    lines = [
        replace(chart.series[-1], label=cell_text(analysis, cell), kind="line")
        for chart, cell in zip(charts, cells, strict=True)
    ]
    top = float(np.nanmax([line.y for line in lines], initial=0))
    heights = None if first.y_powers else (0.0, 1.15 * top or 1)
    return replace(first, title=f"{first.title}, for a typical row", series=lines, y_range=heights)


def cells_together(analysis: Inference) -> int:
    """How many have a line on one chart. With more classes, the lines are theirs."""
    return len(SERIES_TONES) if len(analysis.outcome.classes) == 2 else 1


def risk_chart(analysis: Inference, name: str) -> Chart:
    """One variable's standardised risks, with their intervals if there are two classes."""
    rows = [row for row in risk_rows(analysis) if row.variable == name]
    settings = list(dict.fromkeys(row.setting for row in rows))
    if settings and settings[0].level is None:
        settings.sort(key=lambda each: each.value)
    places = {each: at for at, each in enumerate(settings)}
    outcomes = dict.fromkeys(row.found.outcome for row in rows)
    series, top = [], 0.0
    for outcome in outcomes:
        own = [(places[r.setting], r.risk) for r in rows if r.risk and r.found.outcome == outcome]
        bars = [(x, e.low, e.high) for x, e in own if e.low and e.high and len(outcomes) == 1]
        series += [Series((x, x), (100 * low, 100 * high), tone="faint") for x, low, high in bars]
        label = analysis.titles.level(analysis.outcome.name, outcome) * (len(outcomes) > 1)
        heights = 100 * np.array([each.value for _, each in own])
        series.append(Series([x for x, _ in own], heights, label, "points"))
        top = max(top, heights.max(initial=0), *(100 * high for *_, high in bars))
    shown, names = analysis.titles.variable(name), [value_text(analysis, e) for e in settings]
    heights_shown = 0.0, min(1.1 * top, 100) or 1
    title = f"Standardised risk by {shown}"
    return Chart(title, shown, "risk, %", series, y_range=heights_shown, x_names=names)
