"""Changes to a Spec that keep its choices consistent with each other."""

from typing import Any

from logit_engine.rows.plan import is_wanted
from logit_engine.spec.conflicts import making_way
from logit_engine.spec.options import Spec

# Choices that are made for one value of an option, and mean something else under another.
_MEANT_FOR = {
    "target": ("event", "order", "threshold", "family", "adopt"),
    "penalty": ("strength",),
    "categories": ("dummy", "label"),
    **dict.fromkeys(("select", "criterion", "keep"), ("adopt",)),
    **dict.fromkeys(("extract", "components"), ("adopt", "keep")),
}


def without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(each for each in names if each != name)


def toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return without(names, name) if name in names else (*names, name)


def with_option(spec: Spec, name: str, value: Any) -> Spec:
    """Sets one choice, and lets go of those that only made sense beside the old value."""
    new = spec.but(**{name: value})
    if new == spec:
        return spec
    resets: dict[str, Any] = dict.fromkeys(_MEANT_FOR.get(name, ()))
    if name == "target":
        resets["interact"] = [pair for pair in spec.interact if value not in pair]
        resets |= {"keep": without(spec.keep, value), "drop": without(spec.drop, value)}
    elif name == "family" and new.family != "binomial":
        resets = dict.fromkeys(("event",) if new.family else ("event", "order", "threshold"))
    elif name == "imputations":
        resets = {"missing": "multiple"}
    elif name == "solver" and new.is_stochastic:
        resets = dict.fromkeys(("epochs", "learning_rate"))
    return _consistent(new.but(**resets), name)


def mended(spec: Spec, edit: dict[str, Any]) -> Spec:
    """A notice's fix."""
    fixed = spec.mended(edit)
    for name in fixed.drop:
        fixed = forgetting(fixed, name)
    return _consistent(fixed, *edit)


def _consistent(spec: Spec, *chosen: str) -> Spec:
    """The family describes the data, so it never gives way."""
    return making_way(spec, *chosen, "family")


def with_column_toggled(spec: Spec, name: str) -> Spec:
    if is_wanted(name, spec):
        return forgetting(spec.but(drop=(*spec.drop, name)), name)
    use = (*spec.use, name) if spec.use else ()
    adopt = None if spec.select or spec.extract or spec.adopt is None else (*spec.adopt, name)
    return spec.but(drop=without(spec.drop, name), use=use, adopt=adopt)


def forgetting(spec: Spec, name: str) -> Spec:
    gone = {name, *(":".join(pair) for pair in spec.interact if name in pair)}
    adopt = None if spec.adopt is None else [each for each in spec.adopt if each not in gone]
    return spec.but(keep=[each for each in spec.keep if each not in gone], adopt=adopt)


def with_interaction_toggled(spec: Spec, first: str, second: str) -> Spec:
    others = [pair for pair in spec.interact if set(pair) != {first, second}]
    added = [(first, second)] if len(others) == len(spec.interact) else []
    keep = [name for name in spec.keep if name not in (f"{first}:{second}", f"{second}:{first}")]
    return spec.but(interact=others + added, adopt=None, keep=keep)


def with_pair(spec: Spec, option: str, name: str, value: Any) -> Spec:
    """Replaces a column's entry in a repeatable option. None takes it out."""
    others = [pair for pair in getattr(spec, option) if pair[0] != name]
    return spec.but(**{option: others if value is None else [*others, (name, value)]})
