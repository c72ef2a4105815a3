"""The forest plot inside a table, as a chart of its own."""

import math

from logit_engine.results.parts import (
    Forest,
    Interval,
    Listing,
    Scale,
    is_level,
    text_of,
)
from logit_engine.support.notices import Refusal

MOST_IN_PICTURE = 100


def has_forest(listing: Listing) -> bool:
    return any(isinstance(column.header, Scale) for column in listing.columns)


def forest_in(listing: Listing) -> Forest:
    at, scale = next(
        (at, c.header) for at, c in enumerate(listing.columns) if isinstance(c.header, Scale)
    )
    as_ratios, end = scale.labels[1] == "1", float(scale.labels[2])
    reach = math.log(end) if as_ratios else end
    named = [n for n, column in enumerate(listing.columns) if column.kind in ("text", "label")]
    labels, intervals, above = [], [], ""
    for row in listing.rows:
        name = " ".join(filter(None, (text_of(row[n]).strip() for n in named)))
        above = above if is_level(row[0]) else name
        if isinstance(cell := row[at], Interval):
            low, high = (None if x is None else x * reach for x in (cell.low, cell.high))
            labels.append(f"{above}: {name}" if is_level(row[0]) else name)
            intervals.append(Interval(cell.value * reach, low, high))
    label = f"{scale.ratio} (log scale)" if as_ratios else "effect"
    return forest_of(listing.title, label, labels, {"": intervals}, as_ratios)


def forest_of(
    title: str, x_label: str, labels: list[str], series: dict[str, list[Interval]], as_ratios: bool
) -> Forest:
    """Of no more rows than a picture can show."""
    if not labels:
        raise Refusal("There are no effects to draw.")
    first = slice(MOST_IN_PICTURE)
    if len(labels) > MOST_IN_PICTURE:
        title += f" · the first {MOST_IN_PICTURE} of {len(labels):,}"
    return Forest(
        title, x_label, labels[first], {n: s[first] for n, s in series.items()}, as_ratios
    )
