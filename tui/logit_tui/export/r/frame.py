"""The prepared rows as R's data frame, and the terms of the formula over it."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pyarrow as pa

from logit_engine.analysis import Analysis
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.variables import Category, Number, Spline, Variable
from logit_engine.scoring.csv_text import for_spreadsheets, header_line, row_lines
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.table.buffers import strings, to_arrow
from logit_tui.drawing.text import printable
from logit_tui.export.r.layout import PARTS, Layout
from logit_tui.export.r.syntax import new_name, vector


@record
class Field:
    header: str  # in the CSV
    name: str  # in R
    cells: pa.Array
    levels: Sequence[str] = ()  # of a factor
    spellings: Sequence[str] = ()  # of its levels, in the CSV


class Frame:
    def __init__(self, analysis: Analysis, model: "Frame | None" = None) -> None:
        """A twin's frame adds to its `model`'s only the columns that it prepares otherwise."""
        self._analysis, self._recipe = analysis, analysis.fitted.recipe
        self._layout: Layout = model._layout if model else Layout(analysis)
        self.fields: list[Field] = model.fields if model else []
        self._names: set[str] = model._names if model else set()
        self._shared, layout = defaultdict[str, list[Field]](list), self._layout
        for field in self.fields:
            self._shared[field.header].append(field)
        self._inputs = {name: layout.read(own) for name, own in self._recipe.variables.items()}
        self._rows = np.arange(layout.row_count)
        target, weights = analysis.outcome.category, analysis.plan.weights
        classes = layout.each(analysis.outcome.classes_of).astype(np.intp)
        self.outcome = self._add_factor(target.name, target.levels, classes)
        self._whole: dict[str, str] = {}  # a variable's place in the formula
        self.written_out = False
        self.terms = self._components() if self._recipe.extraction else self._variables()
        study, weights = analysis.plan.study, weights or (analysis.plan.study.trials and "trials")
        self.weights = self._add_numbers(weights, layout.counts) if weights else None
        self.offset = study.offset and self._add_role(study.offset, layout.numbers("offsets"))
        self.terms += [f"offset({self.offset})"] if self.offset else []
        self.group = study.group and self._add_role(study.group, layout.numbers("groups") + 1)
        self.row = study.trials and self._add_role("row", layout.numbers("positions") + 1)
        self.strata = self.drawn = None
        if analysis.sampling and (drawn := analysis.sampling.drawn) is not None:
            strata = layout.numbers("strata")
            self.strata = self._add_role(study.strata or "stratum", strata + 1)
            self.drawn = self._add_role("units_drawn", drawn[strata.astype(int)].astype(float))
        self.has_test_rows = bool(model or len(analysis.test_rows))
        self.part = self.imputation = ""
        if self.has_test_rows or layout.has_other_rows:
            self.part = self._add_factor(
                "part" if model else self._own("part"), PARTS, layout.parts(analysis)
            )
        if model:
            self.imputation = model.imputation
        elif layout.has_draws:
            self.imputation = self._add_numbers(self._own("imputation"), layout.imputations)

    def _add_role(self, header: str, numbers: Floats) -> str:
        """Its column may be a variable too."""
        return self._add_numbers(header if self._shared else self._own(header), numbers)

    def _own(self, header: str) -> str:
        return new_name(header, {field.header for field in self.fields})

    def csv(self) -> bytes:
        header = header_line([printable(field.header) for field in self.fields])
        lines = row_lines([field.cells for field in self.fields])
        return b"".join(for_spreadsheets([header, *lines]))

    def _components(self) -> list[str]:
        places = self._recipe.matrix(self._inputs, self._rows)
        blocks = self._analysis.fitted.blocks
        return [self._add_numbers(block.name, places[block.start - 1]) for block in blocks]

    def _variables(self) -> list[str]:
        model, terms = self._analysis.fitted, list[str]()
        named, is_fitted = {frozenset[str]()}, np.zeros(len(model.recipe.term_names), bool)
        is_fitted[model.terms] = True
        for block in model.blocks:
            kept = is_fitted[block.terms]
            if kept.all() and len(block.parts) == 1:
                self._whole[block.name] = self._add_variable(self._recipe.variables[block.name])
            # R codes an interaction as we do only if all of its lower terms are there.
            lower = combinations(block.parts, len(block.parts) - 1)
            if kept.all() and all(frozenset(parts) in named for parts in lower):
                named.add(frozenset(block.parts))
                terms.append(":".join(self._whole[part] for part in block.parts))
            else:
                terms += self._add_terms(block, np.flatnonzero(kept))
        return terms

    def _add_terms(self, block: Block, kept: Ints) -> list[str]:
        """A formula cannot name part of a factor, nor code an interaction alone as we do."""
        self.written_out = True
        values = np.empty((len(block.names), len(self._rows)))
        self._recipe.write(block, self._inputs, self._rows, values)
        return [self._add_numbers(block.names[at], values[at]) for at in kept]

    def _add_variable(self, variable: Variable) -> str:
        values = self._inputs[variable.name]
        if isinstance(variable, Category) and not variable.label:
            codes = variable.codes(values, self._rows)
            return self._add_factor(variable.name, variable.levels, codes)
        numbers = np.empty((1, len(self._rows)))
        if not isinstance(variable, Spline):
            variable.write(values, self._rows, numbers)
            return self._add_numbers(variable.name, numbers[0])
        Number.write(variable, values, self._rows, numbers)
        return self._spline(self._add_numbers(variable.name, numbers[0]), variable.knots)

    def _spline(self, name: str, knots: Sequence[float]) -> str:
        # R's own knots would ignore the weights, differ by imputation, and
        # for glmnet would learn from the test rows.
        analysis = self._analysis
        is_weighted = analysis.plan.weights or analysis.outcome.trials
        if not (is_weighted or analysis.fit.strength or analysis.spec.missing == "multiple"):
            return f"ns({name}, {len(knots) - 1})"
        low, *inner, high = knots
        return f"ns({name}, knots = {vector(inner)}, Boundary.knots = {vector([low, high])})"

    def _add_numbers(self, header: str, numbers: Floats) -> str:
        return self._add(Field(header, "", to_arrow(np.ascontiguousarray(numbers))))

    def _add_factor(self, header: str, levels: Sequence[str], codes: Ints) -> str:
        spellings = _spellings(levels)
        cells = strings(spellings).take(to_arrow(codes.clip(min=0)))  # −1 is in no fit
        return self._add(Field(header, "", cells, list(levels), spellings))

    def _add(self, field: Field) -> str:
        for other in self._shared.get(field.header, ()):
            if replace(other, name="") == field:
                return other.name
        if self._shared:
            field = replace(field, header=f"twin {field.header}")
        self._names.add(name := new_name(field.header, self._names))
        self.fields.append(replace(field, name=name))
        return name


def _spellings(levels: Sequence[str]) -> list[str]:
    """As the CSV has them: on one line, no formula, and no two alike."""
    line = header_line([printable(level) for level in levels]).decode()
    spellings = next(csv.reader([line]))
    if len(set(spellings)) == len(levels):
        return spellings
    return [f"{number}: {spelling}" for number, spelling in enumerate(spellings, 1)]
