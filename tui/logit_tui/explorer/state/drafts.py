"""What a line of the editor would do to the choices."""

import re
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import ClassVar, TypeVar

from logit_engine.analysis import Analysis
from logit_engine.expressions.formula_text import is_named_by_formula, term_name
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.schema import Schema
from logit_engine.expressions.tree import Field, Type, columns_in
from logit_engine.results.parts import Listing
from logit_engine.rows.roles import is_wanted
from logit_engine.rows.shaping import Derivation, derivations_of
from logit_engine.spec import syntax
from logit_engine.spec.options import OPTIONS, Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import counted, listed
from logit_engine.table.names import match
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.renaming import renamed
from logit_tui.views.columns import exact_choices, target_name
from logit_tui.views.shaping import classes_by_side, column_text, kept_text, picture_of, tested_text

Item = TypeVar("Item")
_IN_A_FORMULA = (
    *("target", "trials", "offset", "use", "drop", "adopt", "keep"),
    *("interact", "spline", "categorical", "numeric", "reference"),
)
_OPERATOR = re.compile(r"[(<>!&|*/^+]|\b(and|or|not) ")
QUOTED = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1""")


class Draft(ABC):
    """Each kind is a frozen dataclass, under which its results are kept."""

    option: ClassVar[str]
    needs_model = False  # whether a line that leaves no model is refused

    def types(self, analysis: Analysis) -> Schema:
        """Of the columns that the line may name."""
        return analysis.types

    def is_in_force(self, spec: Spec) -> bool:
        """Whether there is something for an empty line to take out."""
        return bool(getattr(spec, self.option))

    @abstractmethod
    def applied(self, analysis: Analysis, text: str) -> Spec:
        """An empty line takes out what was there."""

    @abstractmethod
    def told(self, trial: Analysis) -> str:
        """What came of it."""

    def picture(self, trial: Analysis, most: int) -> Listing | None:
        """In at most so many rows. By default, the target's classes."""
        return picture_of(trial, name, most) if (name := target_name(trial)) else None


def _put(items: tuple[Item, ...], at: int | None, new: Item | None) -> tuple[Item, ...]:
    at = len(items) if at is None else at
    return (*items[:at], *([new] if new else []), *items[at + 1 :])


@record
class Filter(Draft):
    at: int | None = None  # the one that is being changed
    option = "where"

    def is_in_force(self, spec: Spec) -> bool:
        return self.at is not None

    def applied(self, analysis: Analysis, text: str) -> Spec:
        return analysis.spec.but(where=_put(analysis.spec.where, self.at, text))

    def told(self, trial: Analysis) -> str:
        return kept_text(trial, -1 if self.at is None else self.at)


@record
class TestRows(Draft):
    option = "test_where"

    def applied(self, analysis: Analysis, text: str) -> Spec:
        return edits.with_option(analysis.spec, "test_where", text or None)

    def told(self, trial: Analysis) -> str:
        return tested_text(trial)

    def picture(self, trial: Analysis, most: int) -> Listing | None:
        return classes_by_side(trial, name, most) if (name := target_name(trial)) else None


@record
class Derive(Draft):
    at: int | None = None  # the one that is being changed
    instead_of: str | None = None  # a predictor that makes way for it
    needs_model: bool = False  # since it becomes the target
    option = "derive"

    def is_in_force(self, spec: Spec) -> bool:
        return self.at is not None

    def _before(self, analysis: Analysis) -> Analysis:
        earlier = analysis.spec.derive[: self.at]
        return analysis.apart(derive=earlier, formula=None, where=(), test_where=None)

    def types(self, analysis: Analysis) -> Schema:
        return self._before(analysis).types

    def applied(self, analysis: Analysis, text: str) -> Spec:
        spec, before = exact_choices(analysis), self._before(analysis)
        types = before.types
        if not text:
            return self._replaced(spec, types, None)
        pair, step = _derivation(text, types)
        name, sources = step.name, columns_in(step.expression)
        if self.at is not None and pair == spec.derive[self.at]:
            return spec
        if self.at is None and pair in spec.derive and name not in sources:
            raise Refusal(f"{name} is there already.")
        spec = self._replaced(spec, types, pair)
        spec = edits.with_values_changed(spec, name, step.known.type is Type.TEXT)
        if self.needs_model or name == spec.target:
            return edits.with_target(spec, name, (*sources, *before.shaping.behind(*sources)))
        if self.instead_of and self.instead_of != name:
            spec = edits.with_column_toggled(spec, self.instead_of)
        return edits.with_column_in(spec, name) if self.at is None else spec

    def _replaced(self, spec: Spec, types: Schema, pair: tuple[str, str] | None) -> Spec:
        """The old column's choices follow it to its new name, or go with it."""
        if self.at is not None and (old := spec.derive[self.at][0]) != (new := pair and pair[0]):
            if old in types:
                spec = edits.with_values_changed(spec, old, types[old].type is Type.TEXT)
            elif old == spec.target and not new:
                spec = renamed(edits.with_option(spec, "target", None), old, None)
            else:
                spec = renamed(spec, old, new)
        return spec.but(derive=_put(spec.derive, self.at, pair))

    def _step(self, trial: Analysis) -> Derivation:
        return trial.shaping.derivations[-1 if self.at is None else self.at]

    def picture(self, trial: Analysis, most: int) -> Listing:
        return picture_of(trial, self._step(trial).name, most)

    def told(self, trial: Analysis) -> str:
        name = self._step(trial).name
        replaces = ", in place of the file's" * (name in trial.file.columns)
        is_test = self._step(trial).expression.type is Type.TRUTH
        told = column_text(trial.table.columns[name], is_test)
        return f"{'The target is ' * self.needs_model}{name}{replaces}: {told}."


