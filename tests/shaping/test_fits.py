"""Shaped fits against R, and against the same rows shaped beforehand."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, analyze
from logit_engine.comparison import compare
from logit_engine.rows import shaped as shaping
from logit_engine.rows import source
from logit_engine.scoring.cases import across, settled, typical_case
from tests.engine.r import ask_r
from tests.engine.tables import close, column, made_up, on_all_rows, said, with_gaps

FRAME = made_up(rows=600).assign(k=lambda frame: frame.index % 3)
FORMULAS = [
    "y ~ .",
    "y ~ . - noise - g + log(noise)",
    "y ~ (a + b + h)^2",
    "y ~ a*h*flag",
    "y ~ g*h*flag + b",
    "y ~ factor(k)*a + I(b > 50) + I(a^2)",
    "y ~ a + a:b + a:b:noise",
    "y ~ ns(b, 1) + ns(a, 2) + ns(log(noise), df = 6)",
    "y ~ ns(b, 4)*flag",
    "y ~ relevel(g, ref = 'south') + sqrt(noise)",
    "I(b > 50) ~ a + h",
    "y ~ 1",
]


@pytest.fixture(scope="module")
def from_r():
    fits = (
        f"m <- glm({text}, binomial, d, control = tight)\n"
        f"out[[{at}]] <- list(deviance = deviance(m), estimates = I(sort(unname(coef(m)))))"
        for at, text in enumerate(FORMULAS, 1)
    )
    return dict(zip(FORMULAS, ask_r("splines", "\n".join(fits), d=FRAME), strict=True))


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_formula_gives_the_fit_of_r_and_is_written_back(formula, from_r, either_layout):
    analysis = analyze(FRAME, formula=formula, test_size=0, penalty="none")
    close(analysis.fit.deviance, from_r[formula]["deviance"])
    close(np.sort(column(analysis)), from_r[formula]["estimates"], 1e-5)
    for again in (analysis.revise(formula=analysis.formula), analysis.revise(analysis.spelled_out)):
        close(again.fit.deviance, analysis.fit.deviance)


def same_fit(one, other):
    found, expected = one.to_dict(), other.to_dict()
    assert list(one.coefficients.term) == list(other.coefficients.term)
    close(column(one), column(other))
    for key in ("evaluation", "cv", "selection"):
        assert found.get(key) == expected.get(key)


def test_a_filter_comes_before_the_split_the_folds_and_the_search():
    options = {"target": "y", "test_size": 0.3, "cv": 3, "select": "backward"}
    shaped = analyze(FRAME, where=["g != 'east'", "l < 1"], derive="l=log(noise)", **options)
    ahead = FRAME.assign(l=np.log(FRAME.noise)).query("g != 'east' and l < 1")
    same_fit(shaped, analyze(ahead, **options))
    assert not said(shaped, "east")


def test_a_change_of_shape_neither_reads_the_file_nor_derives_again(monkeypatch):
    analysis = on_all_rows(FRAME, derive="l=log(noise)")
    assert "l" in analysis.table.columns
    compute, names = shaping.computed, []
    monkeypatch.setattr(shaping, "computed", lambda n, *rest: names.append(n) or compute(n, *rest))
    monkeypatch.setattr(source, "read_table", None)
    other = analysis.revise(derive=["l=log(noise)", "m=l^2"], where="m < 4", na_in="k=2")
    assert other.row_counts.filtered and names == ["m"]


def test_the_flow_accounts_for_every_row():
    frame = with_gaps(pd.concat([FRAME, FRAME[:20]]), "a", "b", "y")
    analysis = analyze(frame, target="y", distinct=True, where="b > 40", test_where="noise > 2")
    flow, rows = analysis.flow.groupby("step").rows.sum(), analysis.to_dict()["rows"]
    assert all(flow[step] == rows[step] for step in flow.index)
    assert flow["read"] == len(frame) == flow.drop("read").sum()
    assert rows["filtered"] == len(frame) - (frame.drop_duplicates().b > 40).sum()
    assert said(analysis, "b > 40 is missing in")
    assert analysis.row_names(np.array([0])) == [str(np.argmax(frame.b > 40) + 1)]


def test_what_is_behind_a_derived_target_is_left_out_unless_it_is_asked_for():
    options = {"derive": ["gain=b - 10*a", "up=gain > 50"], "target": "up", "drop": "y"}
    analysis = on_all_rows(FRAME, **options)
    assert not {"a", "b", "gain"} & set(analysis.fitted.recipe.variables)
    assert list(analysis.revise(use="a,g").fitted.recipe.variables) == ["a", "g"]


def test_a_derived_predictor_is_not_taken_for_the_target():
    assert analyze(FRAME.drop(columns="k"), derive="old=b > 50").outcome.name == "y"


def test_a_name_in_use_replaces_its_column_each_time():
    twice = on_all_rows(FRAME, derive=["A=a*2", "A=a*2"])
    same_fit(twice, on_all_rows(FRAME.assign(a=FRAME.a * 4)))


def test_a_continuous_target_is_offered_two_classes():
    analysis = on_all_rows(FRAME, target="b")
    with pytest.raises(Refusal) as caught:
        analysis.check()
    fix = next(fix for fix in caught.value.fixes if "derive" in fix.edit)
    sizes = analysis.revise(analysis.spec.mended(fix.edit)).summary.class_weights
    assert len(sizes) == 2 and sizes.min() > 250


def test_undefined_values_are_counted_in_the_rows_that_are_kept():
    analysis = on_all_rows(FRAME, derive="l=log(k)")
    assert said(analysis, "In l, log(k) is missing in 200 rows")
    assert not said(analysis.revise(where="k > 0"), "log(k)")
    assert said(analysis.revise(use="a"), "derived l")


def test_lumping_learns_the_commonest_levels_from_the_training_rows():
    frame = FRAME.assign(g=np.where(FRAME.noise > 3, "far", FRAME.g))
    analysis = analyze(frame, target="y", use="g", lump="g=2", test_where="noise > 1")
    commonest = sorted(frame.query("noise <= 1").g.value_counts().index[:2])
    assert analysis.recipe.variables["g"].levels == (*commonest, "(other)")
    assert not analysis.row_counts.unscored
    assert "(other)" not in analysis.revise(lump="g=4").recipe.variables["g"].levels


def test_a_test_file_is_read_as_the_training_rows_and_never_learned_from():
    options = {"target": "y", "missing": "impute", "spline": "b=4", "derive": "s=g == 'south'"}
    frame = with_gaps(FRAME, "a").assign(at=np.arange(600.0) ** 0.5)
    later = frame[400:].drop(columns="at").rename(columns=str.upper).iloc[:, ::-1]
    later["G"] = later.G.str.title()
    options |= {"drop": "at", "cv": 2}
    analysis = analyze(frame[:400], test=later, **options)
    close(column(analysis), column(alone := analyze(frame[:400], test_size=0, **options)))
    assert sum(fold.rows for fold in analysis.cross_validation.folds) == 400
    close(analysis.scores.probabilities[1], alone.predictor.predict(later).probability)
    assert analysis.row_names(np.array([399, 400])) == ["400", "test 1"]
    same_fit(analysis, analyze(frame, test_where="at >= 20", **options))


def test_the_dates_of_a_test_file_are_read_as_those_of_the_training_file():
    days = (pd.Timestamp("2020-01-01") + pd.to_timedelta(FRAME.index, "D")).strftime("%d/%m/%Y")
    frame = FRAME.assign(day=days)
    analysis = analyze(frame, target="y", derive="m=month(day)", test=frame[1:9])
    assert analysis.table.columns["m"].numbers[600:].tolist() == [1] * 8


def test_a_site_that_is_held_out_is_no_predictor():
    analysis = analyze(FRAME, target="y", test_where="g == 'west'")
    assert analysis.row_counts.test == (FRAME.g == "west").sum()
    assert said(analysis, "g is left out")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"where": "k == 3"}, "k holds 0, 1 and 2"),
        ({"where": "b > 100"}, f"b runs from {FRAME.b.min()} to"),
        ({"formula": "y ~ factor(k)", "numeric": "K"}, "--numeric"),
        ({"formula": "y ~ ns(b, 2)", "spline": "b=4"}, "--spline"),
        ({"test_where": "k >= 0"}, "every row"),
        ({"test_where": "k > 5"}, "no row"),
        ({"test_where": "y == 1"}, "Only the class 0"),
        ({"test_where": "k > 1", "test_size": 0.2}, "--test-size"),
        ({"test": FRAME, "stratify": True}, "--stratify"),
        ({"test": FRAME, "test_where": "k > 1"}, "--test-where"),
        ({"test": FRAME.drop(columns="y")}, "use predict"),
        ({"test": FRAME.drop(columns="b")}, "lacks b"),
        ({"test": FRAME.drop(columns="b"), "where": "b > 1"}, "lacks b"),
        ({"formula": "flag ~ a"}, "--target is y"),
        ({"spline": "k=5"}, "too few different values"),
        ({"spline": "b=0"}, "from 1 to 50"),
        ({"lump": "k=1", "numeric": "k"}, "--lump"),
        ({"derive": "x=lg(a)"}, "--derive"),
    ],
)
def test_refusals_name_the_cause_and_carry_fixes(options, words):
    with pytest.raises(Refusal, match=words) as caught:
        analyze(FRAME, target="y", **options).to_dict()
    assert caught.value.fixes


def test_the_effect_of_a_variable_takes_in_what_follows_from_it():
    analysis = analyze(FRAME, formula="y ~ a + I(a^2) + log(b) + I(log(b)^2)", test_size=0)
    _, a, a2, b, b2 = column(analysis)
    chances = analysis.scores.probabilities.prod(axis=0)
    slopes = {"a": a + 2 * a2 * FRAME.a, "log(b)": b + 2 * b2 * np.log(FRAME.b)}
    assert [each.term for each in analysis.effects] == list(slopes)
    close(
        [e.effect.value for e in analysis.effects], [(chances * s).mean() for s in slopes.values()]
    )


def test_a_made_up_case_is_one_that_could_exist():
    analysis = analyze(FRAME, formula="y ~ a + I(a^2) + cut(a, 0) + g + I(a*(g == 'west'))")
    model, spans = analysis.model, analysis.spans
    case = settled(model, {**typical_case(spans), "a": 2, "g": 3})
    assert list(case.values()) == [2, 3, 4, 1, 2]
    values, estimates = across(model, spans, "a")
    level = model.recipe.variables["g"].levels[int(spans["g"].typical)]
    rows = analysis.predictor.predict(pd.DataFrame({"a": values, "g": level}))
    close(estimates.probabilities[1], rows.probability)


def test_runs_are_compared_on_the_same_rows_of_the_file():
    whole = analyze(FRAME, target="y", use="a", test_where="noise > 1")
    some = whole.revise(where="k > 0")
    found = compare(whole, some)
    assert len(found.scores[0].y) == some.row_counts.test and not found.same_training_rows
    larger = whole.revise(derive="l=log(k)", use="a,l")
    assert compare(some, larger).ratio_test.df == 1
    first, second = (whole.revise(derive=f"t=b > {edge}", target="t") for edge in (45, 55))
    with pytest.raises(Refusal, match="outcome"):
        compare(first, second)
