import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from logit_engine import analyze
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.separation import splitters
from tests.engine.hard_tables import TWISTS, brink, is_separated
from tests.engine.tables import INPUTS, MODELS, class_count, close, made_up, on_all_rows, said

brinks = given(st.integers(0, 10**6), st.sampled_from(list(MODELS)), st.sampled_from(TWISTS))


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@brinks
@example(30, "logit", "outlier")
@example(34, "ordinal", "outlier")
@example(9, "ordinal", "weights")
@example(9, "ordinal-probit", "weights")
def test_separation_is_claimed_exactly_when_a_linear_programme_finds_it(seed, model, twist):
    frame, options = brink(seed, model, twist)
    analysis = on_all_rows(frame, **options)
    assert analysis.fit.separated == is_separated(analysis)
    assert analysis.fit.separated == (analysis.fit.method != "mle")
    assert analysis.fit.converged


@settings(derandomize=True, deadline=None, database=None, max_examples=50)
@brinks
def test_each_named_cause_separates_by_itself(seed, model, twist):
    frame, options = brink(seed, model, twist)
    run = on_all_rows(frame, **options)
    causes = list(
        splitters(Likelihood(run.design, run.family), run.recipe, run.aliasing, run.blocks)
    )
    assert bool(causes) == run.fit.separated == bool(said(run, "Separation"))
    for blocks in (cause.blocks for cause in causes):
        assert is_separated(run, blocks)
        assert not any(is_separated(run, set(blocks) - {block}) for block in blocks)
    for pure in run.pure_levels:
        assert is_separated(run, [b for b in run.blocks if b.name == pure.category.name])


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("outlier", [1e9, 1e12])
def test_an_outlier_on_its_own_side_changes_nothing(model, outlier):
    frame = made_up(model)
    frame.loc[0, ["a", "y"]] = outlier, class_count(model) - 1
    analysis = on_all_rows(frame, model, use="a,b")
    assert analysis.fit.method == "mle"
    if model != "multinomial":
        close(analysis.fit.deviance, on_all_rows(frame[1:], model, use="a,b").fit.deviance)


@pytest.mark.parametrize("outlier", [1e15, 1e30, 3.4e38])
def test_a_huge_placeholder_is_no_separation(outlier):
    frame = made_up()
    frame.loc[0, ["a", "y"]] = outlier, 1
    fit = on_all_rows(frame).fit
    assert fit.converged and fit.method == "mle"
    close(fit.deviance, on_all_rows(frame[1:]).fit.deviance)


@pytest.mark.parametrize("slips", [0, 1])
def test_one_row_in_a_long_table_decides(slips):
    x = np.random.default_rng(0).normal(size=30_000).round(2)
    frame = pd.DataFrame({"x": x, "y": (x > 0) * 1})
    frame.loc[np.flatnonzero(x == 0.05)[:slips], "y"] = 0
    fit = on_all_rows(frame).fit
    assert (fit.method, fit.converged) == ("mle" if slips else "firth", True)


def test_firth_is_quick_where_its_objective_is_below_zero():
    frame = made_up().assign(b=lambda table: 100 * table.b, y=lambda table: table.b > 5000)
    fit = on_all_rows(frame).fit
    assert fit.method == "firth" and len(fit.loss) < 60


@pytest.mark.parametrize("outlier", [999, 1e9])
def test_an_outlier_does_not_trap_firths_fit(outlier):
    frame = made_up()
    frame.loc[0, ["a", "y"]] = outlier, 1
    fits = [on_all_rows(rows, penalty="firth").fit for rows in (frame, frame[1:])]
    close(fits[0].deviance, fits[1].deviance)


def test_no_profile_is_taken_where_there_is_no_maximum():
    analysis = analyze(INPUTS / "complete-separation.csv", penalty="none", ci="profile")
    assert {row.ci_low for row in analysis.coefficient_rows} == {None}


def test_the_columns_and_levels_at_fault_are_named():
    quasi = analyze(INPUTS / "quasi-separation.csv", target="left", test_size=0)
    assert said(quasi, "left is always 0 where plan is staff")
    assert said(analyze(INPUTS / "complete-separation.csv"), "where days_late is above 30")
    assert said(quasi.revise(penalty="none"), "estimates and errors mean nothing")
