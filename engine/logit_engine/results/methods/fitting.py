"""The model, the study's design, the search and the uncertainty."""

from collections.abc import Iterator

from logit_engine.fit.rescaling import ShrunkFit
from logit_engine.inference import Inference
from logit_engine.results.methods.data import named
from logit_engine.spec.syntax import ONE_SE
from logit_engine.support.wording import counted, listed

_SEARCHES = {
    "backward": "backward elimination",
    "forward": "forward selection",
    "stepwise": "stepwise selection in both directions",
    "genetic": "a genetic search",
}
_PENALTIES = {"ridge": "a ridge", "lasso": "a lasso", "elastic": "an elastic-net"}


def _kind(analysis: Inference) -> str:
    link = "logistic" if analysis.spec.link == "logit" else "probit"
    if analysis.is_matched:
        return "a conditional logistic regression"
    if analysis.outcome.family == "ordinal":
        return f"{'a proportional-odds' if link == 'logistic' else 'an ordered'} {link} regression"
    kind = "mixed-effects " * (analysis.spec.grouping == "random")
    return f"a {kind}{'multinomial ' * (analysis.outcome.family == 'multinomial')}{link} regression"


def _estimator(analysis: Inference) -> str:
    spec, fit = analysis.spec, analysis.fit.unshrunk
    why = ", because the outcome was separated and no maximum-likelihood estimate exists"
    if spec.is_stochastic:
        how = "stochastic gradient descent" if spec.solver == "sgd" else "a single-layer network"
        stopped = ", with early stopping" * spec.early_stopping
        return f"by {how} over {counted(len(fit.loss), 'epoch')}{stopped}"
    if spec.is_shrunk:
        mix = f"mixing parameter {spec.lasso_share:g}, " * (spec.penalty == "elastic")
        chosen = ", chosen by ten-fold cross-validation of the deviance" * spec.is_tuned
        chosen += " with the one-standard-error rule" * (spec.strength == ONE_SE)
        return (
            f"with {_PENALTIES[spec.penalty]} penalty on the standardised terms "
            f"({mix}λ = {fit.strength:.3g}{chosen})"
        )
    if fit.method == "firth":
        return f"by Firth's penalised likelihood{why * fit.separated}"
    if fit.method != "mle":
        return f"with a weak normal prior (SD 2.5) on the standardised coefficients{why}"
    if fit.separated:
        return "by maximum likelihood, although the outcome was separated and no maximum exists"
    if analysis.plan.has_sampling_weights:
        return "by maximum pseudo-likelihood"
    return "by maximum likelihood" + " with Laplace's approximation" * (spec.grouping == "random")


def model(analysis: Inference) -> Iterator[str]:
    yield f"We fitted {_kind(analysis)} {_estimator(analysis)}."
    if not analysis.fit.converged:
        yield "The fit did not converge."
    yield from _design(analysis)
    yield from _selection(analysis)
    offered = len(analysis.recipe.terms_of(analysis.blocks)[1:])
    if aliased := offered - int((analysis.fitted.terms > 0).sum()):
        yield f"We left out {counted(aliased, 'term')} as constant or collinear."
    if isinstance(fit := analysis.fit, ShrunkFit):
        constants = "intercept" + "s" * (len(analysis.outcome.classes) > 2)
        yield (
            f"To allow for overfitting, we multiplied the coefficients by {fit.factor:.3f}, the "
            f"bootstrap's calibration slope (at most 1), and then estimated the {constants} again."
        )
    if analysis.spec.lasso_share:
        slopes = analysis.fitted.parameters[analysis.fitted.parameter_terms > 0]
        yield f"It kept {(slopes != 0).sum():,} of {counted(len(slopes), 'coefficient')}."


def _design(analysis: Inference) -> Iterator[str]:
    study, weights = analysis.plan.study, analysis.plan.weights

    def name(column: str | None) -> str:
        return analysis.titles.variable(column or "")

    if study.is_survey:
        present = analysis.present
        strata = counted(present.strata, "stratum", "strata")
        parts = [f"sampling weights ({name(weights)})"] * bool(weights)
        parts += [f"{strata} ({name(study.strata)})"] * bool(study.strata)
        parts += [f"{counted(present.units, 'sampling unit')} ({name(study.group)})"] * bool(
            study.group
        )
        domain = ", and kept the whole design for the subpopulation" * bool(analysis.spec.where)
        yield f"The analysis allowed for the survey's {listed(parts)}{domain}."
    elif weights:
        yield f"Each row counted as often as its frequency weight ({name(weights)})."
    if analysis.spec.models_groups:
        units = analysis.present.units
        if analysis.is_matched:
            yield f"It was conditional on {counted(units, 'matched set')} ({name(study.group)})."
        else:
            yield (
                f"It had a normally distributed random intercept for {name(study.group)} "
                f"({counted(units, 'group')})."
            )
    if study.offset:
        yield f"We included {name(study.offset)} as an offset."


def _selection(analysis: Inference) -> Iterator[str]:
    spec = analysis.spec
    if not analysis.spec.is_selected:
        return
    kept = named(analysis, (block.name for block in analysis.blocks)) or "none of them"
    if not spec.select:
        yield f"From the candidates we chose {kept}."
        return
    forced = f", with {named(analysis, analysis.choices.keep)} forced in" * bool(spec.keep)
    ending = "this retained" if spec.adopt is None else "we adopted the model with"
    yield (
        f"Predictors were selected by {_SEARCHES[spec.select]} on the "
        f"{spec.criterion.upper()}{forced}; {ending} {kept}."
    )


def uncertainty(analysis: Inference) -> Iterator[str]:
    spec, study = analysis.spec, analysis.plan.study
    effects = "odds ratios" if spec.link == "logit" else "probit coefficients"
    if analysis.fit.covariance is None:
        yield f"We report its {effects} without confidence intervals, which this fit does not give."
        return
    errors = ""
    if spec.se == "quasi":
        errors = "standard errors scaled for overdispersion (quasi-binomial)"
    elif study.is_survey:
        errors = "design-based standard errors (Taylor linearisation)"
    elif analysis.error_sampling and study.group:
        groups = counted(analysis.present.units, "cluster")
        errors = (
            f"sandwich standard errors clustered by {named(analysis, [study.group])} ({groups})"
        )
    elif spec.se == "robust":
        errors = "robust (HC0) standard errors"
    after = analysis.optimistic_after
    kind = "profile-likelihood" if spec.ci == "profile" else "Wald"
    test = "Wald tests" if analysis.model.df is None else "t tests"
    yield (
        f"We report {effects} with 95% {kind} confidence intervals and two-sided {test}"
        f"{f', from {errors}' * bool(errors)}"
        f"{f'; these do not allow for {after}' * bool(after)}."
    )
