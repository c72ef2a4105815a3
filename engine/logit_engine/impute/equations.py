"""The terms from which gaps are predicted, and each incomplete column's choice among them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from logit_engine.impute.donors import Pool, donor_counts, leaders_of, pools_of
from logit_engine.impute.gaps import Quantities, Quantity
from logit_engine.impute.matrix import Matrix
from logit_engine.impute.subjects import Subjects
from logit_engine.prepare.recipe import Block, Recipe
from logit_engine.prepare.variables import Category, Inputs, Number, Variable
from logit_engine.spec.fixes import FILL_ONCE
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.notices import Fix
from logit_engine.support.progress import report
from logit_engine.support.records import record
from logit_engine.support.threads import CORES
from logit_engine.table.limits import check_room

_OUTCOME = "outcome"
_MOST_TERMS = 200
_DONORS_PER_TERM = 3


@record
class Equation:
    """How one column's gaps are predicted. Terms are columns of `Equations.matrix`."""

    quantity: Quantity
    known: Mask
    response: Floats  # for a number: the matrix times this
    terms: Ints  # the intercept first
    blocks: tuple[Block, ...]  # that change with the column
    changed: Ints  # their terms
    pools: tuple[Pool, ...]
    followers: tuple[Quantity, ...]  # that are derived from it
    leaders: Ints | None

    def among(self, used: Ints) -> "Equation":
        """For a matrix of these terms alone."""
        places = np.empty(len(self.response), np.intp)
        places[used] = np.arange(len(used))
        terms, changed = places[self.terms], places[self.changed]
        return replace(self, response=self.response[used], terms=terms, changed=changed)


