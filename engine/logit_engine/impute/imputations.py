"""Several completed copies of the training rows, of which only the filled-in cells are kept."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from threading import Event
from typing import TypeVar

import numpy as np

from logit_engine.design.attended import attended_if_large
from logit_engine.expressions.computed import ComputedNumbers, LevelColumn, occurring
from logit_engine.impute.subjects import Subjects, have_gaps, subjects_of
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Inputs, Variable
from logit_engine.rows.subset import Rows
from logit_engine.support.arrays import Ints
from logit_engine.support.compiled import note_analysis
from logit_engine.support.progress import Cancelled, Progress, report, step, waiting_for, watching
from logit_engine.support.records import record
from logit_engine.support.threads import CORES, in_parallel, one_blas_thread
from logit_engine.table.columns import Column, Levels

Result = TypeVar("Result")

_STREAM = 1  # apart from all else that the seed starts
_FEWEST_FOR_THREADS, _MOST_AT_ONCE = 4000, 6_000_000  # rows
_WORTH_COMPILING = 3_000_000  # rows in all imputations


@record
class Imputations:
    subjects: Subjects
    variables: dict[str, Variable]
    gaps: dict[str, Ints]  # of each variable that is filled in, in the rows' table
    draws: list[Inputs]  # for each imputation, the values in those gaps

    def __len__(self) -> int:
        return len(self.draws)

    @property
    def rows(self) -> Rows:
        """With their gaps."""
        return self.subjects.rows

    def completed(self, number: int) -> Rows:
        table = self.rows.table
        filled = {name: self._column(name, number) for name in self.gaps}
        return replace(self.rows, table=replace(table, columns=table.columns | filled))

    def _column(self, name: str, number: int) -> Column:
        variable = self.variables[name]
        values = variable.read(self.rows.table.columns[name]).copy()
        values[self.gaps[name]] = self.draws[number][name]
        if isinstance(variable, Category):
            return LevelColumn(name, occurring(Levels(values, variable.spellings)))
        return ComputedNumbers(name, values)


def impute(
    rows: Rows, recipe: Recipe, count: int, seed: int, are_sampled: bool = False
) -> Imputations | None:
    """None if there is nothing to fill in.

    Each imputation has a random stream of its own, whatever the count and the number of cores.
    """
    work = partial(_imputed, rows, recipe, count, seed, are_sampled)
    return attended_if_large("Imputing", len(recipe.variables) ** 2, work)


def _imputed(
    rows: Rows, recipe: Recipe, count: int, seed: int, are_sampled: bool
) -> Imputations | None:
    from logit_engine.impute.chain import Chain
    from logit_engine.impute.equations import Equations

    if not have_gaps(rows, recipe).any():
        return None
    with one_blas_thread():
        equations = Equations(subjects_of(rows, recipe, are_sampled), recipe)
        filled = {n: q for n, q in equations.quantities.of_model.items() if q in equations.chain}

        if not filled:
            return None

        if count * len(rows) > _WORTH_COMPILING:
            for _ in range(count):
                note_analysis()  # each imputation is one

        def drawn(number: int) -> Inputs:
            inputs = Chain(equations, np.random.default_rng([seed, _STREAM, number])).run()
            return {name: inputs[q.variable.name][q.gaps] for name, q in filled.items()}

        draws = each_number("Imputing", drawn, range(count), len(rows))
    gaps = {name: quantity.gaps for name, quantity in filled.items()}
    return Imputations(equations.subjects, recipe.variables, gaps, draws)


def each_number(
    task: str, work: Callable[[int], Result], numbers: range, rows: int
) -> list[Result]:
    """A result for each of these imputations, in order."""
    # Threads pay once the arrays are long, and until their copies take too much memory.
    threads = min(CORES, len(numbers))
    is_shared = threads > 1 and _FEWEST_FOR_THREADS < rows < _MOST_AT_ONCE / threads
    is_over = Event()

    def heed(_: Progress) -> None:
        if is_over.is_set():
            raise Cancelled

    def heedfully(number: int) -> Result:
        with watching(heed):
            report(task)
            return work(number)

    def gathered() -> list[Result]:
        results = in_parallel(heedfully, numbers) if is_shared else map(work, numbers)
        found = []
        for number in numbers:
            with step(task, number, numbers.stop):
                found.append(next(results))
        return found

    try:
        return waiting_for(task, gathered) if is_shared else gathered()
    finally:
        is_over.set()
