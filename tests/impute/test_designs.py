"""Imputations under a study's design, held against plain analyses of the completed rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit, ndtr

from logit_engine import Refusal, analyze
from logit_tui.export.files import write_export
from tests.designs.studies import POLL, TRAYS, VISITS, poll, trays, visits
from tests.engine.r import ask_r
from tests.impute.patients import figures
from tests.impute.test_results import by_rubin

MULTIPLE = {"missing": "multiple", "imputations": 4}
STUDIES = {
    "clustered": (visits, VISITS, "x", {}),
    "clustered-ordinal": (visits, VISITS, "x", {"target": "grade", "family": "ordinal"}),
    "offset": (visits, VISITS, "x", {"offset": "shift", "group": "none"}),
    "survey": (poll, POLL, "x", {}),
    "subpopulation": (poll, POLL, "x", {"where": "young == 1"}),
    "trials": (trays, TRAYS, "dose", {}),
    "quasi": (trays, TRAYS, "dose", {"se": "quasi"}),
}


def with_gaps(name):
    study, frame, column, options = STUDIES[name]
    frame = frame.assign(**{column: frame[column].mask(frame.index % 6 == 1)})
    return study(frame, **MULTIPLE, **options), frame


@pytest.mark.parametrize("name", STUDIES)
def test_each_imputation_has_the_designs_own_errors(name):
    (study, _, column, options), (ours, frame) = STUDIES[name], with_gaps(name)
    gaps = frame[column].isna() & (frame.young == 1 if "where" in options else True)
    each = []
    for draws in ours.imputations.draws:
        filled = frame.copy()
        filled.loc[gaps, column] = draws[column]
        each.append(study(filled, **options))
    estimates, errors = by_rubin(*([figures(a, n) for a in each] for n in ("estimate", "se")))
    assert_allclose(figures(ours, "estimate"), estimates, 1e-6)
    assert_allclose(figures(ours, "se"), errors, 1e-6)
    if each[0].model.df is not None:
        assert (figures(ours, "df") < each[0].model.df).all()
    if ours.goodness.dispersion:
        mean = np.mean([analysis.goodness.dispersion for analysis in each])
        assert ours.goodness.dispersion == pytest.approx(mean)
    assert ours.revise(tests=True, show="odds,effects,diagnostics", cv=2).to_dict()["tests"]


@pytest.mark.parametrize("name", ["clustered", "survey", "trials"])
def test_a_search_lowers_the_aic_that_is_reported(name):
    ours = with_gaps(name)[0].revise(select="backward")
    assert ours.search.steps[-1].criterion == pytest.approx(ours.goodness.aic, abs=0.01)


def test_r_pools_each_design_as_we_do(tmp_path):
    analyses = {name: with_gaps(name)[0] for name in STUDIES}
    for name, analysis in analyses.items():
        write_export(analysis, tmp_path / f"{name}.R", "in.csv")
    script = f"""
    home <- setwd("{tmp_path}")
    for (file in dir(pattern = "R$")) out[[sub(".R$", "", file)]] <- local({{
      capture.output(source(file, local = TRUE))
      unname(pooled[, "se"])
    }})
    setwd(home)
    """
    for name, errors in ask_r("MASS mice sandwich survey", script).items():
        assert_allclose(np.sort(errors), np.sort(figures(analyses[name], "se")), 1e-3, err_msg=name)


def _families(seed):
    """`own` varies within a family, and `shared` does not. Both have gaps."""
    random = np.random.default_rng([seed, 7])
    family = np.repeat(np.arange(120), 4)
    shared, lasting, luck = random.normal(size=(3, 120))[:, family]
    own = 0.7 * lasting + 0.7 * random.normal(size=480)
    # A family's rows share much of their noise, which is logistic for each of them.
    noise = logit(ndtr(0.7 * luck + 0.51**0.5 * random.normal(size=480)))
    y = 0.7 * own - 0.6 * shared + noise > 0
    own[random.random(480) < 0.15 + 0.2 * y] = np.nan
    shared[(random.random(120) < 0.25)[family] | (random.random(480) < 0.1)] = np.nan
    frame = pd.DataFrame({"family": family, "own": own, "shared": shared, "y": y * 1})
    return analyze(frame, target="y", group="family", test_size=0, seed=seed, **MULTIPLE)


def test_a_column_that_is_the_groups_stays_the_same_throughout_it():
    rows = _families(0).imputations.completed(0)
    by_family = rows.table.columns["shared"].numbers.reshape(-1, 4)
    assert (by_family == by_family[:, :1]).all()


def test_clustered_intervals_cover_the_truth():
    truth, studies = (0, 0.7, -0.6), (_families(seed).coefficient_rows for seed in range(100))
    covered = [[r.ci_low < t < r.ci_high for r, t in zip(s, truth, strict=True)] for s in studies]
    assert np.mean(covered, axis=0).min() > 0.87
    assert 0.91 < np.mean(covered) < 0.99


@pytest.mark.parametrize("grouping", ["random", "matched"])
def test_models_within_groups_are_refused(grouping):
    with pytest.raises(Refusal, match="--missing"):
        visits(group="patient_id", grouping=grouping, **MULTIPLE).check()
