"""The prediction across one variable, with the others held."""

from dataclasses import replace

import numpy as np

from logit_engine.inference import Inference
from logit_engine.prepare.variables import Category, Variable
from logit_engine.results.parts import (
    Chart,
    Series,
)
from logit_engine.scoring.cases import Estimates, across
from logit_engine.scoring.grouped import against_typical
from logit_engine.support.arrays import Floats
from logit_engine.table.titles import Titles

_GAPS = " A combination that no row has is left blank."


def curve_chart(analysis: Inference, name: str, held: tuple[tuple[str, float], ...] = ()) -> Chart:
    """The predicted probability across one variable. The others are typical, or as `held`."""
    model, classes, titles = analysis.scoring_model, analysis.class_titles, analysis.titles
    spans = dict(analysis.spans)
    for other, value in held:
        spans[other] = replace(spans[other], typical=value)
    variable = analysis.exposures.get(name) or model.recipe.variables[name]
    shown = against_typical(model, spans) if model.is_conditional else model
    x, estimates = across(shown, spans, name, isinstance(variable, Category), analysis.relations)
    gaps = _GAPS * bool(np.isnan(estimates.probabilities).any())
    if model.is_conditional:
        chart = _ratio_chart(x, estimates, variable, titles)
        return replace(chart, note=chart.note + gaps)
    two = len(classes) == 2
    name, levels = _axis_titles(variable, titles, len(x))
    series = []
    for k in range(two, len(classes)):
        if levels:
            bars = zip(x, estimates.lows[k], estimates.highs[k], strict=True)
            series += [Series((at, at), (low, high), tone="faint") for at, low, high in bars if two]
        elif len(classes) <= 3:
            series += [
                Series(x, bound[k], kind="guide") for bound in (estimates.lows, estimates.highs)
            ]
        series.append(
            Series(
                x,
                estimates.probabilities[k],
                "" if two else classes[k],
                "points" if levels else "line",
            )
        )
    top = float(np.nanmax([estimates.highs[two:], estimates.probabilities[two:]], initial=0))
    heights = (
        0.0,
        next(limit for limit in (0.01, 0.05, 0.1, 0.2, 0.5, 1.0) if limit >= min(top, 1)),
    )
    label = f"P({classes[1]})" if two else "probability"
    note = "With the other variables at their median or commonest level, and a 95% band."
    note += " In a typical group." * (model.group_sd is not None) + gaps
    return Chart(f"Across {name}", name, label, series, (x[0], x[-1]), heights, levels, note=note)


def _axis_titles(variable: Variable, titles: Titles, most: int) -> tuple[str, tuple[str, ...]]:
    levels = variable.levels[:most] if isinstance(variable, Category) else ()
    return titles.variable(variable.name), titles.each(variable.name, levels)


def _ratio_chart(x: Floats, found: Estimates, variable: Variable, titles: Titles) -> Chart:
    name, levels = _axis_titles(variable, titles, len(x))
    shares = np.clip([found.probabilities[1], found.lows[1], found.highs[1]], 1e-6, 1 - 1e-6)
    middle, lows, highs = np.log10(shares / (1 - shares))
    if levels:
        bars = zip(x, lows, highs, strict=True)
        series = [Series((at, at), (low, high), tone="faint") for at, low, high in bars]
    else:
        series = [Series(x, bound, kind="guide") for bound in (lows, highs)]
    series.append(Series(x, middle, kind="points" if levels else "line"))
    ends = np.nan_to_num([middle, lows, highs])
    heights = float(np.floor(ends.min())), max(float(np.ceil(ends.max())), 1)
    note = f"Within a set, against the {'commonest level' if levels else 'median'}, and a 95% band."
    return Chart(
        f"Across {name}", name, "odds ratio", series, (x[0], x[-1]), heights, levels,
        y_powers=True, note=note,
    )  # fmt: skip
