import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, analyze, load_model
from logit_engine.scoring.code.export import code_of
from tests.databases.customers import ODD_NAME, customers, newcomers
from tests.databases.running import as_csv, assert_agrees, by_sql, module_of, results
from tests.explorer.driver import explore
from tests.test_command_line import run

TRAINING, NEW = customers(), newcomers()


def fitted(rows=TRAINING, **options):
    options = {"target": "bad", "test_size": 0} | options
    return analyze(as_csv(rows, "training.csv"), **options).predictor


@pytest.mark.parametrize(
    "options",
    [
        {"use": ["x", "age", "band", ODD_NAME], "bin": "all", "points": "600:50:20"},
        {"use": "x,income,region", "extract": "autoencoder"},
        {"use": "x,region", "group": "set", "grouping": "random"},
        {"use": "x,region", "group": "set", "grouping": "matched", "offset": "select"},
        {"use": "x,stamp", "link": "probit", "target": "grade", "order": "low,mid,high"},
        {"use": "x,age", "missing": "multiple", "imputations": 2},
        {"use": "opened,seen", "numeric": "opened,seen", "na_in": {"opened": ["2100-01-01"]}},
        {"use": "x", "select": "backward", "adopt": []},
        {"formula": "bad ~ log1p(income) + ns(x, 3) * owner + factor(year(opened))"},
        {"derive": "dose=log10(band / 7)", "use": "x,dose", "categorical": "dose"},
    ],
    ids=lambda options: " ".join(options),
)
def test_kinds_of_model(connection, options):
    assert np.isfinite(assert_agrees(fitted(**options), NEW, connection, [list])).any()


def test_chained_and_deep_derivations_do_not_grow_beyond_their_size(connection):
    chain = [f"c{k + 1}=ifelse(c{k} > 0, c{k} - 0.9, min(c{k}, -c{k}) + 1)" for k in range(25)]
    tests = " and ".join(f"not (x == {k} or age == {k})" for k in range(20, 45))
    deep = "deep=" + "abs(1 - " * 40 + "x" + ")" * 40
    model = fitted(derive=["c0=x", *chain, deep, f"many={tests}"], use="c25,deep,many")
    assert len(code_of(model, ".sql")) < 60_000
    assert_agrees(model, NEW, connection, [list])


@pytest.mark.parametrize(
    "cells",
    [
        ["1,200.50", "$3,000", " 12 ", "-.5", "+7.", "1e3", "2.5E-1", "<0.01", "42%", "?", "n/a"],
        ["0,435", "12,5", "1.234,5", "-0,25", "unknown", "-"],
        ["2,791", "3,33", "0,5"],
        ["2,791", "333", "12,000"],
        ["2020-01-31", "2021-02-03 10:20", "2021-02-03T10:20:30.5", "2021/03/04", "never"],
        ["2020-01-31 23:00:00+09", "2021-02-03 10:20:00-03:30", "2021-02-03T01:02:03Z"],
        ["31/01/2020", "01/02/2021", "05.06.2022"],
        ["01/31/2020", "01/02/2021 7:05"],
        ["20200131", "20210203"],
        ["36:15:00", "7:30:00", "1 day 02:00:00", "2 days, 0:00:01"],
    ],
    ids=lambda cells: cells[0],
)
def test_cells_as_people_write_them(connection, cells):
    rows = [{"v": cells[k % len(cells)], "bad": row["bad"]} for k, row in enumerate(TRAINING)]
    model = fitted(rows, numeric="v", missing="impute")
    assert np.isfinite(assert_agrees(model, rows[: len(cells)], connection, [list])).all()


def test_digits_that_cannot_be_read_are_not_filled_in_and_stop_no_query(connection):
    odd = ["80 kg", "1-2", "1..2", "1.2.3", "1e", "e5", "--1", "1e5e5", "5e+-1", "2021-02-30"]
    odd += ["2021-01-01 1x:00", "2021-01-01 10:00:1.2.3", "20x1-01-01", "2021-13-01", "1e999"]
    odd += ["-1-", "--.5", "1.-2", "9" * 400]
    rows = [{"x": cell, "opened": "2020-01-01"} for cell in odd]
    rows += [{"x": "1", "opened": cell} for cell in odd]
    model = fitted(use="x,opened", numeric="opened", missing="impute")
    for found in results(model, rows, ["probability"], connection).values():
        assert np.isnan(found).all()


