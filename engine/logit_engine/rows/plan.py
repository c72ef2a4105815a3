"""The Spec held against a table: which column is the outcome, and what each other one is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from logit_engine.spec.options import OPPOSITES, Spec
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.names import find, find_all

MOST_CLASSES = 50
_MOST_NUMERIC_CLASSES = 20
_OTHER_TARGET = Fix.choose("target")
_LISTS_OF_COLUMNS = ("use", "drop", "categorical", "numeric", "dummy", "label", "spline")


@dataclass(frozen=True)
class Role:
    name: str
    categorical: bool
    label: bool = False
    spline: bool = False


@dataclass(frozen=True)
class Plan:
    target: str
    predictors: tuple[Role, ...]
    weights: str | None
    fills_gaps: bool  # or else a row with a missing predictor is lost
    scales: bool
    notices: tuple[Notice, ...]

    @property
    def columns(self) -> list[str]:
        return [
            self.target,
            *(role.name for role in self.predictors),
            *filter(None, [self.weights]),
        ]


def with_exact_names(spec: Spec, table: Table) -> Spec:
    return spec.but(**exact_names(spec, table), unit=exact_units(spec, table))


def exact_units(spec: Spec, table: Table) -> dict[str, float]:
    return {find(name, table.columns): unit for name, unit in spec.unit}


def exact_names(spec: Spec, table: Table) -> dict[str, Any]:
    """The options that shape the model, with the table's own names for those that were typed."""
    names = list(table.columns)
    exact: dict[str, Any] = {o: find_all(getattr(spec, o), names) for o in _LISTS_OF_COLUMNS}
    for option in ("target", "weights"):
        exact[option] = getattr(spec, option) and find(getattr(spec, option), names)
    for option in ("reference", "merge"):
        exact[option] = tuple((find(name, names), value) for name, value in getattr(spec, option))
    exact["interact"] = tuple((find(a, names), find(b, names)) for a, b in spec.interact)
    return exact


def make_plan(spec: Spec, table: Table) -> Plan:
    """`spec` has exact names."""
    for one, other in OPPOSITES:
        if both := set(getattr(spec, one)) & set(getattr(spec, other)):
            raise Refusal(
                f"{listed(sorted(both))} is in both --{one} and --{other}. Choose one.",
                *(Fix(f"keep it in {kept}", {kept: sorted(both)}) for kept in (one, other)),
            )
    target = spec.target or default_target(spec, table)
    _check_target(table.columns[target], spec)
    if target == spec.weights:
        raise Refusal(
            f"{target} cannot be both the target and the weights.",
            _OTHER_TARGET,
            Fix.choose("weights"),
        )
    if spec.weights and not (table.columns[spec.weights].numbers > 0).any():
        raise Refusal(
            f"--weights needs counts, and {spec.weights} has none above 0. Choose another column.",
            Fix.choose("weights"),
        )
    roles, notices = [], []
    for name, column in table.columns.items():
        if name in (target, spec.weights) or not is_wanted(name, spec):
            continue
        if role := role_of(column, spec):
            roles.append(role)
        else:
            notices.append(_left_out(column))
    _check_terms(spec, table, {role.name: role for role in roles})
    fills_gaps, scales = spec.missing == "impute", spec.scale != "none"
    return Plan(target, tuple(roles), spec.weights, fills_gaps, scales, tuple(notices))


def is_wanted(name: str, spec: Spec) -> bool:
    return name not in spec.drop and (not spec.use or name in spec.use)


def role_of(column: Column, spec: Spec) -> Role | None:
    """How the column would enter the model, or None if it is of no use as it is."""
    name = column.name
    if column.kind is Kind.CONSTANT:
        return None
    if name in spec.categorical or (column.kind is Kind.CATEGORY and name not in spec.numeric):
        label = name in spec.label or (spec.categories == "label" and name not in spec.dummy)
        return Role(name, categorical=True, label=label)
    # A counter that is asked for by name is meant as a number, such as a day or a dose.
    asked_for = column.kind is Kind.IDENTIFIER and name in spec.use and has_numbers(column)
    if column.kind is Kind.NUMBER or name in spec.numeric or asked_for:
        return Role(name, categorical=False, spline=name in spec.spline)
    return None


def has_numbers(column: Column) -> bool:
    return not np.isnan(column.numbers).all()


