"""The further results that a report of this analysis has."""

from collections.abc import Iterator

from logit_engine.inference import Inference
from logit_engine.results import baseline, risks
from logit_engine.results.numbers import brief


def description(analysis: Inference) -> Iterator[str]:
    if any(section.belongs(analysis, in_report=True) for section in baseline.SECTIONS):
        yield (
            "We described categorical variables by counts and percentages, and numeric ones by the "
            "mean and standard deviation or the median and quartiles."
        )


def effects(analysis: Inference) -> Iterator[str]:
    spec, is_tested = analysis.spec, analysis.fit.covariance is not None
    by = "a Wald" if analysis.tests_by_wald or analysis.pooled else "a likelihood-ratio"
    if spec.tests and is_tested:
        yield f"Each predictor was tested as a whole by {by} test."
    if analysis.within:
        tested = f", and each interaction was tested by {by} test" * is_tested
        yield f"The effects of interacting predictors are given at values of the others{tested}."
    if any(curve.nonlinearity for curve in analysis.splines):
        yield "Departure from linearity was tested by a Wald test of the non-linear spline terms."
    intervals = ", with intervals by the delta method" * is_tested
    if any(section.belongs(analysis, in_report=True) for section in risks.SECTIONS):
        yield f"Risks, risk differences and risk ratios were standardised to the sample{intervals}."
    if "effects" in spec.show:
        yield f"Marginal effects were averaged over the sample{intervals}."
    if analysis.is_scorecard:
        scale = analysis.scorecard.scale
        yield (
            f"The model was scaled to a scorecard with {brief(scale.points)} points at odds of "
            f"{brief(scale.odds)} to 1 against the event, and {brief(scale.doubling)} more for "
            "each doubling of those odds."
        )
