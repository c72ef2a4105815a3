"""What a chart puts in its cells."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine.results.parts import Chart, Regions, Series
from logit_tui.drawing.charts import Motion, chart_lines
from logit_tui.drawing.plotter import Curve, plot

X = np.linspace(0, 1, 50)


def cells_of(tone, chart, **details):
    lines = chart_lines(chart, 60, 20, **details)[1:-3]
    rows = ([(c, tones) for text, tones in line for c in text] for line in lines)
    return {
        (row, column)
        for row, cells in enumerate(rows)
        for column, (c, tones) in enumerate(cells)
        if tone in tones.split() and (c != " " or tone == "mist")
    }


def unit_chart(*series):
    return Chart("", "x", "y", series, (0, 1), (0, 1))


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.floats(), st.floats()), max_size=8))
def test_any_line_stays_on_its_sheet(points):
    x, y = np.array(points).reshape(-1, 2).T
    line, specks = plot([Curve(x, y, "braille", True), Curve(x, y, "x", False)], 12, 5)
    assert all(0 <= r < 5 and 0 <= c < 12 for r, c in line | specks)


def test_a_line_runs_from_corner_to_corner_without_a_gap():
    (cells,) = plot([Curve(X, X, "braille", True)], 30, 8)
    assert {(7, 0), (0, 29)} <= set(cells)
    assert {c for _, c in cells} == set(range(30)) and {r for r, _ in cells} == set(range(8))


def test_thinning_keeps_a_spike_and_what_is_out_of_sight_is_not_drawn():
    x = np.linspace(0, 1, 5001)
    y = np.where(x > 0.8, 7, 0.0)
    y[1000] = 1
    (cells,) = plot([Curve(x, y, "braille", True)], 51, 8)
    assert {c for r, c in cells if r == 0} == {10, 40}


def test_two_lines_in_the_same_place_both_show():
    chart = unit_chart(Series(X, X * 0 + 0.5, "one"), Series(X, X * 0 + 0.5, "two"))
    assert min(len(cells_of("accent", chart)), len(cells_of("second", chart))) > 20


def test_what_is_still_to_come_is_hidden_but_guides_are_not():
    line = Series(X, X * 0 + 0.5, "one", band=(X * 0 + 0.3, X * 0 + 0.7))
    chart = unit_chart(line, Series((0, 1), (0.1, 0.1), "aim", "guide", "third"))
    details = {"shaded": True, "motion": Motion(until=0.5)}
    ends = [max(c for _, c in cells_of(tone, chart, **details)) for tone in ("accent", "mist")]
    assert ends == [32, 32] and max(c for _, c in cells_of("third", chart, **details)) > 55


def test_a_band_is_the_same_whichever_way_x_runs():
    forth, back = (unit_chart(Series(x, x, band=(x - 0.2, x + 0.2))) for x in (X, X[::-1]))
    assert cells_of("mist", back, shaded=True) == cells_of("mist", forth, shaded=True) != set()


def test_a_border_lies_where_two_classes_tie():
    scores = np.array([np.zeros((3, 3)), np.tile([-1.0, 0, 1], (3, 1))])
    details = {"shaded": True, "motion": Motion(regions=Regions(scores))}
    assert {c for _, c in cells_of("strong", unit_chart(), **details)} == {31}
    assert min(c for _, c in cells_of("mist", unit_chart(), **details)) == 32
