"""Encoded parts: in a worker's spare memory, then on its disk, mapped only while they are summed.

The file has no name, so the system frees it however the worker ends. Any part that is not in the
store is made again from its source.
"""

import mmap
import pickle
import tempfile
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary, finalize

from logit_engine.support.notices import Refusal
from logit_engine.support.records import record

Value = TypeVar("Value")

_ALIGNMENT = 64
_WORKING_MEMORY = 10**9  # for each thread, to read and encode a part
# Mapping all pages at once is much quicker than a fault for each.
_MAPPING: dict[str, int] = (
    {"flags": mmap.MAP_SHARED | mmap.MAP_POPULATE, "prot": mmap.PROT_READ}
    if hasattr(mmap, "MAP_POPULATE")
    else {"access": mmap.ACCESS_READ}
)


@record
class _Place:
    start: int
    length: int
    pickled: bytes  # without the arrays' contents
    arrays: list[slice]


class PartStore:
    def __init__(self, name: str, folder: str, spare_memory: float) -> None:
        self._name, self._folder, self._spare_memory = name, folder, spare_memory
        self._held: dict[Hashable, Any] = {}
        self._aside: dict[Hashable, tuple[Any, float]] = {}
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        finalize(self, self._file.close)
        self._places: dict[Hashable, _Place] = {}
        self._end = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return part_store_named, (self._name,)

    def fetch(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """The value's arrays must not be written to."""
        found: Value
        if (place := self._places.get(key)) is None:
            found = self._held[key] if key in self._held else self._kept(key, make())
            return found
        view = memoryview(b"")
        if place.length:
            mapped = mmap.mmap(self._file.fileno(), place.length, offset=place.start, **_MAPPING)
            view = memoryview(mapped)
        found = pickle.loads(place.pickled, buffers=[view[span] for span in place.arrays])
        return found

    def put_aside(self, key: Hashable, value: object, size: float) -> None:
        """For one later `claim`, if there is memory to spare."""
        with self._lock:
            if key not in self._aside and size <= self._spare_memory:
                self._spare_memory -= size
                self._aside[key] = value, size

    def claim(self, key: Hashable) -> Any:
        """What was put aside, or None."""
        with self._lock:
            value, size = self._aside.pop(key, (None, 0))
            self._spare_memory += size
        return value

    def _kept(self, key: Hashable, value: Value) -> Value:
        buffers: list[pickle.PickleBuffer] = []
        pickled = pickle.dumps(value, 5, buffer_callback=buffers.append)
        with self._lock:
            self._spare_memory -= sum(buffer.raw().nbytes for buffer in buffers)
            if self._spare_memory >= 0:
                self._held[key] = value
            else:
                self._places[key] = self._written(pickled, buffers)
        return value

    def _written(self, pickled: bytes, buffers: list[pickle.PickleBuffer]) -> _Place:
        start, length, arrays = _rounded_up(self._end, mmap.ALLOCATIONGRANULARITY), 0, []
        try:
            for raw in (buffer.raw() for buffer in buffers):
                offset = _rounded_up(length, _ALIGNMENT) if raw.nbytes else length
                self._file.seek(start + offset)
                length = offset + self._file.write(raw)
                arrays.append(slice(offset, length))
            self._file.flush()
        except OSError as why:
            raise Refusal(
                f"A worker cannot keep the encoded rows in {self._folder}: {why.strerror}. "
                "Point TMPDIR, or the worker's --local-directory, at a disk with more room."
            ) from None
        self._end = start + length
        return _Place(start, length, pickled, arrays)


def _rounded_up(size: int, step: int) -> int:
    return -(-size // step) * step


_stores: WeakValueDictionary[str, PartStore] = WeakValueDictionary()
_opening = threading.Lock()


def part_store_named(name: str) -> PartStore:
    """This worker's. It lasts for as long as anything refers to it."""
    from distributed import get_worker

    with _opening:
        if (store := _stores.get(name)) is None:
            worker = get_worker()
            limit = worker.memory_manager.memory_limit or 0
            spare = limit / 2 - _WORKING_MEMORY * worker.state.nthreads
            store = _stores[name] = PartStore(name, worker.local_directory, spare)
        return store
