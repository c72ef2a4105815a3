"""Embeddings, and rows among their landmarks."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.manifold import Isomap

from logit_engine.prepare.extraction import NEIGHBOURS, Extraction, Landmarks
from logit_engine.prepare.isomap import isomap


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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("rows", "apart"), [(60, 0), (300, 0), (300, 30)])
def test_isomap_is_scikit_learns_even_with_separate_clusters(rows, apart):
    random = np.random.default_rng(0)
    sample = random.normal(size=(rows, 4)) + apart * np.eye(4)[random.integers(0, 3, rows)]
    theirs = Isomap(n_neighbors=12, n_components=3, eigen_solver="dense").fit_transform(sample)
    assert_allclose(isomap(sample, 12, 3), theirs, atol=1e-8)
