"""Work that goes in batches on a wide table gives what it does column by column."""

import sys

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, Spec, analyze, load_model
from logit_engine.browse.correlations import nearest_to_first
from logit_engine.scoring.new_rows import score_file
from tests.engine.tables import close

ROWS, WIDTH = 90, 230


def genes():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.normal(size=(ROWS, WIDTH)).round(3)).add_prefix("g")
    score = 2 * frame.g3 - 2 * frame.g150
    frame.insert(100, "site", random.choice(["east", "north", "west"], ROWS))
    frame["g7"], frame["g8"] = random.integers(0, 2, ROWS), random.poisson(40, ROWS)
    frame.loc[::9, "g120"] = np.nan
    return frame.assign(y=(score > random.logistic(size=ROWS)).astype(int))


FRAME = genes()
LASSO = {"penalty": "lasso", "strength": 0.08}


@pytest.fixture
def one_by_one(monkeypatch):
    def patch():
        for name, module in list(sys.modules.items()):
            if name.startswith("logit_engine") and hasattr(module, "MANY"):
                monkeypatch.setattr(module, "MANY", 10**9)

    return patch


@pytest.mark.parametrize(
    "options",
    [
        LASSO,
        LASSO | {"missing": "impute", "scale": "standard", "interact": "g3:site", "spline": "g4"},
        {"penalty": "ridge", "strength": 1, "scale": "minmax", "where": "g7 == 1 or g0 > 0"},
    ],
)
def test_the_same_model_and_notices(options, one_by_one):
    frame = FRAME.assign(g9=FRAME.g9.mask(FRAME.index % 20 == 0, -999), g10=FRAME.g10.abs() + 9)
    frame.loc[:3, "g10"] = 0
    wide = analyze(frame, **options)
    found = wide.coefficients, wide.notices, wide.row_counts, wide.predictor.predict(frame)
    one_by_one()
    plain = analyze(frame, **options)
    assert list(found[0].term) == list(plain.coefficients.term)
    close(found[0].estimate, plain.coefficients.estimate, 1e-5)
    assert found[2] == plain.row_counts
    codes = [
        [n.text for n in each if "code for a missing" in n.text]
        for each in (found[1], plain.notices)
    ]
    assert codes[0] == codes[1] and "g9 is -999" in codes[0][0] and "g10 is 0" in codes[0][0]
    expected = plain.predictor.predict(frame).probability.dropna()
    close(found[3].probability[expected.index], expected, 1e-5)


def test_a_leak_in_the_middle_is_found():
    leaky = FRAME.assign(g111=FRAME.y * 5 + FRAME.g111 / 9)
    assert "g111 gives the answer away" in analyze(leaky, **LASSO).notices[0].text


@pytest.mark.parametrize("family", ["binomial", "multinomial", "ordinal"])
def test_a_saved_lasso_needs_only_the_columns_that_it_kept(family, tmp_path):
    frame = FRAME.drop(columns="g120")
    if family != "binomial":
        frame["y"] += frame.g20 > 0.3
    analysis = analyze(frame, target="y", family=family, **LASSO)
    analysis.predictor.save(tmp_path / "model.json")
    model, table = load_model(tmp_path / "model.json"), analysis.coefficients
    kept = {term.partition("[")[0] for term in table.term[table.estimate != 0]} & set(frame)
    assert set(model.needs) == kept and {"g3", "g150"} <= kept and len(table) > WIDTH
    scored = model.predict(frame[sorted(kept)]).filter(like="probability").to_numpy().T
    close(scored, analysis.train_scores.probabilities[-len(scored) :])


def test_a_wide_file_is_scored_with_all_its_cells(tmp_path, one_by_one):
    frame = FRAME.assign(g200=["=1+1", "a,b", "-2"] * 30)
    frame.to_csv(path := tmp_path / "genes.csv", index=False)
    predictor = analyze(path, drop="g200", **LASSO).predictor
    written = b"".join(score_file(predictor, path, Spec()).csv_chunks())
    one_by_one()
    assert written == b"".join(score_file(predictor, path, Spec()).csv_chunks())
    assert b",'=1+1," in written and b',"a,b",' in written


@pytest.mark.parametrize("width", [WIDTH, 5100])
def test_without_a_penalty_the_first_fix_is_the_lasso(width):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, width))).add_prefix("g")
    with pytest.raises(Refusal, match="Use --penalty lasso") as raised:
        analyze(frame.assign(y=[0, 1] * 20)).to_dict()
    assert raised.value.fixes[0].edit == {"penalty": "lasso"}


def test_the_outcome_is_found_by_its_name_among_measurements():
    middle = FRAME.drop(columns="y")
    middle.insert(115, "relapse", FRAME.y)
    assert analyze(middle).plan.target == "relapse"


def test_the_columns_nearest_to_the_outcome():
    numbers = FRAME.drop(columns="site")[["y", *(f"g{k}" for k in range(WIDTH))]]
    kept = nearest_to_first(list(numbers.to_numpy().T), np.ones(ROWS), True, 6)
    assert set(numbers.columns[kept]) == set(numbers.corrwith(numbers.y).abs().nlargest(6).index)
