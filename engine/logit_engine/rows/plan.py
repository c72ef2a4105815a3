"""The Spec held against a table: which column is the outcome, and what each other one is."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import numpy as np

from logit_engine.expressions.tree import columns_in
from logit_engine.rows.frequencies import count_column, restates
from logit_engine.rows.roles import Role, check_terms, left_out, role_maker, role_of, wanted_among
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
    candidates,
    default_target,
)
from logit_engine.rows.target_checks import OTHER_TARGET, check_target
from logit_engine.spec.options import OPPOSITES, Spec
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.records import record
from logit_engine.support.threads import for_columns
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Kind, Table


@record
class Plan:
    target: str
    predictors: tuple[Role, ...]
    weights: str | None
    fills_gaps: bool  # or else a row with a missing predictor is lost
    scales: bool
    notices: tuple[Notice, ...]
    interactions: tuple[tuple[str, ...], ...] = ()  # each after those that it contains
    decisions: tuple[Notice, ...] = ()  # the defaults that settle what the model means
    study: Study = Study()

    @property
    def divides_counts(self) -> bool:
        """Whether a random split may put one row's count on both sides."""
        return bool(self.weights or self.study.trials) and not self.study.has_units

    @property
    def has_sampling_weights(self) -> bool:
        return bool(self.weights and self.study.is_survey)

    @property
    def learns_from_outcome(self) -> bool:
        """Whether the terms themselves have seen the outcome, as bins and evidence have."""
        return any(role.binned or role.woe for role in self.predictors)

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
            check_target(table.columns[target], spec)
    if target == spec.weights:
        raise Refusal(
            f"{target} cannot be both the target and the weights.",
            OTHER_TARGET,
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
    wanted = [table.columns[n] for n in wanted_among(table.columns, spec) if n not in apart]
    found = for_columns(role_maker(spec), wanted, table.row_count)
    for column, role in zip(wanted, found, strict=True):
        if column.name in barred:
            notices.append(Notice(f"{column.name} is left out, since {barred[column.name]}."))
        elif role:
            roles.append(role)
        else:
            unusable.append(column)
    notices += left_out(unusable)
    by_name = {role.name: role for role in roles}
    check_terms(spec, table, by_name)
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
    own = (
        replace(table, columns={n: c for n, c in table.columns.items() if n not in added})
        if added
        else table
    )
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