def test_plain_rows_need_no_careful_reading(connection):
    model = fitted(use="x,income,age,region,band,owner,zip", categorical="band", missing="impute")
    query = code_of(model, ".sql")
    plain = query[: query.index("  -- The same for any other row")] + "SELECT NULL + 0.0"
    rows, names = TRAINING[:40], ["probability"]
    with connection or closing(sqlite3.connect(":memory:")) as own:
        found = by_sql(own, f"{plain})) AS probability FROM input", rows, names)
    expected = model.predict(as_csv(rows))[names]
    np.testing.assert_allclose(np.array(found, float), expected, atol=1e-9, equal_nan=False)


def test_a_first_format_model_that_may_count_days_is_refused():
    saved = json.loads((Path(__file__).parents[1] / "scoring/version1/terms.json").read_text())
    Path("m.json").write_text(json.dumps(saved))
    load_model("m.json").export("m.sql")
    saved["spec"]["numeric"] = ["dose"]
    Path("m.json").write_text(json.dumps(saved))
    for name in ("m.sql", "m.py"):
        with pytest.raises(Refusal, match="whether dose was a number or a date"):
            load_model("m.json").export(name)


def test_a_wide_model_stays_within_the_limits_of_a_database(server):
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(draw.normal(size=(60, 850))).add_prefix("v")
    model = analyze(frame.assign(y=[0, 1] * 30), penalty="ridge", strength=1, test_size=0).predictor
    with server.connect() as connection:
        assert_agrees(model, frame[:2].to_dict("records"), connection, [list])


def test_exact_and_single_precision_columns(server):
    model = fitted(use="x,income,age")
    with server.connect() as connection:
        connection.execute("DROP TABLE IF EXISTS input")
        connection.execute("CREATE TABLE input (x real, income numeric(9, 2), age smallint)")
        connection.execute("INSERT INTO input VALUES (0.1, 1234.56, 30), ('NaN', 1, 1)")
        found = [row[-1] for row in connection.execute(code_of(model, ".sql"))]
    assert found == [
        pytest.approx(model.predict(server.url(), table="input").iloc[0, 0], 1e-10),
        None,
    ]


def test_the_module_runs_alone_on_a_files_own_rows():
    rows = [{f" {k}\n": v for k, v in row.items()} for row in TRAINING]
    model = fitted(rows, use=["x", "region", ODD_NAME])
    model.export("model.py")
    script = (
        "import csv, json, runpy; f = runpy.run_path('model.py')['probability']; "
        "print(json.dumps([*map(f, csv.DictReader(open('training.csv', encoding='utf-8')))]))"
    )
    found = json.loads(subprocess.check_output([sys.executable, "-IS", "-c", script]))
    expected = model.predict("training.csv")["probability"]
    np.testing.assert_allclose(np.array(found, float), expected, atol=1e-9)
    with pytest.raises(KeyError, match="region"):
        module_of(model)["probability"]({"x": 1, ODD_NAME: "--;"})


def test_a_saved_model_writes_the_same_code(capsys):
    outputs = ["--save", "m.json", "--report", "a.sql", "--report", "a.py"]
    assert run(capsys, "fit", "--sample", "weather", *outputs)[0] == 0
    assert run(capsys, "export", "m.json", "b.sql")[0] == 0
    load_model("m.json").export("b.py")
    for ending in (".sql", ".py"):
        assert Path(f"a{ending}").read_text() == Path(f"b{ending}").read_text()
    assert "must end in .sql or .py" in run(capsys, "export", "m.json", "b.txt")[2]


def test_an_embedding_is_refused_before_the_file_is_read(capsys):
    code, _, err = run(capsys, "fit", "absent.csv", "--extract", "tsne", "--report", "a.sql")
    assert code == 2
    assert "--extract tsne" in err
    with pytest.raises(Refusal, match="--extract isomap"):
        fitted(use="x,age,income", extract="isomap").export("a.py")


async def test_the_explorer_offers_both():
    async with explore("weather") as app:
        for kind in ("as sql", "as python"):
            await app.press("e")
            await app.type(kind)
            await app.press("enter")
    assert {path.name for path in Path().iterdir()} == {"weather-model.sql", "weather_model.py"}
