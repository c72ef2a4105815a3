"""The further results that a report of this analysis has."""

from collections.abc import Iterator

from logit_engine.inference import Inference
from logit_engine.results.data import baseline
from logit_engine.results.effects import risks
from logit_engine.results.numbers import brief
from logit_engine.support.wording import listed

_MEASURES = {"mean": "the mean and standard deviation", "median": "the median and quartiles"}


def description(analysis: Inference) -> Iterator[str]:
    if not any(section.belongs(analysis, in_report=True) for section in baseline.SECTIONS):
        return
    found = analysis.description
    forms = {entry.form for entry in found.entries}
    measures = " or ".join(text for form, text in _MEASURES.items() if form in forms)
    ways = ["categorical variables by counts and percentages"] * ("counts" in forms)
    ways += [f"numeric {'ones' if ways else 'variables'} by {measures}"] * bool(measures)
    if not ways:
        return
    is_weighted = analysis.plan.has_sampling_weights
    yield f"We described {', and '.join(ways)}{', weighting all but the counts' * is_weighted}."
    tests = dict.fromkeys(entry.test.name for entry in found.entries if entry.test)
    if found.groups:
        tested = f", with p-values ({listed(tests)})" * bool(tests)
        yield f"Groups were compared by standardised differences{tested}."


def effects(analysis: Inference) -> Iterator[str]:
    spec, is_tested = analysis.spec, analysis.fit.covariance is not None
    by = "a Wald" if analysis.tests_by_wald or analysis.pooled else "a likelihood-ratio"
    if len(analysis.fitted.recipe.variables) > 1 and not analysis.recipe.extraction:
        yield "Crude estimates are from a model of each predictor alone, on the same rows."
    if spec.tests and is_tested:
        yield f"Each predictor was tested as a whole by {by} test."
    if analysis.within:
        tested = f", and each interaction was tested by {by} test" * is_tested
        yield f"The effects of interacting predictors are given at values of the others{tested}."
    if any(curve.nonlinearity for curve in analysis.splines):
        yield "Departure from linearity was tested by a Wald test of the non-linear spline terms."
    how = ", for a random intercept of zero" * (spec.grouping == "random")
    how += ", with intervals by the delta method" * is_tested
    if any(section.belongs(analysis, in_report=True) for section in risks.SECTIONS):
        yield f"Risks, risk differences and risk ratios were standardised to the sample{how}."
    if "effects" in spec.show:
        yield f"Marginal effects were averaged over the sample{how}."
    if analysis.is_scorecard:
        scale = analysis.scorecard.scale
        yield (
            f"The model was scaled to a scorecard with {brief(scale.points)} points at odds of "
            f"{brief(scale.odds)} to 1 against the event, and {brief(scale.doubling)} more for "
            "each doubling of those odds."
        )
