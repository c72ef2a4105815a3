"""The values that --unit, --against and --at choose for a number."""

from collections import defaultdict

from logit_engine.rows.exact_names import exact_units
from logit_engine.rows.plan import Plan
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.records import record
from logit_engine.table.columns import Table
from logit_engine.table.names import find


@record
class Chosen:
    unit: float | None = None
    against: float | None = None
    at: tuple[float, ...] = ()


def chosen_values(spec: Spec, table: Table) -> defaultdict[str, Chosen]:
    units = exact_units(spec, table)
    against = {find(name, table.columns): value for name, value in spec.against}
    at = {find(name, table.columns): values for name, values in spec.at}
    own = {n: Chosen(units.get(n), against.get(n), at.get(n, ())) for n in (*units, *against, *at)}
    return defaultdict(Chosen, own)


def given_values(spec: Spec, table: Table) -> list[tuple[str, str]]:
    """Each --against and --at, as its option and its column. It does not depend on the values."""
    return [(option, find(name, table.columns)) for option, name in spec.answer(_named)]


def _named(spec: Spec) -> tuple[tuple[str, str], ...]:
    return tuple((each, name) for each in ("against", "at") for name, _ in getattr(spec, each))


def check_numbers(spec: Spec, table: Table, plan: Plan) -> None:
    binned = {role.name for role in plan.predictors if role.binned and not role.categorical}
    units = [("unit", name) for name in exact_units(spec, table) if name in binned]
    for option, name in (*given_values(spec, table), *units):
        if name in binned:
            raise Refusal(
                f"--{option} is for a number that is used as it is, and {name} is binned.",
                Fix.without(option),
            )
        if any(role.name == name and role.categorical for role in plan.predictors):
            raise Refusal(
                f"--{option} gives values of a number, and {name} is a category here. All its "
                "levels are shown, against the one that --reference names.",
                Fix.without(option),
            )


def idle_value(option: str, name: str, is_matched: bool) -> Notice:
    why = "it is no variable of its own in this model"
    if is_matched:
        why = "it is in no spline or interaction, and matched sets give no risks"
    return Notice(f"--{option} {name} changes nothing, since {why}.", fixes=(Fix.without(option),))
