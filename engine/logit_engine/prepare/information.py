"""What each variable tells of the event by itself, bin by bin."""

from typing import NamedTuple

import numpy as np

from logit_engine.prepare.binning import Binner
from logit_engine.prepare.evidence import evidence_of, information_of
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.variables import Category, Variable
from logit_engine.support.arrays import Floats
from logit_engine.table.columns import Column

# The usual rule of thumb, by the least information value of each.
_STRENGTHS = ((0.5, "very strong"), (0.3, "strong"), (0.1, "medium"), (0.02, "weak"), (0, "none"))


class Information(NamedTuple):
    category: Category
    is_trial: bool  # the model has the number itself, and these are the bins that it would get
    counts: Floats  # (levels, non-events and events), weighted
    evidence: Floats
    parts: Floats  # of the information value

    @classmethod
    def of(cls, variable: Variable, column: Column, binner: Binner) -> "Information":
        category = variable if isinstance(variable, Category) else binner.of_number(column)
        counts = class_counts(category, binner.outcome.category, binner.summary)
        observed = binner.counts(category)
        is_trial = category is not variable
        return cls(category, is_trial, counts, evidence_of(observed), information_of(observed))

    @property
    def value(self) -> float:
        return float(self.parts.sum())

    @property
    def strength(self) -> str:
        return next(word for least, word in _STRENGTHS if max(self.value, 0) >= least)

    @property
    def rates(self) -> Floats:
        return np.asarray(self.counts[:, 1] / self.counts.sum(axis=1))
