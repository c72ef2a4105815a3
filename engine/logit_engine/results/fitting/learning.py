"""What any weights make of the training rows: a curve across one variable, a boundary across two.

The rows' scores are regressed on the chosen variables' own terms. The other variables then move
with them as they do in the data, so the curve passes through the points that it is drawn over.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from logit_engine.design.chunk import Chunk, joined
from logit_engine.fit.likelihood import Likelihood
from logit_engine.inference import Inference
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Inputs, Values, Variable
from logit_engine.results.parts import SERIES_TONES, Chart, Regions, Series
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record

_MOST_ROWS = 1500
_MOST_POINTS = 400
_CURVE_STEPS, _GRID_STEPS = 97, 33
_GROUPS = 8
_FEW_VALUES = 12
_SIGNS = "·●×+▲■◆"


@record(eq=False)
class Scene:
    """A chart of rows, and the model's probabilities on a grid over it."""

    chart: Chart
    likelihood: Likelihood
    # From coefficients, and from the offsets, to the regression of the rows' scores on the terms.
    loadings: Floats  # (slots, own terms)
    shifts: Floats | float
    grid: Floats  # (own terms, places)

    def probabilities(self, parameters: Floats) -> Floats:
        cuts, beta = self.likelihood.layout.unpack(parameters)
        scores = (beta @ self.loadings + self.shifts) @ self.grid
        return self.likelihood.family.probabilities(scores, cuts)

    def curves(self, parameters: Floats) -> list[Series]:
        """In the place of the chart's lines, which are empty."""
        assert self.chart.x_range
        x = np.linspace(*self.chart.x_range, _CURVE_STEPS)
        lines = [series for series in self.chart.series if series.kind == "line"]
        heights = self.probabilities(parameters)[-len(lines) :]
        return [replace(line, x=x, y=y) for line, y in zip(lines, heights, strict=True)]

    def regions(self, parameters: Floats) -> Regions:
        logs = np.log(np.maximum(self.probabilities(parameters), 1e-300))
        return Regions(logs.reshape(-1, _GRID_STEPS, _GRID_STEPS))


@record
class _Axis:
    variable: Variable
    values: Values  # of the rows, as the variable reads them
    title: str
    names: tuple[str, ...]  # of a category's levels

    @cached_property
    def places(self) -> Floats:
        if isinstance(self.variable, Category):
            return self.variable.lookup.take(self.values).astype(float)
        return np.asarray(np.nan_to_num(self.values, nan=self.variable.fill or 0))

    @cached_property
    def gap(self) -> float:
        """Between its values if they are few, which rows are then spread over."""
        distinct = np.unique(self.places)
        if self.names or len(distinct) < 2:
            return 1
        return float(np.diff(distinct).min()) if len(distinct) <= _FEW_VALUES else 0

    @property
    def limits(self) -> tuple[float, float]:
        if self.names:
            return -0.5, len(self.names) - 0.5
        return float(self.places.min() - self.gap / 2), float(self.places.max() + self.gap / 2)

    def scattered(self, seed: int) -> Floats:
        jitter = np.random.default_rng(seed).uniform(-0.35, 0.35, len(self.places))
        return np.asarray(self.places + self.gap * jitter)

    def steps(self, count: int) -> Values:
        places, variable = np.linspace(*self.limits, count), self.variable
        if not isinstance(variable, Category):
            return places
        levels = np.round(places).astype(int).clip(0, len(variable.levels) - 1)
        return np.array([variable.value_of(level) for level in levels])


