"""Changes to a Spec that keep its choices consistent with each other."""

from typing import Any

from logit_engine.rows.plan import is_wanted
from logit_engine.spec.options import Spec


def without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(each for each in names if each != name)


def toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return without(names, name) if name in names else (*names, name)


def with_option(spec: Spec, name: str, value: Any) -> Spec:
    """Sets one choice, and lets go of those that only made sense beside the old value."""
    new = spec.but(**{name: value})
    if new == spec:
        return spec
    resets: dict[str, Any] = {}
    if name == "target":
        interact = [pair for pair in spec.interact if value not in pair]
        resets = {
            "event": None,
            "family": None,
            "order": (),
            "threshold": 0.5,
            "interact": interact,
        }
        resets |= {
            "adopt": None,
            "keep": without(spec.keep, value),
            "drop": without(spec.drop, value),
        }
    elif name == "family":
        resets = {"event": None, "threshold": 0.5} if new.family != "binomial" else {}
        resets |= {"order": ()} if new.family != "ordinal" else {}
    elif name == "solver" and new.solver != "newton":
        resets = {"penalty": "auto", "strength": None, "epochs": None, "learning_rate": None}
    elif name == "penalty":
        resets = {"strength": None, "solver": "newton"}
    elif name in ("select", "criterion", "keep"):
        resets = {"adopt": None}
    elif name in ("extract", "components"):
        resets = {"adopt": None, "keep": ()}
    elif name == "categories":
        resets = {"dummy": (), "label": ()}
    elif name == "ci":
        resets = {"se": "model"}
    elif name == "se":
        resets = {"ci": "wald"}
    new = new.but(**resets)
    return without_idle_inference(new) if name in ("solver", "penalty") else new


def without_idle_inference(spec: Spec) -> Spec:
    """A penalised or stochastic fit has no intervals or tests to choose among."""
    if spec.solver == "newton" and spec.penalty not in ("ridge", "lasso"):
        return spec
    return spec.but(ci="wald", se="model", tests=False)


def mended(spec: Spec, edit: dict[str, Any]) -> Spec:
    """A notice's fix."""
    fixed = spec.mended(edit)
    for name in fixed.drop:
        fixed = forgetting(fixed, name)
    return without_idle_inference(fixed)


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
