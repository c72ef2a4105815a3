"""The passes that find a study's units in a table's parts."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from logit_engine.distributed.labels import count_labels, labels_of
from logit_engine.distributed.part_reader import FilePart, PartReader
from logit_engine.distributed.schemas import ShapedParts, all_parts, reader_of
from logit_engine.rows.plan import Plan
from logit_engine.rows.signs import Repeats
from logit_engine.rows.source import census_of
from logit_engine.rows.units import UnitCensus, Units
from logit_engine.table.columns import Column
from logit_engine.table.parts.column_types import CountedType

Run = Callable[..., Iterable[Any]]  # a title, work, and the parts to do it on


def repeats_in_parts(run: Run, shaped: ShapedParts, column: Column, surely: bool) -> Repeats:
    """Cells that are too varied to count are judged by how often those of a sample occur."""
    name, schema = column.name, shaped.before
    if name not in schema.columns or isinstance(shaped.type_of(name), CountedType):
        return Repeats.of(column, surely)
    cells = labels_of(schema.outline.cells(name), schema.reading)
    wanted = cells.drop_null().unique().to_pylist()
    work = partial(count_labels, name, wanted, schema.reading)
    counts = sum(run(f"looking for repeats in {name}", work, [own.part for own in schema.parts]))
    filled = 1 - cells.null_count / len(cells)
    return Repeats(len(wanted), filled, filled * float(np.mean(counts > 1)) if wanted else 0)


def units_of_parts(run: Run, shaped: ShapedParts, plan: Plan) -> Units:
    names = [*plan.study.labels, *filter(None, [plan.weights])]
    reader = reader_of(shaped.before, shaped.test, shaped.shaping, names)
    work = partial(_census, replace(reader, labels=plan.study.labels), plan)
    parts = run("numbering units", work, all_parts(shaped.before, shaped.test))
    return Units(plan.study, UnitCensus.joined(filter(None, parts), plan.study))


def _census(reader: PartReader, plan: Plan, own: FilePart) -> UnitCensus | None:
    if own.row_count == 0 or not (table := reader.columns(own)).row_count:
        return None
    return census_of(reader.shaped(own, table), plan)
