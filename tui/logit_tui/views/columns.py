"""The table's columns: what each holds, and what the choices make of it."""

from collections.abc import Iterator

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.expressions.writing import written
from logit_engine.results.numbers import brief, percent
from logit_engine.results.parts import Cell, Col, Listing
from logit_engine.rows.frequencies import count_column
from logit_engine.rows.plan import barred_columns, target_of
from logit_engine.rows.roles import role_maker, wanted_among
from logit_engine.spec.options import Spec
from logit_engine.spec.syntax import cuts_text
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Column, Kind
from logit_engine.table.titles import UNTITLED, Titles
from logit_tui.views.likenesses import late_if_many
from logit_tui.views.roles import design_roles

_DERIVED = "ƒ"
_USES = {  # of levels, and of bins
    "dummy": ("dummies", "bins"),
    "label": ("labels", "bin labels"),
    "woe": ("evidence", "bin evidence"),
}


@record
class Standing:
    """A column's part in the model. It is known even where no model can be made."""

    column: Column
    part: str  # target, a role in the design, in, out, or unusable
    kind: str
    encoding: str = "dummy"  # of its levels or bins
    is_binned: bool = False
    derived: str = ""  # its expression
    barred: str = ""  # why it is out, where the user did not take it out
    role: str = ""  # in the design, which one that is in the model too may have
    is_sampled: bool = False  # of weights

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_category(self) -> bool:
        return self.kind == Kind.CATEGORY

    @property
    def is_tick_box(self) -> bool:
        return self.is_category and self.column.kind is Kind.CONSTANT

    @property
    def is_mostly_empty(self) -> bool:
        return self.part == "unusable" and self.kind in (Kind.NUMBER, Kind.CATEGORY)

    def has_levels(self) -> bool:
        return (self.part == "in" and self.is_category) or self.part == "target"

    def text(self, rows: Ints) -> list[str]:
        """A computed number would fill its cell with digits."""
        if not (self.derived and self.column.kind is Kind.NUMBER):
            return self.column.text(rows)
        numbers = self.column.numbers[rows].tolist()
        return [
            "" if np.isnan(n) else f"{n:.0f}" if 1e5 <= abs(n) < 1e15 else f"{n:z.6g}"
            for n in numbers
        ]

    def marked(self, text: str) -> str:
        return f"{_DERIVED} {text}" if self.derived else text


def exact_choices(analysis: Analysis) -> Spec:
    """As far as the names can be told."""
    try:
        return analysis.choices
    except Refusal:
        return analysis.spec


def _titles(analysis: Analysis) -> Titles:
    try:
        return analysis.column_titles
    except Refusal:
        return UNTITLED


def target_name(analysis: Analysis) -> str | None:
    try:
        return target_of(exact_choices(analysis), analysis.file, analysis.table, analysis.shaping)
    except Refusal:
        return None


def standings(analysis: Analysis) -> list[Standing]:
    spec, table, shaping = exact_choices(analysis), analysis.table, analysis.shaping
    target, weights = (
        target_name(analysis),
        spec.weights or count_column(spec, analysis.file, table),
    )
    barred = barred_columns(spec, analysis.file, table, shaping, target) if target else {}
    derived, found = {step.name: written(step.expression) for step in shaping.derivations}, []
    roles, is_survey = design_roles(analysis, spec)
    roles |= {weights: "weights"} if weights else {}
    role_for, wanted = role_maker(spec), set(wanted_among(table.columns, spec))
    for name, column in table.columns.items():
        role, is_in = role_for(column), name in wanted and name not in barred
        part = "unusable" if role is None else "in" if is_in else "out"
        own = roles.get(name, "")
        is_both = part == "in" and name in spec.use and own not in ("group", "weights")
        part = "target" if name == target else part if is_both else own or part
        kind = column.kind if role is None else Kind.CATEGORY if role.categorical else Kind.NUMBER
        why = barred.get(name, "") if part == "out" else ""
        found.append(
            Standing(
                column,
                part,
                kind,
                "woe" if role and role.woe else "label" if role and role.label else "dummy",
                bool(role and role.binned),
                derived.get(name, ""),
                why,
                own,
                is_survey,
            )
        )
    return found


def _use(column: Standing, spec: Spec) -> str:
    if column.part in ("target", column.role):
        return "counts" if column.part == "weights" and not column.is_sampled else column.part
    if column.is_tick_box or column.is_mostly_empty:
        return "tick box" if column.is_tick_box else "too empty"
    if column.part == "in" and (column.is_category or column.is_binned):
        return _USES[column.encoding][column.is_binned]
    terms = spec.splines.get(column.name) if column.part == "in" else None
    return f"spline {terms}" if terms else column.kind


def _details(column: Standing, spec: Spec, titles: Titles) -> Iterator[str]:
    name = column.name
    if name in titles.variables:
        yield f"“{titles.variable(name)}”"
    if column.derived and column.derived not in name:
        yield f"= {column.derived}"
    yield from (f"ref. {level}" for own, level in spec.reference if own == name)
    yield from (f"cut at {cuts_text(cuts)}" for own, cuts in spec.cuts if own == name and cuts)
    yield from ["merged"] * (name in dict(spec.merge))
    yield from (f"top {kept}" for own, kept in spec.lump if own == name)
    yield from (f"NA: {', '.join(markers)}" for own, markers in spec.na_in if own == name)
    for names in spec.interact:
        if name in names:
            yield " ".join(f"× {other}" for other in names if other != name)
    if column.role and column.part == "in":
        yield f"also the {column.role}"
    if column.part in ("group", "strata"):
        yield counted(len(column.column.levels.names), "value")
    elif column.is_tick_box:
        yield f"{values_text(column)} or blank"
    elif name in titles.levels and (column.is_category or len(column.column.levels.names) <= 8):
        yield listed(titles.each(name, column.column.levels.names), 8)
    elif column.part != "unusable":
        yield values_text(column)


def _gaps(each: Standing) -> str:
    missing = each.column.missing
    return "" if missing is None or each.is_tick_box else percent(float(missing.mean()))


def columns_listing(analysis: Analysis) -> Listing:
    spec, found = exact_choices(analysis), standings(analysis)
    titles = _titles(analysis)

    def cells(each: Standing) -> list[Cell]:
        used = each.part in ("in", "target", each.role)
        tone = "accent" if each.part == "target" else "" if used else "faint"
        quiet = "muted" if used else "faint"
        sign = "●" if each.part == "target" else "✓" if used else "·"
        return [
            (sign, "accent" if used else "faint"),
            (each.name, tone),
            (each.marked(_use(each, spec)), tone or quiet),
            (_gaps(each), quiet),
            (" · ".join(_details(each, spec, titles)), quiet),
        ]

    rows = late_if_many(found, cells)
    columns = [
        Col(""),
        Col("column", "text"),
        Col("as", "label"),
        Col("missing", spare=1 if any(map(_gaps, found)) else 3),
        Col("values", "text", 2),
    ]
    used_count = sum(each.part == "in" for each in found)
    return Listing(f"Columns · {used_count:,} in the model", columns, rows, items=found)


def values_text(standing: Standing) -> str:
    if standing.is_category:
        return listed(standing.column.levels.names, 8)
    return range_text(standing.column)


def range_text(column: Column) -> str:
    numbers = column.numbers
    if column.kind is Kind.DATE and not np.isnan(numbers).all():
        return " to ".join(column.text(np.array([np.nanargmin(numbers), np.nanargmax(numbers)])))
    return f"{brief(np.fmin.reduce(numbers))} to {brief(np.fmax.reduce(numbers))}"
