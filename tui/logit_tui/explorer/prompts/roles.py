"""Giving a column its part in the study's design, or a part its column."""

from typing import Any

from logit_engine.rows.roles import has_numbers
from logit_engine.spec.options import NO_GROUP, Spec
from logit_engine.table.columns import Kind
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import Standing, standings

# Each with its part, the options that come with it, and what it is for.
_ROLES: dict[str, tuple[str, dict[str, Any], str]] = {
    "group": ("group", {"grouping": None}, "rows that belong together: clustered errors"),
    "random intercept": ("group", {"grouping": "random"}, "each group has its own intercept"),
    "matched sets": ("group", {"grouping": "matched"}, "cases with their controls"),
    "counts": ("weights", {"weight_kind": "frequency"}, "each row stands for so many like it"),
    "sampling weights": ("weights", {"weight_kind": "sampling"}, "a survey's weights"),
    "strata": ("strata", {}, "a survey's strata"),
    "trials": ("trials", {}, "the target counts events out of these"),
    "offset": ("offset", {}, "a term whose coefficient is 1"),
}
_OF_NUMBERS = ("weights", "trials", "offset")
_GROUPINGS = {"clustered": "group", "random": "random intercept", "matched": "matched sets"}
# What means nothing without a part, and what cannot stay beside it.
_GOES_WITH = {"group": ("grouping",), "weights": ("weight_kind",)}
_RULES_OUT = {
    "trials": ("weights", "weight_kind", "strata", "family", "order", "event"),
    "weights": ("trials",),
    "strata": ("trials",),
}


def choose_role(bench: Workbench, column: Standing) -> None:
    choices = [Choice("none", None, "no part in the design")]
    choices += (
        Choice(role, role, about)
        for role, (part, _, about) in _ROLES.items()
        if _suits(column, part)
    )

    def choose(role: str | None) -> None:
        spec = _released(bench.exact_spec, column)
        part, more, _ = _ROLES[role] if role else ("", {}, "")
        bench.edit(_given(spec, part, column.name, more) if part else spec)

    Pick(f"Role of {column.name}", choices, choose, _role_of(column, bench.exact_spec)).open()


def choose_column(part: str, bench: Workbench) -> None:
    found = bench.need(standings, browsing=True)
    holder = next((each for each in found if each.role == part), None)
    free = (each for each in found if each.part != "target" and _suits(each, part))
    choices = [Choice("none", None), *(Choice(each.name, each, each.kind) for each in free)]

    def choose(column: Standing | None) -> None:
        spec = bench.exact_spec
        if column is None:
            bench.edit(_released(spec, holder) if holder else spec.but(**{part: None}))
        elif column is not holder:
            more = {"weight_kind": None} if part == "weights" else {}
            bench.edit(_given(_released(spec, column), part, column.name, more))

    Pick(part.capitalize(), choices, choose, holder).open()


def _suits(column: Standing, part: str) -> bool:
    own = column.column
    if part in _OF_NUMBERS:
        return own.kind in (Kind.NUMBER, Kind.CONSTANT) and has_numbers(own)
    return own.kind is not Kind.CONSTANT


def _role_of(column: Standing, spec: Spec) -> str | None:
    if column.role == "weights":
        return "sampling weights" if column.is_sampled else "counts"
    return _GROUPINGS[spec.grouping] if column.role == "group" else column.role or None


def _released(spec: Spec, column: Standing) -> Spec:
    """What was found without options has to be declined in so many words."""
    part = column.role
    if not part:
        return spec
    if part == "weights" and not spec.weights:
        return spec.mended({"numeric": (column.name,)})
    changes = dict.fromkeys(_GOES_WITH.get(part, ())) | {
        part: NO_GROUP if part == "group" else None
    }
    return spec.but(**changes, se=None if spec.se == "quasi" and part == "trials" else spec.se)


def _given(spec: Spec, part: str, name: str, more: dict[str, Any]) -> Spec:
    """The column leaves the predictors, with all that was chosen for it there."""
    spec = edits.forgetting(edits.with_spline(spec, name, 0), name)
    use = edits.without(spec.use, name) or (spec.use and filter(None, [spec.target]))
    spec = spec.but(
        use=list(use),
        drop=edits.without(spec.drop, name),
        interact=[own for own in spec.interact if name not in own],
        **dict.fromkeys(_RULES_OUT.get(part, ())),
    )
    return edits.mended(spec, {part: name, **more})
