"""The Spec held against a table: which column is the outcome, and what each other one is."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from logit_engine.expressions.quoting import quoted_name
from logit_engine.expressions.tree import columns_in
from logit_engine.rows.frequencies import count_column, restates
from logit_engine.rows.shaping import Shaping
from logit_engine.rows.signs import Counting, Repeats
from logit_engine.rows.study import Study
from logit_engine.rows.study_plan import (
    ROLES,
    named_columns,
    offering_trials,
    study_of,
    target_of_trials,
)
from logit_engine.rows.target import (
    MOST_GUESSED_CLASSES,
    candidates,
    default_target,
    distinct_at_least,
)
from logit_engine.spec.options import NO_GROUP, OPPOSITES, Spec
from logit_engine.spec.syntax import (
    MOST_SPLINE_TERMS,
    USUAL_SPLINE_TERMS,
    spline_parts,
    spline_text,
)
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Kind, Table
from logit_engine.table.names import find, find_all, match
from logit_engine.table.types.numerals import name_of

MOST_CLASSES = 50
_MOST_MISSING = 2 / 3
_STRAY_SHARE = 0.02
_LEAST_TICKS = 5
_REASONS = {
    Kind.DATE: "date",
    Kind.IDENTIFIER: "identifier or free text",
    Kind.CONSTANT: "constant or empty",
}
_EMPTY = "over two thirds missing"
_OTHER_TARGET = Fix.choose("target")
_LISTS_OF_COLUMNS = ("use", "drop", "categorical", "numeric", "dummy", "label")


@dataclass(frozen=True)
class Role:
    name: str
    categorical: bool
    label: bool = False
    spline: int = 0  # degrees of freedom
    is_tick_box: bool = False  # blank is a level, and the reference


@dataclass(frozen=True)
class Plan:
    target: str
    predictors: tuple[Role, ...]
    weights: str | None
    fills_gaps: bool  # or else a row with a missing predictor is lost
    scales: bool
    notices: tuple[Notice, ...]
    interactions: tuple[tuple[str, ...], ...] = ()  # each after those that it contains
    decisions: tuple[Notice, ...] = ()  # the defaults that settle what the model means
    study: Study = Study()  # noqa: RUF009

    @property
    def divides_counts(self) -> bool:
        """Whether a random split may put one row's count on both sides."""
        return bool(self.weights or self.study.trials) and not self.study.has_units

    @property
    def design_options(self) -> tuple[tuple[str, str], ...]:
        """As they stand, whether they were given or found."""
        study = self.study
        kind = "sampling" if study.is_survey else self.weights and "frequency"
        own = {role: getattr(study, role) for role in ROLES}
        own |= {"weights": self.weights, "weight_kind": kind}
        return tuple((option, value) for option, value in own.items() if value)

    @property
    def columns(self) -> list[str]:
        names = self.target, *(role.name for role in self.predictors), self.weights
        return list(dict.fromkeys([*filter(None, names), *self.study.columns]))


def with_exact_names(spec: Spec, table: Table) -> Spec:
    return spec.but(**exact_names(spec, table), unit=exact_units(spec, table))


def exact_units(spec: Spec, table: Table) -> dict[str, float]:
    return {find(name, table.columns): unit for name, unit in spec.unit}


def exact_names(spec: Spec, table: Table) -> dict[str, Any]:
    """The options that shape the model, with the table's own names for those that were typed."""
    names = list(table.columns)
    exact: dict[str, Any] = {o: find_all(getattr(spec, o), names) for o in _LISTS_OF_COLUMNS}
    for option in ("target", "weights", *ROLES):
        typed = getattr(spec, option)
        is_none = option == "group" and str(typed).lower() == NO_GROUP
        exact[option] = typed and (NO_GROUP if is_none else find(typed, names))
    for option in ("reference", "merge", "lump"):
        exact[option] = tuple((find(name, names), value) for name, value in getattr(spec, option))
    exact["interact"] = tuple(tuple(find(name, names) for name in own) for own in spec.interact)
    exact["spline"] = _exact_splines(spec.spline, names)
    return exact