def _some_rows(likelihood: Likelihood) -> Chunk:
    stride = -(-likelihood.design.row_count // _MOST_ROWS)

    def thinned(chunk: Chunk) -> Chunk:
        return chunk.take(np.random.default_rng(0).permutation(len(chunk))[::stride])

    rows = joined(list(likelihood.design.chunks.each(thinned)))
    return rows.take(np.random.default_rng(0).permutation(len(rows)))


def _terms(recipe: Recipe, inputs: Inputs) -> Floats:
    """The intercept, and the terms that are made of these variables alone."""
    rows = np.arange(len(next(iter(inputs.values()))))
    terms = [np.ones((1, len(rows)))]
    for block in recipe.blocks:
        if block.names and set(block.parts) <= set(inputs):
            terms.append(np.empty((len(block.names), len(rows))))
            recipe.write(block, inputs, rows, terms[-1])
    return np.concatenate(terms)


def _scene(analysis: Inference, rows: Chunk, chart: Chart, grid: Inputs) -> Scene:
    recipe = analysis.recipe.before_extraction
    own = _terms(recipe, {name: analysis.inputs[name][rows.rows] for name in grid})
    centres, spreads = own.mean(axis=1)[:, None], own.std(axis=1)[:, None]
    centres[0], spreads[spreads == 0] = 0, 1
    roots = np.sqrt(rows.weighted(np.ones(len(rows))))
    solver = roots[:, None] * np.linalg.pinv((own - centres) / spreads * roots, 1e-9)
    places = (_terms(recipe, grid) - centres) / spreads
    loadings = rows.transposed_times(np.ascontiguousarray(solver.T)).T
    shifts = 0.0 if rows.offsets is None else rows.offsets @ solver
    return Scene(chart, analysis.likelihood, loadings, shifts, places)


def _axis(analysis: Inference, rows: Chunk, name: str) -> _Axis:
    variable, titles = analysis.recipe.variables[name], analysis.titles
    levels = titles.each(name, variable.levels if isinstance(variable, Category) else ())
    return _Axis(variable, analysis.inputs[name][rows.rows], titles.variable(name), levels)


def variables_to_draw(analysis: Inference) -> list[str]:
    """Those in the model: spread-out numbers first, by how well they tell the classes apart."""
    rows, recipe = _some_rows(analysis.likelihood), analysis.recipe
    is_wide = analysis.spec.is_shrunk and analysis.leading
    names = list(recipe.narrowed(analysis.likelihood.design.terms)[0].variables)
    names = (analysis.leading_variables or names[:2]) if is_wide else names
    weights = rows.weighted(np.ones(len(rows)))
    sizes = np.maximum(np.bincount(rows.y, weights), 1e-300)

    def rank(name: str) -> tuple[bool, float]:
        axis = _axis(analysis, rows, name)
        offsets = axis.places - np.average(axis.places, weights=weights)
        between = (np.bincount(rows.y, weights * offsets) ** 2 / sizes).sum()
        is_heaped = np.unique(axis.places, return_counts=True)[1].max() > len(rows) / 3
        return bool(axis.gap or is_heaped), -between / (weights @ offsets**2 or 1)

    return sorted(names, key=rank)


def _target(analysis: Inference) -> Floats | None:
    return analysis.optimum.parameters if analysis.spec.is_stochastic else None


def curve_scene(analysis: Inference, name: str) -> Scene:
    rows, classes = _some_rows(analysis.likelihood), analysis.class_titles
    axis, two = _axis(analysis, rows, name), len(classes) == 2
    x, y = axis.scattered(0)[:_MOST_POINTS], rows.y[:_MOST_POINTS]
    lift = np.random.default_rng(2).uniform(0.01, 0.09, len(y))
    series: list[Series] = []
    if two:
        series.append(Series(x, np.where(y, 1 + lift, -lift), "", "specks", "muted"))
        series.append(Series((), (), "model", tone="accent"))
        series.append(Series(*_shares(axis, rows), "observed", "points", "second", sign="●"))
    else:
        for k, label in enumerate(classes):
            tone, own = SERIES_TONES[k % len(SERIES_TONES)], y == k
            strip = 1.01 + 0.09 * (k + np.zeros(own.sum())) / len(classes)
            series += [Series(x[own], strip, "", "specks", tone), Series((), (), label, tone=tone)]
    chart = Chart(
        f"Across {axis.title}",
        axis.title,
        f"P({classes[1]})" if two else "probability",
        series,
        axis.limits,
        (-0.1 * two, 1.1),
        x_names=axis.names,
        note="Specks are training rows. Other variables follow this one as in the data.",
    )
    scene = _scene(analysis, rows, chart, {name: axis.steps(_CURVE_STEPS)})
    if (target := _target(analysis)) is None:
        return scene
    guides = [Series(curve.x, curve.y, "", "guide") for curve in scene.curves(target)]
    guides[0] = replace(guides[0], label="optimum")
    return replace(scene, chart=replace(chart, series=[*series, *guides]))


def _shares(axis: _Axis, rows: Chunk) -> tuple[Floats, Floats]:
    """The middle of each group of like rows, and its share of events."""
    edges = np.quantile(axis.places, np.arange(1, _GROUPS) / _GROUPS)
    groups = axis.places if axis.gap else np.searchsorted(edges, axis.places)
    group, weights = np.unique(groups, return_inverse=True)[1], rows.weighted(np.ones(len(rows)))
    sizes = np.maximum(np.bincount(group, weights), 1e-300)
    x, y = (np.bincount(group, weights * values) / sizes for values in (axis.places, rows.y))
    return x, y


def boundary_scene(analysis: Inference, x_name: str, y_name: str) -> Scene:
    rows, classes = _some_rows(analysis.likelihood), analysis.class_titles
    across, up = _axis(analysis, rows, x_name), _axis(analysis, rows, y_name)
    x, y, kinds = (each[:_MOST_POINTS] for each in (across.scattered(0), up.scattered(1), rows.y))
    signs = _SIGNS if len(classes) == 2 else "•×+" + _SIGNS[4:]
    series = [
        Series(x[kinds == k], y[kinds == k], label, "points", sign=signs[k % len(signs)])
        for k, label in enumerate(classes)
    ]
    divide = f"P({classes[1]}) is 0.5" if len(classes) == 2 else "two classes tie"
    chart = Chart(
        f"Boundary across {across.title} and {up.title}",
        across.title,
        up.title,
        series,
        across.limits,
        up.limits,
        x_names=across.names,
        y_names=up.names,
        note=f"On the line, {divide}. Other variables follow as in the data.",
    )
    grid = {
        x_name: np.tile(across.steps(_GRID_STEPS), _GRID_STEPS),
        y_name: np.repeat(up.steps(_GRID_STEPS), _GRID_STEPS),
    }
    scene = _scene(analysis, rows, chart, grid)
    if (target := _target(analysis)) is None:
        return scene
    guide, key = (
        replace(scene.regions(target), is_guide=True),
        Series((), (), "optimum", "guide", sign=":"),
    )
    return replace(scene, chart=replace(chart, series=[*series, key], regions=guide))
