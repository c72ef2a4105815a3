"""The options about the design, held against a table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, combinations

import numpy as np

from logit_engine.rows import signs
from logit_engine.rows.study import Study
from logit_engine.rows.target import UnclearTarget
from logit_engine.rows.trials import holds_shares
from logit_engine.spec.options import NO_GROUP, Spec, flag
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.batches import at_the_ends
from logit_engine.table.columns import Kind, Table

ROLES = ("group", "strata", "trials", "offset")


def named_columns(spec: Spec) -> list[str]:
    """Those that the options give a part in the design."""
    return [name for role in ROLES if (name := getattr(spec, role)) and name != NO_GROUP]


def study_of(
    spec: Spec,
    table: Table,
    target: str,
    weights: str | None,
    count: signs.Counting,
) -> Study:
    group = None if spec.group == NO_GROUP else spec.group
    roles = {"target": target, "weights": weights} | {r: getattr(spec, r) for r in ROLES}
    _check_roles(roles | {"group": group}, table)
    if spec.group is None:
        as_terms = (*spec.use, *spec.categorical, *spec.numeric, *chain(*spec.encoded))
        crossed = [name for names in spec.interact for name in names]
        taken = {*filter(None, roles.values()), *spec.drop, *as_terms, *crossed}
        group = next(iter(signs.repeating_identifiers(table, taken, count)), None)
    if spec.models_groups and not group:
        raise Refusal(
            f"--grouping {spec.grouping} needs the column of the groups. Name it with --group.",
            Fix.choose("group"),
            Fix.without("grouping"),
        )
    is_survey = spec.weight_kind == "sampling" or bool(spec.strata)
    if weights and not is_survey and not spec.weight_kind:
        is_survey = signs.are_sampling_weights(table.columns[weights], table.row_count)
    if spec.weight_kind and not (weights or (is_survey and (group or spec.strata))):
        raise Refusal(
            "--weight-kind tells what the weights are. Name their column with --weights.",
            Fix.choose("weights"),
            Fix.without("weight_kind"),
        )
    pooled = tuple(levels for name, levels in spec.merge if name == spec.strata)
    are_shares = bool(spec.trials) and holds_shares(table.columns[target])
    return Study(group, spec.strata, pooled, is_survey, spec.trials, are_shares, spec.offset)


def target_of_trials(spec: Spec, table: Table) -> str:
    """The one column that could count events out of the trials."""
    taken = {*spec.drop, *spec.use, *spec.categorical, *named_columns(spec)}
    others = dict.fromkeys(name for name in at_the_ends(table) if name != spec.trials)
    pair = {str(spec.trials): table.columns[str(spec.trials)]}
    found = [
        name
        for name in reversed(others)
        if name not in taken
        and any(
            signs.trial_columns(
                replace(table, columns={name: table.columns[name], **pair}), name, ()
            )
        )
    ]
    if len(found) == 1:
        return found[0]
    raise UnclearTarget(
        f"It is not clear which column counts the events out of {spec.trials}. "
        "Name it with --target.",
        *(
            [signs.as_trials(name, str(spec.trials)) for name in found[:6]]
            or [Fix.choose("target")]
        ),
    )


@contextmanager
def offering_trials(spec: Spec, table: Table, target: str | None = None) -> Iterator[None]:
    """A target that has no classes, or the lack of one, may be a sign of events out of trials."""
    try:
        yield
    except Refusal as refusal:
        taken = [*spec.drop, *named_columns(spec), *filter(None, [spec.weights])]
        if target is None:
            shares = [
                n
                for n, c in at_the_ends(table).items()
                if c.kind is Kind.NUMBER and holds_shares(c)
            ]
            pairs = list(signs.counts_and_trials(table, taken))
            pairs += [(n, own) for n in shares for own, _ in signs.trial_columns(table, n, taken)]
        else:
            found = sorted(signs.trial_columns(table, target, taken), key=lambda each: not each[1])
            pairs = [(target, name) for name, is_likely in found if is_likely]
        if not pairs or spec.weights:
            raise
        events, trials = pairs[0]
        hint = (
            f"If {events} is the events out of {trials}, give --target {events} --trials {trials}."
        )
        fixes = (signs.as_trials(*pair) for pair in pairs[:2])
        raise type(refusal)(f"{refusal} {hint}", *fixes, *refusal.fixes) from None


def _check_roles(roles: dict[str, str | None], table: Table) -> None:
    column_of = {role: name for role, name in roles.items() if name}
    for (one, name), (other, same) in combinations(column_of.items(), 2):
        if name == same:
            raise Refusal(
                f"{name} cannot be both the {one} and the {other}. Choose another for one.",
                *map(Fix.choose, (one, other)),
            )
    for role in ("trials", "offset", *["target"] * ("trials" in column_of)):
        column = table.columns[column_of[role]] if role in column_of else None
        if column and (column.kind is Kind.DATE or np.isnan(column.numbers).all()):
            need = "With --trials the target" if role == "target" else flag(role)
            raise Refusal(
                f"{need} needs numbers, and {column.name} holds none. Choose another column.",
                Fix.choose(role),
                Fix.without("trials" if role == "target" else role),
            )
    for role, least in (("group", 2), ("strata", 1)):
        if role in column_of and len(table.columns[column_of[role]].levels.names) < least:
            # A subpopulation may have only the first unit of each stratum.
            if role == "group" and "strata" in column_of:
                continue
            raise Refusal(
                f"{column_of[role]} has {'one value or none' if least > 1 else 'no values'}, so it "
                f"cannot be the {role}. Choose another column.",
                Fix.choose(role),
                Fix.without(role),
            )
