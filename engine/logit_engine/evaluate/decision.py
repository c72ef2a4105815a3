"""Net benefit: what acting on the model is worth to someone with a given threshold."""

from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores
from logit_engine.spec.conflicts.validation import NO_DECISION
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record


@record
class Benefit:
    """Events caught for each row, less the false alarms times the threshold's odds."""

    threshold: float
    net_benefit: float
    treat_all: float  # the same if every row is flagged. Flagging none gives 0

    @classmethod
    def of(cls, roc: Roc, threshold: float) -> "Benefit":
        shares = (counts := roc.at(threshold).counts) / counts.sum()
        price = threshold / max(1 - threshold, 1e-12)
        (cleared, alarms), (missed, caught) = shares.tolist()
        return cls(threshold, caught - price * alarms, caught + missed - price * (cleared + alarms))


def check_two_classes(scores: Scores) -> None:
    if scores.class_count > 2:
        raise Refusal(NO_DECISION)


def decision_curve(scores: Scores) -> list[Benefit]:
    check_two_classes(scores)
    return [Benefit.of(scores.roc, percent / 100) for percent in range(1, 100)]
