"""Loaded by each worker of a local cluster as it starts."""

import logging
import signal
from typing import Any


def dask_setup(worker: Any) -> None:
    # These reach every process of the terminal, and it is for the command to stop its workers.
    for name in {"SIGINT", "SIGHUP"} & vars(signal).keys():
        signal.signal(getattr(signal, name), signal.SIG_IGN)
    logging.disable()
    worker.http_server.stop()
