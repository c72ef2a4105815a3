"""Between a vector of parameters and the slots of a chunk.

Parameters are the cutpoints, if any, then each equation's coefficients. Cutpoints take the place
of the intercept.
"""

import numpy as np

from logit_engine.fit.families import Family
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record


@record
class Parameters:
    family: Family
    slots: Ints  # of the model's terms, the intercept first
    width: int

    def unpack(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The cutpoints, and the coefficients laid out for `Chunk.times`."""
        cuts, equations = self.family.cut_count, self.family.equations
        beta = np.zeros((equations, self.width))
        beta[:, self.slots[self.family.own_terms]] = parameters[cuts:].reshape(equations, -1)
        return parameters[:cuts], beta

    def pack(self, by_slot: Floats, by_cut: Floats) -> Floats:
        return np.concatenate([by_cut, by_slot[:, self.slots[self.family.own_terms]].ravel()])
