"""Which columns are missing together, and whether that goes with the outcome."""

import numpy as np

from logit_engine.browse.profile import event_rates
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.table.columns import Table

_MOST_PATTERNS = 200
_STRETCHES = 400


@record(eq=False)
class Gaps:
    """Of all rows. A pattern is a set of columns that some rows lack, having all the others."""

    names: list[str]  # the columns with gaps, the emptiest first
    counts: Ints  # the missing cells of each
    along: Floats  # (names, stretches): the share missing in each stretch of the table
    lacks: Mask  # (names, patterns), for the commonest patterns, the commonest first
    sizes: Ints  # the rows of each of those
    event_rates: Floats  # of each of those; NaN where it is not known
    pattern_of: Ints  # each row's
    pattern_count: int
    complete: int  # rows that lack nothing


def gaps(table: Table, events: Floats | None, weights: Floats | None) -> Gaps:
    """`events` is 1, 0 or NaN in each row."""
    rows, masks, counts = table.row_count, dict[str, Mask](), dict[str, int]()
    # Each column adds a random word to the rows that lack it, so equal sums are equal patterns.
    words = np.random.default_rng(0).integers(1, 2**64, len(table.columns), np.uint64)
    sums, starts = np.zeros(rows, np.uint64), np.unique(np.arange(_STRETCHES) * rows // _STRETCHES)
    along = {}
    for done, (name, column) in enumerate(table.columns.items()):
        report("Finding missing values", done, len(table.columns))
        if column.missing is not None and len(found := np.flatnonzero(column.missing)):
            masks[name], counts[name] = column.missing, len(found)
            sums[found] += words[done]
            ends = np.append(starts, rows)
            along[name] = np.diff(np.searchsorted(found, ends)) / np.diff(ends)
    names = sorted(masks, key=lambda name: -counts[name])
    distinct, sizes = np.unique(sums, return_counts=True)
    places, examples = np.searchsorted(distinct, sums), np.empty(len(distinct), np.intp)
    examples[places] = np.arange(rows)
    order = np.lexsort((examples, -sizes))
    pattern_of, commonest = np.argsort(order)[places], order[:_MOST_PATTERNS]
    return Gaps(
        names,
        np.array([counts[name] for name in names], int),
        np.array([along[name] for name in names]),
        np.array([masks[name][examples[commonest]] for name in names], bool),
        sizes[commonest],
        event_rates(pattern_of, len(order), events, weights)[:_MOST_PATTERNS],
        pattern_of,
        len(order),
        int(sizes[distinct == 0].sum()),
    )
