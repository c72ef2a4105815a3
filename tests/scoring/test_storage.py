import json
import subprocess
import sys
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from logit_engine import Refusal, analyze, load_model
from logit_engine.prepare.variables import Spline, Variable
from logit_engine.scoring.saved.migrations import STEPS
from logit_engine.scoring.saved.schema import from_values, to_values
from logit_engine.scoring.saved.storage import VERSION
from tests.scoring.models import CHOICES, fitted, patients, probabilities

VERSION_1 = Path(__file__).parent / "version1"
KEPT = sorted(Path(__file__).parent.glob("version*/*.json"))
SCORE_ALL = """
import pathlib, sys
from logit_engine import load_model
folder = pathlib.Path(sys.argv[1])
for path in folder.glob("*.json"):
    load_model(path).predict(folder / "new.csv").to_parquet(path.with_suffix(".parquet"))
"""


def saved(name, folder):
    fitted(name).predictor.save(path := folder / f"{name}.json")
    return path


@pytest.fixture(scope="module")
def scored_elsewhere(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    patients(40, seed=1).to_csv(folder / "new.csv", index=False)
    for name in CHOICES:
        saved(name, folder)
    subprocess.run([sys.executable, "-c", SCORE_ALL, folder], check=True)
    return folder


@pytest.mark.parametrize("name", CHOICES)
def test_a_new_process_gives_the_same_probabilities(name, scored_elsewhere):
    here = fitted(name).predictor.predict(scored_elsewhere / "new.csv")
    there = pd.read_parquet(scored_elsewhere / f"{name}.parquet")
    assert here.prediction.notna().sum() > 30
    pd.testing.assert_frame_equal(there, here, rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", CHOICES)
def test_all_else_comes_back(name, tmp_path):
    before, after = fitted(name).predictor, load_model(saved(name, tmp_path))
    for part in ("spec", "method", "threshold", "spans", "rows_held"):
        assert getattr(after, part) == getattr(before, part)
    assert np.array_equal(after.model.parameters, before.model.parameters)
    if before.model.covariance is None:
        assert after.model.covariance is None
    else:
        expected = pytest.approx(before.model.covariance, rel=1e-9, abs=1e-12)
        assert after.model.covariance == expected


def test_the_file_shows_the_coefficients_and_errors_that_were_reported(tmp_path):
    document = json.loads(saved("multinomial", tmp_path).read_text("utf-8"))
    reported = fitted("multinomial").coefficients
    assert document["coefficients"] == reported[["outcome", "term", "estimate"]].to_dict("records")
    assert np.diag(document["covariance"]) ** 0.5 == pytest.approx(reported.se.to_numpy())


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_files_of_earlier_formats_still_load(path):
    expected = pd.read_csv(path.parent / "expected.csv").filter(regex=f"^{path.stem} ")
    scored = load_model(path).predict(VERSION_1 / "rows.csv").filter(regex="^probability")
    np.testing.assert_allclose(probabilities(scored), expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_a_migrated_file_is_what_this_version_would_save(path, tmp_path):
    migrated = json.loads(path.read_text("utf-8"))
    for step in STEPS[migrated.pop("version") - 1 :]:
        step(migrated)
    load_model(path).save(tmp_path / "again.json")
    again = json.loads((tmp_path / "again.json").read_text("utf-8"))
    assert again.pop("version") == VERSION
    assert again.pop("relations")["each"] == [] and migrated.pop("relations") is None
    # These pass through the centring and back.
    np.testing.assert_allclose(
        *(np.array(each.pop("covariance"), float) for each in (again, migrated)), 1e-9, 1e-12
    )
    estimates = [[c.pop("estimate") for c in each["coefficients"]] for each in (again, migrated)]
    np.testing.assert_allclose(*estimates, 1e-12)
    assert again == migrated


@pytest.mark.parametrize(
    ("spec", "share"), [({}, 0.3), ({"weights": "count"}, 0), ({"test_size": 0.1}, 0.1)]
)
def test_the_defaults_of_format_1_are_written_out(spec, share, tmp_path):
    assert load_model(edited("terms", ("spec",), spec, tmp_path)).spec.test_size == share


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda dose: dose.pop("shift"), "missing required field `shift`"),
        (lambda dose: dose.update(power=2), "unknown field `power`"),
        (lambda dose: dose.update(kind="date"), "Invalid value 'date'"),
        (lambda dose: dose.update(fill=True), "got `bool`"),
    ],
)
def test_a_key_that_is_absent_unknown_or_mistyped_is_named(change, words, tmp_path):
    document = json.loads((path := saved("terms", tmp_path)).read_text("utf-8"))
    change(document["recipe"]["variables"]["dose"])
    path.write_text(json.dumps(document))
    with pytest.raises(Refusal, match=rf"{words} - at `\$.recipe.variables"):
        load_model(path)


@pytest.mark.parametrize("count", [2, 3, 6])
def test_a_spline_of_any_size_is_stored_and_natural(count):
    spline = Spline(name="x", knots=tuple(np.linspace(0, 1, count)))
    assert from_values(to_values(spline), Variable) == spline
    x = np.linspace(-1, 2, 61)
    spline.write(x, np.arange(len(x)), terms := np.empty((len(spline.terms), len(x))))
    natural = CubicSpline(spline.knots, np.eye(count), bc_type="natural")(x[20:41])
    assert np.linalg.matrix_rank(terms) == count - 1
    assert np.linalg.matrix_rank(np.vstack([natural.T, terms[:, 20:41]]), 1e-9) == count


