"""The confusion matrix and the figures that come from it."""

from logit_engine.support.arrays import Floats
from logit_engine.support.distributions import Z_95
from logit_engine.support.records import record

Cell = tuple[int, int]  # the actual class and the predicted one
TN, FP, FN, TP = (0, 0), (0, 1), (1, 0), (1, 1)
# The rates that are a share of some rows: the cells that count, and the others of those rows.
SHARES: dict[str, tuple[list[Cell], list[Cell]]] = {
    "sensitivity": ([TP], [FN]),
    "specificity": ([TN], [FP]),
    "precision": ([TP], [FP]),
    "npv": ([TN], [FN]),
    "accuracy": ([TN, TP], [FP, FN]),
}


@record
class Share:
    part: float
    whole: float

    @property
    def value(self) -> float | None:
        return _share(self.part, self.whole)

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, for independent rows."""
        if not self.whole > 0:
            return None
        middle, whole = self.part + Z_95**2 / 2, self.whole + Z_95**2
        margin = Z_95 * (self.part * (1 - self.part / self.whole) + Z_95**2 / 4) ** 0.5
        low, high = (middle - margin) / whole, (middle + margin) / whole
        return low if self.part else 0.0, high if self.part < self.whole else 1.0


@record
class ClassFigures:
    """A figure is None where it would divide by zero."""

    precision: float | None
    recall: float | None
    specificity: float | None
    f1: float | None
    support: float


@record
class Confusion:
    counts: Floats  # actual classes as rows, predicted ones as columns

    @property
    def accuracy(self) -> float | None:
        return _share(self.counts.trace(), self.counts.sum())

    def share(self, name: str) -> Share | None:
        """One of SHARES. With more than two classes there is only the accuracy."""
        if name == "accuracy":
            return Share(float(self.counts.trace()), float(self.counts.sum()))
        if name not in SHARES or len(self.counts) > 2:
            return None
        part, rest = (float(sum(self.counts[cell] for cell in cells)) for cells in SHARES[name])
        return Share(part, part + rest)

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