def _exact_splines(typed: tuple[str, ...], names: list[str]) -> tuple[str, ...]:
    """A later one for the same column wins. A column may itself be called `dose=5`."""
    terms: dict[str, int] = {}
    waiting: list[str] = []
    for item in typed:
        name, count = (item, USUAL_SPLINE_TERMS) if match(item, names) else spline_parts(item)
        waiting.append(name)
        if name != item or item is typed[-1]:
            *earlier, last = find_all(waiting, names)
            terms |= dict.fromkeys(earlier, USUAL_SPLINE_TERMS) | {last: count}
            waiting = []
    return tuple(spline_text(name, count) for name, count in terms.items())


def make_plan(
    spec: Spec, file: Table, table: Table, shaping: Shaping, count: Counting = Repeats.of
) -> Plan:
    """`spec` has exact names. `table` is the `file` once it is shaped."""
    for one, other in OPPOSITES:
        if both := set(getattr(spec, one)) & set(getattr(spec, other)):
            raise Refusal(
                f"{listed(sorted(both))} is in both --{one} and --{other}. Choose one.",
                *(Fix(f"keep it in {kept}", {kept: sorted(both)}) for kept in (one, other)),
            )
    weights = spec.weights or count_column(spec, file, table)
    target = target_of(spec, file, table, shaping)
    if not spec.trials:
        with offering_trials(spec, table, target):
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
    study = study_of(spec, table, target, weights, count)
    apart = {target, weights, study.group, *(set(study.columns) - set(spec.use))}
    roles, notices, unusable = [], [], []
    barred = barred_columns(spec, file, table, shaping, target)
    for name, column in table.columns.items():
        if name in apart or not is_wanted(name, spec):
            continue
        if name in barred:
            notices.append(Notice(f"{name} is left out, since {barred[name]}."))
        elif role := role_of(column, spec):
            roles.append(role)
        else:
            unusable.append(column)
    notices += _left_out(unusable)
    by_name = {role.name: role for role in roles}
    _check_terms(spec, table, by_name)
    interactions = _interactions(spec, table, by_name)
    fills_gaps, scales = spec.missing != "drop", spec.scale != "none"
    decisions = () if spec.weights or not weights else (_as_weights(table.columns[weights]),)
    return Plan(
        target,
        tuple(roles),
        weights,
        fills_gaps,
        scales,
        tuple(notices),
        interactions,
        decisions,
        study,
    )


def target_of(spec: Spec, file: Table, table: Table, shaping: Shaping) -> str:
    """A column that is derived as a predictor must not take the place of the file's own outcome."""
    if spec.target:
        return spec.target
    if spec.trials:
        return target_of_trials(spec, table)
    derived = {step.name for step in shaping.derivations}
    added = {name for name in derived if name not in shaping.steps_for([name])[1]}
    own = replace(table, columns={n: c for n, c in table.columns.items() if n not in added})
    counts = count_column(spec, file, table)
    others = [spec.weights or counts, *named_columns(spec), *_restating(file, counts)]
    if shaping.filters:
        # A filter that leaves one class of the outcome must not hand its part to another column.
        with suppress(Refusal):
            if table.columns[meant := default_target(spec, file, others)].kind is Kind.CONSTANT:
                return meant
    with offering_trials(spec, table):
        has_its_own = added and candidates(spec, own, others)
        return default_target(spec, own if has_its_own else table, others)


def _restating(file: Table, counts: str | None) -> list[str]:
    """The percentages beside a frequency table's counts."""
    if not (own := file.columns.get(counts or "")):
        return []
    return [name for name, each in file.columns.items() if each is not own and restates(each, own)]


def _as_weights(column: Column) -> Notice:
    return Notice(
        f"This is a frequency table: each row stands for {column.name} subjects, "
        f"{np.nansum(column.numbers):,.0f} in all.",
        fixes=(Fix(f"use {column.name} as a predictor", {"numeric": (column.name,)}),),
    )


