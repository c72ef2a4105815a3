"""The target's classes, their order, and the family that models them."""

from dataclasses import dataclass, replace

from logit_engine.prepare.levels import learn_levels, reordered
from logit_engine.prepare.variables import Category
from logit_engine.rows.plan import Plan
from logit_engine.rows.summary import RowSummary
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Kind
from logit_engine.table.names import find, find_all

# Word scales whose order is beyond doubt, lowest first. "/" joins words of the same rank.
_SCALES = (
    "none, very low, low, medium/moderate/mid/middle, high, very high",
    "none, mild, moderate, severe, very severe",
    "very poor/very bad, poor/bad, fair/average, good, very good, excellent",
    "never, rarely/seldom, sometimes, often, always",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
    "small, medium, large",
    "하/낮음, 중/보통, 상/높음",
)


@dataclass(frozen=True)
class Outcome:
    """Binomial classes end with the event, multinomial begin with the base, ordinal rise."""

    category: Category
    family: str

    @property
    def name(self) -> str:
        return self.category.name

    @property
    def classes(self) -> tuple[str, ...]:
        return self.category.levels

    @property
    def event(self) -> str | None:
        return self.classes[1] if self.family == "binomial" else None


def learn_outcome(plan: Plan, summary: RowSummary, column: Column) -> Outcome:
    spec, name = plan.spec, plan.target
    category = learn_levels(name, summary.classes, summary.class_weights, spec)
    classes = category.levels
    if len(classes) < 2:
        raise Refusal(f"Only one class of {name} is left after --merge. Merge fewer.")
    family = spec.family or ("binomial" if len(classes) == 2 else "multinomial")
    if spec.order and not spec.family:
        family = "ordinal"
    if spec.event is not None and family != "binomial":
        raise Refusal(
            f"{name} has the classes {listed(classes)}, and --event is for two. "
            f"Add --family binomial to set {spec.event} against the rest."
        )
    if family == "ordinal":
        category = reordered(category, _order(plan, classes, column))
    elif family == "binomial":
        category = _two_classes(category, spec.event)
    return Outcome(category, family)


def _two_classes(category: Category, typed_event: str | None) -> Category:
    name, classes = category.name, category.levels
    if typed_event is None:
        if len(classes) > 2:
            raise Refusal(
                f"{name} has {len(classes)} classes: {listed(classes)}. Name one with --event to "
                "set it against the rest, or leave out --family binomial."
            )
        return category
    event = find(typed_event, classes, f"class of {name}")
    others = [level for level in classes if level != event]
    level_of = tuple(int(classes[level] == event) for level in category.level_of)
    rest = others[0] if len(others) == 1 else f"not {event}"
    return replace(category, levels=(rest, event), level_of=level_of)


def _order(plan: Plan, classes: tuple[str, ...], column: Column) -> list[str]:
    name = plan.target
    if len(classes) < 3:
        raise Refusal(
            f"{name} has two classes, and an ordinal model needs three. Use --family binomial."
        )
    if plan.spec.order:
        known = dict.fromkeys((*classes, *column.levels.names))
        order = find_all(plan.spec.order, known, f"class of {name}")
        if absent := [level for level in classes if level not in order]:
            raise Refusal(f"--order leaves out {listed(absent)}. List every class, lowest first.")
        return [level for level in order if level in classes]
    if natural := natural_order(classes, column):
        return natural
    raise Refusal(
        f"The order of {name}'s classes ({listed(classes)}) is not known. "
        "Give it with --order, lowest first."
    )


def natural_order(levels: tuple[str, ...], column: Column) -> list[str] | None:
    """The order that the file declares, or that numbers or well-known words have."""
    for ranked in (column.order, column.levels.names if column.kind is Kind.NUMBER else ()):
        if set(levels) <= set(ranked):
            return [level for level in ranked if level in levels]
    for scale in _SCALES:
        ranks = {w: rank for rank, words in enumerate(scale.split(", ")) for w in words.split("/")}
        found = {ranks.get(level.casefold().replace("_", " "), -1): level for level in levels}
        if -1 not in found and len(found) == len(levels):
            return [found[rank] for rank in sorted(found)]
    return None
