"""One visit to a data file as it is stored, and how each earlier version of that is read."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from logit_engine.spec.options import Spec
from logit_engine.support.records import record
from logit_engine.support.urls import is_url
from logit_engine.support.writing import expanded
from logit_tui.views.runs import Run

VERSION = 2
_MOST_BYTES = 50_000_000
Json = dict[str, Any]

# Only choices that differ from the defaults are stored, so a migration writes out the old ones.
# Where the meaning of an option that is left unset changes, `_choices_from_1` says what it was or,
# if that depended on the table, `with_first_defaults` does when the visit is resumed.
_DEFAULTS_OF_1 = {
    "categories": "dummy",
    "scale": "none",
    "missing": "drop",
    "seed": 42,
    "stratify": False,
    "components": 2,
    "link": "logit",
    "criterion": "aic",
    "solver": "newton",
    "early_stopping": False,
    "penalty": "auto",
    "ci": "wald",
    "se": "model",
    "threshold": 0.5,
    "tests": False,
}


def _choices_from_1(choices: Json) -> Json:
    return _DEFAULTS_OF_1 | {"test_size": 0 if choices.get("weights") else 0.3} | choices


def _from_1(stored: Json) -> Json:
    """Version 1 had one stamp for all its runs."""
    runs = [
        run | {"spec": _choices_from_1(run["spec"]), "stamp": stored["stamp"]}
        for run in stored["runs"]
    ]
    return {"version": 2, "choices": _choices_from_1(stored["choices"]), "runs": runs}


_MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _from_1}


def _choices_of(spec: Spec) -> Json:
    """The visit may be resumed from another folder, so a test file has its whole path."""
    if not spec.test or is_url(spec.test):
        return spec.changes()
    return spec.changes() | {"test": str(expanded(spec.test).absolute())}


def _spec_of(choices: Json) -> Spec:
    """A test file in or under the present folder is named as it would be typed there."""
    spec = Spec(**choices)
    with suppress(ValueError, OSError):
        return spec.but(test=str(Path(spec.test or "").relative_to(Path.cwd())))
    return spec


class _Stored(msgspec.Struct):
    version: int
    choices: Json
    runs: list[Json]


@record
class Visit:
    ended: float  # as a timestamp
    spec: Spec
    stored_runs: list[Json]
    is_of_version_1: bool

    @property
    def runs(self) -> list[Run]:
        """A damaged one does not take the others with it."""
        runs = []
        for run in self.stored_runs:
            with suppress(Exception):
                spec = _spec_of(run["spec"])
                runs.append(msgspec.convert(run | {"spec": spec}, Run))
        return runs


def read_visit(path: Path) -> Visit | None:
    """None for whatever cannot be used, be it damaged in any way or of a later version."""
    with suppress(Exception):
        if path.is_file() and (found := path.stat()).st_size < _MOST_BYTES:
            # Unlike msgspec's parser, this one takes the NaN of a figure that does not exist.
            stored = json.loads(path.read_bytes())
            is_of_version_1 = stored["version"] == 1
            while stored["version"] != VERSION:
                stored = _MIGRATIONS[stored["version"]](stored)
            checked = msgspec.convert(stored, _Stored)
            return Visit(found.st_mtime, _spec_of(checked.choices), checked.runs, is_of_version_1)
    return None


def visit_text(spec: Spec, runs: Sequence[Run]) -> str:
    stored_runs = [vars(run) | {"spec": _choices_of(run.spec)} for run in runs]
    return json.dumps(msgspec.structs.asdict(_Stored(VERSION, _choices_of(spec), stored_runs)))
