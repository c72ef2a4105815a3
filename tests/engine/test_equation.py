"""Working through the printed equation gives the probabilities that `predict` gives."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from logit_engine import load_model
from logit_engine.results.equation.text import equation_text
from tests.engine.tables import MODELS, made_up, on_all_rows, with_gaps, with_outcome
from tests.export.odd import OUTCOME, odd_table

FUNCTIONS = {
    "exp": math.exp,
    "log": math.log,
    "tanh": math.tanh,
    "pnorm": norm.cdf,
    "min": min,
    "max": max,
    "missing": pd.isna,
    "ifelse": lambda test, yes, no: yes if test else no,
}
NAME = r"`(?:\\.|[^`\\])*`|(?<![\w.])[^\W\d][\w.]*"
TOKEN = re.compile(rf'"(?:\\.|[^"\\])*"|\^|({NAME})( not in| !=)?')


def in_python(text):
    def token(found):
        word, unlike = found[1], found[2] or ""
        if word is None:
            return "**" if found[0] == "^" else found[0]
        if word in (*FUNCTIONS, "and", "or", "not", "in"):
            return found[0]
        value = f"row[{bare(word)!r}]"
        return f"not missing({value}) and " * bool(unlike) + value + unlike

    return compile(TOKEN.sub(token, text), "equation", "eval")


def bare(name):
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] == "`" else name


def by_hand(equation, frame):
    """Every name that the lines give a value to, for each row."""
    lines = (re.fullmatch(rf"({NAME}) = (.*)", x) for x in equation.split("\n") if x[0] != "#")
    steps = [(bare(line[1]), in_python(line[2])) for line in lines]
    rows = frame.to_dict("records")
    for row in rows:
        for name, code in steps:
            row[name] = eval(code, {**FUNCTIONS, "row": row})
    return pd.DataFrame(rows)


def agrees(analysis, frame, tolerance=2e-5):
    scored, found = analysis.predictor.predict(frame), by_hand(analysis.equation, frame)
    expected = scored.filter(regex=r"^probability(?!.*(low|high)$)").to_numpy()
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(found.filter(regex=r"^p\d*_*$"), expected, atol=tolerance, rtol=0)
    if "score" in scored:
        assert list(found.score) == list(scored.score)


def farther(frame):
    """Some rows, and the same far beyond the training range."""
    return pd.concat([frame[:40], frame[:40].assign(a=2.5 * frame.a[:40])], ignore_index=True)


@pytest.mark.parametrize("model", MODELS)
def test_every_family_and_link_with_splines_and_interactions(model):
    frame = made_up(model)
    options = {"spline": "a=4,noise", "interact": ["a:flag", "b:h:flag"], "scale": "standard"}
    agrees(on_all_rows(frame, model, **options), farther(frame), 4e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"scale": "minmax", "categories": "label"},
        {"merge": {"g": ["east", "west"]}, "reference": {"h": "r"}},
        {"offset": "noise"},
        {"derive": {"ratio": "a / b^2", "b": "log(b)"}},
        {"formula": "y ~ log(b) * g + I(a^2) + offset(log(b))", "target": None},
        {"spline": "a,b", "interact": "a:b", "use": "a,b"},
        {"penalty": "lasso", "strength": 0.05},
        {"penalty": "ridge", "strength": 0.05},
        {"penalty": "elastic", "strength": 0.05},
        {"penalty": "firth"},
        {"shrink": True, "bootstrap": 20},
        {"select": "backward"},
        {"adopt": ()},
        {"solver": "sgd", "epochs": 3},
        {"extract": "pca", "components": 3, "spline": "a"},
        {"extract": "autoencoder"},
        {"group": "g", "grouping": "random"},
    ],
    ids=str,
)
def test_each_way_to_prepare_and_fit(options):
    agrees(on_all_rows(made_up(), **options), made_up()[:60])


@pytest.mark.parametrize(
    "options",
    [
        {"missing": "impute", "spline": "a", "scale": "standard"},
        {"missing": "multiple", "imputations": 2},
        {"missing": "impute", "lump": {"g": 2}, "label": "h"},
        {"bin": "all"},
        {"bin": "all", "categories": "woe", "cuts": {"b": [45, 55.5]}},
    ],
    ids=str,
)
def test_gaps_and_levels_never_seen(options):
    frame = with_gaps(made_up(), "a", "g", "h")
    new = frame[:80].copy()
    if "lump" in options or "bin" in options:
        new.loc[:9, "g"] = "elsewhere"
    agrees(on_all_rows(frame, **options), new)


def test_odd_names_and_names_that_the_equation_wants_for_itself():
    frame = odd_table().assign(z=made_up(rows=300, seed=3).a)
    analysis = on_all_rows(frame.drop(columns="part"), target=OUTCOME)
    agrees(analysis, frame[:40])
    assert "\nz_ = " in analysis.equation


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(-6, 9), st.sampled_from([0, 1, 1000]), st.floats(0, 4), st.integers(2, 5))
def test_rounding_holds_for_any_units_origin_and_skew(power, origin, skew, df):
    frame = made_up(rows=300)
    x = (np.exp(skew * frame.a) + frame.a + origin) * 10.0**power
    frame = with_outcome(pd.DataFrame({"x": x, "w": frame.b * 10.0**-power}), frame.a)
    agrees(on_all_rows(frame, spline=f"x={df}", use="x,w"), frame)


def test_matched_sets_get_a_score_whose_differences_are_log_odds_ratios():
    frame = made_up().assign(set=np.arange(400) // 8)
    analysis = on_all_rows(frame, group="set", grouping="matched", use="a,b")
    expected = frame[["a", "b"]] @ analysis.coefficients.estimate.to_numpy()
    np.testing.assert_allclose(by_hand(analysis.equation, frame).z, expected, atol=1e-4)
    assert "no probabilities" in analysis.equation


def test_it_reads_simply_and_a_saved_model_has_it_too(tmp_path):
    analysis = on_all_rows(made_up(), use="a,flag", title={"a": "Dose"})
    assert re.fullmatch(
        r"# p is the probability of y = 1\..*\n"
        r'z = -?0\.\d{3,5} \+ \d\.\d{3,6} \* a [-+] 0\.\d{3,5} \* \(flag == "on"\)\n'
        r"p = 1 / \(1 \+ exp\(-z\)\)\n# Here a is Dose\..*",
        analysis.equation,
    )
    analysis.predictor.save(tmp_path / "model.json")
    assert equation_text(load_model(tmp_path / "model.json")) == analysis.equation


def test_an_embedding_gives_away_none_of_its_rows():
    equation = on_all_rows(made_up(rows=120), extract="isomap").equation
    assert "Isomap1 and Isomap2 have no formula" in equation
    assert len(equation) < 500
