"""What a formula adds to the options that are given beside it."""

from typing import Any

from logit_engine.expressions.formula import formula_edit
from logit_engine.expressions.schema import Schema
from logit_engine.expressions.tree import Type
from logit_engine.rows.roles import role_maker
from logit_engine.rows.shaping import Shaping, derivations_of, typed_in, with_derived
from logit_engine.rows.study_plan import named_columns
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Table
from logit_engine.table.names import match


def options_of_formula(spec: Spec, table: Table, file_types: Schema) -> dict[str, Any]:
    """An edit for `Spec.mended`."""
    shaping = Shaping(derivations=derivations_of(spec.derive, file_types))
    types = with_derived(file_types, shaping.derivations)

    def named(*typed: str | None) -> set[str]:
        return {name for each in typed if each and (name := match(each, types))}

    def usable(outcome: tuple[str, ...]) -> list[str]:
        role_for = role_maker(Spec())
        fit = {name: bool(role_for(own)) for name, own in table.columns.items()}
        fit |= {step.name: step.known.type is not Type.DATE for step in shaping.derivations}
        fit |= dict.fromkeys(categories | named(*spec.numeric), True)
        left_out = {
            *outcome,
            *shaping.behind(*outcome),
            *named(*spec.drop, spec.weights, *named_columns(spec)),
        }
        return [name for name in fit if fit[name] and name not in left_out]

    def otherwise(chosen: dict[str, Any], option: str) -> set[str]:
        own = dict(edit.get(option, ()))
        return {
            n for typed, value in chosen.items() for n in named(typed) if own.get(n, value) != value
        }

    categories = named(*spec.categorical, *dict(spec.lump))
    with typed_in("formula"):
        edit = formula_edit(str(spec.formula), types, usable, categories)
    if spec.target and named(spec.target) != {edit["target"]}:
        raise _clash(
            f"The outcome of --formula is {edit['target']}, and --target is {spec.target}", "target"
        )
    for role in ("trials", "offset"):
        if role in edit and (typed := getattr(spec, role)) and named(typed) != {edit[role]}:
            raise _clash(f"--formula has the {role} {edit[role]}, and --{role} is {typed}", role)
    for option, names in (
        ("numeric", named(*spec.numeric) & set(edit.get("categorical", ()))),
        ("spline", otherwise(spec.splines, "spline")),
        ("reference", otherwise(dict(spec.reference), "reference")),
    ):
        if names:
            raise _clash(f"--formula and --{option} differ about {listed(sorted(names))}", option)
    return edit


def _clash(cause: str, option: str) -> Refusal:
    return Refusal(f"{cause}. Leave out one of them.", *map(Fix.without, (option, "formula")))
