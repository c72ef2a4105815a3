"""A study's design on two workers gives what it gives in memory."""

import numpy as np
import pytest

from logit_engine import Refusal, Spec
from logit_engine.analysis import analyze_on_cluster
from tests.cluster.tables import assert_same, both_ways, people, write_parts
from tests.designs.studies import POLL, SURVEY, TRAYS, VISITS

XY = {"target": "y", "use": "x,arm"}
TRIALS = {"target": "grown", "trials": "sown", "use": "dose,soil", "test_size": 0}
ORDINAL = {"target": "grade", "family": "ordinal"}


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (VISITS, {**XY, "offset": "shift", "show": "odds,diagnostics,calibration"}),
        (VISITS, {**XY, **ORDINAL, "where": "shift > 8.3"}),
        (POLL, {**XY, **SURVEY, "where": "young == 1", "spline": "x", "test_size": 0.2}),
        (POLL, {**XY, **SURVEY, "target": "grade", "group": None, "missing": "impute"}),
        (TRAYS, {**TRIALS, "se": "quasi", "spline": "dose"}),
        (TRAYS, {**TRIALS, "group": "bench", "select": "backward", "test_size": None}),
    ],
    ids=["clusters", "ordinal", "subpopulation", "no units", "trials", "clustered trials"],
)
def test_every_figure_is_that_of_the_fit_in_memory(address, tmp_path, frame, options):
    parts = write_parts(frame, tmp_path / "parts", 3)
    found, expected = both_ways(parts, frame, address, tests=True, **options)
    assert_same(found, expected, 1e-6)
    assert found["notices"] == expected["notices"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
@pytest.mark.parametrize("name", [lambda k: f"P-{k}", lambda k: 2**53 + k], ids=["text", "long"])
def test_groups_too_many_to_count_are_found_across_parts(address, tmp_path, suffix, name):
    frame = people(12_000)[["age", "bought"]]
    frame.insert(0, "patient", [name(k % 6000) for k in range(len(frame))])
    found, expected = both_ways(write_parts(frame, tmp_path / "parts", 2, suffix), frame, address)
    assert found["design"]["units"] == 6000
    assert_same(found["coefficients"], expected["coefficients"])


def test_an_identifier_that_does_not_repeat_is_no_group(address, tmp_path):
    frame = people(12_000)[["age", "bought"]].assign(id=np.arange(12_000))
    with analyze_on_cluster(write_parts(frame, tmp_path / "parts", 2), Spec(), address) as run:
        assert run.plan.study.group is None


def test_counts_are_divided_in_each_part(address, tmp_path):
    spec = Spec(**TRIALS | {"test_size": 0.3})
    with analyze_on_cluster(write_parts(TRAYS, tmp_path / "parts", 3), spec, address) as run:
        held, rows = run.scores.row_weights.sum(), run.row_counts
        assert held + run.design.total_weight == TRAYS.sown.sum()
        assert held / TRAYS.sown.sum() == pytest.approx(0.3, abs=0.05)
        assert rows.train + rows.test == len(TRAYS)


def test_groups_are_not_stratified(address, tmp_path):
    spec, parts = Spec(**XY, stratify=True), write_parts(VISITS, tmp_path / "parts", 3)
    with analyze_on_cluster(parts, spec, address) as run, pytest.raises(Refusal, match="stratify"):
        run.check()
