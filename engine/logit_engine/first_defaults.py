"""The defaults of release 0.1 that depended on the table, written out as options."""

from typing import Any

from logit_engine.rows.frequencies import count_column
from logit_engine.rows.roles import is_wanted, role_of
from logit_engine.rows.signs import repeating_identifiers
from logit_engine.rows.target import could_be_outcome
from logit_engine.spec.options import NO_GROUP, Spec
from logit_engine.stages.shaper import Shaper
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Column, Kind
from logit_engine.table.reading import Reading


def with_first_defaults(run: Shaper, spec: Spec) -> Spec:
    """`spec` as it was meant then. One that no longer suits the table is left as it is."""
    try:
        run = run.revise(spec)
        exact, table = run.choices, run.schema
    except Refusal:
        return spec
    free = [c for c in table.columns.values() if c.name not in (*exact.drop, exact.weights)]
    last = next((column.name for column in reversed(free) if could_be_outcome(column)), None)
    if not (target := exact.target or last):
        return spec
    spec = spec.but(target=spec.target or target).mended(_of_target(table.columns[target], exact))
    used = [column for column in free if column.name != target and is_wanted(column.name, exact)]
    for column in used:
        spec = spec.mended(_of_predictor(column, exact))
    if counts := count_column(exact.but(target=target), table):
        spec = spec.mended({"numeric" if is_wanted(counts, exact) else "drop": (counts,)})
    if exact.weights:
        spec = spec.but(weight_kind="frequency")
    if repeating_identifiers(table, [target, *exact.drop]):
        spec = spec.but(group=NO_GROUP)
    if limits := [cell for column in used for cell in getattr(column, "limit_cells", ())]:
        spec = spec.but(na=(*Reading(spec.na).markers, *limits))
    return spec


def _of_target(column: Column, spec: Spec) -> dict[str, Any]:
    """The first class in the alphabet was the base."""
    is_settled = (
        spec.event or spec.family_for(2) == "ordinal" or column.name in dict(spec.reference)
    )
    return {} if is_settled else {"reference": {column.name: column.levels.names[0]}}


def _of_predictor(column: Column, spec: Spec) -> dict[str, Any]:
    name, role = column.name, role_of(column, spec)
    if role and role.is_tick_box:
        return {"drop": (name,)}
    edit: dict[str, Any] = {}
    if not role and column.kind in (Kind.NUMBER, Kind.CATEGORY):
        edit["numeric" if column.kind is Kind.NUMBER else "categorical"] = (name,)
    is_category = role.categorical if role else column.kind is Kind.CATEGORY
    if is_category and (column.order or column.declared) and name not in dict(spec.reference):
        edit["reference"] = {name: column.levels.names[0]}
    return edit
