"""Keeping the choices and the runs in the user's state folder."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.writing import write_text
from logit_tui.views.runs import Run

_FORMAT = 1
_MOST_RUNS = 200


class Journal:
    """Holds choices and figures, never rows. If it cannot be written, the work simply goes on."""

    def __init__(self, source: str) -> None:
        self._file = Path(source).resolve()
        name = hashlib.sha256(bytes(self._file)).hexdigest()[:24]
        self._path = user_state_path("logit-tui") / f"{name}.json"
        self._stamp = self._stamp_of_file()
        self._writer = ThreadPoolExecutor(1)
        self._unwritten: tuple[Spec, list[Run]] | None = None
        self._last: tuple[Spec, int] | None = None
        self._offered: Run | None = None  # each drawing offers it again
        self.runs: list[Run] = []
        self.failure: str | None = None  # emptied once it has been shown
        self.earlier_spec, self._earlier_runs = self._read()

    def _stamp_of_file(self) -> list[int]:
        with suppress(OSError):
            found = self._file.stat()
            return [found.st_size, found.st_mtime_ns]
        return []

    def _read(self) -> tuple[Spec | None, list[Run]]:
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["version"] != _FORMAT:
                return None, []
            runs = [_run_from(entry) for entry in stored["runs"]]
            # If the file has changed, the choices still apply but the figures do not.
            return Spec(**stored["choices"]), runs if stored["stamp"] == self._stamp else []
        except (OSError, ValueError, LookupError, TypeError):
            return None, []

    def add(self, run: Run) -> None:
        if run is not self._offered and self.position_of(run.spec) is None:
            self.runs.append(run)
        self._offered = run

    def position_of(self, spec: Spec) -> int | None:
        key = spec.model_choices
        return next((at for at, run in enumerate(self.runs) if run.spec.model_choices == key), None)

    def resume(self) -> None:
        present, self.runs = self.runs, self._earlier_runs
        self.earlier_spec, self._earlier_runs = None, []
        for run in present:
            self.add(run)

    def keep(self, spec: Spec) -> None:
        """Earlier runs that were not resumed stay in the file."""
        if self._last != (spec, len(self.runs)):
            self._last = spec, len(self.runs)
            new = {run.spec.model_choices for run in self.runs}
            earlier = [run for run in self._earlier_runs if run.spec.model_choices not in new]
            self._unwritten = spec, [*earlier, *self.runs][-_MOST_RUNS:]
            self._writer.submit(self._write, self._unwritten)

    def _write(self, state: tuple[Spec, list[Run]]) -> None:
        if state is not self._unwritten:
            return
        runs = [{**vars(run), "spec": run.spec.changes()} for run in state[1]]
        stored = {
            "version": _FORMAT,
            "stamp": self._stamp,
            "choices": state[0].changes(),
            "runs": runs,
        }
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_text(self._path, json.dumps(stored), private=True)
        except (OSError, Refusal):
            if self.failure is None:
                self.failure = (
                    f"{self._path.parent} cannot be written, so this work cannot be resumed."
                )

    def flush(self) -> None:
        self._writer.submit(int).result()


def _run_from(entry: dict[str, Any]) -> Run:
    auc = None if entry["auc"] is None else float(entry["auc"])
    figures = int(entry["rows"]), int(entry["terms"]), float(entry["aic"]), auc
    marks = int(entry["trained_on"]), int(entry["judged_on"])
    return Run(Spec(**entry["spec"]), str(entry["method"]), *figures, str(entry["part"]), *marks)
