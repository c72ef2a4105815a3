"""Shaped rows on two workers are those in memory."""

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, Spec, analyze
from logit_engine.analysis import analyze_on_cluster
from logit_engine.distributed import shaping
from logit_engine.table.parts import census
from logit_tui.cli.main import main
from tests.cluster.tables import PREDICTORS, assert_same, both_ways, people, write_parts


@pytest.mark.parametrize(
    "options",
    [
        {"where": ["age >= 30", "city != 'Busan'"], "use": PREDICTORS},
        {"where": "city == 'Seoul' and grade != 'low'", "target": "grade", "drop": "bought"},
        {
            "derive": ["band=cut(age, 30, 60)", "income=log(income - 9000)", "rich=income > 10"],
            "target": "rich",
            "drop": "bought,age",
            "missing": "impute",
        },
        {"formula": "bought ~ factor(count)*city*noise + ns(log(income), 4) + I(age^2)"},
        {"na_in": {"count": 0, "city": "daegu"}, "lump": {"count": 1}, "drop": "grade"},
        {"test_where": "noise > 1 | income > 50000", "use": PREDICTORS, "threshold": "youden"},
    ],
    ids=["filtered", "constant", "derived", "formula", "marked", "chosen"],
)
def test_every_figure_is_that_of_the_fit_in_memory(address, survey_files, options):
    found, expected = both_ways(*survey_files, address, **options)
    assert_same(found, expected)
    assert set(found["notices"]) == set(expected["notices"])


def test_a_test_file_and_a_part_that_is_filtered_out_whole(address, tmp_path, monkeypatch):
    for module in (census, shaping):
        monkeypatch.setattr(module, "MOST_DISTINCT", 500)
    frame = people(1500).drop(columns="grade").sort_values("age")
    frame.insert(0, "name", [f"person {number}" for number in range(len(frame))])
    frame.insert(1, "day", (np.datetime64("2020-01-01") + frame.index.to_numpy()).astype(str))
    frame.to_csv(tmp_path / "whole.csv", index=False)
    later = frame.sample(300, random_state=1).rename(columns=str.upper)
    later["CITY"] = later.CITY.str.upper().replace("DAEGU", "Jeju")
    later.to_csv(tmp_path / "later.csv", index=False)
    options = {
        "test": tmp_path / "later.csv",
        "where": "age > 50 and name != 'person 1400' and day > '2020-02-01'",
        "derive": "wd=weekday(day)",
    }
    parts = write_parts(frame, tmp_path / "parts", 3, "csv")
    found, expected = both_ways(parts, tmp_path / "whole.csv", address, **options)
    assert found["rows"]["unscored"] and found["rows"]["test"]
    assert_same(found, expected)


def test_distinct_rows_are_refused_before_any_work(survey_files):
    with pytest.raises(Refusal, match="--distinct cannot run with --cluster"):
        analyze_on_cluster(survey_files[0], Spec(distinct=True), "local").__enter__()


def test_a_model_from_the_cluster_derives_its_columns_on_the_cluster(
    address, survey_files, tmp_path
):
    parts, whole = survey_files
    model, folder = str(tmp_path / "model.json"), tmp_path / "scored"
    shape = ["--formula", "bought ~ log(income) + I(city == 'Seoul')", "--where", "age > 40"]
    assert not main(["fit", parts, *shape, "--cluster", address, "--save", model, "--json"])
    assert not main(["predict", model, parts, "--cluster", address, "-o", str(folder)])
    scored = pd.concat(map(pd.read_csv, sorted(folder.glob("*.csv"))))
    expected = analyze(whole, formula=shape[1], where=shape[3]).predictor.predict(whole)
    np.testing.assert_allclose(scored.probability, expected.probability, 1e-8)


def test_a_test_file_has_its_own_share_of_lost_rows(address, tmp_path):
    frame = people(400)[["age", "bought"]].dropna().astype({"age": float})
    first, later = frame[:200].copy(), frame[200:250].copy()
    first.iloc[:20, 0] = later.iloc[:40, 0] = np.nan
    first.to_csv(tmp_path / "whole.csv", index=False)
    later.to_csv(tmp_path / "later.csv", index=False)
    parts = write_parts(first, tmp_path / "parts", 2, "csv")
    options = {"target": "bought", "test": tmp_path / "later.csv"}
    for found in both_ways(parts, tmp_path / "whole.csv", address, **options):
        told = str(found["notices"])
        assert "training file 20 rows (10%)" in told and "test file 40 rows (80%)" in told