def split_name(text: str) -> tuple[str | None, str]:
    """Of `name = expression`, or of a bare expression."""
    with suppress(ValueError):
        ((name, _),) = syntax.DERIVATIONS.parse([text + " 0"])
        if not _OPERATOR.search(name) or text.lstrip()[0] in '`"':
            opening = QUOTED.match(text.lstrip())
            return name, text[text.index("=", opening.end() if opening else 0) + 1 :]
    return None, text


def _derivation(text: str, types: Schema) -> tuple[tuple[str, str], Derivation]:
    """Without a name it is called as in a formula. `sex = "F"` is a test, and replaces nothing."""
    name, expression = split_name(text)
    if name and not expression.strip():
        raise Mistake.at(text, len(text), len(text), f"Type what {name} is to be.")
    (step,) = derivations_of([(name or "?", expression.strip())], types)
    if name and match(name, types) and not columns_in(step.expression):
        name, expression = None, text
        (step,) = derivations_of([("?", text)], types)
    if not columns_in(step.expression):
        raise Mistake.at(text, len(text), len(text), "Name a column, or all rows would be alike.")
    if not name and isinstance(step.expression, Field):
        raise Mistake.at(text, len(text), len(text), "That column is there already. Go on from it.")
    step = step if name else step._replace(name=term_name(step.expression))
    return (step.name, expression.strip()), step


@record
class Formula(Draft):
    """It takes the place of the choices that it can express. The others stay where they can."""

    option, needs_model = "formula", True

    def types(self, analysis: Analysis) -> Schema:
        return analysis.apart(formula=None).types

    def applied(self, analysis: Analysis, text: str) -> Spec:
        old = exact_choices(analysis).but(formula=None)
        if not text:
            return old
        said = dict.fromkeys(_IN_A_FORMULA)
        bare = analysis.apart(**vars(old) | said | {"formula": text})
        new, types, target = bare.spelled_out, bare.types, target_name(analysis)
        if new.target != target:
            retargeted = edits.with_option(new.but(target=target), "target", new.target)
            new = retargeted.but(trials=new.trials)
        elif not new.trials and _models_shares(analysis):  # which no formula shows
            new = new.but(trials=old.trials)
        # As a factor in R, a category stays one, also while a smaller model does without it.
        kept = [name for name in old.categorical if name not in (*new.numeric, *new.splines)]
        new = new.but(categorical=tuple(dict.fromkeys((*kept, *new.categorical))))
        categories = {*new.categorical, *dict(new.lump), new.target}
        numeric = [n for n in old.numeric if n not in categories and is_wanted(n, new)]
        references = {
            name: level
            for name, level in old.reference
            if name in categories or (types[name].type is Type.TEXT and name not in numeric)
        }
        new = new.but(
            numeric=(*new.numeric, *numeric),
            reference=references | dict(new.reference),
            derive=(*old.derive, *(pair for pair in new.derive if pair not in old.derive)),
        )
        return _without_idle_terms(analysis, new)

    def told(self, trial: Analysis) -> str:
        plan = trial.plan
        parts = [counted(len(plan.predictors), "predictor")]
        parts += [counted(len(plan.interactions), "interaction")] * bool(plan.interactions)
        return f"A model of {plan.target} with {listed(parts)}."


def _models_shares(analysis: Analysis) -> bool:
    try:
        return analysis.plan.study.are_shares
    except Refusal:
        return False


def _without_idle_terms(analysis: Analysis, spec: Spec) -> Spec:
    """Columns that an earlier formula made, and this one does not use."""
    shaping = analysis.apart(**vars(spec)).shaping
    wanted = (s.name for s in shaping.derivations if is_wanted(s.name, spec))
    own = [s.name for s in shaping.derivations if not is_named_by_formula(s.name, s.expression)]
    roles = (getattr(spec, name) for name, own in OPTIONS.items() if own.syntax is syntax.COLUMN)
    needed = shaping.leading_to([*wanted, *own, *filter(None, roles)]).derivations
    for name in {step.name for step in shaping.derivations} - {step.name for step in needed}:
        spec = renamed(spec.but(derive=[p for p in spec.derive if p[0] != name]), name, None)
    return spec