def could_be_outcome(column: Column) -> bool:
    if column.kind is Kind.CATEGORY:
        return 2 <= len(column.levels.names) <= _MOST_NUMERIC_CLASSES
    if column.kind is not Kind.NUMBER or _distinct_at_least(column) > 10:
        return False
    count = len(column.levels.names)
    few = 2 < count <= min(10, len(column.numbers) // 5)
    return count == 2 or (few and all(float(name) % 1 == 0 for name in column.levels.names))


def default_target(spec: Spec, table: Table) -> str:
    for name, column in reversed(table.columns.items()):
        if name not in (*spec.drop, spec.weights) and could_be_outcome(column):
            return name
    raise Refusal(
        "No column could be the outcome, which needs two or a few classes, such as Yes and No. "
        "Name one with --target, or add one to the file.",
        _OTHER_TARGET,
    )


def _distinct_at_least(column: Column) -> int:
    """A look at the first rows spares sorting a long column of measurements."""
    head = column.numbers[:2000]
    return len(set(head[~np.isnan(head)].tolist()))


def _check_target(column: Column, spec: Spec) -> None:
    name = column.name
    if column.kind is Kind.NUMBER:
        many = _distinct_at_least(column) > _MOST_NUMERIC_CLASSES
        count = 0 if many else len(column.levels.names)
        if many or count > _MOST_NUMERIC_CLASSES or count > max(2, len(column.numbers) / 2):
            raise Refusal(
                f"{name} is continuous, and logistic regression needs classes. "
                "Cut it into two or a few classes in the file, or choose another --target.",
                _OTHER_TARGET,
            )
        fractions = [level for level in column.levels.names if float(level) % 1]
        is_declared = spec.family or spec.order or spec.merge or name in spec.categorical
        if count > 2 and fractions and not is_declared:
            raise Refusal(
                f"{name} looks continuous, with values such as {listed(fractions[:3])}. Write "
                "proportions as rows of 0 and 1 with --weights, or give --family for classes.",
                _OTHER_TARGET,
                Fix.choose("family"),
                Fix.choose("weights"),
            )
    elif (count := len(column.levels.names)) > min(
        MOST_CLASSES, max(2, len(column.levels.codes) / 2)
    ):
        raise Refusal(
            f"{name} has {count:,} different values, too many for an outcome (at most "
            f"{MOST_CLASSES}, each in several rows). Choose another --target.",
            _OTHER_TARGET,
        )
    if (count := len(column.levels.names)) < 2:
        found = f"only one class, {column.levels.names[0]}" if count else "no values"
        raise Refusal(
            f"{name} has {found}. An outcome needs two classes: choose another --target.",
            _OTHER_TARGET,
        )


def _check_terms(spec: Spec, table: Table, roles: dict[str, Role]) -> None:
    for name in spec.numeric:
        if name in roles and not has_numbers(table.columns[name]):
            raise Refusal(
                f"{name} holds no numbers. Take it out of --numeric.",
                Fix("treat it as a category", {"categorical": (name,)}),
            )
    for name in spec.spline:
        if name in roles and roles[name].categorical:
            raise Refusal(
                f"{name} is a category, and a spline needs numbers. Take it out of --spline.",
                Fix.choose("spline", "choose the splines"),
            )
    for first, second in spec.interact:
        if first == second:
            raise Refusal(
                f"{first} cannot interact with itself. For a curve, use --spline {first}.",
                Fix.choose("interact", "choose the interactions"),
                Fix("use a spline", {"spline": (first,)}),
            )
        # Dropping a column takes its interactions along. Any other absence is a mistake.
        if absent := [n for n in (first, second) if n not in roles and n not in spec.drop]:
            raise Refusal(
                f"--interact {first}:{second} needs {listed(absent)} among the predictors. "
                "Add it to --use, or leave the interaction out.",
                Fix.choose("use", "choose the columns"),
                Fix.choose("interact", "choose the interactions"),
            )


def _left_out(column: Column) -> Notice:
    name = column.name
    if column.kind is Kind.DATE:
        fix = Fix("use it as a count of days", {"numeric": (name,)})
        return Notice(f"{name} is a date, so it is left out.", fixes=(fix,))
    if column.kind is Kind.IDENTIFIER:
        return Notice(f"{name} is an identifier or free text, so it is left out.")
    return Notice(f"{name} is constant or empty, so it is left out.")
