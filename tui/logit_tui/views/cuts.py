"""Round values at which a column can be cut, and its cells as an expression writes them."""

import math

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.expressions.tree import Constant, Type
from logit_engine.support.notices import Refusal
from logit_engine.support.rounding import round_step
from logit_engine.table.columns import Column, Kind

_MOST_LOOKED_AT = 100_000


def constant_of(column: Column, number: float) -> Constant:
    return Constant(float(number), Type.DATE if column.kind is Kind.DATE else Type.NUMBER)


def cut_points(analysis: Analysis, name: str, groups: int) -> list[Constant]:
    """For groups of about equal size, none of them empty."""
    column = analysis.table.columns[name]
    values = column.numbers[~np.isnan(column.numbers)]
    if not len(values) or (low := values.min()) == (high := values.max()):
        raise Refusal(f"{name} never varies, so it cannot be cut.")
    some = values[:: math.ceil(len(values) / _MOST_LOOKED_AT)]
    exact = np.quantile(some, np.arange(1, groups) / groups, method="higher")
    step = round_step(float(np.ptp(np.quantile(some, [0.1, 0.9]))) or high - low, 4 * groups)
    if column.kind is Kind.DATE or not (some % 1).any():
        step = 1 if column.kind is Kind.DATE else max(step, 1)
    rounded = {float(f"{round(edge / step) * step:.12g}") for edge in exact}
    edges = sorted(edge for edge in rounded if low < edge <= high) or [values[values > low].min()]
    return [constant_of(column, edge) for edge in edges]
