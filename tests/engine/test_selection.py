from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from logit_engine.fit.likelihood import Likelihood
from logit_engine.select.judge import Judge
from tests.engine.r import ask_r
from tests.engine.tables import close, made_up, on_all_rows, with_gaps, with_outcome

MODELS = ("logit", "multinomial", "ordinal")
METHODS = ("backward", "forward", "stepwise")
SCRIPT = """
multinomial$y <- factor(multinomial$y)
ordinal$y <- factor(ordinal$y)
full <- y ~ a + b + noise + g + h + flag + a:flag + g:h
path <- function(m) list(moves = I(as.character(m$anova$Step[-1])), scores = I(m$anova$AIC))
for (model in c("logit", "multinomial", "ordinal")) for (criterion in c("aic", "bic"))
  for (method in c("backward", "forward", "stepwise")) {
    lower <- if (criterion == "aic") y ~ 1 else y ~ noise
    f <- if (method == "backward") full else lower
    m <- eval(switch(model,
      logit = bquote(glm(.(f), binomial, logit)),
      multinomial = bquote(multinom(.(f), multinomial, trace = FALSE, reltol = 1e-12)),
      ordinal = bquote(polr(.(f), ordinal, control = list(reltol = 1e-12)))))
    out[[paste(model, criterion, method)]] <- path(stepAIC(
      m, list(lower = lower, upper = full), trace = 0, k = if (criterion == "aic") 2 else log(400),
      direction = if (method == "stepwise") "both" else method))
  }
out$aliased <- path(step(glm(y ~ ., binomial, aliased), trace = 0))
"""
ALIASED = made_up().pipe(lambda t: t.assign(total=t.a + t.b, south=(t.g == "south") * 1))


@pytest.fixture(scope="module")
def r():
    frames = {model: made_up(model) for model in MODELS}
    return ask_r("MASS nnet", SCRIPT, aliased=ALIASED, **frames)


def follows(search, path):
    def plain(move):
        return move[0].replace("−", "-"), set(move[2:].split(":"))

    assert [plain(step.action) for step in search.steps[1:]] == list(map(plain, path["moves"]))
    close([step.criterion for step in search.steps], path["scores"])


@pytest.mark.parametrize(
    ("model", "criterion", "method"), list(product(MODELS, ["aic", "bic"], METHODS))
)
def test_the_path_is_that_of_step(r, model, criterion, method, either_layout):
    options = {"interact": ["a:flag", "g:h"], "keep": "noise" if criterion == "bic" else ""}
    analysis = on_all_rows(made_up(model), model, select=method, criterion=criterion, **options)
    follows(analysis.search, r[f"{model} {criterion} {method}"])
    close(getattr(analysis.fit, criterion), analysis.search.steps[-1].criterion)


def test_aliased_variables_go_first(r):
    follows(on_all_rows(ALIASED, select="backward").search, r["aliased"])


def test_any_step_can_be_adopted_on_the_same_rows():
    analysis = on_all_rows(with_gaps(made_up(), "noise"), select="backward")
    for step in analysis.search.steps:
        adopted = analysis.revise(adopt=step.variables)
        close(adopted.fit.aic, step.criterion)
        assert adopted.row_counts == analysis.row_counts


def test_a_kept_interaction_keeps_its_main_effects():
    analysis = on_all_rows(made_up(), select="forward", interact="noise:h", keep="noise:h")
    assert analysis.search.steps[0].variables == ("noise", "h", "noise:h")


@pytest.mark.parametrize("outlier", [1e6, 1e9, 1e12])
def test_an_outlier_does_not_stall_a_candidates_fit(outlier):
    frame = made_up()
    frame.loc[0, ["a", "y"]] = outlier, 1
    analysis = on_all_rows(frame, select="forward")
    for step in analysis.search.steps:
        close(analysis.revise(adopt=step.variables).fit.aic, step.criterion)
    assert "a" in analysis.search.variables


@pytest.mark.parametrize("seed", range(8))
def test_the_genetic_search_finds_the_best_of_all_subsets(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(150, 3)) @ random.normal(size=(3, 8)) + random.normal(size=(150, 8)) / 2
    frame = with_outcome(pd.DataFrame(x).add_prefix("x"), x @ random.normal(size=8) / 2)
    analysis = on_all_rows(frame, select="genetic", seed=seed)
    whole = Likelihood(analysis.design, analysis.family)
    judge = Judge(whole, analysis.recipe, analysis.aliasing, "aic")
    subsets = (frozenset(each) for size in range(9) for each in combinations(range(8), size))
    close(analysis.fit.aic, min(judge.trial(subset).criterion for subset in subsets))