def barred_columns(
    spec: Spec, file: Table, table: Table, shaping: Shaping, target: str
) -> dict[str, str]:
    """Those that shaping or counts make unfit as predictors, and why. `--use` lets them in."""
    barred = dict.fromkeys(shaping.behind(target), f"{target} is derived from it")
    for name in filter(None, (spec.trials, spec.offset)):
        barred |= dict.fromkeys(shaping.behind(name), f"{name} is derived from it")
    counts = count_column(spec, file, table)
    barred |= dict.fromkeys(_restating(file, counts), f"it only restates {counts}")
    if shaping.test and len(names := columns_in(shaping.test)) == 1:
        role = role_of(table.columns[names[0]], spec)
        if role and role.categorical:
            barred[role.name] = "the test rows have none of its training levels"
    return {name: reason for name, reason in barred.items() if name not in spec.use}


def is_wanted(name: str, spec: Spec) -> bool:
    return name not in spec.drop and (not spec.use or name in spec.use)


def role_of(column: Column, spec: Spec) -> Role | None:
    """How the column would enter the model, or None if it is of no use as it is."""
    name = column.name
    label = name in spec.label or (spec.categories == "label" and name not in spec.dummy)
    if column.kind is Kind.CONSTANT:
        if 0 < _blank_share(column) < 1 and (_is_named(name, spec) or not _has_strays(column)):
            return Role(name, True, label=label or name in spec.numeric, is_tick_box=True)
        return None
    if _is_mostly_empty(column) and not _is_named(name, spec):
        return None
    is_declared = name in spec.categorical or name in dict(spec.lump)
    if is_declared or (column.kind is Kind.CATEGORY and name not in spec.numeric):
        return Role(name, categorical=True, label=label)
    # A counter that is asked for by name is meant as a number, such as a day or a dose.
    asked_for = column.kind is Kind.IDENTIFIER and name in spec.use and has_numbers(column)
    if column.kind is Kind.NUMBER or name in spec.numeric or asked_for:
        return Role(name, categorical=False, spline=spec.splines.get(name, 0))
    return None


def _is_mostly_empty(column: Column) -> bool:
    return column.kind in (Kind.NUMBER, Kind.CATEGORY) and _blank_share(column) > _MOST_MISSING


def _has_strays(column: Column) -> bool:
    """A constant column's few gaps, or an empty one's few remarks, would separate the classes."""
    blank = _blank_share(column)
    ticks = round((1 - blank) * len(column.levels.codes))
    return blank <= _STRAY_SHARE or (1 - blank <= _STRAY_SHARE and ticks < _LEAST_TICKS)


def _blank_share(column: Column) -> float:
    absent = column.missing
    return 0 if absent is None else int(np.count_nonzero(absent)) / len(absent)


def _is_named(name: str, spec: Spec) -> bool:
    """By an option that would be idle without the column."""
    lists = (spec.use, spec.numeric, spec.categorical, spec.dummy, spec.label, spec.splines)
    pairs = (spec.reference, spec.merge, spec.lump)
    return any(name in each for each in (*lists, *spec.interact, *map(dict, pairs)))


def has_numbers(column: Column) -> bool:
    return not np.isnan(column.numbers).all()


