"""A spline's terms as plain powers of its variable."""

from dataclasses import replace

import numpy as np

from logit_engine.prepare.variables import Spline
from logit_engine.results.equation.sums import Factor, less, near, number
from logit_engine.support.arrays import Floats

# Beyond this ratio of the range to the least gap between knots, the usual cubes cancel too much.
_MOST_SPREAD = 300


def powers_of(spline: Spline, text: str) -> tuple[list[Factor], Floats]:
    """Factors, and the (terms, factors) weights by which they make up the spline's terms."""
    least_gap = float(np.diff(spline.knots).min())
    knots = np.array([near(knot, least_gap * 1e-5) for knot in spline.knots])
    _, slopes, squares, cubes = replace(spline, knots=tuple(knots)).powers()
    first, span = float(knots[0]), float(knots[-1] - knots[0])
    if span <= _MOST_SPREAD * least_gap:
        # As rms prints it. The cubes cancel beyond the last knot, where they need more digits.
        factors = [Factor(f"({less(text, first)})", span)]
        factors += [Factor(f"max({less(text, knot)}, 0)^3", (2 * span) ** 3) for knot in knots]
        jumps = np.diff(cubes[:-1], axis=0, prepend=0, append=0)
        return factors, np.vstack([slopes[0], jumps]).T
    factors = [Factor(f"min({less(text, first)}, 0)", span)]
    weights = [slopes[0]]
    for at, (knot, gap) in enumerate(zip(knots, np.diff(knots), strict=False)):
        along = f"min(max({less(text, knot)}, 0), {number(near(gap, least_gap * 1e-9))})"
        factors += [Factor(along, gap), Factor(f"{along}^2", gap**2), Factor(f"{along}^3", gap**3)]
        weights += [slopes[at], squares[at], cubes[at]]
    factors.append(Factor(f"max({less(text, knots[-1])}, 0)", span))
    return factors, np.array([*weights, slopes[-1]]).T
