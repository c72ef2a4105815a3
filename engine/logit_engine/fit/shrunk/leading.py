"""Which coefficients of a penalised fit are worth a line, where most are zero or tiny."""

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record

_FEW_ZEROS = 20
MOST_LISTED = 300


@record
class Leading:
    positions: Ints  # among the parameters: the intercepts, then the largest per SD first
    zero: int  # how many are left out as zero
    smaller: int  # and how many more for want of room

    @classmethod
    def of(cls, parameters: Floats, scales: Floats) -> "Leading | None":
        """None where all can be listed. An intercept's scale is zero."""
        sizes = np.where(scales > 0, np.abs(parameters * scales), np.inf)
        zero, room = int((sizes == 0).sum()), MOST_LISTED + int((scales == 0).sum())
        if zero <= _FEW_ZEROS and len(sizes) <= room:
            return None
        positions = np.argsort(-sizes, kind="stable")[: min(len(sizes) - zero, room)]
        return cls(positions, zero, len(sizes) - zero - len(positions))
