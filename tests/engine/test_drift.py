import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logit_engine import Refusal, Spec, analyze, load_model
from logit_engine.scoring.new_rows import score_file
from tests.test_command_line import run as command


def customers(count, seed=0, older=0, monthly=0.5):
    """Invented."""
    random = np.random.default_rng(seed)
    age = random.normal(40 + older, 10, count).round(1)
    contract = np.where(random.random(count) < monthly, "monthly", "yearly")
    left = random.random(count) < 1 / (1 + np.exp(0.05 * (age - 40) - (contract == "monthly")))
    return pd.DataFrame(
        {"age": age, "contract": contract, "calls": random.poisson(1, count), "left": left * 1}
    )


def psi(before, after):
    old, new = (own.value_counts(normalize=True) for own in (before, after))
    return ((new - old) * np.log(new / old)).sum()


def by_deciles(before, after):
    cuts = [-np.inf, *np.unique(before.quantile(np.arange(1, 10) / 10)), np.inf]
    return psi(pd.cut(before, cuts), pd.cut(after, cuts))


def warnings_of(run):
    return [notice.text for notice in run.notices if "PSI" in notice.text]


def test_the_index_is_over_levels_and_training_deciles():
    old, new = customers(2000), customers(900, 1, older=4, monthly=0.7)
    run = analyze(old, target="left", test=new)
    found = run.to_dict()
    assert found["drift"] == pytest.approx(
        {
            "age": by_deciles(old.age, new.age),
            "calls": by_deciles(old.calls, new.calls),
            "contract": psi(old.contract, new.contract),
        }
    )
    scores = (run.predictor.predict(own).probability.round(12) for own in (old, new))
    assert found["score_drift"] == pytest.approx(by_deciles(*scores))


def test_a_saved_model_finds_what_the_fit_did(tmp_path):
    old, new = customers(800), customers(300, 1, monthly=1)
    new.loc[:20, "age"], new.loc[280:, "contract"] = np.nan, "weekly"
    run = analyze(old, target="left", test=new)
    run.predictor.save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    scored = score_file(model, new.drop(columns="left"), Spec())
    assert scored.totals.drift(model).by_variable == pytest.approx(run.drift.by_variable)
    (warning,) = warnings_of(run)
    assert "contract (PSI" in warning and "monthly went from" in warning
    assert warning.replace("The test rows", "These rows") in scored.summary


@pytest.mark.parametrize("count", [5, 31, 60, 400])
def test_rows_drawn_like_the_training_rows_raise_no_alarm(count):
    model = analyze(customers(300), target="left").predictor
    drifts = (score_file(model, customers(count, s), Spec()).totals.drift(model) for s in range(30))
    assert sum(drift.is_large for drift in drifts) <= 1


def test_counts_are_rows_written_out():
    rows = pd.concat([customers(300).assign(year=1), customers(200, 1, 5).assign(year=2)])
    rows["n"] = np.resize([1, 2, 4], len(rows))
    options = {"target": "left", "test_where": "year == 2", "use": ["age", "contract"]}
    counted = analyze(rows.reset_index(drop=True), weights="n", **options).drift
    written = analyze(rows.iloc[np.repeat(np.arange(len(rows)), rows.n)].reset_index(), **options)
    assert counted.by_variable == pytest.approx(written.drift.by_variable)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.sampled_from(["binomial", "multinomial", "ordinal"]), st.booleans())
def test_the_training_rows_have_not_drifted(seed, family, fills):
    rows = customers(200, seed)
    rows["left"] += (rows.index % 3 == 0) * (family != "binomial")
    rows.loc[::9, "age"] = np.nan
    missing = "impute" if fills else "drop"
    model = analyze(rows, target="left", family=family, missing=missing).predictor
    drift = score_file(model, rows, Spec()).totals.drift(model)
    assert [each.psi for each in (drift.score, *drift.variables)] == [0] * 4


def test_random_test_rows_have_no_drift_to_show():
    run = analyze(customers(200), target="left")
    assert "drift" not in run.to_dict()
    with pytest.raises(Refusal, match="--test-where"):
        _ = run.drift


def test_matched_sets_have_no_score_to_drift():
    rows = customers(400).assign(set=np.arange(400) // 4)
    options = {"target": "left", "group": "set", "grouping": "matched"}
    run = analyze(rows, test_where="set >= 70", **options)
    assert run.drift.score is None and len(run.drift.variables) == 3
    assert run.predictor.predict(rows).odds_ratio.notna().all()


def test_dates_and_titles_are_shown_as_people_know_them(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    rows = customers(400).assign(joined=pd.date_range("2024-01-01", periods=400), year=1)
    rows.loc[300:, ["year", "contract"]] = 2, "monthly"
    title = {"contract": "Plan", "contract[monthly]": "By the month"}
    options = {"use": "contract,joined", "numeric": "joined", "title": title}
    fitted = analyze(rows, target="left", test_where="year == 2", **options)
    fitted.predictor.save("m.json")
    rows[300:].drop(columns="left").to_csv("new.csv", index=False)
    assert fitted.predictor.drift("new.csv").by_variable == fitted.drift.by_variable
    told = "joined (PSI", "after 2024-09-26 went", "Plan (PSI", "By the month went"
    assert all(any(words in notice.text for notice in fitted.notices) for words in told)
    code, out, _ = command(capsys, "predict", "m.json", "new.csv", "--drift")
    assert code == 0 and re.search("joined.*after 2024-09-26.*\n.*Plan.*By the month", out)
    printed = json.loads(command(capsys, "predict", "m.json", "new.csv", "--drift", "--json")[1])
    assert printed == {key: fitted.to_dict()[key] for key in ("drift", "score_drift")}
