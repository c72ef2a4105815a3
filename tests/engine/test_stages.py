"""What `revise` keeps is what a fresh analysis would find."""

from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import Refusal, Spec, analyze
from logit_engine.analysis import Analysis
from logit_engine.spec.conflicts.checks import check_choices, making_way
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import DEFAULTS, OPTIONS
from tests.engine.tables import INPUTS, made_up, with_gaps

FRAME = with_gaps(made_up(rows=120), "a")[["a", "b", "g", "h", "y"]]
FRAME = FRAME.assign(n=FRAME.index % 3 + 1, k=FRAME.index % 7 // 3)[[*"abghnky"]]
VALUES = {
    "na": ["2"],
    "na_in": [{"n": 3}],
    "distinct": [True],
    "derive": ["a=a^2", "old=cut(b, 50)"],
    "where": ["n > 1", "g != 'east'"],
    "formula": ["y ~ . - h + log(b)", "k > 0 ~ a*factor(n)"],
    "test": [INPUTS / "one-class.csv"],
    "test_table": ["later"],
    "test_query": ["SELECT * FROM later"],
    "test_where": ["b > 55"],
    "lump": [{"g": 2}],
    "target": ["k", "h"],
    "event": ["1"],
    "family": ["binomial", "multinomial", "ordinal"],
    "order": ["0,2,1"],
    "use": ["a,g", "A,B"],
    "drop": ["g", "absent"],
    "categorical": ["n"],
    "numeric": ["n", "k"],
    "reference": [{"g": FRAME.g.max()}],
    "merge": [{"g": sorted(set(FRAME.g))[:2]}],
    "bin": ["all", "a,g"],
    "bin_size": [0.2],
    "cuts": [{"b": [45, 55]}],
    "woe": ["g", "b"],
    "categories": ["label", "woe"],
    "dummy": ["g"],
    "label": ["g"],
    "scale": ["minmax", "standard"],
    "missing": ["impute", "multiple"],
    "imputations": [2],
    "weights": ["n"],
    "weight_kind": ["sampling", "frequency"],
    "group": ["g", "none"],
    "grouping": ["clustered"],
    "strata": ["h"],
    "trials": ["n"],
    "offset": ["a"],
    "interact": ["a:g", "a:b:h"],
    "spline": ["b", "b=2"],
    "test_size": [0, 0.5],
    "seed": [1],
    "stratify": [True],
    "extract": ["pca"],
    "components": [3],
    "link": ["probit"],
    "select": ["backward", "forward"],
    "criterion": ["bic"],
    "keep": ["b"],
    "adopt": ["a"],
    "solver": ["sgd", "single-layer"],
    "epochs": [3],
    "learning_rate": [0.1],
    "early_stopping": [True],
    "penalty": ["none", "firth", "ridge", "lasso", "elastic"],
    "mix": [0.2],
    "strength": [0.1, "1se"],
    "ci": ["profile"],
    "se": ["robust", "quasi"],
    "unit": [{"a": 2}, {"absent": 2}],
    "title": [{"a": "Age"}, {"n[1]": "One"}, {"absent": "None"}],
    "against": [{"a": 1}, {"g": 1}],
    "at": [{"b": [40, 60]}],
    "threshold": [0.3, "youden"],
    "cv": [2],
    "bootstrap": [3],
    "shrink": [True],
    "tests": [True],
    "by": ["h", "none", "test", "b"],
    "describe": [{"a": "median"}, {"all": "counts"}],
    "baseline_tests": [True],
    "points": ["500:20:40"],
    "show": [
        "baseline",
        "odds,effects,within,risks",
        "diagnostics,calibration",
        "decision",
        "information,scorecard",
    ],
}
CHOICE = st.sampled_from([(name, value) for name, some in VALUES.items() for value in some])
EDIT = st.tuples(CHOICE, st.booleans())


def findings(analysis):
    try:
        return analysis.to_dict(), analysis.notices, analysis.predictor.spec
    except Refusal as refusal:
        return str(refusal), refusal.fixes


def test_every_option_is_tried():
    assert {name for name, o in OPTIONS.items() if o.topic is not Topic.READING} <= VALUES.keys()


@settings(max_examples=70, deadline=None, derandomize=True)
@given(st.lists(CHOICE, max_size=3), st.lists(EDIT, min_size=1, max_size=3))
def test_any_revision_equals_a_fresh_analysis(start, edits):
    analysis = analyze(FRAME, **dict(start))
    findings(analysis)
    for (name, value), undoes in edits:
        if undoes and (chosen := list(analysis.spec.changes())):
            name, value = chosen[0], DEFAULTS[chosen[0]]
        analysis = analysis.revise(**{name: value})
        assert findings(analysis) == findings(Analysis(FRAME, analysis.spec))


def test_a_fix_that_a_later_choice_rules_out_is_withdrawn():
    def offers_a_ridge(analysis):
        return any(fix.edit == {"penalty": "ridge"} for n in analysis.notices for fix in n.fixes)

    analysis = analyze(FRAME)
    assert offers_a_ridge(analysis)
    assert not offers_a_ridge(analysis.revise(se="robust"))


def test_a_choice_leaves_what_did_not_read_it():
    analysis = analyze(FRAME)
    fit, notices = analysis.fit, analysis.findings
    assert analysis.revise(threshold="f1").findings is notices
    assert analysis.revise(threshold="f1", se="robust", unit={"a": 2}, epochs=3).fit is fit
    probit = analysis.revise(link="probit")
    assert probit.design is analysis.design and probit.fit is not fit
    assert probit.revise(link="logit").fit is fit
    assert analysis.revise(seed=1).table is analysis.table


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(CHOICE, min_size=2, max_size=8), st.sampled_from([2, 3]))
def test_each_fix_of_a_conflict_ends_it(choices, class_count):
    spec = Spec().but(**dict(choices))
    if reason := conflict_in(spec, class_count):
        assert reason.fixes
        for fix in reason.fixes:
            assert str(conflict_in(spec.mended(fix.edit), class_count)) != str(reason)


def conflict_in(spec, class_count):
    try:
        return check_choices(spec, class_count)
    except Refusal as refusal:
        return refusal


def test_older_choices_make_way_for_a_new_one():
    spec = Spec(penalty="ridge", strength=1, solver="sgd", se="robust", seed=1)
    assert making_way(spec, "solver") == Spec(solver="sgd", seed=1)
    assert making_way(Spec(ci="profile", se="robust"), "ci") == Spec(ci="profile")
