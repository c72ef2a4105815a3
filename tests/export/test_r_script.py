import os
import subprocess

import numpy as np
import pytest

from logit_engine import Refusal, analyze
from logit_tui.export.files import write_export
from tests.designs.studies import TRAYS, poll, trays, visits
from tests.engine.r import ask_r
from tests.engine.tables import INPUTS, MODELS, SAMPLES, column, made_up, wide, with_gaps
from tests.export.odd import LEVELS, OUTCOME, odd_file

SHAPED = {"reference": "g=south", "merge": "h=p,q", "interact": ["a:flag", "g:flag"], "spline": "b"}
POOLED = {"missing": "multiple", "imputations": 3}
SHRUNK = {"shrink": True, "bootstrap": 3}
CASES = {
    "plain": ("logit", {"threshold": "youden"}),
    "probit": ("probit", {"event": "0", **SHAPED}),
    "imputed": ("logit", {"missing": "impute", "scale": "standard", "label": "h", "spline": "b"}),
    "pooled": ("probit", {**POOLED, **SHAPED, "scale": "standard"}),
    "pooled-weighted": ("logit", {**POOLED, "weights": "n", "se": "robust", "drop": ()}),
    "pooled-lasso": ("logit", {**POOLED, "penalty": "lasso", "test_size": 0.3}),
    "pooled-multinomial": ("multinomial", POOLED),
    "pooled-ordinal": ("ordinal", {**POOLED, "test_size": 0}),
    "weighted": ("logit", {"weights": "n", "spline": "b", "scale": "minmax", "se": "robust"}),
    "bins": ("logit", {"bin": "all", "interact": "b:h"}),
    "evidence": ("logit", {"bin": "all", "categories": "woe", "weights": "n", "scale": "standard"}),
    "selected": ("logit", {"select": "backward", "criterion": "bic"}),
    "empty": ("logit", {"adopt": ()}),
    "interaction-alone": ("logit", {"interact": "a:g", "adopt": "b,a:g"}),
    "shaped": (
        "logit",
        {
            "formula": "y ~ a*h*flag + ns(log(b), 4) + cut(noise, 1) + g",
            "where": "b > 35",
            "test_where": "noise > 2",
            "lump": "g=2",
        },
    ),
    "three-without-two": ("logit", {"interact": "a:h:flag", "adopt": "a,h,flag,a:h:flag"}),
    "aliased": ("logit", {"drop": "n"}),
    "components": ("logit", {"extract": "pca", "components": 3}),
    "firth": ("logit", {"penalty": "firth", "weights": "n", "se": "robust"}),
    "firth-probit": ("probit", {"penalty": "firth"}),
    "lasso": ("logit", {"penalty": "lasso", **SHAPED}),
    "elastic": ("logit", {"penalty": "elastic", "mix": 0.3, "strength": "1se"}),
    "ridge-of-one": ("probit", {"penalty": "ridge", "strength": 0.1, "use": "a", "weights": "n"}),
    "multinomial": ("multinomial", SHAPED),
    "multinomial-robust": ("multinomial", {"weights": "n", "se": "robust", "drop": ()}),
    "multinomial-lasso": ("multinomial", {"penalty": "lasso", "strength": 0.02}),
    "multinomial-of-two": ("logit", {"family": "multinomial", "penalty": "ridge"}),
    "ordinal": ("ordinal", SHAPED),
    "ordinal-robust": ("ordinal", {"weights": "n", "se": "robust", "drop": ()}),
    "ordinal-probit": ("ordinal-probit", {}),
    "sgd": ("logit", {"solver": "sgd"}),
    "shrunk": ("probit", {**SHRUNK, **SHAPED, "weights": "n"}),
    "shrunk-firth": ("logit", {**SHRUNK, "penalty": "firth", "offset": "noise"}),
    "shrunk-pooled": ("logit", {**SHRUNK, **POOLED}),
    "shrunk-multinomial": ("multinomial", SHRUNK),
    "shrunk-ordinal": ("ordinal", {**SHRUNK, "spline": "b"}),
}
ORDINAL, MANY = {"target": "grade", "family": "ordinal"}, {"target": "grade"}
WITH_OFFSET = {"derive": "near=shift - 9", "offset": "near"}
DESIGNS = {
    "clustered": lambda: visits(spline="x", **WITH_OFFSET),
    "clustered-counts": lambda: visits(weights="times", test_size=0.3, **MANY),
    "clustered-ordinal": lambda: visits(**ORDINAL, **WITH_OFFSET),
    "divided-counts": lambda: visits(weights="times", group="none", test_size=0.3),
    "offset-lasso": lambda: visits(penalty="lasso", **WITH_OFFSET),
    "wide": lambda: analyze(wide(50, 510), target="y", penalty="lasso", strength=0.1),
    "subpopulation": lambda: poll(where="young == 1", spline="x"),
    "strata-alone": lambda: poll(weights=None, group=None),
    "survey-ordinal": lambda: poll(test_size=0.3, **ORDINAL),
    "survey-multinomial": lambda: poll(group=None, strata=None, **MANY),
    "survey-pooled": lambda: poll(**POOLED),
    "trials": lambda: trays(spline="dose"),
    "trials-shrunk": lambda: trays(group="bench", **SHRUNK),
    "survey-shrunk": lambda: poll(**SHRUNK),
    "trials-quasi": lambda: trays(se="quasi", test_size=0.3),
    "trials-robust": lambda: trays(se="robust"),
    "trials-clustered": lambda: trays(group="bench"),
    "trials-pooled": lambda: trays(with_gaps(TRAYS, "dose"), **POOLED),
}
FILES = {
    "weather": (SAMPLES / "weather.csv", {}),
    "hypertension": (SAMPLES / "hypertension.csv", {}),
    "penguins": (SAMPLES / "penguins.csv", {}),
    "survey": (SAMPLES / "survey.csv", {"family": "ordinal", "target": "income"}),
    "separated": (INPUTS / "quasi-separation.csv", {}),
}
# Each model's figures, in the order in which we list them.
RUN_ALL = """
home <- setwd("{folder}")
for (file in dir(pattern = "R$")) out[[sub(".R$", "", file)]] <- local({{
  capture.output(source(file, local = TRUE))
  own <- if (exists("shrinkage")) {{
    list(estimates = c(intercepts, slopes))
  }} else if (exists("pooled")) {{
    list(estimates = pooled[, "estimate"], errors = pooled[, "se"], df = pooled[, "df"])
  }} else if (inherits(model, "glmnet")) {{
    list(estimates = c(estimates)[c(estimates) != 0])
  }} else list(
    estimates = c(model$zeta, t(coef(model))),
    errors = if (exists("robust")) robust else
      sqrt(diag(if (exists("covariance")) covariance else vcov(model)))
  )
  c(lapply(own, function(v) I(unname(v))), list(
    confusion = c(t(confusion)), levels = lapply(Filter(is.factor, rows), levels),
    gaps = anyNA(rows)
  ))
}})
setwd(home)
"""


