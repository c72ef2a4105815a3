"""The screened solver behind ridge, lasso and elastic net, on every route that it can take."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from logit_engine import Refusal, analyze
from logit_engine.design.dealing import held_weights
from logit_engine.fit.shrunk import columns, descent, leading, problem, size, slabs, solver
from logit_engine.results.model.coefficients import coefficient_listing
from logit_engine.support import threads
from logit_engine.support.progress import Cancelled, watching
from tests.engine.r import ask_r
from tests.engine.tables import MODELS, column, made_up, on_all_rows, wide, with_outcome


def words(rows, count):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.poisson(2 / np.arange(2, count + 2), (rows, count))).add_prefix("w")
    frame["town"] = random.choice([f"t{at:02}" for at in range(30)], rows)
    return with_outcome(frame, frame.w0 - 2 * frame.w3 + 3 * frame.w40 + (frame.town == "t07"))


def with_roles(frame):
    random = np.random.default_rng(3)
    return frame.assign(n=random.integers(1, 4, len(frame)), off=random.normal(size=len(frame)))


TABLES = {
    "genes": wide(60, 260),
    "kinds": wide(45, 205, "multinomial"),
    "roles": with_roles(wide(60, 210)),
    "text": words(200, 230).loc[:, lambda frame: frame.nunique() > 1],
}
ROLES = {"roles": {"weights": "n", "offset": "off"}, "text": {"use": list(TABLES["text"])[:-1]}}
SMALL = wide(150, 70)
SCRIPT = """
for (name in c("genes", "kinds", "roles", "text")) for (mix in c("0", "0.2", "1")) {
  d <- get(name); x <- model.matrix(y ~ ., d[setdiff(names(d), c("n", "off"))])[, -1]
  m <- glmnet(x, d$y, if (name == "kinds") "multinomial" else "binomial", alpha = as.numeric(mix),
    weights = d[["n"]], offset = d[["off"]], lambda = 0.04 * 4^(3:0), thresh = 1e-15, maxit = 1e7)
  b <- coef(m, s = 0.04)
  out[[name]][[mix]] <-
    if (name == "kinds") c(b[[2]][, 1] - b[[1]][, 1], b[[3]][, 1] - b[[1]][, 1]) else b[, 1]
}
out$cv <- cv.glmnet(as.matrix(small[grep("^x", names(small))]), small$y, family = "binomial",
  alpha = 0.5, foldid = small$fold, lambda = tried$strength, thresh = 1e-12
)[c("cvm", "cvsd", "lambda.min", "lambda.1se")]
"""


@pytest.fixture(scope="module")
def tuned():
    return on_all_rows(SMALL, penalty="elastic")


@pytest.fixture(scope="module")
def glmnet(tuned):
    (chunk,) = tuned.design.chunks.chunks
    fold = held_weights(tuned.spec.seed, 10, np.arange(10), chunk).argmax(axis=0) + 1
    tried = pd.DataFrame({"strength": tuned.path.strengths})
    return ask_r("glmnet", SCRIPT, small=SMALL.assign(fold=fold), tried=tried, **TABLES)


@pytest.fixture
def sparse(monkeypatch):
    monkeypatch.setattr(columns, "_ZEROS_WORTH_SKIPPING", 0)


@pytest.mark.parametrize("mix", ["0", "0.2", "1"])
@pytest.mark.parametrize("name", TABLES)
def test_wide_coefficients_are_glmnets(glmnet, sparse, name, mix):
    options = {"penalty": "elastic", "mix": mix, "strength": 0.04, **ROLES.get(name, {})}
    found, expected = column(on_all_rows(TABLES[name], **options)), np.array(glmnet[name][mix])
    assert_allclose(found, expected, atol=2e-5)
    assert ((found == 0) == (expected == 0)).all()


def test_on_the_same_folds_the_curve_and_both_rules_are_cv_glmnets(glmnet, tuned):
    expected, cautious = glmnet["cv"], tuned.revise(strength="1se")
    assert_allclose(tuned.path.cv_deviance, expected["cvm"], 2e-3)
    assert_allclose(tuned.path.cv_error, expected["cvsd"], atol=1e-3)
    assert tuned.fit.strength == pytest.approx(expected["lambda.min"])
    assert cautious.fit.strength == pytest.approx(expected["lambda.1se"])
    assert cautious.fit.strength > tuned.fit.strength and len(tuned.path.strengths) < 50
    assert tuned.revise(strength="min").fit is tuned.fit


def largest_violation(analysis):
    """Of the conditions for an optimum, by the Likelihood that plain fits use."""
    fit, mix, likelihood = analysis.fit, analysis.spec.lasso_share, analysis.likelihood
    design = likelihood.design
    scales = design.spreads()[np.searchsorted(design.terms, likelihood.terms)]
    gradient, own = (
        likelihood.at(fit.parameters).gradient / design.total_weight,
        likelihood.terms > 0,
    )
    slope, beta = gradient[own] / scales[own], (fit.parameters * scales)[own]
    pull = slope + fit.strength * (mix * np.sign(beta) + (1 - mix) * beta)
    left = np.where(beta == 0, np.abs(slope) - fit.strength * mix, np.abs(pull))
    return max(left.max(), np.abs(gradient[~own]).max())


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.sampled_from([model for model in MODELS if model != "multinomial"]),
    st.sampled_from([(40, 90), (200, 6), (90, 70)]),
    st.sampled_from([0, 0.05, 0.5, 1]),
    st.sampled_from([1e-4, 0.003, 0.05, 5]),
    st.sampled_from([0, 2500]),
    st.integers(0, 99),
)
def test_any_fit_is_at_the_optimum(model, shape, mix, strength, core, seed):
    frame = wide(*shape, model, seed)
    frame = frame.assign(copy=frame.x0, near=frame.x1 + 1e-3 * frame.x3, vast=frame.x4 * 1e40)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "_LARGEST_CORE", core if strength > 0.01 else 2500)
        analysis = on_all_rows(frame, model, penalty="elastic", mix=mix, strength=strength)
        assert analysis.fit.converged and largest_violation(analysis) < 1e-7


@pytest.mark.parametrize("model", ["logit", "multinomial", "ordinal"])
@pytest.mark.parametrize("mix", [0, 0.05])
def test_the_size_is_the_same_in_either_dimension(monkeypatch, model, mix):
    options = {"penalty": "elastic", "mix": mix, "strength": 0.1}
    found = on_all_rows(frame := wide(30, 80, model), model, **options).fit.size
    monkeypatch.setattr(size, "LocalChunks", type(None))
    monkeypatch.setattr("logit_engine.fit.shrunk.fitting._MOST_ROWS_TO_TURN", 0)
    assert on_all_rows(frame, model, **options).fit.size == pytest.approx(found)
    assert 3 < found < 30 * (2 if model == "multinomial" else 1.1)


def test_the_size_of_an_elastic_net_meets_those_of_its_ends():
    def size_at(mix):
        return on_all_rows(
            made_up("multinomial"), penalty="elastic", mix=mix, strength=0.05
        ).fit.size

    assert size_at(0) > size_at(0.01) > size_at(0) - 1
    two = on_all_rows(made_up(), penalty="elastic", mix=1 - 1e-9, strength=0.03)
    assert two.fit.size == pytest.approx(np.count_nonzero(column(two)))


@pytest.mark.parametrize("penalty", ["lasso", "ridge"])
def test_layouts_agree_and_threads_change_no_bit(monkeypatch, penalty):
    def path():
        analysis = on_all_rows(TABLES["text"], penalty=penalty, **ROLES["text"])
        return np.append(analysis.path.cv_deviance[:12], analysis.fit.parameters)

    dense = path()
    monkeypatch.setattr(columns, "_ZEROS_WORTH_SKIPPING", 0)
    monkeypatch.setattr(slabs, "_PREDICTORS", 0)
    monkeypatch.setattr(problem, "_BRIEF", 0)
    monkeypatch.setattr(threads, "CORES", 1)
    alone = path()
    monkeypatch.setattr(threads, "CORES", 2)
    assert path().tolist() == alone.tolist()
    assert_allclose(alone[:12], dense[:12], 5e-3)


def test_the_sweep_and_its_stand_in_give_the_same_bits():
    random = np.random.default_rng(0)
    rows, found = random.normal(size=(30, 9)), []
    start = random.normal(size=(2, 4, 9))
    for run in descent.sweep.stand_in, descent.sweep.compiled():
        (beta, slope), gains = start.copy(), np.zeros(4)
        for _ in range(3):
            run(beta, slope, rows.T @ rows, np.full(4, 9.0), np.full(4, 0.5), gains)
        found.append(np.concatenate([beta.ravel(), slope.ravel(), gains]).tolist())
    assert found[0] == found[1] and 0 in found[0]


def test_an_outlier_leaves_the_folds_finite():
    frame = made_up()
    frame.loc[0, "a"] = -1e9 if frame.y[0] else 1e9
    analysis = on_all_rows(frame, penalty="lasso")
    assert np.isfinite(analysis.path.cv_deviance).all() and largest_violation(analysis) < 1e-7


def test_a_penalty_lifts_the_limit_and_needs_no_matrix_of_terms(monkeypatch):
    frame = wide(40, 5010).assign(same=1.0)
    with pytest.raises(Refusal, match="limit is 5,000") as refused:
        _ = analyze(frame, target="y").fit
    assert {"penalty": "lasso"} in [fix.edit for fix in refused.value.fixes]
    monkeypatch.setattr("logit_engine.design.design.Design.gram", None)
    analysis = analyze(frame, target="y", penalty="lasso", strength=0.08)
    assert analysis.twin.fit.converged and largest_violation(analysis) < 1e-7
    assert len(analysis.fit.parameters) == 5011


def test_tables_list_the_leading_terms_and_count_the_rest(monkeypatch):
    lasso = on_all_rows(TABLES["genes"], penalty="lasso", strength=0.08)
    kept, listing = np.count_nonzero(column(lasso)[1:]), coefficient_listing(lasso)
    assert len(lasso.coefficients) == 261 and len(listing.rows) == kept + 1
    assert listing.items[0].block is None and listing.items[1].term in ("x0", "x1", "x2")
    assert f"Not listed: {260 - kept} coefficients of zero." in listing.note
    assert len(lasso.odds) == len(lasso.effects) == kept
    monkeypatch.setattr(leading, "MOST_LISTED", 10)
    ridge = coefficient_listing(lasso.revise(penalty="ridge"))
    assert len(ridge.rows) == 11 and "Not listed: 250 smaller coefficients." in ridge.note


def test_a_class_that_one_fold_would_take_away_is_refused():
    frame = made_up("ordinal", 120)
    frame["site"] = np.where(frame.y == 1, 0, frame.index % 4)
    with pytest.raises(Refusal, match="one of the classes are too few"):
        _ = on_all_rows(frame, "ordinal", penalty="lasso", group="site").fit


def test_the_folds_can_be_stopped():
    def watcher(progress):
        if progress.task == "Choosing the strength" and progress.done == 3:
            raise Cancelled

    with pytest.raises(Cancelled), watching(watcher):
        _ = on_all_rows(SMALL, penalty="lasso").fit