def _halving(column: Column) -> Fix:
    """Two classes, at a round number near the median."""
    values = column.numbers[~np.isnan(column.numbers)]
    median = float(np.sort(values)[(len(values) - 1) // 2])
    digits = 1 - int(np.floor(np.log10(values.std())))
    edge = next(
        (e for e in (round(median, digits), median) if values.min() <= e < values.max()), None
    )
    test = f"> {name_of(edge)}" if edge is not None else f">= {name_of(median)}"
    name = f"high {column.name}"
    edit = {"derive": ((name, f"{quoted_name(column.name)} {test}"),), "target": name}
    return Fix(f"model {column.name} {test}", edit)


def _check_target(column: Column, spec: Spec) -> None:
    name = column.name
    if column.kind is Kind.NUMBER:
        many = distinct_at_least(column) > MOST_GUESSED_CLASSES
        count = 0 if many else len(column.levels.names)
        if many or count > MOST_GUESSED_CLASSES or count > max(2, len(column.numbers) / 2):
            raise Refusal(
                f"{name} is continuous, and logistic regression needs classes. "
                "Cut it into two or a few classes with --derive, or choose another --target.",
                _halving(column),
                _OTHER_TARGET,
            )
        fractions = [level for level in column.levels.names if float(level) % 1]
        is_declared = spec.family or spec.order or spec.merge or name in spec.categorical
        if count > 2 and fractions and not is_declared:
            raise Refusal(
                f"{name} looks continuous, with values such as {listed(fractions[:3])}. Name the "
                "--trials that they are shares of, or give --family for classes.",
                _OTHER_TARGET,
                Fix.choose("family"),
                Fix.choose("trials"),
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
        if count and _blank_share(column):
            ticked = {name: f"not missing({quoted_name(name)})"}
            raise Refusal(
                f"{name} has only one class, {column.levels.names[0]}, and blanks, which may mean "
                "no or not known. Make them a class with --derive, or choose another --target.",
                Fix("read a blank as no", {"derive": ticked}),
                _OTHER_TARGET,
            )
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
    for name, terms in spec.splines.items():
        if not 1 <= terms <= MOST_SPLINE_TERMS:
            raise Refusal(
                f"--spline {name}={terms} needs from 1 to {MOST_SPLINE_TERMS} degrees of freedom.",
                Fix(f"use {USUAL_SPLINE_TERMS}", {"spline": {name: USUAL_SPLINE_TERMS}}),
            )
        if name in roles and roles[name].categorical:
            raise Refusal(
                f"{name} is a category, and a spline needs numbers. Take it out of --spline.",
                Fix.choose("spline", "choose the splines"),
            )
    if both := [name for name, _ in spec.lump if name in spec.numeric]:
        raise Refusal(
            f"--lump needs levels, and {listed(both)} is in --numeric. Choose one.",
            Fix("treat it as a category", {"categorical": both}),
            Fix.choose("lump", "choose what to lump"),
        )


def _interactions(spec: Spec, table: Table, roles: dict[str, Role]) -> tuple[tuple[str, ...], ...]:
    """A:B:C brings A:B, A:C and B:C, without which the fit would depend on the references."""
    found: dict[frozenset[str], tuple[str, ...]] = {}
    for names in sorted(spec.interact, key=len):
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise Refusal(
                f"{twice} cannot interact with itself. For a curve, use --spline {twice}.",
                Fix.choose("interact", "choose the interactions"),
                Fix("use a spline", {"spline": (twice,)}),
            )
        # A column that is dropped or constant takes its interactions along.
        constant = (n for n in names if table.columns[n].kind is Kind.CONSTANT)
        gone = {*spec.drop, *(n for n in constant if not role_of(table.columns[n], spec))}
        if absent := [name for name in names if name not in roles and name not in gone]:
            raise Refusal(
                f"--interact {':'.join(names)} needs {listed(absent)} among the predictors. "
                "Add it to --use, or leave the interaction out.",
                Fix.choose("use", "choose the columns"),
                Fix.choose("interact", "choose the interactions"),
            )
        for size in range(2, len(names) + 1):
            for some in combinations((name for name in names if name not in gone), size):
                found.setdefault(frozenset(some), some)
    return tuple(sorted(found.values(), key=len))


def _left_out(columns: list[Column]) -> list[Notice]:
    by_reason: dict[str, list[Column]] = {}
    for column in columns:
        by_reason.setdefault(_REASONS.get(column.kind, _EMPTY), []).append(column)
    clauses = (f"{listed(c.name for c in own)} ({reason})" for reason, own in by_reason.items())
    fixes = []
    if dates := [column.name for column in by_reason.get(_REASONS[Kind.DATE], ())]:
        fixes.append(Fix(f"use {listed(dates, 3)} as a count of days", {"numeric": dates}))
    if empty := by_reason.get(_EMPTY):
        numbers = [column.name for column in empty if column.kind is Kind.NUMBER]
        words = [column.name for column in empty if column.kind is not Kind.NUMBER]
        edit = {"numeric": numbers, "categorical": words, "missing": "impute"}
        label = f"fill in and use {listed((column.name for column in empty), 3)}"
        fixes.append(Fix(label, {option: value for option, value in edit.items() if value}))
    return [Notice(f"Left out: {'; '.join(clauses)}.", fixes=tuple(fixes))] if columns else []
