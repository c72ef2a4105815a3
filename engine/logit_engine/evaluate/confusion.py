"""The confusion matrix and the figures that come from it."""

from dataclasses import dataclass

from logit_engine.support.arrays import Floats


@dataclass(frozen=True)
class ClassFigures:
    """A figure is None where it would divide by zero."""

    precision: float | None
    recall: float | None
    specificity: float | None
    f1: float | None
    support: float


@dataclass(frozen=True)
class Confusion:
    counts: Floats  # actual classes as rows, predicted ones as columns

    @property
    def accuracy(self) -> float | None:
        return _share(self.counts.trace(), self.counts.sum())

    def of_class(self, position: int = -1) -> ClassFigures:
        """By default the last class, which is a binomial model's event."""
        right = self.counts[position, position]
        actual, predicted = self.counts[position].sum(), self.counts[:, position].sum()
        others = self.counts.sum() - actual
        return ClassFigures(
            precision=_share(right, predicted),
            recall=_share(right, actual),
            specificity=_share(others - predicted + right, others),
            f1=_share(2 * right, actual + predicted),
            support=float(actual),
        )


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 else None
