"""The charts of a run: trends through noise, and curves over the rows."""

import numpy as np
import pandas as pd
from scipy.special import expit

from logit_engine import analyze
from logit_engine.results.fitting.learning import boundary_scene, curve_scene, variables_to_draw
from logit_engine.results.fitting.trend import trend_of
from tests.engine.tables import close


def invented(rows=1200):
    random = np.random.default_rng(0)
    a, b, noise = random.normal(size=(3, rows))
    frame = pd.DataFrame({"a": a, "b": b, "noise": noise, "twin": a + 0.2 * noise**3})
    return frame.assign(y=(random.random(rows) < expit(2 * a - b)).astype(int))


def test_a_trend_follows_the_fall_and_its_band_holds_eight_in_ten():
    epochs = np.arange(2000)
    truth = 0.3 + np.exp(-epochs / 100)
    values = truth + np.random.default_rng(0).normal(0, 0.05, len(epochs))
    at, trend, (low, high) = trend_of(values)
    assert np.abs(trend - truth[at])[at > 10].max() < 0.08
    inside = (np.interp(epochs, at, low) <= values) & (values <= np.interp(epochs, at, high))
    assert 0.72 < inside.mean() < 0.88


def test_a_smooth_run_is_drawn_as_it_is():
    values = 1 / np.arange(1.0, 300)
    _, trend, band = trend_of(values)
    assert band is None and (trend == values).all()


def test_with_no_other_variables_the_curve_and_the_boundary_are_the_model():
    alone = analyze(invented(), target="y", use="a", scale="minmax")
    (curve,) = curve_scene(alone, "a").curves(alone.fit.parameters)
    bias, slope = alone.revise(scale="none").fitted.estimates
    close(curve.y, expit(bias + slope * curve.x))
    both = analyze(invented(), target="y", use="a,b")
    scene = boundary_scene(both, "a", "b")
    scores = scene.regions(both.fit.parameters).scores
    x, y = (
        np.linspace(*ends, len(scores[0])) for ends in (scene.chart.x_range, scene.chart.y_range)
    )
    bias, across, up = both.fitted.estimates
    close(scores[1] - scores[0], bias + across * x + up * y[:, None])


def test_the_curve_passes_through_the_rows_though_a_twin_holds_its_weight():
    analysis = analyze(invented(), target="y", drop="b")
    assert variables_to_draw(analysis) == ["a", "twin", "noise"]
    scene = curve_scene(analysis, "twin")
    (curve,) = scene.curves(analysis.fit.parameters)
    observed = next(series for series in scene.chart.series if series.label == "observed")
    assert np.abs(np.interp(observed.x, curve.x, curve.y) - observed.y).max() < 0.15
