"""A model with what it takes to use it: the threshold, and the range of the training rows."""

import os
from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from logit_engine.evaluate.drift import Drift
from logit_engine.evaluate.population import Population
from logit_engine.expressions.tree import Type
from logit_engine.fit.model import Model
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.term_titles import with_terms
from logit_engine.prepare.variables import Category, reads_numbers
from logit_engine.rows.summary import RowSummary
from logit_engine.scoring.derived import Deriver
from logit_engine.scoring.relations import Relations
from logit_engine.scoring.scorecard import NO_SCORES, Scale, Scorecard, causes_of, obstacles_in
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.table.columns import Table, ValueType
from logit_engine.table.read import TableSource
from logit_engine.table.titles import Titles, titles_of

if TYPE_CHECKING:
    import pandas as pd


@record
class Span:
    """Of a variable in the training rows. For a category these are positions among its levels."""

    low: float
    high: float
    typical: float  # the median, or the commonest level


def spans_of(recipe: Recipe, summary: RowSummary) -> dict[str, Span]:
    spans = {}
    summary.expect([n for n, each in recipe.variables.items() if not isinstance(each, Category)])
    for name, variable in recipe.variables.items():
        if isinstance(variable, Category):
            sizes = class_counts(variable, recipe.outcome.category, summary).sum(axis=1)
            spans[name] = Span(0, len(sizes) - 1, int(sizes.argmax()))
        else:
            moments = summary.moments(name)
            spans[name] = Span(moments.low, moments.high, summary.quantiles(name, [0.5])[0])
    return spans


def columns_of(
    recipe: Recipe, relations: Relations, weights: str | None, deriver: Deriver, file: Table
) -> dict[str, ValueType]:
    variables = recipe.variables | relations.left_out
    measured = {name for name, each in variables.items() if reads_numbers(each)}
    measured |= {name for name, known in deriver.sources.items() if known.type is not Type.TEXT}
    outcome, counts = recipe.outcome, [weights] if weights else []
    counts += [outcome.name, outcome.trials.name] if outcome.trials else []
    measured |= {*counts, *(set(recipe.columns) - set(recipe.variables))}
    return {
        name: file.columns[name].number_type if name in measured else ValueType.CATEGORY
        for name in deriver.needs([*recipe.columns, outcome.name, *counts, *relations.left_out])
    }


@record
class Predictor:
    model: Model
    spec: Spec
    method: str
    threshold: float | None
    spans: dict[str, Span]
    columns: dict[str, ValueType]  # those of a file that lead to its variables, outcome and weights
    # The files behind it, as `table.outputs.input_paths` gives them. They are not saved.
    inputs: tuple[str, ...] = field(default=(), compare=False)
    deriver: Deriver = field(default_factory=Deriver)
    population: Population | None = None  # of the training rows; older formats have none
    scorecard: Scorecard | None = None  # with one, rows also get a score and its reasons
    relations: Relations = field(default_factory=Relations)

    @property
    def needs(self) -> tuple[str, ...]:
        """The columns without which no row can be scored."""
        return self.deriver.needs(self.model.recipe.columns)

    @property
    def dates(self) -> set[str]:
        """The columns, derived or not, whose numbers count days from 1970."""
        found = {name: known.is_date for name, known in self.columns.items()}
        found |= {own.name: own.known.type is Type.DATE for own in self.deriver.shaping.derivations}
        return {name for name, is_date in found.items() if is_date}

    @cached_property
    def titles(self) -> Titles:
        """What people call the variables, levels and terms."""
        recipe, spans = self.model.recipe, self.spans
        names = {*self.columns, *(step.name for step in self.deriver.shaping.derivations)}
        return with_terms(
            titles_of(self.spec.title, names),
            recipe,
            lambda name: (spans[name].low, spans[name].high) == (0, 1),
        )

    @cached_property
    def reasons(self) -> list[str]:
        """Each of the scorecard's bins in words."""
        variables = self.model.recipe.variables
        return [
            self.titles.setting(name, variable.levels[at])
            for name, at in (self.scorecard.bins if self.scorecard else ())
            if isinstance(variable := variables[name], Category)
        ]

    @property
    def rows_held(self) -> int:
        """How many of the user's rows a saved copy would contain."""
        extraction = self.model.recipe.extraction
        return len(extraction.landmarks.rows) if extraction and extraction.landmarks else 0

    def with_points(self, points: str | Sequence[float]) -> "Predictor":
        """The same model as a scorecard, on a scale such as `600:50:20`."""
        spec = self.spec.but(points=points)
        if self.model.is_conditional:
            raise Refusal(NO_SCORES)
        if found := obstacles_in(self.model):
            raise Refusal(f"{causes_of(found)} Fit it again with --show scorecard.")
        card = Scorecard.of(self.model, Scale(*spec.points or ()))
        return replace(self, spec=spec, scorecard=card)

    def save(self, path: "str | os.PathLike[str]") -> None:
        from logit_engine.scoring.saved.storage import save_model

        save_model(self, path)

    def export(self, path: "str | os.PathLike[str]") -> None:
        """As one SELECT in a `.sql` file, or as a `.py` module that needs no package."""
        from logit_engine.scoring.code.export import write_code

        write_code(self, path)

    def predict(
        self, source: TableSource, *, table: str | None = None, query: str | None = None
    ) -> "pd.DataFrame":
        """The probabilities, prediction and note of each row of a file, a database or a frame."""
        from logit_engine.scoring.new_rows import score_frame

        return score_frame(self, source, Spec(table=table, query=query))

    def drift(
        self, source: TableSource, *, table: str | None = None, query: str | None = None
    ) -> Drift:
        """How far these rows are from the training rows. They need no outcome."""
        from logit_engine.scoring.new_rows import score_file

        return score_file(self, source, Spec(table=table, query=query)).drift
