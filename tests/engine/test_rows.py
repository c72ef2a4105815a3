"""Rows with repeats, offsets and groups, test rows from another table, and plain estimates."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from logit_engine import Refusal, Spec, analyze, load_model
from logit_engine.analysis import Analysis
from logit_engine.design.chunk import joined
from logit_engine.explain.coefficients import coefficient_table
from logit_engine.prepare.order import natural_order
from logit_engine.rows.source import InMemory
from logit_engine.rows.subset import Rows, Split
from tests.engine.tables import close, column, made_up, on_all_rows

FRAME = made_up()[["a", "b", "g", "y"]]
TABLE = analyze(FRAME).table
ALL = Rows(TABLE, np.arange(len(FRAME)))


def fitted_on(train, test=ALL[:0], **options):
    return Analysis(InMemory(TABLE, Split(train, test)), Spec(**options))


def test_a_resample_is_its_rows_written_out():
    drawn = np.random.default_rng(1).integers(0, len(FRAME), len(FRAME))
    positions, counts = np.unique(drawn, return_counts=True)
    found = fitted_on(Rows(TABLE, positions, counts.astype(float)), spline="a")
    expected = on_all_rows(FRAME.iloc[drawn], spline="a")
    close(column(found), column(expected))
    close(column(found, "se"), column(expected, "se"))


def test_the_test_rows_may_be_of_another_table():
    other = made_up(rows=150, seed=3)[["y", "g", "b", "a"]]
    other.loc[0, "g"] = "nowhere"
    analysis = fitted_on(ALL, Rows(analyze(other).table, np.arange(len(other))))
    close(analysis.scores.probabilities[1], analysis.predictor.predict(other).probability[1:])
    assert analysis.row_counts.unscored == 1


def test_an_offset_is_a_term_whose_coefficient_is_one():
    offsets = FRAME.b.to_numpy() / 20
    expected = sm.GLM(FRAME.y, sm.add_constant(FRAME.a), sm.families.Binomial(), offsets).fit(
        tol=1e-12
    )
    analysis = fitted_on(replace(ALL, offsets=offsets), use="a")
    close(column(analysis), expected.params)
    close(column(analysis, "se"), expected.bse)
    close(analysis.scores.probabilities[1], expected.predict())


def test_groups_travel_with_their_rows():
    chunks = fitted_on(replace(ALL, groups=ALL.positions // 4)).design.chunks
    some = joined(list(chunks.each(lambda chunk: chunk.take(np.arange(1, len(chunk), 3)))))
    assert some.groups.tolist() == (some.rows // 4).tolist()


def test_a_coefficient_table_needs_no_fit(tmp_path):
    analysis = on_all_rows(FRAME)
    analysis.predictor.save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json").model
    close([row.p for row in coefficient_table(model)], column(analysis, "p"))
    row = coefficient_table(replace(model, df=np.full(len(model.terms), 7.0)))[1]
    close(row.p, 2 * stats.t.sf(abs(row.z), 7))
    close(row.ci_high, row.estimate + stats.t.ppf(0.975, 7) * row.se)


def test_a_source_without_its_rows_refuses_whatever_asks_for_them():
    class Elsewhere(InMemory):
        has_all_rows = False

    analysis = Analysis(Elsewhere(FRAME), Spec())
    assert analysis.to_dict() == analyze(FRAME).to_dict()
    for name in ("table", "rows", "inputs", "test_rows", "cross_validation"):
        with pytest.raises(Refusal, match="cannot run with --cluster"):
            getattr(analysis, name)


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree, Disagree, Neither agree nor disagree, Agree, Strongly agree",
        "strongly disagree, disagree, somewhat disagree, neutral, somewhat agree, strongly agree",
        "Disagree strongly, Disagree a little, Undecided, Agree a little, Agree strongly",
        "Very_dissatisfied, Slightly_dissatisfied, Moderately_satisfied, Extremely_satisfied",
        "very unlikely, unlikely, neither likely nor unlikely, likely, very likely",
    ],
)
def test_scales_between_two_poles_have_their_order(scale):
    levels = scale.split(", ")
    assert natural_order(tuple(sorted(levels)), TABLE.columns["g"]) == levels


def test_words_of_the_same_strength_have_no_order():
    assert natural_order(("agree", "fairly agree", "somewhat agree"), TABLE.columns["g"]) is None
