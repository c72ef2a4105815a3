"""Runs one pass over the parts on a cluster's workers, and outlives the loss of any of them."""

import pickle
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from distributed import KilledWorker, get_worker

from logit_engine.cluster.packing import packed
from logit_engine.cluster.shelf import shelf_named
from logit_engine.notices import Refusal
from logit_engine.progress import report
from logit_engine.threads import one_blas_thread

Result = TypeVar("Result")

WORKER_SECONDS = 15  # how long a cluster may be without any worker
_POLL_SECONDS = 0.25


class Crew:
    """A part goes back to the worker that had it last, whose shelf holds it ready."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.shelf = uuid.uuid4().hex
        self.passes = 0
        self._homes: dict[int, str] = {}
        self._leases: dict[str, Any] = {}
        self._lock = threading.Lock()

    def check_workers(self) -> None:
        with self._refusing():
            threads = self._workers()
            found = self._client.run(version, "logit-tui", workers=list(threads), on_error="return")
        own = version("logit-tui")
        for worker, theirs in found.items():
            if theirs != own and not isinstance(theirs, OSError):
                raise Refusal(f"The worker at {worker} lacks logit-tui {own}. Install it there.")

    def share(self, value: object) -> Any:
        """Sent once. The scheduler keeps the bytes, so no worker holds the only copy."""
        return self._client.submit(pickle.loads, packed(value), pure=False)

    def run(
        self, title: str, work: Callable[..., Result], parts: Sequence[object], *shared: Any
    ) -> Iterator[Result]:
        """`work(part, *shared)` for each part, in order, whichever ends first."""
        self.passes += 1
        task = f"Pass {self.passes}: {title}"
        report(task, 0, len(parts))
        with self._refusing():
            futures = self._submitted(work, parts, shared)
            positions = {future.key: at for at, future in futures.items()}
            ended: SimpleQueue[str] = SimpleQueue()
            for future in futures.values():
                future.add_done_callback(lambda future: ended.put(future.key))
            early: dict[int, Result] = {}
            try:
                for wanted in range(len(parts)):
                    while wanted not in early:
                        batch = [positions[key] for key in self._next_ended(ended)]
                        found = self._client.gather([futures.pop(at) for at in batch])
                        for at, (home, result) in zip(batch, found, strict=True):
                            self._homes[at], early[at] = home, result
                        report(task, len(parts) - len(futures), len(parts))
                    yield early.pop(wanted)
            finally:
                for future in futures.values():
                    future.release()

    def _submitted(
        self, work: Callable[..., object], parts: Sequence[object], shared: tuple[Any, ...]
    ) -> dict[int, Any]:
        # As bytes, so that Dask does not search the arguments for tasks of its own.
        pickled, futures = packed(work), dict[int, Any]()
        for worker, own in self._dealt(len(parts)).items():
            submitted = self._client.map(
                _perform,
                [pickle.dumps(parts[at]) for at in own],
                *([value] * len(own) for value in (pickled, *shared)),
                workers=[worker],
                allow_other_workers=True,
                pure=False,
            )
            futures.update(zip(own, submitted, strict=True))
        return futures

    def _dealt(self, count: int) -> dict[str, list[int]]:
        with self._lock:
            threads = self._workers()
            # Dask drops these when the client goes, however it goes, and the shelves with them.
            self._leases = {
                worker: self._leases.get(worker)
                or self._client.submit(
                    shelf_named, self.shelf, workers=[worker], pure=False, priority=1
                )
                for worker in threads
            }
            loads = Counter(self._homes.values())
            dealt: dict[str, list[int]] = {}
            for at in range(count):
                home = self._homes.get(at, "")
                if home not in threads or loads[home] > 1.5 * _fair(count, threads, home) + 1:
                    loads[home] -= 1
                    home = min(threads, key=lambda worker: loads[worker] / threads[worker])
                    loads[home] += 1
                dealt.setdefault(home, []).append(at)
            return dealt

    def _next_ended(self, ended: SimpleQueue[str]) -> list[str]:
        """Nothing, after a short wait, so that the caller can report and be cancelled."""
        try:
            keys = [ended.get(timeout=_POLL_SECONDS)]
        except Empty:
            self._workers()
            return []
        return keys + [ended.get() for _ in range(ended.qsize())]

    def _workers(self) -> dict[str, int]:
        """Each worker's threads."""
        deadline = time.monotonic() + WORKER_SECONDS
        while True:
            if self._client.status != "running":
                raise self._lost()
            if threads := dict(self._client.nthreads()):
                return threads
            if time.monotonic() > deadline:
                raise Refusal(
                    f"The cluster ({self._address}) has no workers. Start some with `dask worker`."
                )
            report("Waiting for a worker")
            time.sleep(_POLL_SECONDS)

    @contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise Refusal(
                "Workers die again and again on one part, most likely for lack of memory. "
                "Give each 2 GB or more for each of its threads, or write smaller parts."
            ) from None
        except (OSError, CancelledError) as why:
            raise self._lost() from why

    def _lost(self) -> Refusal:
        return Refusal(
            f"The scheduler ({self._address}) stopped answering. Check it, and run again."
        )


def _fair(count: int, threads: dict[str, int], worker: str) -> float:
    return count * threads[worker] / sum(threads.values())


def _perform(part: bytes, work: bytes, *shared: object) -> tuple[str, object]:
    with one_blas_thread():
        return get_worker().address, pickle.loads(work)(pickle.loads(part), *shared)
