"""How well the other columns explain each column, which is what an outcome is there for."""

from collections.abc import Collection

import numpy as np

from logit_engine.support.arrays import Floats, Ints
from logit_engine.table.columns import Column, Kind

_MOST_ROWS = 2000
_MOST_LEVELS = 20
_MOST_TERMS = 200
_RIDGE = 1e-6  # so that columns may repeat each other
_CHANCE = 3  # standard errors


def explained_shares(
    columns: list[Column], names: Collection[str], row_count: int
) -> tuple[dict[str, float], float]:
    """The adjusted R² of each named column, and what chance may give. Empty if it is unknown."""
    # On a cluster, a long table's columns are stand-ins that have no rows in common.
    if len(columns) > _MOST_TERMS or any(_length(column) != row_count for column in columns):
        return {}, 1
    # Evenly spread, and by an irrational step, so that no period in the rows' order is met.
    steps = np.arange(_MOST_ROWS) * (5**0.5 - 1) / 2 % 1 * row_count
    rows = steps.astype(np.intp) if row_count > 3 * _MOST_ROWS else np.arange(row_count)
    blocks = {column.name: _standardised(column, rows) for column in columns}
    terms = np.vstack(list(blocks.values()))
    count, size = terms.shape
    if count > min(_MOST_TERMS, size / 4):
        return {}, 1
    precision = np.linalg.inv(terms @ terms.T / size + _RIDGE * np.eye(count))
    shares, start = {}, 0
    for name, block in blocks.items():
        own, start = slice(start, start + len(block)), start + len(block)
        if name in names and len(block):
            unexplained = np.trace(np.linalg.inv(precision[own, own])) / len(block)
            shares[name] = float(1 - unexplained * (size - 1) / (size - 1 - count + len(block)))
    return shares, _CHANCE * (2 * count) ** 0.5 / (size - count)


def _length(column: Column) -> int:
    return len(column.numbers if column.kind is Kind.NUMBER else column.levels.codes)


def _standardised(column: Column, rows: Ints) -> Floats:
    """(terms that vary, rows). A gap is at the mean."""
    if column.kind is Kind.NUMBER:
        values = column.numbers[None, rows]
    else:
        codes = column.levels.codes[rows]
        common = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")[1:_MOST_LEVELS]
        values = np.where(codes < 0, np.nan, codes == common[:, None])
    known = np.isfinite(values)
    values = np.where(known, values, 0)
    values /= np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-300)
    means = values.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
    values = (values - means) * known
    spreads = values.std(axis=1)
    standardised: Floats = values[spreads > 1e-12] / spreads[spreads > 1e-12, None]
    return standardised
