import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from tests.engine.r import ask_r
from tests.engine.tables import MODELS, close, column, made_up, on_all_rows, with_outcome

_WIDE = pd.DataFrame(np.random.default_rng(1).normal(size=(40, 60))).add_prefix("x")
TABLES = {
    "two": made_up(),
    "three": made_up("multinomial"),
    "wide": with_outcome(_WIDE, 2 * _WIDE.x0 - 2 * _WIDE.x1),
}
SCRIPT = """
for (name in c("two", "three", "wide")) for (penalty in c("ridge", "lasso", "elastic")) {
  d <- get(name)
  m <- glmnet(model.matrix(y ~ ., d)[, -1], d$y, if (name == "three") "multinomial" else "binomial",
    alpha = c(ridge = 0, lasso = 1, elastic = 0.5)[[penalty]],
    lambda = c(1, 0.3, 0.1, 0.02), thresh = 1e-16)
  b <- coef(m, s = 0.02)
  out[[name]][[penalty]] <-
    if (name == "three") c(b[[2]][, 1] - b[[1]][, 1], b[[3]][, 1] - b[[1]][, 1]) else b[, 1]
}
"""


@pytest.fixture(scope="module")
def glmnet():
    return ask_r("glmnet", SCRIPT, **TABLES)


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic"])
@pytest.mark.parametrize("name", TABLES)
def test_coefficients_are_glmnets(glmnet, name, penalty, either_layout):
    analysis = on_all_rows(TABLES[name], penalty=penalty, strength=0.02)
    found, expected = column(analysis), np.array(glmnet[name][penalty])
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert ((found == 0) == (expected == 0)).all()
    assert all(row.p is None for row in analysis.coefficient_rows)


@pytest.mark.parametrize("model", ["probit", "ordinal", "ordinal-probit"])
def test_a_ridge_beyond_glmnets_families_minimises_the_same_objective(model):
    frame = made_up(model)
    analysis = on_all_rows(frame, model, use="a", penalty="ridge", strength=0.1)

    def objective(parameters):
        shrinkage = 0.05 * (parameters[-1] * frame.a.std(ddof=0)) ** 2
        return analysis.likelihood.at(parameters).loss / len(frame) + shrinkage

    best = minimize(objective, analysis.likelihood.null_parameters(), tol=1e-9)
    close(analysis.fit.parameters, best.x, 1e-4)


@pytest.mark.parametrize("penalty", ["ridge", "lasso", "elastic"])
@pytest.mark.parametrize("model", [*list(MODELS)[::2], "wide"])
def test_cross_validation_chooses_the_least_held_out_deviance(model, penalty):
    frame = TABLES["wide"] if model == "wide" else made_up(model, 150)
    analysis = on_all_rows(frame, model, penalty=penalty)
    path, fit = analysis.path, analysis.fit
    assert fit.strength == path.strengths[path.cv_deviance.argmin()]
    assert fit.deviance < path.cv_deviance.min() * len(frame) < 1.05 * fit.null_deviance
    close(column(analysis), column(analysis.revise(strength=fit.strength)), 1e-4)


def test_the_lasso_path_starts_where_nothing_is_kept():
    path = on_all_rows(TABLES["two"], penalty="lasso", strength=0.01).path
    assert np.abs(path.standardised[0]).max() < 1e-9 < np.abs(path.standardised[1]).max()


def test_firth_on_a_two_by_two_table_adds_a_half_to_each_cell():
    cells = pd.DataFrame({"x": list("aab"), "y": [0, 1, 1], "n": [12, 5, 9]})
    analysis = on_all_rows(cells, weights="n", categorical="x", ci="profile")
    close(column(analysis)[1], np.log(9.5 / 0.5 / (5.5 / 12.5)))

    def penalised(base, slope):
        p = 1 / (1 + np.exp(-np.array([base, base + slope])))
        return -float(np.log(p) @ [5.5, 9.5] + np.log(1 - p) @ [12.5, 0.5])

    def excess(slope):
        least = minimize(lambda base: penalised(base[0], slope), [0]).fun
        return 2 * (least - penalised(*column(analysis)))

    row = analysis.coefficient_rows[1]
    close([excess(row.ci_low), excess(row.ci_high)], 3.841459, 1e-4)
    close(analysis.tests["x"].chi2, excess(0), 1e-5)
