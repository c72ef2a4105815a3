"""Starts a local cluster or joins one. Dask is imported only when it is used."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report

if TYPE_CHECKING:
    from logit_engine.distributed.workers import Workers


def check_address(address: str) -> None:
    found = re.fullmatch(r"(?:tcp://|tls://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", address)
    if address != "local" and not (found and int(found[1]) < 2**16):
        raise Refusal(
            f"--cluster cannot be {address!r}. Give local, or tcp://HOST:PORT or tls://HOST:PORT."
        )
    needed = {"Dask": "distributed"} | ({"cryptography": "cryptography"} if not found else {})
    for name in (name for name, module in needed.items() if find_spec(module) is None):
        raise Refusal(
            f"--cluster needs {name}, which is not installed. In a checkout of logit-tui, run: "
            "pip install '.[cluster]'"
        )


@contextmanager
def connected(address: str) -> Iterator["Workers"]:
    check_address(address)
    report("Starting the cluster" if address == "local" else f"Joining {address}")
    from logit_engine.distributed.joining import joined
    from logit_engine.distributed.local_cluster import local_cluster
    from logit_engine.distributed.workers import Workers

    with ExitStack() as stack:
        stack.enter_context(_quiet())
        scheduler = stack.enter_context(local_cluster()) if address == "local" else address
        stack.callback((client := joined(scheduler)).close)
        workers = Workers(client, address)
        workers.check_workers()
        yield workers


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks for what it mends by itself, and Tornado for each stranger turned away.

    What Dask cannot mend becomes a refusal.
    """
    with ExitStack() as stack, warnings.catch_warnings():
        for logger in map(logging.getLogger, ("distributed", "tornado")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module="distributed")
        yield