@pytest.mark.parametrize("name", ["binomial", "terms", "pca", "autoencoder"])
def test_a_saved_model_holds_no_rows(name, tmp_path):
    numbers = set()
    json.loads(
        saved(name, tmp_path).read_text("utf-8"), parse_float=lambda n: numbers.add(float(n))
    )
    # The ends, the deciles and the knots are values of single rows.
    assert len(numbers & set(patients().age)) <= 14
    assert len(numbers) < 350
    assert fitted(name).predictor.rows_held == 0


def test_a_neighbour_embedding_owns_up_to_its_rows():
    assert fitted("isomap").predictor.rows_held == fitted("isomap").row_counts.train


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a saved model"),
        (b"a,b\n1,2\n", "not a saved model"),
        (b"\x80\x04\x95 a pickle", "not a saved model"),
        (b'{"target": "y"}', "not a saved model"),
        (b'{"format": "logit-tui model", "version": 99}', "newer logit-tui"),
        (b'{"format": "logit-tui model", "version": "1"}', "a fault in the version"),
        (b'{"format": "logit-tui model", "version": 1}', "lacks a part"),
        (b'{"format": "logit-tui model", "version": 3}', "missing required field `method`"),
        (b'{"format": "logit-tui model",\n"vers', "damaged: .* truncated"),
        (b'{"a": "\xff"}', "damaged"),
        pytest.param(b'{"a":' * 5000, "damaged", id="deep"),
    ],
)
def test_other_files_are_refused(content, words, tmp_path):
    (path := tmp_path / "model.json").write_bytes(content)
    with pytest.raises(Refusal, match=words):
        load_model(path)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(Refusal, match=r"gone\.json could not be read"):
        load_model(tmp_path / "gone.json")


def edited(name, place, value, folder):
    document = json.loads((VERSION_1 / f"{name}.json").read_text("utf-8"))
    reduce(getitem, place[:-1], document)[place[-1]] = value
    (path := folder / "edited.json").write_text(json.dumps(document))
    return path


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("terms", ("coefficients", 1, "estimate"), float("nan")),
        ("terms", ("coefficients", 1, "estimate"), "0.5"),
        ("terms", ("coefficients", 0, "estimate"), 3.0),
        ("terms", ("coefficients", 1, "term"), "height"),
        ("terms", ("covariance", 1, 1), float("inf")),
        ("terms", ("covariance", 1), [1.0]),
        ("terms", ("threshold",), 1.5),
        ("terms", ("threshold",), None),
        ("terms", ("spec", "solver"), "magic"),
        ("terms", ("recipe", "variables", "town", "level_of", 0), 9),
        ("terms", ("recipe", "variables", "dose", "spread"), 0),
        ("terms", ("recipe", "variables", "age", "knots", 0), 99),
        ("ordinal-probit", ("recipe", "outcome", "family"), "binomial"),
        ("pca", ("recipe", "extraction", "means"), [0.0]),
        ("isomap", ("recipe", "extraction", "landmarks", "places"), [[0.0, 1.0]]),
    ],
)
def test_valid_json_with_wrong_contents_is_refused(name, place, value, tmp_path):
    with pytest.raises(Refusal, match="is damaged"):
        load_model(edited(name, place, value, tmp_path))


def places_in(value, place=()):
    members = enumerate(value[:1]) if isinstance(value, list) else ()
    for key, member in value.items() if isinstance(value, dict) else members:
        yield (*place, key)
        yield from places_in(member, (*place, key))


@pytest.mark.parametrize("name", ["terms", "pca"])
def test_any_one_edit_is_refused_or_leaves_a_working_model(name, tmp_path):
    rows = pd.read_csv(VERSION_1 / "rows.csv")
    for place in places_in(json.loads((VERSION_1 / f"{name}.json").read_text("utf-8"))):
        for value in (None, -1, "x", [], {}):
            try:
                scored = load_model(edited(name, place, value, tmp_path)).predict(rows)
            except Refusal:
                continue
            assert (scored.probability.between(0, 1) | (scored.note != "")).all(), (place, value)


WORDS = st.text("aB é한\"'\\,:[]=", min_size=1, max_size=5).map("w{}w".format)


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    words=st.lists(WORDS, min_size=5, max_size=5, unique_by=lambda word: " ".join(word.split())),
    size=st.sampled_from([1e-9, 1, 1e9]),
    target=st.sampled_from(["sick", "grade"]),
    scale=st.sampled_from(["none", "minmax", "standard"]),
    missing=st.sampled_from(["drop", "impute"]),
)
def test_odd_names_and_units_round_trip(tmp_path_factory, words, size, target, scale, missing):
    rows = patients()
    town = rows.town.map(dict(zip(sorted(set(rows.town)), words[2:], strict=True)))
    rows = pd.DataFrame({words[0]: rows.dose * size, words[1]: town, target: rows[target]})
    predictor = analyze(rows, scale=scale, missing=missing).predictor
    predictor.save(path := tmp_path_factory.mktemp("odd") / "model.json")
    pd.testing.assert_frame_equal(
        load_model(path).predict(rows), predictor.predict(rows), rtol=0, atol=1e-12
    )
