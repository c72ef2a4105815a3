"""Choices, stages, kernels and imports."""

import pickle
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

from logit_engine import Refusal, Spec, analyze
from logit_engine.design.design import LocalChunks
from logit_engine.spec.options import OPTIONS, arguments
from logit_engine.support import progress, threads
from logit_engine.support.compiled import Loop
from logit_engine.support.progress import Cancelled, watching
from tests.engine.tables import SAMPLES, made_up, on_all_rows, with_gaps

FRAME = made_up()


def test_a_spec_survives_the_command_line():
    spec = Spec().but(
        use=["a, b", 'say "x"', "몸무게"],
        reference={"x=y": "p=q", "g": "-1"},
        merge={"g": ["a,b", "c"]},
        interact=[("t:1", "u"), "a:b"],
        unit={"a": 0.1},
        na=[],
        adopt=[],
        event="-1",
        stratify=True,
        threshold="cost:2.5",
        test_size=0,
    )
    read, words = Spec(), arguments(spec.changes())
    while words:
        flag, joined, value = words.pop(0).partition("=")
        name = flag[2:].replace("-", "_")
        if not joined:
            value = words.pop(0) if OPTIONS[name].syntax.metavar else True
        read = read.mended({name: value})
    assert read == spec


@pytest.mark.parametrize(
    "choice",
    [{"test_size": 1}, {"seed": -1}, {"link": "log"}, {"threshold": "cost:0"}, {"sead": 1}],
    ids=str,
)
def test_a_bad_choice_is_refused(choice):
    with pytest.raises(Refusal):
        Spec().but(**choice)


@pytest.mark.parametrize("options", [{"select": "backward"}, {"cv": 3}, {"ci": "profile"}], ids=str)
def test_cancelled_work_leaves_nothing_behind(options):
    analysis, reports = analyze(FRAME, **options), iter(range(15))

    def cancel_soon(progress):
        if next(reports, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled), watching(cancel_soon):
        analysis.to_dict()
    assert analysis.to_dict() == analyze(FRAME, **options).to_dict()


def test_neither_compiling_nor_the_number_of_cores_changes_a_bit(monkeypatch):
    frame, results = with_gaps(made_up(rows=21_000), "a", "g"), []
    for patience, cores in ((np.inf, 1), (0, 2)):
        monkeypatch.setattr(Loop, "patience", patience)
        monkeypatch.setattr(threads, "CORES", cores)
        options = {"missing": "impute", "interact": "g:h", "show": "diagnostics"}
        results.append(on_all_rows(frame, penalty="firth", **options).to_dict())
    assert results[0] == results[1]


@pytest.mark.parametrize(
    "options",
    [
        {"penalty": "firth", "ci": "profile", "tests": True},
        {"penalty": "ridge"},
        {"solver": "sgd", "early_stopping": True},
    ],
    ids=str,
)
def test_solvers_hand_out_work_that_can_be_pickled(options, monkeypatch):
    expected, each = on_all_rows(FRAME, **options).fit.deviance, LocalChunks.each
    analysis = on_all_rows(FRAME, **options)
    with monkeypatch.context() as patch:
        patch.setattr(
            LocalChunks, "each", lambda s, work: each(s, pickle.loads(pickle.dumps(work)))
        )
        assert analysis.coefficient_rows and analysis.fit.deviance == expected


def test_a_plain_fit_loads_no_heavy_library():
    script = (
        "import sys; from logit_engine import analyze; analyze(sys.argv[1]).to_dict();"
        "print(*{'pandas', 'scipy', 'numba', 'sklearn'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, SAMPLES / "weather.csv"]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "\n"


def test_a_long_table_keeps_its_digits():
    random = np.random.default_rng(5)
    x = random.normal(size=(150_000, 6)) + random.normal(size=(150_000, 1))
    y = (random.logistic(size=len(x)) < x @ np.linspace(-1, 1, 6) - 2) * 1
    found = analyze(pd.DataFrame(x).assign(y=y), target="y", test_size=0).coefficients
    terms = np.column_stack([np.ones(len(x)), x])
    chance = 1 / (1 + np.exp(-terms @ found.estimate))
    covariance = np.linalg.inv(terms.T * chance * (1 - chance) @ terms)
    assert np.abs(covariance @ terms.T @ (y - chance)).max() < 1e-9
    assert found.se.to_numpy() == pytest.approx(covariance.diagonal() ** 0.5, rel=1e-7)


def test_a_slow_import_reports_until_it_ends(monkeypatch):
    seen, has_reported = [], threading.Event()

    def watch(reported):
        seen.append(reported.task)
        has_reported.set()

    monkeypatch.setattr(progress, "import_module", lambda name: has_reported.wait(30))
    with progress.watching(watch):
        progress.load_scikit_learn("unloaded")
    assert set(seen) == {"Loading scikit-learn"}
