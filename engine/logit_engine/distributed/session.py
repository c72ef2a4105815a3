"""The way in: an analysis on a cluster, for as long as the `with` block lasts."""

from collections.abc import Iterator
from contextlib import contextmanager

from logit_engine.distributed.analysis import ClusterAnalysis
from logit_engine.distributed.connection import check_address, connected
from logit_engine.distributed.unsupported import check_supported
from logit_engine.spec.options import Spec
from logit_engine.table.parts.files import files_of
from logit_engine.table.parts.listing import parts_of


@contextmanager
def analyze_on_cluster(source: str, spec: Spec, address: str) -> Iterator[ClusterAnalysis]:
    """`source` is a folder, a glob or one file, and `address` is `local` or `tcp://HOST:PORT`."""
    check_address(address)
    check_supported(spec)
    files = files_of(source)
    with connected(address) as workers:
        yield ClusterAnalysis(source, spec, workers, parts_of(files, spec))
