"""A threshold that catches almost no events. It is kept apart, since a key moves it."""

from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.notices import Fix, Notice, Severity

_FEW = 0.1  # of the events
_LEAST_EVENTS = 5
_LEAST_GAIN = 0.1  # in sensitivity + specificity


def better_threshold(run: Pipeline) -> float | None:
    """Youden's, from the training rows."""
    if len(run.outcome.classes) > 2 or run.is_matched:
        return None
    return run.judged.train_scores.roc.threshold("youden")


def with_few_caught(notices: list[Notice], run: Pipeline, better: float | None) -> list[Notice]:
    """It stands after the other cautions."""
    grave = (at + 1 for at, each in enumerate(notices) if each.severity > Severity.NOTE)
    place = max(grave, default=len(notices))
    return [*notices[:place], *few_caught(run, better), *notices[place:]]


def few_caught(run: Pipeline, better: float | None) -> list[Notice]:
    """Not of a threshold that a rule found, since the rule said what is wanted."""
    if better is None or isinstance(threshold := run.spec.threshold, str):
        return []
    (cleared, alarms), (missed, caught) = run.scores.roc.at(threshold).counts
    (_, more_alarms), (_, more_caught) = run.scores.roc.at(better).counts
    events, others = missed + caught, cleared + alarms
    if events < _LEAST_EVENTS or not others or caught > _FEW * events:
        return []
    if (more_caught - caught) / events - (more_alarms - alarms) / others < _LEAST_GAIN:
        return []
    text = (
        f"The threshold of {threshold:g} catches {caught:,.0f} of the {events:,.0f} events. "
        f"Youden's, {better:.3g}, catches {more_caught:,.0f}, and wrongly flags "
        f"{more_alarms / others:.0%} of the other rows."
    )
    return [
        Notice(text, Severity.CAUTION, (Fix("use Youden's threshold", {"threshold": "youden"}),))
    ]
