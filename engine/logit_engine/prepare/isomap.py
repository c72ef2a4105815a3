"""Isomap as scikit-learn has it, but in short steps: its own holds up all threads for seconds."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra
from sklearn.decomposition import KernelPCA
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import kneighbors_graph

from logit_engine.design.products import Sparse
from logit_engine.support.arrays import Floats
from logit_engine.support.progress import report

_SOURCES = 25  # whose paths take about a hundredth of a second


def isomap(sample: Floats, neighbours: int, count: int) -> Floats:
    graph = _joined_up(kneighbors_graph(sample, neighbours, mode="distance"), sample)
    graph, size = graph.maximum(graph.T), len(sample)
    lengths = np.empty((size, size))
    for start in range(0, size, _SOURCES):
        report("Learning isomap", start, size)
        sources = np.arange(start, min(start + _SOURCES, size))
        lengths[sources] = dijkstra(graph, indices=sources)
    scaling = KernelPCA(count, kernel="precomputed", random_state=0)
    return np.asarray(scaling.fit_transform(-0.5 * lengths**2), float)


def _joined_up(graph: Sparse, sample: Floats) -> Sparse:
    """With the shortest link between each two clusters that have none."""
    count, labels = connected_components(graph)
    links = graph.tolil()
    for earlier, later in combinations((np.flatnonzero(labels == at) for at in range(count)), 2):
        distances = pairwise_distances(sample[later], sample[earlier])
        row, column = np.unravel_index(distances.argmin(), distances.shape)
        links[later[row], earlier[column]] = distances[row, column]
    return links.tocsr()
