"""How far the estimates of a table have moved since another model."""

import math
from dataclasses import replace

from logit_engine.explain.coefficients import Coefficient
from logit_engine.results.parts import (
    Cell,
    Col,
    Listing,
)


def _estimates(listing: Listing) -> dict[tuple[str | None, str], float]:
    """For a listing of coefficients or of odds ratios."""
    return {
        (item.outcome, item.term): item.estimate
        if isinstance(item, Coefficient)
        else item.adjusted.value
        for item in listing.items
        if item.block and (isinstance(item, Coefficient) or item.adjusted)
    }


def with_movement(listing: Listing, before: Listing, odds: bool) -> Listing:
    """Adds how far each row has moved since `before`."""
    now, earlier = _estimates(listing), _estimates(before)

    def moved(key: tuple[str | None, str]) -> Cell:
        if key not in now or key not in earlier:
            return "new" if key in now else ""
        if not odds:
            return f"{now[key] - earlier[key]:+z.3f}"
        change = math.expm1(min(now[key] - earlier[key], 9))
        return f"{change:+z.0%}", "warn" if abs(change) >= 0.1 else "muted"

    pairs = zip(listing.rows, listing.items, strict=True)
    rows = [[*row[:-1], moved((item.outcome, item.term)), row[-1]] for row, item in pairs]
    *first, last = listing.columns
    return replace(listing, columns=[*first, Col("moved"), last], rows=rows)
