"""A source's parts: listed for workers to read, or read here one after another."""

from collections.abc import Collection, Iterator, Sequence

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report
from logit_engine.table.file_bytes import check_no_database
from logit_engine.table.parts.files import PartFile
from logit_engine.table.parts.parquet_parts import parquet_grids, parquet_parts
from logit_engine.table.parts.part import Part, with_folder_cells
from logit_engine.table.parts.text_parts import TextCutter, TextPart
from logit_engine.table.text.trimming import data_rows
from logit_engine.table.types.grid import Grid

# Each part of a compressed file or of one row group is reached by unpacking all before it.
_MOST_SKIPPED = 24


def parts_of(files: Sequence[PartFile], spec: Spec, known: Collection[str] = ()) -> list[Part]:
    check_no_database(files[0].name, spec)
    parts: list[Part] = []
    cutter, done, total = TextCutter(spec, known), 0, sum(file.size for file in files)
    for file in files:
        found = parquet_parts(file) if file.is_parquet else (p for p, *_ in cutter.parts(file))
        for part in found:
            if part.parts_skipped > _MOST_SKIPPED:
                raise Refusal(_too_solid(part))
            parts.append(part)
            within = min(part.start, file.size) if isinstance(part, TextPart) else 0
            report("Finding the parts", done + within, total)
        done += file.size
    return parts


def _too_solid(part: Part) -> str:
    remedy = (
        "Save it as uncompressed UTF-8, or as several files."
        if isinstance(part, TextPart)
        else "Write it with row groups of a million rows or fewer."
    )
    return f"{part.file.name} is too large to be shared out, as it unpacks only in order. {remedy}"


def grids_of(files: Sequence[PartFile], spec: Spec, task: str) -> Iterator[Grid]:
    cutter, done, total = TextCutter(spec), 0, sum(file.size for file in files)
    for file in files:
        report(task, done, total)
        grids = parquet_grids(file, spec) if file.is_parquet else _text_grids(cutter, file, spec)
        for grid, share in grids:
            yield with_folder_cells(grid, file)
            report(task, done + share * file.size, total)
        done += file.size


def _text_grids(cutter: TextCutter, file: PartFile, spec: Spec) -> Iterator[tuple[Grid, float]]:
    return ((data_rows(part.parse(data, spec)), share) for part, data, share in cutter.parts(file))
