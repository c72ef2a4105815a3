"""The table's own names for the columns that options name."""

from typing import Any

from logit_engine.rows.study_plan import ROLES
from logit_engine.spec.options import ALL_COLUMNS, NO_GROUP, Spec
from logit_engine.spec.syntax import USUAL_SPLINE_TERMS, spline_parts, spline_text
from logit_engine.table.columns import Table
from logit_engine.table.names import find, find_all, find_each, match

LISTS_OF_COLUMNS = ("use", "drop", "categorical", "numeric", "dummy", "label", "woe")


def exact_units(spec: Spec, table: Table) -> dict[str, float]:
    return {find(name, table.columns): unit for name, unit in spec.unit}


def exact_names(spec: Spec, table: Table) -> dict[str, Any]:
    """The options that shape the model, with the table's own names for those that were typed."""
    names = list(table.columns)
    exact: dict[str, Any] = {o: find_all(getattr(spec, o), names) for o in LISTS_OF_COLUMNS}
    for option in ("target", "weights", *ROLES):
        typed = getattr(spec, option)
        is_none = option == "group" and str(typed).lower() == NO_GROUP
        exact[option] = typed and (NO_GROUP if is_none else find(typed, names))
    for option in ("reference", "merge", "lump", "cuts"):
        exact[option] = tuple((find(name, names), value) for name, value in getattr(spec, option))
    exact["interact"] = tuple(tuple(find(name, names) for name in own) for own in spec.interact)
    exact["spline"] = _exact_splines(spec.spline, names)
    exact["bin"] = _exact_bins(spec.bin, names)
    return exact


def _exact_bins(typed: tuple[str, ...], names: list[str]) -> tuple[str, ...]:
    others = [name for name in typed if name.lower() != ALL_COLUMNS]
    return (ALL_COLUMNS,) * (len(others) < len(typed)) + find_all(others, names)


def _exact_splines(typed: tuple[str, ...], names: list[str]) -> tuple[str, ...]:
    """A later one for the same column wins. A column may itself be called `dose=5`."""
    terms: dict[str, int] = {}
    waiting: list[str] = []
    for item in typed:
        name, count = (item, USUAL_SPLINE_TERMS) if match(item, names) else spline_parts(item)
        waiting.append(name)
        if name != item or item is typed[-1]:
            *earlier, last = find_each(waiting, names)
            terms |= dict.fromkeys(earlier, USUAL_SPLINE_TERMS) | {last: count}
            waiting = []
    return tuple(spline_text(name, count) for name, count in terms.items())
