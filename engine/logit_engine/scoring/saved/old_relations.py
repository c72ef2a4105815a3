"""Before format 4 a model kept no relations, but its covariance gives away its empty cells.

The inverse is XᵀWX, and that holds the table of any two categories, with weights for counts.
"""

from itertools import combinations

import numpy as np

from logit_engine.fit.model import Model
from logit_engine.prepare.recipe import Recipe
from logit_engine.scoring.relations import Relation, Relations
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Floats

_EMPTY = 1e-10  # as a share of all the weight


def recovered(model: Model, spec: Spec) -> Relations:
    """They are known if empty cells account for every term that the model lacks."""
    own = model.recipe
    if own.extraction or spec.is_shrunk:
        return Relations()
    # An interaction that lost all its terms is named in the options alone.
    asked = () if spec.select or spec.adopt is not None else spec.interact
    gone = {
        frozenset(parts): parts
        for names in asked
        for size in range(2, len(names) + 1)
        for parts in combinations(names, size)
        if set(parts) <= own.variables.keys() and set(parts) not in map(set, own.interactions)
    }
    recipe = Recipe(own.outcome, own.variables, (*own.interactions, *gone.values()))
    lacking = np.delete(recipe.block_of, model.terms)
    if not len(lacking):
        return Relations()
    found, gram = [], _gram(model)
    for at in np.unique(lacking):
        block = recipe.blocks[at]
        if gram is None or len(block.parts) != 2 or not recipe.is_dummies(block):
            continue
        left, right = (np.append(0, recipe.blocks[recipe.place_of[n,]].terms) for n in block.parts)
        to_left, to_right = _levels_from_terms(len(left)), _levels_from_terms(len(right))
        is_empty = np.abs(to_left @ gram[np.ix_(left, right)] @ to_right.T) < _EMPTY * gram[0, 0]
        if is_empty.sum() == (lacking == at).sum():
            table = to_left.T @ is_empty @ to_right
            weights = np.concatenate([table[:, 0], table[0, 1:], table[1:, 1:].ravel("F")])
            found.append(Relation(block.parts, (block.parts,), weights, 0.5, stops=True))
    return Relations(tuple(found), are_known=len(found) == len(np.unique(lacking)))


def _gram(model: Model) -> Floats | None:
    """Of the first equation's terms, not centred, with NaN for those that the model lacks."""
    covariance, terms, cuts = model.covariance, model.terms, model.family.cut_count
    if not isinstance(covariance, np.ndarray) or not np.isfinite(covariance).all():
        return None
    if model.is_conditional or not (covariance.diagonal() > 0).all():
        return None
    sizes = np.sqrt(np.outer(*[covariance.diagonal()] * 2))
    information = np.linalg.pinv(covariance / sizes, hermitian=True) / sizes
    mixing = np.eye(len(terms), len(information), max(cuts - 1, 0))
    if cuts:  # lowering them all is raising an intercept
        mixing[0, :cuts] = -1
    mixing[1:] += np.outer(model.recipe.term_centres[terms[1:]], mixing[0])
    gram = np.full((len(model.recipe.term_names),) * 2, np.nan)
    gram[np.ix_(terms, terms)] = mixing @ information @ mixing.T
    return gram


def _levels_from_terms(count: int) -> Floats:
    """Row k weighs the intercept and a category's dummies so that they give 1 at level k alone."""
    matrix = np.eye(count)
    matrix[0, 1:] = -1
    return matrix
