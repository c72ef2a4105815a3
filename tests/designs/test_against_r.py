"""Clustered and survey errors, trials and offsets, against R's recorded answers."""

import numpy as np
import pytest

from logit_engine.design import sampling
from logit_engine.prepare import encoder
from tests.designs.studies import POLL, TRAYS, VISITS, R, is_as_in_r, poll, trays, visits
from tests.engine.tables import close, column

ORDINAL = {"target": "grade", "family": "ordinal"}
NUMERICAL = 2e-4  # polr and multinom stop early, and polr differentiates numerically


@pytest.fixture(autouse=True, params=["whole", "in pieces"])
def layout(request, monkeypatch):
    """Then with codes for dummies, units that span chunks, and several passes over the units."""
    if request.param == "in pieces":
        monkeypatch.setattr(encoder, "_SMALL", 0)
        monkeypatch.setattr(sampling, "_MOST_CELLS", 70)
        monkeypatch.setattr(sampling, "_TILE_CELLS", 30)
        monkeypatch.setattr(
            encoder, "chunk_slices", lambda rows, *_: [slice(k, k + 37) for k in range(0, rows, 37)]
        )


@pytest.mark.parametrize(
    ("name", "options", "tolerance"),
    [
        ("clustered", {}, 1e-6),
        ("clustered", {"group": "patient_id", "se": "robust"}, 1e-6),
        ("clustered_probit", {"link": "probit"}, 1e-6),
        ("clustered_counts", {"weights": "times"}, 1e-6),
        ("clustered_ordinal", ORDINAL, NUMERICAL),
        ("clustered_multinomial", {"target": "grade"}, NUMERICAL),
        ("offset", {"offset": "shift", "group": "none"}, 1e-6),
        ("offset_ordinal", {"offset": "shift", "group": "none", **ORDINAL}, NUMERICAL),
    ],
)
def test_visits(name, options, tolerance):
    is_as_in_r(visits(**options), name, tolerance)


@pytest.mark.parametrize(
    ("name", "options", "tolerance"),
    [
        ("survey", {}, 1e-6),
        ("survey_probit", {"link": "probit"}, 1e-6),
        ("survey_spline", {"use": "x", "spline": "x"}, 1e-6),
        ("survey_subpopulation", {"where": "young == 1"}, 1e-6),
        ("survey_weights_only", {"group": None, "strata": None}, 1e-6),
        ("survey_no_strata", {"group": "stratum", "strata": None}, 1e-6),
        ("survey_no_weights", {"weights": None}, 1e-6),
        ("survey_no_units", {"group": None}, 1e-6),
        ("survey_no_units_subpopulation", {"group": None, "where": "young == 1"}, 1e-6),
        ("survey_ordinal", ORDINAL, NUMERICAL),
        ("survey_multinomial", {"target": "grade"}, NUMERICAL),
    ],
)
def test_surveys(name, options, tolerance):
    is_as_in_r(poll(**options), name, tolerance)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("trials", {}),
        ("trials_robust", {"se": "robust"}),
        ("trials_quasi", {"se": "quasi"}),
        ("trials_clustered", {"group": "bench"}),
        ("trials_spline", {"use": "dose", "spline": "dose"}),
    ],
)
def test_trials(name, options):
    is_as_in_r(trays(**options), name)


@pytest.mark.parametrize(
    ("name", "analysis"),
    [
        ("offset_fit", lambda: visits(offset="shift", group="none")),
        ("survey_fit", poll),
        ("trials_fit", trays),
    ],
)
def test_the_figures_of_the_fit(name, analysis):
    figures = analysis().to_dict()["fit"]
    close([figures[key] for key in R[name]], list(R[name].values()))


def test_a_search_among_clusters_lowers_the_qic():
    analysis = visits(select="backward", keep="x,arm")
    close(
        [analysis.search.steps[0].criterion, analysis.to_dict()["fit"]["aic"]], R["clustered_qic"]
    )


def test_variables_get_wald_tests():
    tests = visits(interact="x:arm").tests.values()
    close([test.chi2 for test in tests], R["clustered_tests"]["chi2"])
    close([test.p for test in tests], R["clustered_tests"]["p"])
    test = poll().tests["arm"]
    close([test.chi2 / test.df, test.p], list(R["survey_test"].values()))


def test_trials_keep_their_likelihood_ratio_tests():
    close([test.chi2 for test in trays().tests.values()], R["trials_tests"], 1e-4)


def test_crude_odds_ratios_are_clustered_too():
    crude = [row.crude.p for row in visits().odds if row.block.name == "arm" and row.crude]
    close(crude, R["clustered_crude"]["p"][1:])


def test_the_interval_of_the_auc():
    close(visits(test_size=0).to_dict()["evaluation"]["auc_ci"], R["clustered_auc"])
    close(poll().to_dict()["evaluation"]["auc_ci"], R["survey_auc"])


def test_the_residuals_of_trials_are_those_of_their_rows():
    analysis = trays(show="diagnostics")
    found = analysis.to_dict()["diagnostics"]
    close(found["row_residuals"]["pearson"], R["trials_rows"]["pearson"])
    close(found["row_residuals"]["deviance"], R["trials_rows"]["deviance"])
    order = np.argsort(found["influence"]["rows"])
    close(np.array(found["influence"]["cooks_distance"])[order], R["trials_rows"]["cook"])
    close(analysis.to_dict()["fit"]["dispersion"], R["trials_dispersion"])


def test_a_share_is_its_count():
    is_as_in_r(trays(TRAYS.assign(grown=(TRAYS.grown / TRAYS.sown).round(4))), "trials")


def test_pooled_strata_keep_their_units_apart():
    lonely = POLL[(POLL.stratum != 1) | (POLL.psu != 2)]
    is_as_in_r(poll(lonely, merge="stratum=1,2"), "survey_pooled")


def test_the_size_of_sampling_weights_is_of_no_account():
    scaled = poll(POLL.assign(w=POLL.w / 1e7), penalty="firth")
    close(column(scaled), column(poll(penalty="firth")))


def test_a_large_offset_only_moves_the_intercept():
    far = visits(VISITS.assign(shift=VISITS["shift"] + 900), offset="shift", group="none")
    close(np.add(column(far), [900, 0, 0, 0]), R["offset"]["estimate"])
