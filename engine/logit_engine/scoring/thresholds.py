"""Another threshold for a model that is fitted already."""

from dataclasses import replace

from logit_engine.fit.families import NO_PROBABILITIES
from logit_engine.scoring.predictor import Predictor
from logit_engine.support.notices import Fix, Refusal


def with_threshold(predictor: Predictor, threshold: float | str) -> Predictor:
    if predictor.model.is_conditional:
        raise Refusal(f"{NO_PROBABILITIES} Leave out --threshold.", Fix.without("threshold"))
    if predictor.threshold is None:
        raise Refusal(
            "This model has more than two classes and predicts the likeliest. "
            "Leave out --threshold.",
            Fix.without("threshold"),
        )
    if not isinstance(threshold, str):
        return replace(predictor, threshold=threshold, spec=predictor.spec.but(threshold=threshold))
    if threshold != predictor.spec.threshold:
        raise Refusal(
            f"--threshold {threshold} is learned from the training rows. "
            "Give a probability here, or the rule to fit before saving.",
            Fix.choose("threshold"),
        )
    return predictor
