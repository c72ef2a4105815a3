"""Scores a source's parts on a cluster, into a folder of CSV parts or to standard output."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from logit_engine.design.design import Sums, add_up
from logit_engine.distributed.connection import check_address, connected
from logit_engine.evaluate.binned import ScoreBins
from logit_engine.scoring.csv_text import for_spreadsheets, header_line
from logit_engine.scoring.new_rows import reading_for, score_table
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.totals import Totals, about_outcome
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Notice, Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import counted
from logit_engine.support.writing import OWNER, new_folder, replacing
from logit_engine.table.outputs import check_output_folder, most_open
from logit_engine.table.parts.files import files_of
from logit_engine.table.parts.listing import parts_of
from logit_engine.table.parts.part import Part
from logit_engine.table.parts.stacking import no_rows, placed
from logit_engine.table.types.typed import type_grid

if TYPE_CHECKING:
    from logit_engine.distributed.workers import Workers

Printer = Callable[[bytes], None]  # takes whole lines of CSV

_PARTS_AT_ONCE = 8  # of those that wait in memory for standard output


@record
class _ScoredPart:
    file: str
    header: list[str]
    lines: bytes  # empty if they were written to a file
    totals: Totals  # without the rows' scores, for which `binned` stands
    cautions: tuple[str, ...]
    binned: list[Sums]  # empty if no row has a known outcome
    has_outcome: bool
    known_rows: int
    is_weighted: bool


def score_parts(
    predictor: Predictor, source: str, spec: Spec, address: str, output: Path | Printer
) -> list[str]:
    """The sentences that sum the scoring up. A folder appears once all its parts are whole."""
    check_address(address)
    files, spec = files_of(source), reading_for(predictor, spec)
    with ExitStack() as stack:
        folder, rights = None, OWNER
        if isinstance(output, Path):
            check_output_folder(output, [source])
            rights = most_open(output, [source])
            folder = stack.enter_context(new_folder(output, rights))
        workers = stack.enter_context(connected(address))
        job = workers.share((predictor, spec, rights))
        parts = _scored(workers, job, parts_of(files, spec, predictor.needs), folder)
        sentences, count = _summed_up(
            predictor, parts if isinstance(output, Path) else _printed(parts, output)
        )
        if not count:
            raise no_rows(source)
    return [*sentences, f"Wrote {counted(count, 'part')} to {output}."] if folder else sentences


def _scored(
    workers: "Workers", job: object, parts: list[Part], folder: Path | None
) -> Iterator[_ScoredPart]:
    digits = max(len(str(len(parts))), 5)
    tasks = [(part, folder and folder / f"part-{k:0{digits}}.csv") for k, part in enumerate(parts)]
    step = len(tasks) if folder else _PARTS_AT_ONCE
    for start in range(0, len(tasks), step or 1):
        yield from filter(None, workers.run("scoring", _score, tasks[start : start + step], job))


def _score(task: tuple[Part, Path | None], job: tuple[Predictor, Spec, int]) -> _ScoredPart | None:
    (part, path), (predictor, spec, rights) = task, job
    grid = part.read_every_row(spec)
    if not grid.row_count:
        return None
    cells = grid.verbatim()
    scored = score_table(predictor, type_grid(grid), cells, spec)
    if path:
        with replacing(path, rights) as file:
            file.writelines(for_spreadsheets(scored.csv_chunks()))
    known = scored.totals.known
    return _ScoredPart(
        grid.name,
        scored.header,
        b"" if path else b"".join(scored.csv_chunks(header=False)),
        replace(scored.totals, known=()),
        scored.cautions,
        [_bins(predictor).sums(scores) for scores in known if len(scores.y)],
        bool(known),
        sum(len(scores.y) for scores in known),
        any(scores.weights is not None for scores in known),
    )


def _bins(predictor: Predictor) -> ScoreBins:
    return ScoreBins(predictor.model.family.class_count, predictor.threshold, None)


def _printed(parts: Iterable[_ScoredPart], show: Printer) -> Iterator[_ScoredPart]:
    header = None
    for part in parts:
        if header is None:
            show(header_line(header := part.header))
        if part.header != header:
            raise Refusal(
                f"{part.file} has other columns than the parts before it, or another order. "
                "Write each part by itself with -o FOLDER."
            )
        show(part.lines)
        yield part


def _summed_up(predictor: Predictor, parts: Iterable[_ScoredPart]) -> tuple[list[str], int]:
    totals, count, known_rows, is_weighted, has_outcome = Totals(), 0, 0, False, False
    binned: list[Sums] = []
    cautions: dict[Notice, list[str]] = {}
    for part in parts:
        totals, count = totals + part.totals, count + 1
        known_rows, is_weighted = known_rows + part.known_rows, is_weighted or part.is_weighted
        has_outcome |= part.has_outcome
        binned = [add_up(binned + part.binned)] if part.binned else binned
        for caution in part.cautions:
            cautions.setdefault(Notice(caution), []).append(part.file)
    sentences = [*(notice.text for notice in placed(cautions)), *totals.sentences(predictor)]
    if has_outcome and totals.scored:
        auc = _bins(predictor).scores("test", binned[0]).auc if binned else None
        sentences.append(about_outcome(predictor, auc, known_rows, is_weighted))
    return sentences, count