class Equations:
    def __init__(self, subjects: Subjects, model: Recipe) -> None:
        self.subjects, self.quantities = subjects, Quantities(subjects, model)
        self.inputs: Inputs = dict(self.quantities.inputs)
        self._variables: dict[str, Variable] = {
            _OUTCOME: Category.plain(_OUTCOME, tuple(map(str, range(subjects.classes.max() + 1)))),
            **{each.variable.name: each.variable for each in self.quantities.all},
        }
        self.inputs[_OUTCOME] = subjects.classes
        self._context = [self._added(values) for values in subjects.context]
        incomplete = self.quantities.incomplete
        self._leaders = {
            each: leaders_of(subjects, self._known(each), self._values(each)) for each in incomplete
        }
        self._peers = {each: self._peers_of(each) for each in incomplete}
        self.recipe = Recipe(model.outcome, self._variables, self._interactions(model))
        self._check_memory()
        terms = self._standardised()
        chain = [self._equation(terms, each, incomplete) for each in incomplete]
        # Of very many terms, the equations may need only a few.
        drawn = np.unique(np.concatenate([np.arange(0), *(each.changed for each in chain)]))
        whole = np.setdiff1d(np.concatenate([[0], *(each.terms for each in chain)]), drawn)
        self.matrix = Matrix(*(np.ascontiguousarray(terms[own].T) for own in (whole, drawn)))
        self.chain = {each.quantity: each.among(np.append(whole, drawn)) for each in chain}

    def encoded(self, blocks: tuple[Block, ...], inputs: Inputs, rows: Ints) -> Floats:
        """(the blocks' terms, rows), scaled as in `matrix`."""
        out, start = np.empty((sum(len(block.names) for block in blocks), len(rows))), 0
        for block in blocks:
            own = out[start : (start := start + len(block.names))]
            self.recipe.write(block, inputs, rows, own)
            own -= self._centres[block.terms, None]
            own /= self._spreads[block.terms, None]
        return out

    def _added(self, values: Floats) -> str:
        name = f"context {len(self.inputs)}"
        self._variables[name], self.inputs[name] = Number(name=name), values
        return name

    def _interactions(self, model: Recipe) -> tuple[tuple[str, ...], ...]:
        """The model's own, and the outcome's with all that may modify the effect of a gap.

        If z modifies the effect of x, the outcome says more of x at some z than at others. Draws
        that ignored this would wash the interaction out.
        """
        own = [[self.quantities.of_model[name] for name in each] for each in model.interactions]
        derived = [[*q.formula.sources.values()] for q in self.quantities.all if q.formula]
        partners = [[q for q in each if q is not g] for each in own for g in each if len(g.gaps)]
        partners += [[q] for each in derived for q in each if len(each) > 1]
        outcomes = [_OUTCOME] if self.subjects.classes.any() else self._context[:1]
        found = [tuple(q.variable.name for q in each) for each in own]
        found += [(y, *(q.variable.name for q in each)) for each in partners for y in outcomes]
        return tuple(dict.fromkeys(found))

    def _known(self, quantity: Quantity) -> Mask:
        known = np.ones(len(self.subjects.classes), bool)
        known[quantity.gaps] = False
        return known

    def _values(self, quantity: Quantity) -> Floats | Ints:
        variable = quantity.variable
        values = self.inputs[variable.name]
        return variable.lookup[values] if isinstance(variable, Category) else values

    def _peers_of(self, quantity: Quantity) -> list[str]:
        """What the rest of its group holds in the column."""
        if self.subjects.groups is None or self._leaders[quantity] is not None:
            return []
        known, responses = self._known(quantity), _as_numbers(self._values(quantity))
        return [self._added(self.subjects.among_peers(each, known)) for each in responses]

    def _check_memory(self) -> None:
        """Each chain at work has its own copy of the matrix, and of the rows that it fits."""
        needed = 8 * len(self.subjects.classes) * len(self.recipe.term_names) * (1 + 2 * CORES)
        remedy = "Leave out columns or interactions, or use --missing impute."
        fixes = Fix.choose("drop", "leave columns out"), FILL_ONCE
        check_room("Multiple imputation", needed, remedy, *fixes)

    def _standardised(self) -> Floats:
        """(terms, rows). Dummies keep their scale, so that the prior holds rare ones firmly."""
        count = len(self.subjects.classes)
        terms = np.ones((len(self.recipe.term_names), count))
        self.recipe.write_all(self.recipe.blocks, self.inputs, np.arange(count), terms[1:])
        self._centres = np.append(0, terms[1:].mean(axis=1))
        terms -= self._centres[:, None]
        squares = np.vecdot(terms, terms)
        self._spreads = np.where(squares > 0, np.sqrt(squares / count), 1)
        for block in filter(self.recipe.is_dummies, self.recipe.blocks):
            self._spreads[block.terms] = 1
        terms /= self._spreads[:, None]
        self._squares = squares / self._spreads**2
        return terms

    def _equation(self, every: Floats, quantity: Quantity, incomplete: list[Quantity]) -> Equation:
        report("Imputing")
        known, blocks = self._known(quantity), self._blocks_with([quantity.variable.name])
        followers = tuple(q for q in incomplete if q is not quantity and q.needs(quantity))
        barred = [each.variable.name for each in (quantity, *followers)]
        barred += [name for q, peers in self._peers.items() if q is not quantity for name in peers]
        allowed = np.ones(len(self._centres), bool)
        allowed[self.recipe.terms_of(self._blocks_with(barred))[1:]] = False
        response = np.zeros(len(allowed))
        if isinstance(quantity.variable, Number):
            # A spline's terms add up to the number itself.
            own, values = blocks[0].terms, self._values(quantity)[known]
            terms = every[own].T[known]
            centred = terms - terms.mean(axis=0), (values - values.mean()) / (values.std() or 1)
            response[own] = np.linalg.lstsq(*centred)[0]
        return Equation(
            quantity,
            known,
            response,
            self._strongest(every, np.flatnonzero(allowed), quantity, known),
            blocks,
            self.recipe.terms_of(blocks)[1:],
            pools_of(self.subjects, quantity.variable, known, bool(followers)),
            followers,
            self._leaders[quantity],
        )

    @cached_property
    def _blocks_by_part(self) -> dict[str, list[Block]]:
        found: dict[str, list[Block]] = {name: [] for name in self._variables}
        for block in self.recipe.blocks:
            for part in block.parts if block.names else ():
                found[part].append(block)
        return found

    def _blocks_with(self, names: list[str]) -> tuple[Block, ...]:
        blocks = {block for name in names for block in self._blocks_by_part[name]}
        return tuple(sorted(blocks, key=lambda block: block.start))

    def _strongest(self, every: Floats, terms: Ints, quantity: Quantity, known: Mask) -> Ints:
        """Where the donors are too few for all terms: the outcome, and the closest others."""
        first = self.recipe.terms_of(self._blocks_with(self._context) + self.recipe.blocks[:1])
        most = min(int(donor_counts(self.subjects, known).sum()) // _DONORS_PER_TERM, _MOST_TERMS)
        if len(terms) <= max(most, len(first)):
            return terms
        responses = np.array(_as_numbers(self._values(quantity)[known]))
        mixes = np.zeros((len(responses), len(known)))
        mixes[:, known] = (responses - responses.mean(axis=1, keepdims=True)) / [
            [each.std() or 1] for each in responses
        ]
        # The terms are centred, so the donors' sums follow from the gaps', and need no copy.
        absent = every[:, quantity.gaps]
        squares = self._squares - np.vecdot(absent, absent) - absent.sum(axis=1) ** 2 / known.sum()
        strengths = np.square(every @ mixes.T).sum(axis=1) / np.maximum(squares, 1e-9)
        strengths[first] = np.inf
        return np.sort(terms[np.argsort(-strengths[terms], kind="stable")[: max(most, len(first))]])


def _as_numbers(values: Floats | Ints) -> list[Floats]:
    """Levels become dummies."""
    if values.dtype.kind == "f":
        return [np.asarray(values, float)]
    return [(values == level).astype(float) for level in range(1, max(values.max(), 1) + 1)]
