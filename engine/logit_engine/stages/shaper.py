"""The stages from a file to the table that is modelled."""

from copy import copy
from typing import Any

import numpy as np

from logit_engine.expressions.schema import Schema
from logit_engine.expressions.tree import columns_in
from logit_engine.rows import shaped_checks
from logit_engine.rows.distinct import repeated_rows
from logit_engine.rows.exact_names import exact_names
from logit_engine.rows.kept import file_rows
from logit_engine.rows.shaped import Shaped, with_markers
from logit_engine.rows.shaping import (
    Derivation,
    Shaping,
    condition_of,
    derivations_of,
    with_derived,
)
from logit_engine.rows.source import InMemory, RowsNeeded, Source
from logit_engine.rows.titled import table_titles
from logit_engine.spec.conflicts.checks import check_test_rows
from logit_engine.spec.options import Spec
from logit_engine.stages.staged import Staged, large_stage, stage
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.notices import Fix
from logit_engine.support.urls import without_password
from logit_engine.table.columns import Table
from logit_engine.table.names import find
from logit_engine.table.read import TableSource
from logit_engine.table.titles import Titles


class Shaper(Staged):
    def __init__(self, source: "Source | TableSource | Table", spec: Spec) -> None:
        super().__init__(spec)
        self.source = source if isinstance(source, Source) else InMemory(without_password(source))

    @large_stage
    def file(self) -> Table:
        """As it was read."""
        return self.source.schema(self.spec)

    @large_stage
    def test_file(self) -> Table | None:
        return self.source.test_schema(self.spec) if self.spec.test else None

    @stage
    def _markers(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        markers: dict[str, tuple[str, ...]] = {}
        for typed, values in self.spec.na_in:
            name = find(typed, self.file.columns)
            markers[name] = (*markers.get(name, ()), *values)
        return tuple(markers.items())

    @stage
    def _marked(self) -> Table:
        return with_markers(self.source.joined(self.file, self.test_file), self._markers)

    @stage
    def file_types(self) -> Schema:
        """What an expression can know of the file's own columns."""
        return self.source.types(self._marked)

    @stage
    def _formula_edit(self) -> dict[str, Any]:
        if self.spec.formula is None:
            return {}
        from logit_engine.rows.formula_options import options_of_formula

        return options_of_formula(self.spec, self._marked, self.file_types)

    @property
    def spelled_out(self) -> Spec:
        """The Spec, with the options that its formula stands for in place of the formula."""
        edit = self._formula_edit
        return self.spec.mended({**edit, "formula": None}) if edit else self.spec

    @stage
    def _derivations(self) -> tuple[Derivation, ...]:
        derive = (*self.spec.derive, *self._formula_edit.get("derive", ()))
        return derivations_of(derive, self.file_types)

    @property
    def types(self) -> Schema:
        """What an expression can know of all columns, the derived ones too."""
        return with_derived(self.file_types, self._derivations)

    @stage
    def shaping(self) -> Shaping:
        spec, types = self.spec, self.types
        filters = tuple(dict.fromkeys(condition_of("where", text, types) for text in spec.where))
        test = condition_of("test_where", spec.test_where, types) if spec.test_where else None
        return Shaping(self._markers, self._derivations, filters, test)

    @stage
    @RowsNeeded(
        lambda spec: spec.distinct,
        "--distinct",
        "It compares all rows with each other. Leave it out.",
        Fix.without("distinct"),
    )
    def _repeated(self) -> Mask:
        """Within each file."""
        self.source.check(Spec(distinct=True))
        return np.concatenate([repeated_rows(each) for each in (self.file, self.test_file) if each])

    @stage
    def shaped(self) -> Shaped:
        check_test_rows(self.spec)
        shaping, second = self.shaping, self.test_file
        shaped_checks.check_test_file(self.file, second, shaping, columns_in(*shaping.tests))
        repeated = self._repeated if self.spec.distinct else None
        shaped = self.source.shaped(self._marked, shaping, second, repeated)
        shaped_checks.check_rows_left(shaped, second)
        return shaped

    @property
    def schema(self) -> Table:
        """The columns' names, types and levels. For their rows, ask for `table`."""
        return self.shaped.table

    @property
    def table(self) -> Table:
        self.source.require_rows("Work on single rows")
        return self.schema

    @stage
    def column_titles(self) -> Titles:
        """Of columns and levels, for work that needs no model."""
        return table_titles(self.spec.title, self.file, self.shaped, self.source.has_all_rows)

    def row_names(self, rows: Ints) -> list[str]:
        """What people call these rows of `table`: their numbers in the file that they are from."""
        edge = self.file.row_count
        numbers = (file_rows(self.table, rows) + 1).tolist()
        return [f"{n:,}" if n <= edge else f"test {n - edge:,}" for n in numbers]

    @stage
    def _exact_names(self) -> dict[str, Any]:
        spec = self.spelled_out
        spelled = {"formula": None, "derive": spec.derive, "na_in": self._markers}
        return exact_names(spec, self.schema) | spelled

    @property
    def choices(self) -> Spec:
        """The Spec, spelled out, and with the columns under their own names."""
        exact = copy(self.spec)
        vars(exact).update(self._exact_names)
        return exact
