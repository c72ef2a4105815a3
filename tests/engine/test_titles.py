"""What people call columns, levels and terms, and models side by side."""

import numpy as np
import pyreadstat
import pytest

from logit_engine import Refusal, analyze, load_model
from logit_engine.results.effects.odds import odds_listing
from logit_engine.results.model.coefficients import coefficient_listing
from logit_engine.results.model.sentences import read_odds
from logit_engine.results.model.side_by_side import side_by_side_listing
from logit_engine.results.parts import text_of
from tests.engine.test_baseline import FRAME as PATIENTS

FRAME = PATIENTS[["age", "smoke", "n", "y"]].rename(columns={"n": "race"})
TITLES = {"smoke": "Smoking", "smoke[0]": "No", "smoke[1]": "Yes", "RACE": "Race"}
TITLES |= {"race[2]": "Black", "race[3.0]": "Asian", "y": "Illness", "y[1]": "Yes"}


def titled(**options):
    return analyze(FRAME, **{"target": "y", "categorical": "race", "title": TITLES} | options)


def labels(listing):
    return [text_of(row[0]).removesuffix(" †") for row in listing.rows]


def test_people_read_titles_and_machines_names():
    analysis = titled(interact="smoke:race", spline="age=2")
    shown = labels(coefficient_listing(analysis))
    wanted = {"age (spline 2)", "Smoking: Yes", "Race: 4", "Smoking: Yes × Race: Black"}
    assert wanted <= set(shown)
    assert {"Smoking: No", "Race: 1", "Race: Asian"} <= set(labels(odds_listing(analysis)))
    row = next(row for row in analysis.odds if row.term == "smoke")
    assert read_odds(analysis, row).startswith(
        "Smoking being Yes and not No multiplies the odds of Illness = Yes"
    )
    assert analysis.to_dict() == analysis.revise(title=()).to_dict()


def test_a_title_refits_nothing():
    plain = titled(title=(), cv=2, ci="profile")
    stages = (
        "fit",
        "scores",
        "coefficient_rows",
        "odds",
        "description",
        "findings",
    )
    before = [getattr(plain, name) for name in stages]
    after = plain.revise(title=TITLES)
    assert [
        name for name, kept in zip(stages, before, strict=True) if getattr(after, name) is not kept
    ] == []


def test_a_saved_model_keeps_the_titles_of_its_columns(tmp_path):
    titled(drop="age", title={**TITLES, "age": "Age"}).predictor.save(tmp_path / "model.json")
    titles = load_model(tmp_path / "model.json").titles
    assert [*map(titles.term, ("smoke", "race[2]", "age"))] == [
        "Smoking: Yes",
        "Race: Black",
        "age",
    ]


@pytest.mark.parametrize(("ending", "write"), [("dta", "dta"), ("sav", "sav"), ("xpt", "xport")])
def test_a_files_variable_labels_are_titles(ending, write, tmp_path):
    path, given = tmp_path / f"study.{ending}", {"age": "Age in years", "smoke": "Smoking"}
    getattr(pyreadstat, f"write_{write}")(FRAME, path, column_labels=given)
    assert analyze(path, target="y").titles.variables == given
    changed = analyze(path, target="y", derive="age=age / 10", title={"smoke": ""})
    assert changed.titles.variables == {}


def test_a_frames_labels_are_titles_and_shared_ones_are_told_apart():
    frame = FRAME.copy()
    frame.attrs["variable_labels"] = {"age": "Recoded", "smoke": "Recoded", "race": "y"}
    found = analyze(frame, target="y").titles.variables
    assert found == {"age": "Recoded (age)", "smoke": "Recoded (smoke)", "race": "y (race)"}


def test_merged_levels_and_odd_names():
    assert titled(merge={"race": "2,3"}).titles.term("race[2+3]") == "Race: Black or Asian"
    odd = FRAME.rename(columns={"age": "wt[kg]", "smoke": "a[b]"})
    titles = analyze(odd, target="y", title={"wt[kg]": "Weight", "a[b][1]": "Yes"}).titles
    assert [titles.term("wt[kg]"), titles.term("a[b]")] == ["Weight", "a[b]: Yes"]


@pytest.mark.parametrize(("key", "words"), [("rase", "Did you mean race"), ("race[7]", "no level")])
def test_a_title_for_nothing_is_refused(key, words):
    with pytest.raises(Refusal, match=words):
        titled(title={key: "Word"}).to_dict()


def test_models_side_by_side():
    crude = titled(use="smoke")
    second, third = crude.revise(use="smoke,race"), crude.revise(use=(), unit={"age": 10})
    table = crude.beside(second, third)
    assert list(table.columns) == ["Model 1", "Model 2", "Model 3"]
    for analysis, cell in zip((crude, second, third), table.loc["Smoking: Yes"], strict=True):
        own = analysis.coefficients.set_index("term").loc["smoke"]
        assert cell == "{:.2f} ({:.2f}–{:.2f})".format(
            *np.exp([own.estimate, own.ci_low, own.ci_high])
        )
    assert (
        list(table.loc["Race: 1"]) == ["", "reference", "reference"] and "age per 10" in table.index
    )
    assert list(table.loc["N"]) == ["240", "240", str(FRAME.age.count())]
    assert table.loc["Events", "Model 1"] == str(FRAME.y.sum())
    assert list(table.loc["p, nested"]) == ["", f"{second.tests['race'].p:.3f}", ""]
    assert "not of the same rows" in table.attrs["note"]
    assert "not of the same rows" not in crude.beside(second).attrs["note"]


def test_side_by_side_says_what_else_differs():
    first = titled(interact="smoke:race")
    others = first.revise(link="probit"), first.revise(interact=(), penalty="ridge", strength=0.1)
    listing = side_by_side_listing([first, *others])
    assert {"Link", "Method"} <= set(labels(listing)) and listing.title.startswith("Effects")
    assert "Models 1 and 2: † In an interaction" in listing.note
