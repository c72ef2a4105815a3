"""Rows among the landmarks of an embedding."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from logit_engine.prepare.extraction import NEIGHBOURS, Extraction, Landmarks


@pytest.mark.parametrize("count", [4, 11, 125, 1003])
@pytest.mark.parametrize("has_ties", [False, True])
def test_a_row_lies_among_its_nearest_and_of_equals_the_first(count, has_ties):
    random = np.random.default_rng(count)
    known, rows = (random.normal(size=(size, 5)) for size in (count, 300))
    known, rows = (known.round(), rows.round()) if has_ties else (known, rows)
    rows[7, 2], places = np.nan, random.normal(size=(count, 2))
    extraction = Extraction("isomap", np.zeros(5), np.ones(5), landmarks=Landmarks(known, places))
    squares = cdist(rows, known, "sqeuclidean")
    nearest = squares.argsort(kind="stable")[:, :NEIGHBOURS]
    pulls = 1 / np.take_along_axis(squares, nearest, 1).clip(1e-18)[..., None]
    assert_allclose(extraction.place(rows), (pulls * places[nearest]).sum(1) / pulls.sum(1), 1e-9)
