"""Remarks on rows whose values training saw, but never together."""

from collections.abc import Iterator

import numpy as np

from logit_engine.prepare.variables import Category, Inputs, Values, Variable
from logit_engine.scoring.predictor import Predictor
from logit_engine.scoring.remarks import Reason, Remark, Remarked, in_rows, quoted
from logit_engine.support.arrays import Mask
from logit_engine.support.wording import listed
from logit_engine.table.columns import MISSING, Column


def remarks_on_combinations(
    predictor: Predictor, inputs: Inputs, columns: dict[str, Column], usable: Mask
) -> Iterator[Remarked]:
    """A variable that the model left out as aliased is judged too, if it is among `columns`."""
    recipe, relations = predictor.model.recipe, predictor.relations
    spare = {n: own.read(columns[n]) for n, own in relations.left_out.items() if n in columns}
    for relation, rows in relations.broken(recipe, inputs | spare, np.flatnonzero(usable)):
        names = relation.variables
        if gone := [name for name in names if name in spare]:
            others = listed(name for name in names if name not in gone)
            yield in_rows(Remark(Reason.DISAGREEING, listed(gone), others), rows)
            continue
        categories = [v for n in names if isinstance(v := recipe.variables[n], Category)]
        which = np.zeros(len(rows), np.intp)
        for own in categories:
            cells = which * len(own.levels) + own.codes(inputs[own.name], rows)
            which = np.unique(cells, return_inverse=True)[1]
        gaps = {name: _is_filled(recipe.variables[name], inputs[name]) for name in names}
        for is_gap in gaps.values():
            which = np.unique(2 * which + is_gap[rows], return_inverse=True)[1]
        firsts = rows[np.unique(which, return_index=True)[1]]
        codes = [(own, own.codes(inputs[own.name], firsts)) for own in categories]
        levels = ({v.name: quoted(v.levels[c[at]]) for v, c in codes} for at in range(len(firsts)))
        reason = Reason.COMBINATION if relation.stops else Reason.COMBINATION_SCORED
        filled = ([name for name in names if gaps[name][row]] for row in firsts)
        remarks = [Remark(reason, listed(names), w) for w in map(relation.words, levels, filled)]
        yield Remarked(remarks, rows, which)


def _is_filled(variable: Variable, values: Values) -> Mask:
    """Where a median or the commonest level stands in for a gap."""
    if isinstance(variable, Category):
        return np.asarray((values == MISSING) & (variable.blank_level < 0))
    return np.asarray(np.isnan(values))
