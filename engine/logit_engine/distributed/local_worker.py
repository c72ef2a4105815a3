"""Loaded by each worker of a local cluster as it starts."""

import logging
import signal


def dask_setup(worker: object) -> None:
    # Ctrl+C reaches every process of the terminal, and it is for the command to stop its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
