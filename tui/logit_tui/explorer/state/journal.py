"""This visit's choices and runs, kept in a file of their own beside those of earlier visits."""

import hashlib
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from platformdirs import user_state_path

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.urls import is_url
from logit_engine.support.writing import write_text
from logit_tui.explorer.state.visits import Visit, read_visit, visit_text
from logit_tui.views.runs import Run, Stamp

_MOST_RUNS = 200


class Journal:
    """Holds choices and figures, never rows. If it cannot be written, the work simply goes on."""

    def __init__(self, source: str, stamp: Stamp) -> None:
        place = source.encode() if is_url(source) else bytes(Path(source).resolve())
        name = hashlib.sha256(place).hexdigest()[:24]
        self._folder = user_state_path("logit-tui") / name
        self._path = self._folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}.json"
        self._writer = ThreadPoolExecutor(1)
        self._kept: tuple[Spec, list[Run]] | None = None
        self._offered: Run | None = None  # each drawing offers it again
        self.stamp = stamp  # of the data, as it was read
        self.runs: list[Run] = []
        self.marked: tuple[Spec, ...] = ()  # Model 1, 2 and so on
        self.failure: str | None = None  # emptied once it has been shown
        self.latest = next(self.other_visits(), None) if source else None

    def other_visits(self) -> Iterator[Visit]:
        """Newest first, and with those that are still going on in another explorer."""
        times: dict[Path, int] = {}
        paths = [self._folder.with_suffix(".json")]  # where version 1 kept its only one
        with suppress(OSError):
            paths += self._folder.glob("*.json")
        for path in set(paths) - {self._path}:
            with suppress(OSError):
                times[path] = path.stat().st_mtime_ns
        return filter(None, map(read_visit, sorted(times, key=times.__getitem__, reverse=True)))

    def add(self, run: Run) -> None:
        """One that was just fitted. It renews the figures of an earlier run with its choices."""
        if run is not self._offered:
            self._offered, at = run, self.position_of(run.spec)
            if at is None:
                self.runs.append(replace(run, stamp=self.stamp))
            else:
                self.runs[at] = replace(run, spec=self.runs[at].spec, stamp=self.stamp)

    def position_of(self, spec: Spec) -> int | None:
        key = spec.model_choices
        return next((at for at, run in enumerate(self.runs) if run.spec.model_choices == key), None)

    @property
    def marked_positions(self) -> list[int]:
        return [at for at in map(self.position_of, self.marked) if at is not None]

    def toggle_mark(self, at: int) -> None:
        marked = self.marked_positions
        chosen = [m for m in marked if m != at] if at in marked else [*marked, at]
        self.marked = tuple(self.runs[m].spec for m in chosen)

    def resume(self, runs: list[Run]) -> None:
        merged = {run.spec.model_choices: run for run in (*runs, *self.runs)}
        self.runs = list(merged.values())

    def keep(self, spec: Spec) -> None:
        if self._kept != (state := (spec, self.runs[-_MOST_RUNS:])):
            self._kept = state
            self._writer.submit(self._write, state)

    def _write(self, state: tuple[Spec, list[Run]]) -> None:
        if state is not self._kept:
            return
        time.sleep(0.02)  # so as not to compete with the answer to the key
        try:
            self._folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
            write_text(self._path, visit_text(*state), private=True)
        except (OSError, Refusal):
            if self.failure is None:
                folder = self._folder.parent
                self.failure = f"{folder} cannot be written, so this work cannot be resumed."

    def flush(self) -> None:
        self._writer.submit(int).result()
