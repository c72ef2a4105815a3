"""Round numbers, for the edges of bands and the ticks of charts."""

import math


def round_step(length: float, most_steps: float) -> float:
    """The least of 1, 2 or 5 times a power of ten that covers `length` in `most_steps`."""
    rough = length / most_steps
    power = 10.0 ** math.floor(math.log10(rough))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * (1 - 1e-9))
