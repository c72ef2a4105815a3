"""Starts a local cluster or joins one. Dask is imported here, and only when it is used."""

import logging
import re
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report
from logit_engine.support.threads import CORES
from logit_engine.table.limits import available_memory

if TYPE_CHECKING:
    from logit_engine.distributed.workers import Workers

CONNECT_SECONDS = 5
_LOOPBACK = "127.0.0.1"
_LEAST_WORKER_MEMORY = 1_500_000_000
_QUIET_AND_CLOSED = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # A part that is stolen must be read and encoded again, which takes longer than waiting.
    "distributed.scheduler.work-stealing": False,
    # Unless told otherwise, Dask has its workers hand each freed array back to the system.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 2**27,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 2**25,
}


def check_address(address: str) -> None:
    found = re.fullmatch(r"(?:tcp://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", address)
    if address != "local" and not (found and int(found[1]) < 2**16):
        raise Refusal(f"--cluster cannot be {address!r}. Give local, or tcp://HOST:PORT.")
    if find_spec("distributed") is None:
        raise Refusal(
            "--cluster needs Dask, which is not installed. In a checkout of logit-tui, run: "
            "pip install '.[cluster]'"
        )


@contextmanager
def local_cluster(workers: int | None = None, memory: int | None = None) -> Iterator[str]:
    """The address of a scheduler on loopback, whose workers each have one thread and `memory`."""
    import dask.config
    from distributed import LocalCluster

    free = available_memory()
    workers = workers or max(1, min(CORES, free // _LEAST_WORKER_MEMORY))
    with (
        tempfile.TemporaryDirectory(prefix="logit-tui-", ignore_cleanup_errors=True) as folder,
        dask.config.set({**_QUIET_AND_CLOSED, "temporary-directory": folder}),
        LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory or max(free // workers, _LEAST_WORKER_MEMORY),
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            silence_logs=logging.CRITICAL,
            preload=[f"{__package__}.local_worker"],
        ) as cluster,
    ):
        yield cluster.scheduler_address


@contextmanager
def connected(address: str) -> Iterator["Workers"]:
    check_address(address)
    report("Starting the cluster" if address == "local" else f"Joining {address}")
    from distributed import Client

    from logit_engine.distributed.workers import Workers

    with ExitStack() as stack:
        stack.enter_context(_quiet())
        scheduler = stack.enter_context(local_cluster()) if address == "local" else address
        try:
            client = Client(  # type: ignore[no-untyped-call]
                scheduler,
                timeout=CONNECT_SECONDS,
                set_as_default=False,
                # Elsewhere only the scheduler may be within reach.
                direct_to_workers=f"{_LOOPBACK}:" in scheduler,
            )
        except OSError:
            raise Refusal(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "check the address, or use --cluster local."
            ) from None
        stack.callback(client.close)
        workers = Workers(client, address)
        workers.check_workers()
        yield workers


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks for what it mends by itself. What it cannot mend becomes a refusal."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        logger.setLevel(level)
