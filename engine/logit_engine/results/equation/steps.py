"""From a row's values to its probabilities, as assignments in the notation of --derive."""

import math
from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from logit_engine.expressions.quoting import quoted_name
from logit_engine.expressions.tree import columns_in
from logit_engine.expressions.writing import is_enclosed, written
from logit_engine.fit.model import Model
from logit_engine.prepare.extraction import Extraction
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category, Number, Spline, Variable
from logit_engine.results.equation.curves import powers_of
from logit_engine.results.equation.levels import tests_of
from logit_engine.results.equation.sums import Factor, Step, less, near, number, summed
from logit_engine.rows.shaping import Shaping
from logit_engine.scoring.predictor import Span
from logit_engine.scoring.scorecard import Scorecard
from logit_engine.support.arrays import Floats

ERROR = 1e-4  # in a score, from rounding its weights
_FINER = 1e-6  # for what a score is made of, relative to its size
Terms = list[tuple[float, Factor]]
Basis = tuple[list[Factor], Floats | None]  # with (terms, factors) weights, if they differ


class Equation:
    def __init__(self, model: Model, spans: Mapping[str, Span], shaping: Shaping) -> None:
        self._model, self._recipe, self._spans = model, model.recipe, spans
        derivations, sources = shaping.steps_for(model.recipe.columns)
        self._taken = {*sources, *(step.name for step in derivations)}
        self._bases: dict[str, Basis] = {}  # of the variables that have any weight
        self._prepared: list[Step] = []
        self._sources = set(columns_in(*(step.expression for step in derivations)))
        self._self_named = {
            step.name
            for step in derivations
            if is_enclosed(step.expression) and step.name == written(step.expression)
        }
        self.scores, self.probabilities = list[str](), list[str]()  # the steps' names
        main = [*self._scored()]
        self.columns = [*self._bases, *([o.name] if (o := self._recipe.offset) else [])]
        derived = [
            Step(quoted_name(step.name), [written(step.expression)])
            for step in shaping.steps_for(self.columns)[0]
            if self._symbol(step.name) != written(step.expression)
        ]
        self.steps = [*derived, *self._prepared, *main, *self._chances()]

    def add_points(self, card: Scorecard) -> str:
        """Returns the name of their sum."""
        terms: Terms = [(card.base, Factor(""))]
        for name, points in card.points.items():
            if isinstance(variable := self._recipe.variables[name], Category):
                terms += zip(
                    points, map(Factor, tests_of(variable, self._symbol(name))), strict=True
                )
        self.steps.append(summed(self._fresh("score"), terms, ERROR))
        return self.steps[-1].name

    def _fresh(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return quoted_name(name)

    def _symbol(self, name: str) -> str:
        """A column that is named `log(x)` needs no step of its own."""
        variable = self._recipe.variables.get(name)
        is_filled = isinstance(variable, Number) and variable.fill is not None
        is_plain = name in self._self_named and name not in self._sources and not is_filled
        return name if is_plain else quoted_name(name)

    def _basis(self, variable: Variable) -> Basis:
        name, span = self._symbol(variable.name), self._spans[variable.name]
        ends = [span.low, span.high]
        if isinstance(variable, Category):
            tests = list(map(Factor, tests_of(variable, name)))
            if not variable.label:
                return tests[1:], None
            ends = variable.level_values.tolist()
            name = self._fresh(f"{variable.name}_{'woe' if variable.evidence else 'code'}")
            error = _FINER * max(map(abs, ends))
            self._prepared.append(summed(name, zip(ends, tests, strict=True), error))
        elif variable.fill is not None:
            fill = number(float(f"{variable.fill:.12g}"))
            self._prepared.append(Step(name, [f"ifelse(missing({name}), {fill}, {name})"]))
        shift, spread = (
            near(v, _FINER * variable.spread) for v in (variable.shift, variable.spread)
        )
        text = f"({less(name, shift)})" if shift else name
        text += f" / {number(spread)}" * (spread != 1)
        if isinstance(variable, Spline):
            return powers_of(variable, text)
        return [Factor(text, max(abs(end - shift) for end in ends) / spread)], None

    def _terms(self, recipe: Recipe, weights: Floats) -> Terms:
        """For a weight on each of the Recipe's terms, with the intercept's first."""
        terms = [(float(weights[0]), Factor(""))]
        for block in recipe.blocks:
            if not (own := weights[block.terms]).any():
                continue
            variables = [recipe.variables[name] for name in reversed(block.parts)]
            own = own.reshape([len(variable.terms) for variable in variables])
            for axis, variable in enumerate(variables):
                if variable.name not in self._bases:
                    self._bases[variable.name] = self._basis(variable)
                if (making := self._bases[variable.name][1]) is not None:
                    own = np.moveaxis(np.moveaxis(own, axis, -1) @ making, -1, axis)
            crossed = product(*(self._bases[variable.name][0] for variable in variables))
            for weight, parts in zip(own.ravel().tolist(), crossed, strict=True):
                text = " * ".join(part.text for part in reversed(parts))
                terms.append((weight, Factor(text, math.prod(part.reach for part in parts))))
        return terms

    def _components(self, extraction: Extraction) -> tuple[list[Step], list[Factor]]:
        steps, inputs = list[Step](), list[Factor]()
        names = [self._fresh(name) for name in extraction.names]
        for depth, layer in enumerate(extraction.layers):
            outputs = []
            for at, (weights, bias) in enumerate(zip(layer.weights.T, layer.bias, strict=True)):
                if depth:
                    terms = [(bias, Factor("")), *zip(weights, inputs, strict=True)]
                else:
                    weights = weights / extraction.spreads
                    whole = np.array([bias - weights @ extraction.means, *weights])
                    terms = self._terms(self._recipe.before_extraction, whole)
                is_last = depth == len(extraction.layers) - 1
                name = names[at] if is_last else self._fresh(f"h{at + 1}")
                steps.append(summed(name, terms, _FINER))
                steps += [Step(name, [f"tanh({name})"])] * layer.squashed
                reach = sum(abs(weight) * factor.reach for weight, factor in terms)
                outputs.append(Factor(name, 1 if layer.squashed else reach))
            inputs = outputs
        if marks := extraction.landmarks:
            inputs = list(map(Factor, names, np.abs(marks.places).max(axis=0)))
        return steps, inputs

    def _scored(self) -> Iterator[Step]:
        model, recipe, family = self._model, self._recipe, self._model.family
        steps, components = self._components(recipe.extraction) if recipe.extraction else ([], [])
        yield from steps
        estimates = model.estimates[family.cut_count :].reshape(family.equations, -1)
        for at, own in enumerate(estimates):
            weights = np.zeros(len(recipe.term_names))
            weights[model.parameter_terms[family.cut_count :][: len(own)]] = own
            if recipe.extraction:
                terms = list(zip(weights.tolist(), [Factor(""), *components], strict=True))
            else:
                terms = self._terms(recipe, weights)
            terms += [(1, Factor(self._symbol(o.name))) for o in [recipe.offset] if o]
            self.scores.append(self._fresh(f"z{at + 2}" if family.equations > 1 else "z"))
            yield summed(self.scores[-1], terms, ERROR)

    def _chances(self) -> Iterator[Step]:
        family, (z, *_) = self._model.family, self.scores
        if self._model.is_conditional:
            return
        count, is_logit = family.class_count, family.link.name == "logit"
        names = (
            ["p"] if count == 2 and family.equations == 1 else [f"p{k + 1}" for k in range(count)]
        )
        self.probabilities = names = list(map(self._fresh, names))
        if len(names) == 1:
            yield Step(names[0], [f"1 / (1 + exp(-{z}))" if is_logit else f"pnorm({z})"])
        elif not family.cut_count:
            yield Step(names[0], [f"1 / (1 + {' + '.join(f'exp({z})' for z in self.scores)})"])
            for name, z in zip(names[1:], self.scores, strict=True):
                yield Step(name, [f"{names[0]} * exp({z})"])
        else:
            cuts = [near(cut, ERROR / 10) for cut in self._model.estimates[: family.cut_count]]
            below = [self._fresh(f"c{k + 1}") for k in range(len(cuts))]
            for name, cut in zip(below, cuts, strict=True):
                logistic = f"1 / (1 + exp({less(z, cut)}))"
                yield Step(name, [logistic if is_logit else f"pnorm({number(cut)} - {z})"])
            for name, upper, lower in zip(names, [*below, "1"], ["", *below], strict=True):
                yield Step(name, [f"{upper} - {lower}" if lower else upper])
