"""One search for all imputations, whose estimates pool only if they share their variables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logit_engine.impute.fits import size_added
from logit_engine.select.anchor import Subset
from logit_engine.select.judge import Judge, Trial
from logit_engine.support.arrays import Floats


class PooledJudge(Judge):
    """A mean of the imputations' criteria would take the noise of the draws for evidence."""

    def __init__(self, judges: Sequence[Judge]) -> None:
        vars(self).update(vars(judges[0]), trials={})
        self._judges = judges
        self._added = 0.0  # to that mean, for the present model

    def stand_at(self, subset: Subset) -> Trial:
        mean = float(np.mean([judge.stand_at(subset).criterion for judge in self._judges]))
        self._added = self.trial(subset).criterion - mean
        return self.trial(subset)

    def trial(self, subset: Subset) -> Trial:
        if subset not in self.trials:
            each = [judge.trial(subset) for judge in self._judges]
            parameters = np.mean([trial.parameters for trial in each], axis=0)
            losses = [judge.likelihood(subset).losses([parameters])[0] for judge in self._judges]
            deviance = 2 * float(np.mean(losses))
            excess = max(deviance - float(np.mean([trial.deviance for trial in each])), 0)
            criterion = float(np.mean([trial.criterion for trial in each])) + excess
            criterion += self.cost * size_added(excess, len(each))
            self.trials[subset] = replace(
                each[0], deviance=deviance, criterion=criterion, parameters=parameters
            )
        return self.trials[subset]

    def least_changes(self, positions: Sequence[int]) -> Floats:
        each = [judge.least_changes(positions) for judge in self._judges]
        return np.asarray(np.mean(each, axis=0) - self._added)

    def least_with(self, inside: Sequence[int], outside: Sequence[int]) -> Floats:
        each = [judge.least_with(inside, outside) for judge in self._judges]
        return np.asarray(np.mean(each, axis=0) - self._added)
