"""What the command's own process knows of a table whose rows stay on the workers."""

from collections.abc import Sequence

import pyarrow as pa

from logit_engine.distributed.part_reader import FilePart, PartReader
from logit_engine.distributed.shaping import Kept
from logit_engine.expressions.schema import ColumnSchema
from logit_engine.expressions.tree import columns_in
from logit_engine.rows.shaped import Shaped
from logit_engine.rows.shaping import Shaping
from logit_engine.spec.options import Spec
from logit_engine.support.records import record
from logit_engine.table.columns import Kind, Table
from logit_engine.table.parts.column_types import ColumnType, CountedType, MeasuredType
from logit_engine.table.parts.settling import Outline
from logit_engine.table.reading import Reading


@record(kw_only=True)
class PartsSchema(Table):
    """With what it takes to read its rows."""

    reading: Spec
    outline: Outline
    parts: list[FilePart]


@record(kw_only=True)
class TestParts(Table):
    """That of its first part. Each part is typed by itself, and then read as the training rows."""

    reading: Spec
    parts: list[FilePart]


@record(kw_only=True)
class ShapedParts(Shaped):
    before: PartsSchema
    test: TestParts | None
    kept: Kept
    settled: dict[str, CountedType]  # the columns that were counted anew

    def type_of(self, name: str) -> ColumnType:
        if name not in self.kept.seen:
            return self.before.outline.type_of(name)
        return self.settled.get(name) or MeasuredType(name, Kind.NUMBER, pa.float64(), Reading())


def all_parts(schema: PartsSchema, test: TestParts | None) -> list[FilePart]:
    return schema.parts + (test.parts if test else [])


def reader_of(
    schema: PartsSchema, test: TestParts | None, shaping: Shaping, names: Sequence[str]
) -> PartReader:
    """For these columns of the shaped table."""
    outline, own, read = schema.outline, shaping.leading_to(names), shaping.reads(names)
    types = ColumnSchema(outline.table.columns, outline.is_counted)
    named = read if test else columns_in(*own.tests, *(each.expression for each in own.derivations))
    return PartReader(
        schema.reading,
        {name: outline.type_of(name) for name in read or list(schema.columns)[:1]},
        own,
        {name: types[name] for name in named if name in read},
        (test or schema).reading,
        {name: outline.table.columns[name].number_type for name in read if test},
    )


def changed_columns(schema: PartsSchema, shaping: Shaping, has_test_file: bool) -> list[str]:
    """Those whose levels are no longer known, but for varied dates and identifiers."""
    names = [*dict(shaping.markers), *(step.name for step in shaping.derivations)]
    names += columns_in(*shaping.tests)
    if shaping.filters or has_test_file:
        own = schema.columns.items()
        names += (n for n, c in own if c.kind is Kind.NUMBER or schema.outline.is_counted(n))
    return list(dict.fromkeys(names or list(schema.columns)[: len(shaping.tests) + has_test_file]))
