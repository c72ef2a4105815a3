"""The table's columns: what each holds, and what the choices make of it."""

from dataclasses import dataclass

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.results.numbers import brief, percent
from logit_engine.results.parts import Cell, Col, Listing
from logit_engine.rows.frequencies import count_column
from logit_engine.rows.plan import is_wanted, role_of, target_of, with_exact_names
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Kind


@dataclass(frozen=True)
class Standing:
    """A column's part in the model. It is known even where no model can be made."""

    column: Column
    part: str  # target, weights, in, out, or unusable
    kind: str
    label: bool = False

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_category(self) -> bool:
        return self.kind == Kind.CATEGORY


def _exact(analysis: Analysis) -> Spec:
    try:
        return with_exact_names(analysis.spec, analysis.table)
    except Refusal:
        return analysis.spec


def standings(analysis: Analysis) -> list[Standing]:
    spec, table = _exact(analysis), analysis.table
    try:
        target = target_of(spec, table, analysis.shaping)
    except Refusal:
        target = None
    weights, found = spec.weights or count_column(spec, table), []
    for name, column in table.columns.items():
        role = role_of(column, spec)
        part = "unusable" if role is None else "in" if is_wanted(name, spec) else "out"
        part = {weights: "weights", target: "target"}.get(name, part)
        kind = column.kind if role is None else Kind.CATEGORY if role.categorical else Kind.NUMBER
        found.append(Standing(column, part, kind, bool(role and role.label)))
    return found


def columns_listing(analysis: Analysis) -> Listing:
    spec, found = _exact(analysis), standings(analysis)
    references = dict(spec.reference)
    rows: list[list[Cell]] = []
    for each in found:
        used = each.part in ("in", "target", "weights")
        tone = "accent" if each.part == "target" else "" if used else "faint"
        use = each.part if each.part in ("target", "weights") else each.kind
        details = []
        if each.part == "in" and each.is_category:
            use = "labels" if each.label else "dummies"
        elif each.part == "in" and each.name in spec.spline:
            use = "spline"
        details += [f"ref. {references[each.name]}"] if each.name in references else []
        if each.name in dict(spec.merge):
            details.append("merged")
        details += [
            f"× {b if a == each.name else a}" for a, b in spec.interact if each.name in (a, b)
        ]
        details += [values_text(each)] if each.part != "unusable" else []
        missing = each.column.missing
        gaps = "" if missing is None else percent(float(missing.mean()))
        quiet = "muted" if used else "faint"
        sign = "●" if each.part == "target" else "✓" if used else "·"
        rows.append(
            [
                (sign, "accent" if used else "faint"),
                (each.name, tone),
                (use, tone or quiet),
                (gaps, quiet),
                (" · ".join(details), quiet),
            ]
        )
    columns = [
        Col(""),
        Col("column", "text"),
        Col("as", "label"),
        Col("missing", spare=1),
        Col("values", "text", 2),
    ]
    used_count = sum(each.part == "in" for each in found)
    return Listing(f"Columns · {used_count:,} in the model", columns, rows, items=found)


def values_text(standing: Standing) -> str:
    if standing.is_category:
        return listed(standing.column.levels.names, 8)
    numbers = standing.column.numbers
    return f"{brief(np.fmin.reduce(numbers))} to {brief(np.fmax.reduce(numbers))}"
