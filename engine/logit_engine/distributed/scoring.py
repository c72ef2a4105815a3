"""Scores a source's parts on a cluster, into a folder of CSV parts or to standard output."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from logit_engine.distributed.connection import check_address, connected
from logit_engine.evaluate.roc import Roc
from logit_engine.evaluate.scores import Scores
from logit_engine.scoring.csv_text import for_spreadsheets, header_line
from logit_engine.scoring.new_rows import reading_for, score_table
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.totals import Totals, about_outcome
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.wording import counted
from logit_engine.support.writing import replacing
from logit_engine.table.parts.files import files_of
from logit_engine.table.parts.listing import parts_of
from logit_engine.table.parts.part import Part, row_count
from logit_engine.table.parts.stacking import no_rows, placed
from logit_engine.table.types.typed import type_grid

if TYPE_CHECKING:
    from logit_engine.distributed.workers import Workers

_STEPS = 1024  # bins for each unit of log odds
_PARTS_AT_ONCE = 8  # of those that wait in memory for standard output


@dataclass(frozen=True)
class _ScoredPart:
    file: str
    header: list[str]
    lines: bytes  # empty if they were written to a file
    totals: Totals  # without the rows' scores, for which `rocs` stand
    cautions: tuple[str, ...]
    rocs: list[Roc]
    known_rows: int
    is_weighted: bool


def score_parts(
    predictor: Predictor, source: str, spec: Spec, address: str, output: Path | None
) -> list[str]:
    """The sentences that sum the scoring up. `output` appears once all its parts are whole."""
    check_address(address)
    files, spec = files_of(source), reading_for(predictor, spec)
    with (
        _staged(output, source) if output else nullcontext() as folder,
        connected(address) as workers,
    ):
        parts = _scored(workers, predictor, spec, parts_of(files, spec), folder)
        sentences, count = _summed_up(predictor, parts if folder else _printed(parts))
        if not count:
            raise no_rows(source)
    return [*sentences, f"Wrote {counted(count, 'part')} to {output}."] if output else sentences


@contextmanager
def _staged(output: Path, source: str) -> Iterator[Path]:
    final = output.resolve()
    if final.exists() and (not final.is_dir() or any(final.iterdir())):
        raise Refusal(f"{output} exists. With --cluster, -o names a new or empty folder.")
    if Path(source).expanduser().resolve() in final.parents:
        raise Refusal(f"{output} would be among the parts of {source}. Choose a folder elsewhere.")
    draft = final.with_name(f".{final.name[:40]}.{os.urandom(4).hex()}.part")
    with _writing(output):
        draft.mkdir()
    try:
        yield draft
        with _writing(output):
            # A worker that was killed may have left half a file.
            for unfinished in draft.glob(".*"):
                unfinished.unlink()
            draft.replace(final)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _writing(output: Path) -> Iterator[None]:
    try:
        yield
    except OSError as why:
        raise Refusal(f"{output} could not be written: {why.strerror}. Write elsewhere.") from None


def _scored(
    workers: "Workers", predictor: Predictor, spec: Spec, parts: list[Part], folder: Path | None
) -> Iterator[_ScoredPart]:
    digits = max(len(str(len(parts))), 5)
    tasks = [(part, folder and folder / f"part-{k:0{digits}}.csv") for k, part in enumerate(parts)]
    shared, step = workers.share((predictor, spec)), len(tasks) if folder else _PARTS_AT_ONCE
    for start in range(0, len(tasks), step or 1):
        yield from filter(None, workers.run("scoring", _score, tasks[start : start + step], shared))


def _score(task: tuple[Part, Path | None], shared: tuple[Predictor, Spec]) -> _ScoredPart | None:
    (part, path), (predictor, spec) = task, shared
    grid = part.read(spec)
    if not row_count(grid):
        return None
    cells = grid.verbatim()
    scored = score_table(predictor, type_grid(grid), cells, spec)
    if path:
        with replacing(path) as file:
            file.writelines(for_spreadsheets(scored.csv_chunks()))
    known = scored.totals.known
    return _ScoredPart(
        grid.name,
        scored.header,
        b"" if path else b"".join(scored.csv_chunks(header=False)),
        replace(scored.totals, known=()),
        scored.cautions,
        [roc for scores in known for roc in _binned(scores).rocs],
        sum(len(scores.y) for scores in known),
        any(scores.weights is not None for scores in known),
    )


def _binned(scores: Scores) -> Scores:
    within = scores.probabilities.clip(1e-15, 1 - 1e-15)
    log_odds = np.round(np.log(within / (1 - within)) * _STEPS) / _STEPS
    return replace(scores, probabilities=1 / (1 + np.exp(-log_odds)))


def _printed(parts: Iterable[_ScoredPart]) -> Iterator[_ScoredPart]:
    header = None
    for part in parts:
        if header is None:
            sys.stdout.buffer.write(header_line(header := part.header))
        if part.header != header:
            raise Refusal(
                f"{part.file} has other columns than the parts before it, or another order. "
                "Write each part by itself with -o FOLDER."
            )
        sys.stdout.buffer.write(part.lines)
        sys.stdout.buffer.flush()
        yield part


def _summed_up(predictor: Predictor, parts: Iterable[_ScoredPart]) -> tuple[list[str], int]:
    totals, count, known_rows, is_weighted = Totals(), 0, 0, False
    rocs: list[Roc] = []
    cautions: dict[Notice, list[str]] = {}
    for part in parts:
        totals, count = totals + part.totals, count + 1
        known_rows, is_weighted = known_rows + part.known_rows, is_weighted or part.is_weighted
        rocs = list(map(_merged, rocs, part.rocs)) if rocs and part.rocs else rocs or part.rocs
        for caution in part.cautions:
            cautions.setdefault(Notice(caution), []).append(part.file)
    sentences = [*(notice.text for notice in placed(cautions)), *totals.sentences(predictor)]
    if rocs and totals.scored:
        areas = [roc.auc for roc in rocs if roc.auc is not None]
        auc = sum(areas) / len(areas) if areas else None
        sentences.append(about_outcome(predictor, auc, known_rows, is_weighted))
    return sentences, count


def _merged(one: Roc, other: Roc) -> Roc:
    scores, places = np.unique(np.append(one.scores, other.scores), return_inverse=True)
    events, others = np.append(one.events, other.events), np.append(one.others, other.others)
    return Roc(scores, *(np.bincount(places, each).astype(float) for each in (events, others)))
