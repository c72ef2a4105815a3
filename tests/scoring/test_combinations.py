"""Rows whose values training saw, but never together. All rows here are invented."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest

from logit_engine import LogitClassifier, Refusal, analyze, load_model
from logit_engine.scoring.new_rows import score_file
from logit_engine.spec.options import Spec
from tests.databases.running import assert_agrees
from tests.explorer.driver import explore

CELLS = pd.DataFrame(product("pqr", "uvw", "st"), columns=list("abc")).assign(x=0.5, exposure=0)


def trial(*empty, count=1500):
    rng = np.random.default_rng(3)
    rows = CELLS.sample(count, replace=True, random_state=3, ignore_index=True)
    rows["x"], rows["y"] = rng.normal(size=count), rng.integers(0, 2, count)
    rows["grade"], rows["set"] = rng.choice(["low", "mid", "high"], count), np.arange(count) // 6
    return rows[~in_cells(rows, empty)].reset_index(drop=True)


def in_cells(rows, cells):
    levels = rows.a + rows.b + rows.c
    return levels.map(lambda own: any(set(cell) <= set(own) for cell in cells)).to_numpy()


def fitted(rows, **options):
    return analyze(rows, **{"target": "y", "use": "a,b,c,x", "interact": "a:b"} | options)


def reloaded(predictor, folder, change=lambda document: None):
    predictor.save(path := folder / "model.json")
    change(document := json.loads(path.read_text()))
    path.write_text(json.dumps(document))
    return load_model(path)


def as_format_3(document):
    del document["relations"]
    document["version"] = 3


def unscored(predictor, rows=CELLS):
    return predictor.predict(rows).iloc[:, 0].isna().tolist()


@pytest.mark.parametrize("empty", [["qw"], ["pu"], ["pw"], ["ru"], ["qw", "pv", "ru"]], ids=str)
def test_an_empty_cell_has_no_probability_wherever_it_lies(empty, tmp_path):
    predictor = fitted(trial(*empty)).predictor
    old = reloaded(predictor, tmp_path, as_format_3)
    for each in (predictor, reloaded(predictor, tmp_path), old):
        assert unscored(each) == in_cells(CELLS, empty).tolist()
    assert old.relations.are_known


def test_the_note_and_the_summary_name_the_cell():
    scored = score_file(fitted(trial("qw")).predictor, CELLS, Spec())
    assert set(scored.added["note"].to_pylist()) == {"", "training never saw a = 'q' with b = 'w'"}
    assert scored.summary[1] == (
        "Not scored for a combination that training never saw: "
        "a and b in 2 rows (a = 'q' with b = 'w')."
    )


def test_what_is_scored_does_not_depend_on_the_references():
    one, other = (fitted(trial("qw"), reference=own) for own in ({}, {"a": "q", "b": "w"}))
    pd.testing.assert_frame_equal(one.predictor.predict(CELLS), other.predictor.predict(CELLS))


@pytest.mark.parametrize(
    "options",
    [
        {"target": "grade", "order": "low,mid,high"},
        {"target": "grade", "family": "multinomial"},
        {"penalty": "firth", "scale": "standard"},
        {"group": "set", "grouping": "matched"},
        {"group": "set", "grouping": "random", "offset": "exposure"},
        {"solver": "sgd", "epochs": 2},
        {"missing": "multiple", "imputations": 2},
    ],
    ids=lambda options: " ".join(map(str, options.values())),
)
def test_it_holds_for_every_kind_of_fit(options):
    rows = trial("qw", count=600)
    rows["exposure"], rows.loc[::20, "x"] = rows.x / 10, np.nan
    assert unscored(fitted(rows, **options).predictor) == in_cells(CELLS, ["qw"]).tolist()


@pytest.mark.parametrize("options", [{"order": "low,mid,high"}, {"family": "multinomial"}])
def test_an_old_file_tells_its_empty_cell_with_more_classes_and_no_term_left(options, tmp_path):
    rows = trial("qt", "r")
    predictor = fitted(rows, target="grade", interact="a:c", **options).predictor
    assert not predictor.model.recipe.interactions
    old = reloaded(predictor, tmp_path, as_format_3)
    assert unscored(old) == unscored(predictor) == in_cells(CELLS, ["qt", "r"]).tolist()


def test_an_old_file_that_cannot_tell_says_so(tmp_path):
    old = reloaded(fitted(trial("qwt"), interact="a:b:c").predictor, tmp_path, as_format_3)
    for each in (old, reloaded(old, tmp_path)):
        assert "Fit and save it again" in " ".join(score_file(each, CELLS, Spec()).summary)


def test_three_ways_name_the_smallest_empty_cell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    predictor = fitted(trial("qw", "pvt"), interact="a:b:c").predictor
    assert unscored(predictor) == in_cells(CELLS, ["qw", "pvt"]).tolist()
    assert set(predictor.predict(CELLS).note) == {
        "",
        "training never saw a = 'q' with b = 'w'",
        "training never saw a = 'p', b = 'v' with c = 't'",
    }
    assert_agrees(predictor, CELLS.to_dict("records"))


@pytest.mark.parametrize(("level", "origin", "unit"), [("p", 0, 1), ("r", 1.7e9, 1e6)])
def test_a_level_with_one_value_has_no_slope(level, origin, unit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = trial()
    rows["x"] = origin + unit * rows.x.mask(rows.a == level, 0.5)
    predictor = fitted(rows, interact="a:x", numeric="x").predictor
    new = pd.concat([CELLS, CELLS.assign(x=0.6)], ignore_index=True)
    expected = ((new.a == level) & (new.x == 0.6)).tolist()
    new["x"] = origin + unit * new.x
    assert unscored(predictor, new) == expected and not any(unscored(predictor, rows))
    assert f"training never saw a = '{level}' with this value of x" in {
        *predictor.predict(new).note
    }
    assert_agrees(predictor, new.to_dict("records"))


@pytest.mark.parametrize("options", [{}, {"spline": "income"}])
def test_a_number_that_keeps_fewer_digits_is_the_same_number(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = towns()
    rows.insert(0, "income", 50 + 9 * np.sin(rows.town.str[1].astype(int)))
    predictor = analyze(rows, target="y", use="income,town", numeric="income", **options).predictor
    new = rows.drop_duplicates("town")
    for income in (new.income.round(4), new.income.astype("float32")):
        assert set(predictor.predict(new.assign(income=income)).note) == {""}
    assert all(unscored(predictor, new.assign(income=new.income + 0.5)))
    assert np.isfinite(assert_agrees(predictor, new.round(4).to_dict("records"))).all()


def test_a_gap_whose_stand_in_makes_the_combination_is_named():
    rows = trial("qw", count=600)
    rows = pd.concat([rows, *[rows[rows.b == "w"]] * 2], ignore_index=True)  # w is the commonest
    rows.loc[::30, "b"] = None
    predictor = fitted(rows, missing="multiple", imputations=2).predictor
    new = pd.DataFrame({"a": list("pqq"), "b": [None, None, "w"], "c": "s", "x": 0.0})
    assert predictor.predict(new).note.tolist() == [
        "",
        "training never saw a = 'q' with what stands in for the missing b",
        "training never saw a = 'q' with b = 'w'",
    ]


def test_the_equation_tells_where_it_does_not_hold():
    assert "never saw some combinations of a and b," in fitted(trial("qw")).equation
    assert "never saw" not in fitted(trial()).equation


def towns(count=4000, size=6):
    rng = np.random.default_rng(1)
    town = rng.integers(0, size, count)
    rows = pd.DataFrame({"region": np.where(town % 2, "east", "west"), "town": town.astype(str)})
    return rows.assign(town="t" + rows.town, y=rng.integers(0, 2, count))


@pytest.mark.parametrize(("count", "size"), [(400, 6), (16_000, 520)])
def test_a_town_in_another_region(count, size):
    rows = towns(count, size)
    new = pd.DataFrame({"region": ["east", "west"], "town": "t1"})
    predictor = analyze(rows, target="y", use="region,town", test_size=0).predictor
    assert unscored(predictor, new) == [False, True] and not any(unscored(predictor, rows))


@pytest.mark.parametrize("options", [{}, {"missing": "multiple", "imputations": 2}])
def test_a_column_that_was_left_out_is_not_needed_but_is_noted(options, tmp_path):
    rows = trial(count=300).assign(z=lambda own: own.x**2, total=lambda own: own.x + own.z)
    rows.loc[::20, "z"] = np.nan
    predictor = fitted(rows, use="x,z,total", interact=None, **options).predictor
    new = pd.DataFrame({"x": 1.0, "z": 0.5, "total": [1.5, 1.6, np.nan]})
    scored = reloaded(predictor, tmp_path).predict(new)
    note = "total, left out as aliased, no longer follows from x and z"
    assert scored.note.tolist() == ["", note, ""]
    assert scored.probability.tolist() == pytest.approx(
        predictor.predict(new[["x", "z"]]).probability
    )


def test_a_small_difference_of_large_numbers_agrees_in_new_rows():
    rng = np.random.default_rng(2)
    start, length = rng.uniform(1.6e9, 1.7e9, 600).round(), rng.uniform(0, 4000, 600).round()
    rows = pd.DataFrame({"u": start, "v": start + length, "w": length, "y": np.arange(600) % 2})
    predictor = fitted(rows[:300], use="u,v,w", numeric="u,v", interact=None).predictor
    assert predictor.relations.each and set(predictor.predict(rows).note) == {""}


def test_a_penalty_gives_a_probability_and_a_note():
    scored = fitted(trial("qw"), penalty="ridge", strength=0.1).predictor.predict(CELLS)
    assert scored.probability.notna().all()
    assert (scored.note != "").tolist() == in_cells(CELLS, ["qw"]).tolist()


def test_bins_score_any_row():
    rows = trial().assign(z=lambda own: own.y + own.x[::-1].to_numpy(), x=lambda own: own.x + own.y)
    rows.loc[::8, ["x", "z"]] = np.nan
    predictor = fitted(rows, use="x,z", bin="all", interact=None).predictor
    scored = predictor.predict(pd.DataFrame({"x": [np.nan, np.nan], "z": [np.nan, 1]}))
    assert scored.probability.notna().all() and (scored.note != "").tolist() == [False, True]


def test_test_rows_in_an_empty_cell_are_judged_as_in_r():
    rows = trial()
    analysis = fitted(rows, test_where='a == "q" and b == "w"')
    assert analysis.row_counts.test == in_cells(rows, ["qw"]).sum()


def test_the_estimator_refuses_unless_told_to_answer():
    rows, new = trial("qw"), CELLS[["a", "b"]]
    with pytest.raises(Refusal, match="never saw a = 'q' with b = 'w'"):
        LogitClassifier(interact="a:b").fit(rows[["a", "b"]], rows.y).predict(new)
    model = LogitClassifier(interact="a:b", unseen="commonest").fit(rows[["a", "b"]], rows.y)
    assert np.isfinite(model.predict_proba(new)).all()


@pytest.mark.parametrize(
    "edit", [{"weights": [1.0]}, {"variables": ["a", "gone"]}, {"interactions": [["a", "c"]]}]
)
def test_a_damaged_relation_is_refused(edit, tmp_path):
    predictor = fitted(trial("qw")).predictor
    with pytest.raises(Refusal, match="a fault in the relations"):
        reloaded(
            predictor, tmp_path, lambda document: document["relations"]["each"][0].update(edit)
        )


async def test_the_pane_gives_no_probability(tmp_path):
    (rows := trial("qw")).to_csv(path := tmp_path / "trial.csv", index=False)
    row = rows.index[(rows.a == "p") & (rows.b == "w")][0] + 1
    async with explore(path, target="y", use=("a", "b"), interact=(("a", "b"),)) as app:
        await app.press("8 d")
        await app.type(str(row))
        assert "P(1) =" in app.screen
        await app.press("right")
        assert "No probability" in app.screen and "P(1) =" not in app.screen
