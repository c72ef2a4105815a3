"""Changes to a Spec that keep its choices consistent with each other."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from logit_engine.rows.roles import is_wanted
from logit_engine.rows.study_plan import ROLES
from logit_engine.spec.conflicts.checks import making_way
from logit_engine.spec.declared import ENCODINGS
from logit_engine.spec.options import Spec

Item = TypeVar("Item")
# Choices that are made for one value of an option, and mean something else under another.
_MEANT_FOR = {
    "target": ("event", "order", "threshold", "family", "adopt", "trials"),
    "test": ("test_table", "test_query"),
    "penalty": ("strength", "mix"),
    "categories": ENCODINGS,
    **dict.fromkeys(("select", "criterion", "keep"), ("adopt",)),
    **dict.fromkeys(("extract", "components"), ("adopt", "keep")),
}


def without(items: tuple[Item, ...], item: Item) -> tuple[Item, ...]:
    return tuple(each for each in items if each != item)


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
    elif name == "mix":
        resets = {"penalty": "elastic"}
    elif name == "imputations":
        resets = {"missing": "multiple"}
    elif name == "solver" and new.is_stochastic:
        resets = dict.fromkeys(("epochs", "learning_rate"))
    return _consistent(new.but(**resets), name)


def with_target(spec: Spec, name: str, behind: Collection[str]) -> Spec:
    """The columns `behind` a derived target would give the answer away."""
    spec = with_option(spec, "target", name)
    for source in behind:
        spec = forgetting(with_spline(spec, source, 0), source)
    use = [each for each in spec.use if each not in behind] or [name] * bool(spec.use)
    return spec.but(use=use, interact=[own for own in spec.interact if set(own).isdisjoint(behind)])


def with_values_changed(spec: Spec, name: str, is_text: bool) -> Spec:
    """Lets go of the choices that name a column's old values, or that its new type rules out."""
    for option in ("reference", "merge", "cuts"):
        spec = with_pair(spec, option, name, None)
    if is_text:
        spec = with_spline(spec.but(numeric=without(spec.numeric, name)), name, 0)
    return spec.but(event=None, order=None, family=None) if name == spec.target else spec


def with_spline(spec: Spec, name: str, terms: int) -> Spec:
    """No terms make it a straight line. A spline takes the place of bins."""
    if terms:
        spec = with_pair(spec, "cuts", name, None)
        spec = spec.but(bin=without(spec.bin, name), woe=without(spec.woe, name))
    return spec.but(spline={n: df for n, df in (spec.splines | {name: terms}).items() if df})


def mended(spec: Spec, edit: Mapping[str, Any]) -> Spec:
    """A notice's fix."""
    fixed = spec.mended(edit)
    for name in fixed.drop:
        fixed = forgetting(fixed, name)
    return _consistent(fixed, *edit)


def _consistent(spec: Spec, *chosen: str) -> Spec:
    """The family and the design describe the data, so they never give way."""
    return making_way(spec, *chosen, "family", "weights", "weight_kind", *ROLES)


def with_column_toggled(spec: Spec, name: str) -> Spec:
    if is_wanted(name, spec):
        return forgetting(spec.but(drop=(*spec.drop, name)), name)
    return with_column_in(spec, name)


def with_column_in(spec: Spec, name: str) -> Spec:
    use = (*spec.use, name) if spec.use else ()
    adopt = None if spec.select or spec.extract or spec.adopt is None else (*spec.adopt, name)
    return spec.but(drop=without(spec.drop, name), use=use, adopt=adopt)


def forgetting(spec: Spec, name: str) -> Spec:
    gone = {name, *(":".join(pair) for pair in spec.interact if name in pair)}
    adopt = None if spec.adopt is None else [each for each in spec.adopt if each not in gone]
    return spec.but(keep=[each for each in spec.keep if each not in gone], adopt=adopt)


def with_interaction_toggled(spec: Spec, *names: str) -> Spec:
    """One goes out with those that contain it, and leaves those that it contains."""
    going = [own for own in spec.interact if set(names) <= set(own)]
    if not going:
        return spec.but(interact=[*spec.interact, names], adopt=None)
    staying = [own for own in spec.interact if own not in going]
    for own in going:
        rests = (without(own, name) for name in names if len(own) > 2)
        staying += [r for r in rests if not any(set(r) <= set(other) for other in staying)]
    keep = [term for term in spec.keep if not set(names) <= set(term.split(":"))]
    return spec.but(interact=staying, adopt=None, keep=keep)


def with_pair(spec: Spec, option: str, name: str, value: Any) -> Spec:
    """Replaces a column's entry in a repeatable option. None takes it out."""
    others = [pair for pair in getattr(spec, option) if pair[0] != name]
    return spec.but(**{option: others if value is None else [*others, (name, value)]})
