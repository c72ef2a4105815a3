"""Words for a model that was judged on new rows."""

from logit_engine.evaluate.scores import Scores
from logit_engine.results.model.overview import METHODS
from logit_engine.scoring.predictor import Predictor
from logit_engine.support.wording import counted


def model_text(predictor: Predictor) -> str:
    model, method = predictor.model, METHODS.get(predictor.method, predictor.method)
    kind = f"{model.recipe.outcome.family} {model.family.link.name}"
    return f"Validation of a{'n' * kind.startswith('o')} {kind} model by {method}"


def methods_text(scores: Scores, rows: int) -> str:
    is_binary = scores.class_count == 2
    interval = "that allows for the study's design" if scores.has_units else "by DeLong's method"
    ranking = f"with a 95% interval {interval}" if is_binary else "of each class against the rest"
    return (
        f"The model was applied unchanged to {counted(rows, 'row')} with a known outcome. "
        f"Discrimination was measured by the area under the ROC curve, {ranking}. "
        "Calibration was assessed by logistic regression of the outcome on the predicted log odds: "
        "by its slope, by its intercept with the slope held at 1, and by a restricted cubic spline."
    ) + " Net benefit was set against treating all and treating none." * is_binary
