"""Weights of evidence and information values. Counts are (levels, non-events and events)."""

import numpy as np

from logit_engine.rows.summary import RowSummary
from logit_engine.support.arrays import Floats


def _shares(counts: Floats) -> Floats:
    lacks_a_class = (counts == 0).any(axis=1, keepdims=True)
    return np.asarray((counts + 0.5 * lacks_a_class) / counts.sum(axis=0))


def evidence_of(counts: Floats) -> Floats:
    """Above 0 where the event is rarer than in all rows."""
    others, events = _shares(counts).T
    return np.asarray(np.log(others / events))


def information_of(counts: Floats) -> Floats:
    """Each level's part in the information value."""
    others, events = _shares(counts).T
    return np.asarray((others - events) * evidence_of(counts))


def rows_per_weight(summary: RowSummary, is_survey: bool) -> float:
    """Sampling weights come in any unit, and are not so many observations."""
    return summary.row_count / float(summary.class_weights.sum()) if is_survey else 1.0
