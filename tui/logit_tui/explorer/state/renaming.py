"""A column's name, wherever the choices hold it."""

from typing import Any

from logit_engine.rows.exact_names import LISTS_OF_COLUMNS
from logit_engine.spec import syntax
from logit_engine.spec.options import OPTIONS, Spec


def renamed(spec: Spec, old: str, new: str | None) -> Spec:
    """With no `new` name, the choices about the column go. Expressions are left as they are."""

    def swap(name: str) -> str | None:
        return new if name == old else name

    def is_level(key: str) -> bool:
        return key.startswith(f"{old}[") and key.endswith("]")

    def swapped(pairs: Any) -> list[tuple[str, Any]]:
        return [(own, value) for name, value in pairs if (own := swap(name))]

    crossed = {names: [*map(swap, names)] for names in spec.interact if old in names}
    terms = {old: new} | {
        ":".join(names): own and None not in own and ":".join(map(str, own))
        for names, own in crossed.items()
    }
    changes: dict[str, Any] = {"spline": swapped(spec.splines.items())}
    for name, option in OPTIONS.items():
        value = getattr(spec, name)
        if option.syntax is syntax.COLUMN:
            changes[name] = value and swap(value)
        elif name in (*LISTS_OF_COLUMNS, "bin"):
            changes[name] = [*filter(None, map(swap, value))]
        elif name in ("keep", "adopt") and value:
            changes[name] = [*filter(None, (terms.get(term, term) for term in value))]
        elif option.syntax.metavar.startswith("COL="):
            changes[name] = swapped(value)
    changes["title"] = [
        (new + key.removeprefix(old) if new and is_level(key) else key, text)
        for key, text in changes["title"]
        if new or not is_level(key)
    ]
    interactions = (crossed.get(names, names) for names in spec.interact)
    changes["interact"] = [names for names in interactions if None not in names]
    if spec.use and not changes["use"]:  # an empty list would let all columns in
        changes["use"] = changes["target"]
    return spec.but(**changes)
