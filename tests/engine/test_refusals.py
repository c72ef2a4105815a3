import pytest

from logit_engine import Refusal, analyze
from tests.engine.tables import made_up
from tests.engine.test_notices import FIRST_TEST, FIRST_TRAINING, FRAME, with_value

THREE = made_up("ordinal", 90)
REFUSALS = [
    ("is continuous", FRAME, {"target": "a"}),
    ("only one class", FRAME.assign(y=1), {"target": "y"}),
    ("No column could be the outcome", FRAME[["a", "b"]], {}),
    (
        "too many for an outcome",
        FRAME.assign(y=[f"c{i % 60}" for i in FRAME.index]),
        {"target": "y"},
    ),
    ("more terms than rows", FRAME[:7], {}),
    ("No rows are left", FRAME.assign(a=FRAME.a[:300], b=FRAME.b[300:]), {}),
    (
        "limit is 5,000",
        FRAME.assign(g=FRAME.index % 99, h=FRAME.index % 98),
        {"categorical": "g,h", "interact": "g:h"},
    ),
    ("both the target and the weights", FRAME, {"target": "y", "weights": "y"}),
    ("beyond 1e150", with_value("a", FIRST_TRAINING, 1.7e308), {}),
    ("needs counts", FRAME, {"weights": "a"}),
    ("in both", FRAME, {"label": "g", "dummy": "g"}),
    ("holds no numbers", FRAME, {"numeric": "g"}),
    ("a spline needs numbers", FRAME, {"spline": "g"}),
    ("too few different values", FRAME.assign(a=FRAME.index % 2), {"spline": "a"}),
    ("cannot interact with itself", FRAME, {"interact": "a:a"}),
    ("among the predictors", FRAME, {"use": "a", "interact": "a:b"}),
    (
        "Choose another --reference",
        with_value("g", FIRST_TEST, "isle"),
        {"reference": "g=isle", "test_size": 0.3},
    ),
    ("left after --merge", FRAME, {"merge": "y=0,1"}),
    ("--event is for two", THREE, {"event": "1"}),
    ("Name one with --event", THREE, {"family": "binomial"}),
    ("ordinal model needs three", FRAME, {"family": "ordinal"}),
    ("--order leaves out", THREE, {"order": "0,1"}),
    ("is not known", FRAME, {"target": "g", "family": "ordinal"}),
    ("--order is for an ordinal", THREE, {"order": "0,1,2", "family": "multinomial"}),
    ("Firth's fit is for two", THREE, {"penalty": "firth"}),
    ("no probit link", THREE, {"link": "probit"}),
    ("one logistic neuron", THREE, {"solver": "single-layer"}),
    ("Leave out --threshold", THREE, {"threshold": "f1"}),
    ("fitted by Newton's method", FRAME, {"solver": "sgd", "penalty": "ridge"}),
    ("--mix is that of", FRAME, {"penalty": "lasso", "mix": 0.5}),
    ("--strength is that of", FRAME, {"strength": 1}),
    ("no standard errors or tests", FRAME, {"penalty": "lasso", "tests": True}),
    ("Choose one", FRAME, {"ci": "profile", "se": "robust"}),
    ("no terms to shrink", FRAME[["y"]], {"penalty": "ridge"}),
    ("Give --strength", with_value("y", FIRST_TRAINING, 2), {"penalty": "lasso"}),
    (
        "whole weights",
        FRAME,
        {"solver": "single-layer", "weights": "noise", "weight_kind": "frequency"},
    ),
    (
        "too few rows to set some aside",
        FRAME[:9],
        {"solver": "sgd", "early_stopping": True, "use": "a"},
    ),
    ("too few for 60 folds", THREE, {"cv": 60}),
    ("components at most", FRAME, {"extract": "pca", "components": 30}),
    ("t-SNE gives 3", FRAME, {"extract": "tsne", "components": 4}),
    ("different rows", FRAME, {"extract": "lle", "use": "h,flag"}),
]


@pytest.mark.parametrize(("words", "source", "options"), REFUSALS, ids=[r[0] for r in REFUSALS])
def test_refusals(words, source, options):
    with pytest.raises(Refusal, match=words):
        analyze(source, **options).to_dict()


def test_proportions_are_classes_only_if_asked():
    frame = made_up(rows=200).assign(y=lambda rows: rows.index % 3 / 2)
    with pytest.raises(Refusal, match=r"y looks continuous.*0\.5"):
        analyze(frame, target="y").to_dict()
    assert analyze(frame, target="y", family="ordinal").outcome.classes == ("0", "0.5", "1")


def test_too_few_rows_are_blamed_on_the_column_that_lost_them():
    frame = made_up(rows=200).assign(a=lambda rows: rows.a.where(rows.index < 4), y=[0, 1] * 100)
    with pytest.raises(Refusal, match=r"more terms than rows.*a lacks 196.*--missing impute"):
        analyze(frame, use="a,b,g,h", test_size=0).to_dict()
