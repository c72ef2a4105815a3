"""Opening a database, and working on it in a way that can be stopped at any moment."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from typing import TypeVar

from logit_engine.support import progress
from logit_engine.support.leftovers import stopping
from logit_engine.support.notices import Refusal
from logit_engine.support.urls import Url, name_of_source
from logit_engine.table.databases.database import Database, Failed
from logit_engine.table.file_bytes import FileBytes

Result = TypeVar("Result")
_SECONDS, _MOST_INTERRUPTS = 0.1, 20


class Session:
    """The work has a thread of its own, since a driver may wait for long and hear nothing."""

    def __init__(self, source: Url | FileBytes) -> None:
        self._source = source
        self._name = name_of_source(source) if isinstance(source, Url) else source.name
        self._database: Database | None = None
        self._open = threading.Lock()  # so that a connection is not interrupted as it closes
        self._progress, self._is_stopped = progress.Progress(f"Opening {self._name}"), False

    def run(self, work: Callable[[Database], Result]) -> Result:
        future: Future[Result] = Future()

        def stop() -> None:
            self._is_stopped = True
            # An interrupt that comes between two statements is lost.
            for _ in range(_MOST_INTERRUPTS):
                with self._open:
                    if self._database is None:
                        return
                    self._database.interrupt()
                wait([future], _SECONDS)

        with stopping(stop):
            threading.Thread(target=self._serve, args=[work, future], daemon=True).start()
            while not wait([future], _SECONDS).done:
                progress.report(self._progress.task, self._progress.done, self._progress.total)
        return future.result()

    def _serve(self, work: Callable[[Database], Result], future: Future[Result]) -> None:
        with suppress(progress.Cancelled), progress.watching(self._watch):
            try:
                with closing(_opened(self._source)) as database:
                    try:
                        self._database = database
                        progress.report(f"Reading {self._name}")
                        result = work(database)
                    finally:
                        with self._open:
                            self._database = None
                future.set_result(result)
            except Failed as why:
                future.set_exception(Refusal(f"{self._name} cannot be read: {why}."))
            except Exception as error:
                future.set_exception(error)

    def _watch(self, reached: progress.Progress) -> None:
        if self._is_stopped:
            raise progress.Cancelled
        self._progress = reached


def _opened(source: Url | FileBytes) -> Database:
    if isinstance(source, FileBytes):
        from logit_engine.table.databases.sqlite import Sqlite

        return Sqlite(source)
    try:
        from logit_engine.table.databases.postgres import Postgres
    except ImportError:
        raise Refusal(
            "PostgreSQL needs the psycopg driver. Install it with: "
            "pip install 'logit-tui[postgres]'"
        ) from None
    return Postgres(source)
