"""scikit-learn's boosting, made to report as it goes, so that it can be stopped."""

from sklearn.ensemble import HistGradientBoostingClassifier

from logit_engine.support.progress import report


class ReportingTrees(HistGradientBoostingClassifier):  # type: ignore[misc]
    """It takes no callback, but it reads its learning rate for each tree."""

    @property
    def learning_rate(self) -> float:
        report("Boosting")
        return self._rate

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._rate = rate
