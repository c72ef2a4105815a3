"""A cluster on this machine, which answers only to the process that started it."""

import logging
import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from pathlib import Path

import dask.config
from distributed import LocalCluster, Security

from logit_engine.support.leftovers import temporary
from logit_engine.support.threads import CORES
from logit_engine.support.writing import OWNER
from logit_engine.table.memory import available_memory

LOOPBACK = "127.0.0.1"
_LEAST_WORKER_MEMORY = 1_500_000_000
_SETTINGS: dict[str, object] = {
    "distributed.client.security-loader": None,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # A fork server would listen on a socket of its own.
    "distributed.worker.multiprocessing-method": "spawn",
    "distributed.worker.profile.enabled": False,
    # A part that is stolen must be read and encoded again, which takes longer than waiting.
    "distributed.scheduler.work-stealing": False,
    # Unless told otherwise, Dask has its workers hand each freed array back to the system.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**27,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}


@contextmanager
def local_cluster(workers: int | None = None, memory: int | None = None) -> Iterator[str]:
    """The address of a scheduler on loopback, whose workers each have one thread and `memory`.

    Every port asks for a key that is made here. Within the block, Dask's clients have it.
    """
    free, keys = available_memory(), Security.temporary()  # type: ignore[no-untyped-call]
    workers = workers or max(1, min(CORES, free // _LEAST_WORKER_MEMORY))
    folder = Path(tempfile.gettempdir(), f"logit-tui-{os.urandom(8).hex()}")
    settings = {
        "temporary-directory": str(folder),
        "distributed.comm.tls.ca-file": keys.tls_ca_file,
        "distributed.comm.tls.client.cert": keys.tls_client_cert,
        "distributed.comm.tls.client.key": keys.tls_client_key,
    }
    _start_tracker()
    with (
        temporary(folder, lambda new: new.mkdir(OWNER)),
        dask.config.set(_SETTINGS | settings),
        LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory or max(free // workers, _LEAST_WORKER_MEMORY),
            host=LOOPBACK,
            security=keys,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
            silence_logs=logging.CRITICAL,
            preload=[f"{__package__}.local_worker"],
        ) as cluster,
    ):
        # Dask has no setting that leaves out its HTTP server, which asks for no key.
        cluster.loop.add_callback(cluster.scheduler.http_server.stop)
        yield cluster.scheduler_address


def _start_tracker() -> None:
    """Python's helper process must outlive a hang-up, or the cluster closes with tracebacks."""
    if hasattr(signal, "pthread_sigmask"):
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