def analysis_of(model, options):
    frame = with_gaps(made_up(model), "b", "g")
    extra = {"n": 1 + frame.index % 3, "twice": 2 * frame.a, "south": 1 * (frame.g == "south")}
    frame = frame.assign(**extra)[["south", *frame, "n", "twice"]]
    drop = ["twice", "south", *["n"] * ("weights" not in options)]
    return analyze(frame, **{"target": "y", "drop": drop, **MODELS[model], **options})


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    analyses = {name: analysis_of(*case) for name, case in CASES.items()}
    analyses |= {name: analyze(path, **options) for name, (path, options) in FILES.items()}
    analyses |= {name: make() for name, make in DESIGNS.items()}
    folder = tmp_path_factory.mktemp("scripts")
    analyses["odd"] = analyze(odd_file(folder), target=OUTCOME, na=())
    for name, analysis in analyses.items():
        write_export(analysis, folder / f"{name}.R", 'in\nstop("ran")\n')
    found = ask_r("MASS nnet glmnet brglm2 sandwich mice survey", RUN_ALL.format(folder=folder))
    return folder, analyses, found


@pytest.mark.parametrize("name", [*CASES, *DESIGNS, *FILES, "odd"])
def test_r_gives_our_numbers(runs, name):
    _, analyses, found = runs
    analysis, theirs = analyses[name], found[name]
    if name == "sgd":
        analysis = analysis.revise(solver="newton", test_size=0.3)
    estimates = column(analysis)
    # R puts written-out terms before interactions, and cutpoints last.
    ours = np.sort(estimates[estimates != 0])
    np.testing.assert_allclose(np.sort(theirs["estimates"]), ours, rtol=1e-4, atol=2e-5)
    if analysis.fit.covariance is not None:
        errors = np.sort(column(analysis, "se"))
        np.testing.assert_allclose(np.sort(theirs["errors"]), errors, rtol=1e-4)
    if analysis.pooled:
        np.testing.assert_allclose(np.sort(theirs["df"]), np.sort(column(analysis, "df")), 1e-2)
    confusion = np.ravel(analysis.to_dict()["evaluation"]["confusion"])
    np.testing.assert_allclose(theirs["confusion"], confusion, rtol=1e-9)
    assert not theirs["gaps"]


def test_odd_levels_reach_r_as_they_are(runs):
    levels = runs[2]["odd"]["levels"]
    assert levels["if_2"] == sorted(LEVELS.values())
    assert levels["part"] == ["007", "NA", "두\x1b줄"]
    assert levels["flag"] == ["'@x", "@x"]


def test_hangul_needs_no_utf8_locale(runs):
    environment = {**os.environ, "LC_ALL": "C"}
    printed = subprocess.check_output(["Rscript", "hypertension.R"], cwd=runs[0], env=environment)
    assert runs[1]["hypertension"].recipe.blocks[0].name in printed.decode()


def test_the_script_reads_as_an_r_user_would_write_it(tmp_path):
    write_export(analysis_of("logit", {**SHAPED, "solver": "sgd"}), tmp_path / "m.R", "in.csv")
    script = (tmp_path / "m.R").read_text()
    assert "y ~ a + ns(b, 3) + noise + g + h + flag + a:flag + g:flag\n" in script
    assert 'factor(rows$g, levels = c("south", "east", "north", "west"))' in script
    assert "R gives the optimum" in script.replace("\n# ", " ")


def test_a_model_that_r_has_no_function_for_is_refused(tmp_path):
    analysis = analysis_of("ordinal", {"penalty": "ridge", "strength": 0.1})
    with pytest.raises(Refusal, match="cannot fit an ordinal model by ridge") as refused:
        write_export(analysis, tmp_path / "m.R", "in.csv")
    assert not list(tmp_path.iterdir())
    (fix,) = refused.value.fixes
    write_export(analysis.revise(**fix.edit), tmp_path / "m.R", "in.csv")
    assert "polr(" in (tmp_path / "m.R").read_text()
