"""What a process that runs one command and ends may do to end sooner."""

import gc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from importlib import import_module


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """Modules and the table last as long as the process, so no collection need visit them."""
    gc.disable()
    try:
        yield
        gc.freeze()
        gc.set_threshold(200_000)  # a wide table makes many objects, and none is garbage
    finally:
        gc.enable()


@contextmanager
def importing(name: str) -> Iterator[Callable[[], object]]:
    """The module is loaded after the block. Given a call that starts on it in another thread."""
    with ThreadPoolExecutor(1) as thread:
        yield partial(thread.submit, import_module, name)
    import_module(name)
