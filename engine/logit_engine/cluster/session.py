"""The way in: an analysis on a cluster, for as long as the `with` block lasts."""

from collections.abc import Iterator
from contextlib import contextmanager

from logit_engine.cluster.analysis import ClusterAnalysis
from logit_engine.cluster.connection import check_address, connected
from logit_engine.cluster.files import files_of
from logit_engine.cluster.parts import parts_of
from logit_engine.cluster.unsupported import check_supported
from logit_engine.spec import Spec


@contextmanager
def analyze_on_cluster(source: str, spec: Spec, address: str) -> Iterator[ClusterAnalysis]:
    """`source` is a folder, a glob or one file, and `address` is `local` or `tcp://HOST:PORT`."""
    check_address(address)
    check_supported(spec)
    files = files_of(source)
    with connected(address) as crew:
        yield ClusterAnalysis(source, spec, crew, parts_of(files, spec))
