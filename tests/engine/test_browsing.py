"""The overview, the gaps and the correlations, held against pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from logit_engine import analyze
from logit_engine.browse import glance as glancing
from logit_engine.browse.correlations import correlations
from logit_engine.browse.gaps import gaps
from logit_engine.browse.glance import glance
from logit_engine.browse.overview import outlines
from logit_engine.results.numbers import rough_count


@pytest.fixture(scope="module")
def frame():
    chance, rows = np.random.default_rng(3), 3000
    x, ward = chance.normal(size=rows), chance.integers(0, 4, rows)
    frame = pd.DataFrame(
        {
            "x": x.round(1),
            "far": 1e9 + x + chance.normal(size=rows),
            "ward": np.array(list("abcd"))[ward],
            "noise": [f"t{n}" for n in chance.integers(0, 300, rows)],
            "count": chance.integers(1, 4, rows),
            "y": (chance.logistic(size=rows) < (ward == 1) - x - 3).astype(int),
        }
    )
    for name, share in {"x": 0.1, "far": 0.3, "ward": 0.02}.items():
        frame.loc[chance.random(rows) < share, name] = None
    return frame


def outlined(frame, name, weights=None):
    table = analyze(frame, target="y").table
    column = table.columns[name]
    return outlines([(column, column.kind)], glance(table, frame.y.to_numpy(), weights))[0]


@pytest.mark.parametrize("is_weighted", [False, True])
def test_a_number_has_the_auc_of_its_ranks(frame, is_weighted):
    known = frame.dropna(subset="x")
    found = outlined(frame, "x", frame["count"].to_numpy(float) if is_weighted else None)
    weights = known["count"] if is_weighted else None
    assert found.auc == pytest.approx(roc_auc_score(known.y, -known.x, sample_weight=weights))
    assert (found.direction, found.missing) == (-1, frame.x.isna().mean())
    assert found.histogram(7).sum() == pytest.approx(weights.sum() if is_weighted else len(known))


def test_a_category_has_the_auc_of_its_rates(frame):
    known = frame.dropna(subset="ward")
    rates = known.groupby("ward").y.transform("mean")
    assert outlined(frame, "ward").auc == pytest.approx(roc_auc_score(known.y, rates))


def test_many_levels_do_not_flatter_themselves(frame):
    assert roc_auc_score(frame.y, frame.groupby("noise").y.transform("mean")) > 0.75
    assert outlined(frame, "noise").auc < 0.55


def test_a_sample_keeps_a_rare_event_and_the_totals(frame, monkeypatch):
    monkeypatch.setattr(glancing, "_MOST_ROWS", 2000)
    table = analyze(frame, target="y").table
    rows = glance(table, frame.y.to_numpy(), None)
    assert len(rows.positions) < len(frame)
    assert (rows.classes == 1).sum() == frame.y.sum() < 250
    assert rows.weights.sum() == pytest.approx(len(frame), rel=0.03)


def test_patterns_are_those_that_pandas_counts(frame):
    found = gaps(analyze(frame, target="y").table, frame.y.to_numpy(float), None)
    assert found.names == ["far", "x", "ward"]
    groups = frame.y.groupby([frame[name].isna() for name in found.names])
    patterns = list(map(tuple, found.lacks.T.tolist()))
    assert dict(zip(patterns, found.sizes, strict=True)) == groups.size().to_dict()
    assert found.event_rates == pytest.approx([groups.mean()[each] for each in patterns])
    assert list(found.sizes) == sorted(np.bincount(found.pattern_of), reverse=True)
    assert found.complete == len(frame.dropna())


def test_correlations_use_the_rows_that_have_both(frame):
    numbers = frame[["x", "far", "count", "y"]].assign(flat=0.1)
    found = correlations(
        {n: numbers[n].to_numpy(float) for n in numbers}, frame["count"].to_numpy(float)
    )
    written_out = numbers.loc[numbers.index.repeat(frame["count"])]
    np.testing.assert_allclose(found.r, written_out.corr(), atol=1e-6)
    assert found.strongest(2) == [(1, 0), (3, 0)]


@given(st.integers(0, 10**11))
def test_a_rough_count_is_short_and_near(value):
    text = rough_count(value)
    size = {"k": 1e3, "M": 1e6, "G": 1e9}.get(text[-1], 1)
    assert len(text) <= 4
    assert float(text.rstrip("kMG")) * size == pytest.approx(value, rel=0.05)
