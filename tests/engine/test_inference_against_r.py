import numpy as np
import pandas as pd
import pytest

from logit_engine.comparison import compare
from tests.engine.r import ask_r
from tests.engine.tables import MODELS, close, column, made_up, on_all_rows

pytestmark = pytest.mark.usefixtures("either_layout")

TWO, THREE = made_up(), made_up("ordinal")
PURE = TWO.assign(y=TWO.y.where(TWO.g != "west", 0))
TERMS = {
    "a:b": {"interact": "a:b"},
    "a:g": {"interact": "a:g"},
    "g:h": {"interact": "g:h"},
    "g:flag": {"interact": "g:flag"},
    "ns(b, 3)": {"spline": "b"},
    "ns(b, 3) + ns(b, 3):h": {"spline": "b", "interact": "b:h"},
}
SCRIPT = """
three$y <- factor(three$y)
summed <- function(m) list(estimate = coef(m), se = sqrt(diag(vcov(m))), aic = AIC(m), bic = BIC(m))
for (extra in as.character(terms$formula)) {
  b <- if (grepl("ns", extra)) "ns(b, 3)" else "b"
  m <- glm(paste("y ~ a +", b, "+ noise + g + h + flag +", extra), binomial, two, control = tight)
  out[[extra]] <- c(summed(m), list(tests = Anova(m)[[1]], df = Anova(m)$Df, gvif = vif(m)[, 1]))
}
for (link in c("logit", "probit")) {
  m <- glm(y ~ ., binomial(link), two, control = tight)
  out[[link]] <- c(summed(m), list(
    robust = sqrt(diag(sandwich(m))), profile = unname(suppressMessages(confint(m))),
    cook = cooks.distance(m), tests = Anova(m)[[1]]))
  out[[paste("firth", link)]] <- summed(glm(
    y ~ ., binomial(link), pure, method = brglmFit, type = "MPL_Jeffreys", epsilon = 1e-10))
  m <- clm(y ~ a + b + noise + g + h + flag, data = three, link = link)
  out[[if (link == "logit") "ordinal" else "ordinal-probit"]] <- c(summed(m), list(
    profile = unname(confint(m)), tests = drop1(m, test = "Chisq")$LRT[-1],
    robust = sqrt(diag(sandwich(polr(y ~ ., three, Hess = TRUE, control = list(reltol = 1e-14),
      method = if (link == "logit") "logistic" else link))))))
}
m <- multinom(y ~ ., three, reltol = 1e-15, maxit = 1000, trace = FALSE)
out$multinomial <- modifyList(summed(m), list(estimate = c(t(coef(m))), tests = Anova(m)[[1]]))
small <- glm(y ~ g + h, binomial, two)
large <- glm(y ~ g + h + a, binomial, two)
curves <- lapply(list(large, small), function(m) roc(two$y, round(fitted(m), 10), direction = "<"))
out$roc <- list(
  interval = c(ci.auc(curves[[2]])), z = roc.test(curves[[1]], curves[[2]])$statistic,
  ratio = deviance(small) - deviance(large),
  youden = coords(curves[[1]], "best")$threshold[1])
"""


@pytest.fixture(scope="module")
def r():
    packages = "splines MASS nnet ordinal car sandwich brglm2 pROC"
    terms = pd.DataFrame({"formula": list(TERMS)})
    return ask_r(packages, SCRIPT, two=TWO, three=THREE, pure=PURE, terms=terms)


def agrees(analysis, expected):
    close(column(analysis), expected["estimate"], 1e-5)
    close(column(analysis, "se"), expected["se"], 1e-5)
    close([analysis.fit.aic, analysis.fit.bic], [expected["aic"], expected["bic"]])


def chi2s(analysis):
    return [test.chi2 for test in analysis.tests.values()]


@pytest.mark.parametrize("model", MODELS)
def test_each_family_and_link(r, model):
    analysis = on_all_rows(made_up(model), model)
    agrees(analysis, r[model])
    close(chi2s(analysis), r[model]["tests"], 1e-4)


@pytest.mark.parametrize("formula", TERMS)
def test_interactions_and_splines(r, formula):
    analysis, expected = on_all_rows(TWO, **TERMS[formula]), r[formula]
    agrees(analysis, expected)
    close(chi2s(analysis), expected["tests"], 1e-4)
    assert [test.df for test in analysis.tests.values()] == expected["df"]
    close([each.gvif for each in analysis.diagnostics.inflation], expected["gvif"], 1e-5)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_firth(r, link):
    analysis = on_all_rows(PURE, link)
    assert analysis.fit.method == "firth"
    agrees(analysis, r[f"firth {link}"])


@pytest.mark.parametrize("model", ["logit", "probit", "ordinal", "ordinal-probit"])
def test_profile_intervals_and_robust_errors(r, model):
    profiled = on_all_rows(made_up(model), model, ci="profile")
    cuts = profiled.family.cut_count
    bounds = np.column_stack([column(profiled, "ci_low"), column(profiled, "ci_high")])
    # R interpolates a spline through a few points of the profile.
    np.testing.assert_allclose(bounds[cuts:], r[model]["profile"], atol=3e-4)
    robust = column(profiled.revise(ci="wald", se="robust"), "se")
    close(np.roll(robust, -cuts), r[model]["robust"], 2e-3 if cuts else 1e-6)


@pytest.mark.parametrize("link", ["logit", "probit"])
def test_cooks_distance(r, link):
    influence, expected = on_all_rows(TWO, link).diagnostics.influence, np.array(r[link]["cook"])
    assert influence.rows.tolist() == np.argsort(-expected)[:50].tolist()
    close(influence.distances, expected[influence.rows])


def test_delong_with_ties_and_in_pairs(r):
    small, large = on_all_rows(TWO, use="g,h"), on_all_rows(TWO, use="g,h,a")
    low, high = small.scores.roc.auc_interval
    close([low, small.scores.auc, high], r["roc"]["interval"])
    comparison = compare(small, large)
    close(comparison.delong_z, r["roc"]["z"])
    close(comparison.ratio_test.chi2, r["roc"]["ratio"])
    close(large.revise(threshold="youden").threshold, r["roc"]["youden"])
