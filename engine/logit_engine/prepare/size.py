"""How many coefficients a model may have."""

from math import prod

from logit_engine.design.products import MOST_WRITTEN_OUT
from logit_engine.prepare.encoder import MANY_LEVELS
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Category
from logit_engine.spec.fixes import LASSO, leave_out
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.limits import fits

MOST_WITH_MANY_LEVELS = 100_000
_BYTES_IF_PENALISED = 3000  # for a coefficient: its secants in each fold, and its path


def check_size(recipe: Recipe, spec: Spec) -> None:
    """It counts the terms without naming them, since an interaction may have billions."""
    variables, outcome = recipe.variables, recipe.outcome
    own = {name: len(variable.terms) for name, variable in variables.items()}
    every = [*((name,) for name in variables), *recipe.interactions]
    sizes = {parts: prod(own[name] for name in parts) for parts in every}
    equations = len(outcome.classes) - 1 if outcome.family == "multinomial" else 1
    if (count := (1 + sum(sizes.values())) * equations) <= MOST_WRITTEN_OUT:
        return
    can_shrink = not (spec.select or _crossing_levels(spec))
    has_room = fits(count * _BYTES_IF_PENALISED)
    if spec.is_shrunk and can_shrink and has_room:
        return
    crossed = set().union(*recipe.interactions)
    lone = (v for name, v in variables.items() if isinstance(v, Category) and name not in crossed)
    levels = max((len(variable.terms) for variable in lone), default=0)
    largest = max(sizes, key=sizes.__getitem__)
    name, others = ":".join(largest), count - levels * equations
    cause = f"The model would have {count:,} coefficients, and the limit is"
    hint = f" {name} alone has {sizes[largest]:,} terms." if sizes[largest] > 100 else ""
    fixes = [
        leave_out([name])
        if name in variables
        else Fix.choose("interact", "choose the interactions"),
        Fix.choose("use", "choose the columns"),
    ]
    advice = "Leave columns out with --drop or --use."
    if spec.is_shrunk and can_shrink:
        cause = f"The model would have {count:,} coefficients, more than memory has room for."
        raise Refusal(f"{cause}{hint} {advice}", *fixes)
    if can_shrink and has_room and len(variables) > MOST_WRITTEN_OUT / equations:
        raise Refusal(
            f"{cause} {MOST_WRITTEN_OUT:,}. Use --penalty lasso, which has no such limit and "
            "chooses among the columns, or choose them with --use.",
            LASSO,
            fixes[1],
        )
    if can_shrink and has_room:
        advice = f"{advice} --penalty lasso has no such limit."
        fixes.append(LASSO)
    if levels < MANY_LEVELS or others > MOST_WRITTEN_OUT:
        beside = " beside those of the largest category" * (levels >= MANY_LEVELS)
        raise Refusal(f"{cause} {MOST_WRITTEN_OUT:,}{beside}.{hint} {advice}", *fixes)
    advice = f"{advice} --lump keeps only the commonest levels."
    fixes.append(Fix.choose("lump", "keep the commonest levels"))
    if count > MOST_WITH_MANY_LEVELS:
        raise Refusal(f"{cause} {MOST_WITH_MANY_LEVELS:,}.{hint} {advice}", *fixes)
    if count > (most := MOST_WRITTEN_OUT**2 // others):
        where = f"where {others:,} are not of the largest category"
        raise Refusal(f"{cause} {most:,} {where}.{hint} {advice}", *fixes)
    if option := _crossing_levels(spec):
        choice = f"--{option} {getattr(spec, option)}"
        raise Refusal(
            f"{cause} {MOST_WRITTEN_OUT:,} with {choice}.{hint} {advice}",
            Fix.without(option),
            *fixes,
        )


def _crossing_levels(spec: Spec) -> str | None:
    """An option that needs a matrix of levels by levels, or fits of its own for each level."""
    chosen = {
        "grouping": spec.grouping != "clustered",
        "missing": spec.missing == "multiple",
        "extract": bool(spec.extract),
        "ci": spec.ci == "profile",
    }
    return next((option for option, is_chosen in chosen.items() if is_chosen), None)
