"""Names what separates the classes. The Newton loop finds out whether anything does."""

from collections.abc import Iterator, Sequence

import numpy as np

from logit_engine.design.aliasing import Aliasing
from logit_engine.fit.exact import maximise
from logit_engine.fit.likelihood import Likelihood
from logit_engine.fit.penalties import penalty_scales
from logit_engine.prepare.levels import class_counts
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.variables import Category
from logit_engine.rows.summary import RowSummary
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.progress import step
from logit_engine.support.records import record

_MOST_CAUSES = 4
_MOST_PRUNED = 16


@record
class PureLevels:
    """A category with levels that lack a class. That alone proves separation."""

    category: Category
    counts: Floats  # (levels, classes)
    at_fault: Mask


@record
class Splitters:
    """Blocks that separate the classes together, and the terms among them that run away."""

    blocks: tuple[Block, ...]
    terms: tuple[str, ...]


def lacks_a_class(counts: Floats, family: str) -> Mask:
    if family == "ordinal":
        return np.asarray(
            (counts[..., 1:].sum(axis=-1) == 0) | (counts[..., :-1].sum(axis=-1) == 0)
        )
    return np.asarray((counts == 0).any(axis=-1))


def pure_levels(recipe: Recipe, blocks: Sequence[Block], summary: RowSummary) -> list[PureLevels]:
    found = []
    for block in () if recipe.extraction else blocks:
        variable = recipe.variables.get(block.parts[0]) if len(block.parts) == 1 else None
        if isinstance(variable, Category) and (not variable.label or len(variable.levels) == 2):
            counts = class_counts(variable, recipe.outcome.category, summary)
            if (at_fault := lacks_a_class(counts, recipe.outcome.family)).any():
                found.append(PureLevels(variable, counts, at_fault))
    return found


def splitters(
    whole: Likelihood, recipe: Recipe, aliasing: Aliasing, blocks: Sequence[Block]
) -> Iterator[Splitters]:
    """Small sets of `blocks` that each separate the classes, until the rest do not."""

    def runaway(subset: Sequence[Block]) -> Floats | None:
        """How fast each of the Recipe's terms runs away, or None if none does."""
        likelihood = whole.only(aliasing.independent(recipe.terms_of(subset)))
        with step("Tracing the separation", 0):
            solution = maximise(likelihood)
        if not solution.diverged:
            return None
        earlier = solution.history[-2][0] if len(solution.history) > 1 else 0
        speeds = np.abs(solution.parameters - earlier) * penalty_scales(likelihood)
        return np.bincount(likelihood.terms, speeds, len(recipe.term_names)).astype(float)

    remaining = list(blocks)
    for _ in range(_MOST_CAUSES):
        if not remaining or (speeds := runaway(remaining)) is None:
            return
        ranked = [remaining[at] for at in np.argsort([-speeds[b.terms].sum() for b in remaining])]
        count = 1
        while count < len(ranked) and (fewer := runaway(ranked[:count])) is None:
            count *= 2
        speeds, guilty = (fewer if count < len(ranked) else speeds), ranked[:count]
        for block in guilty[::-1] if 1 < len(guilty) <= _MOST_PRUNED else ():
            others = [other for other in guilty if other is not block]
            if others and (fewer := runaway(others)) is not None:
                guilty, speeds = others, fewer
        assert speeds is not None
        fast = np.flatnonzero(speeds > 0.01 * speeds.max())
        yield Splitters(tuple(guilty), tuple(recipe.term_names[term] for term in fast))
        if len(guilty) > 3:
            return
        remaining = [b for b in remaining if not any(b is g or b.contains(g) for g in guilty)]
