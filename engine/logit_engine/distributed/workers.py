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
from typing import Any, NamedTuple, TypeVar

from distributed import KilledWorker, get_worker

from logit_engine.distributed.joining import check_versions
from logit_engine.distributed.packing import packed
from logit_engine.distributed.part_store import part_store_named
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report
from logit_engine.support.threads import one_blas_thread

Result = TypeVar("Result")

WORKER_SECONDS = 15  # how long a cluster may be without any worker
_POLL_SECONDS = 0.25
_MOST_PARTS_A_TASK = 8  # scheduling a task costs about as much as summing over a part


class _Task(NamedTuple):
    future: Any
    positions: list[int]  # of its parts


class Workers:
    """A part goes back to the worker that had it last, whose store holds it ready."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.store_name = uuid.uuid4().hex
        self.passes = 0
        self._homes: dict[int, str] = {}
        self._leases: dict[str, Any] = {}
        self._lock = threading.Lock()

    def check_workers(self) -> None:
        with self._refusing():
            threads = self._workers()
            for worker, versions in self._client.get_versions()["workers"].items():
                check_versions(f"The worker at {worker}", versions)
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
        label = f"Pass {self.passes}: {title}"
        report(label, 0, len(parts))
        with self._refusing():
            tasks = {each.future.key: each for each in self._submitted(work, parts, shared)}
            ended: SimpleQueue[str] = SimpleQueue()
            for each in tasks.values():
                each.future.add_done_callback(lambda future: ended.put(future.key))
            early: dict[int, bytes] = {}
            try:
                for wanted in range(len(parts)):
                    while wanted not in early:
                        early |= self._gathered([tasks.pop(key) for key in self._next_ended(ended)])
                        report(label, wanted + len(early), len(parts))
                    yield pickle.loads(early.pop(wanted))
            finally:
                for each in tasks.values():
                    each.future.release()

    def _submitted(
        self, work: Callable[..., object], parts: Sequence[object], shared: tuple[Any, ...]
    ) -> Iterator[_Task]:
        # As bytes, so that Dask does not search the arguments for tasks of its own.
        pickled, threads = packed(work), self._workers()
        for worker, own in self._dealt(len(parts), threads).items():
            size = min(max(len(own) // (2 * threads[worker]), 1), _MOST_PARTS_A_TASK)
            batches = [own[start : start + size] for start in range(0, len(own), size)]
            futures = self._client.map(
                _perform,
                [pickle.dumps([parts[at] for at in batch]) for batch in batches],
                *([value] * len(batches) for value in (pickled, *shared)),
                workers=[worker],
                allow_other_workers=True,
                pure=False,
            )
            yield from map(_Task, futures, batches)

    def _gathered(self, tasks: list[_Task]) -> dict[int, bytes]:
        found: dict[int, bytes] = {}
        answers = self._client.gather([task.future for task in tasks])
        for task, (home, results) in zip(tasks, answers, strict=True):
            self._homes |= dict.fromkeys(task.positions, home)
            found.update(zip(task.positions, results, strict=True))
            task.future.release()
        return found

    def _dealt(self, count: int, threads: dict[str, int]) -> dict[str, list[int]]:
        with self._lock:
            # Dask drops these when the client goes, however it goes, and the stores with them.
            self._leases = {
                worker: self._leases.get(worker)
                or self._client.submit(
                    part_store_named, self.store_name, workers=[worker], pure=False, priority=1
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
        except RuntimeError as why:
            if "deserialization of the task graph" not in str(why):  # It has no class of its own.
                raise
            raise Refusal(
                f"The scheduler ({self._address}) cannot read the work. "
                "Install the same logit-tui and Dask there as here."
            ) from None

    def _lost(self) -> Refusal:
        return Refusal(
            f"The scheduler ({self._address}) stopped answering. Check it, and run again."
        )


def _fair(count: int, threads: dict[str, int], worker: str) -> float:
    return count * threads[worker] / sum(threads.values())


def _perform(parts: bytes, work: bytes, *shared: object) -> tuple[str, list[bytes]]:
    """Results become bytes at once, since a view of a part would keep all of it in memory."""
    call = pickle.loads(work)
    with one_blas_thread():
        results = [pickle.dumps(call(part, *shared), 5) for part in pickle.loads(parts)]
    return get_worker().address, results
