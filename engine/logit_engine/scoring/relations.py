"""What held in every training row. Of a row that breaks it, the data say nothing.

No row had a = q with b = w, say, or each town lay in one region, or a total was its parts' sum.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field

import numpy as np

from logit_engine.prepare.encoder import Encoder
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Inputs, Variable
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.support.wording import listed


@record
class Relation:
    """A weighted sum of terms, with 1 for the first, that was zero but for its `slack`."""

    variables: tuple[str, ...]
    interactions: tuple[tuple[str, ...], ...]
    weights: Floats
    slack: float
    stops: bool  # whether the probability would depend on which aliased term was left out

    def words(self, levels: Mapping[str, str], filled: Sequence[str] = ()) -> str:
        """For a row with these levels of its categories, and gaps in the variables `filled`."""
        parts = [f"{name} = {level}" for name, level in levels.items() if name not in filled]
        if numbers := [n for n in self.variables if n not in levels and n not in filled]:
            parts.append(f"{'these values' if numbers[1:] else 'this value'} of {listed(numbers)}")
        if filled:
            parts.append(f"what stands in for the missing {listed(filled)}")
        return listed(parts, last="with")


@record
class Relations:
    each: tuple[Relation, ...] = ()  # those that stop a row come first
    left_out: dict[str, Variable] = field(default_factory=dict)  # which no row needs
    are_known: bool = True  # a file of an earlier format may have had more

    @property
    def stopping(self) -> list[Relation]:
        return [relation for relation in self.each if relation.stops]

    def recipe_of(self, relation: Relation, recipe: Recipe) -> Recipe:
        """That of its terms. `recipe` is the model's."""
        own = {n: self.left_out.get(n) or recipe.variables[n] for n in relation.variables}
        return Recipe(recipe.outcome, own, relation.interactions)

    def broken(self, recipe: Recipe, inputs: Inputs, rows: Ints) -> Iterator[tuple[Relation, Ints]]:
        """Each row under the first that it breaks. The model must be able to use these rows."""
        for relation in self.each:
            if not inputs.keys() >= set(relation.variables):
                continue
            own, judged = self.recipe_of(relation, recipe), rows
            if not self.left_out.keys().isdisjoint(own.variables):
                # A value that stands in for a gap is not expected to agree.
                for name, variable in own.variables.items():
                    values = inputs[name][judged]
                    is_category = isinstance(variable, Category)
                    judged = judged[values >= 0 if is_category else np.isfinite(values)]
            found = judged[np.abs(_sums(own, relation.weights, inputs, judged)) > relation.slack]
            if len(found):
                yield relation, found
                rows = np.setdiff1d(rows, found, assume_unique=True)


@np.errstate(over="ignore", invalid="ignore")
def _sums(recipe: Recipe, weights: Floats, inputs: Inputs, rows: Ints) -> Floats:
    encoder = Encoder(recipe, len(rows))
    beta = np.zeros((1, encoder.width))
    beta[0, encoder.slots] = weights
    parts = (encoder.chunk(inputs, rows[part]).times(beta)[0] for part in encoder.slices(len(rows)))
    return np.concatenate([np.empty(0), *parts])
