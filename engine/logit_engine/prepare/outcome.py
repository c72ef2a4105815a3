"""The target's classes, their order, and the family that models them."""

from dataclasses import replace

from logit_engine.prepare.levels import learn_levels, pooled, reordered
from logit_engine.prepare.order import natural_order
from logit_engine.prepare.variables import Category
from logit_engine.rows.source import Division
from logit_engine.rows.subset import TRIAL_CLASSES, Rows
from logit_engine.spec.options import Spec
from logit_engine.support.arrays import Ints
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column
from logit_engine.table.names import as_number, find, find_all
from logit_engine.table.negation import affirmed


@record
class Trials:
    name: str
    are_shares: bool  # the target is a share of them, and not a count


@record
class Outcome:
    """Binomial classes end with the event, multinomial begin with the base, ordinal rise."""

    category: Category
    family: str
    trials: Trials | None = None

    @property
    def name(self) -> str:
        return self.category.name

    @property
    def classes(self) -> tuple[str, ...]:
        return self.category.levels

    @property
    def event(self) -> str | None:
        return self.classes[1] if self.family == "binomial" else None

    def classes_of(self, rows: Rows) -> Ints:
        """−1 where a row has none of them."""
        if rows.classes is not None:
            return rows.classes
        return self.category.codes(
            self.category.read(rows.table.columns[self.name]), rows.positions
        )


def outcome_of_trials(target: str, trials: Trials) -> Outcome:
    return Outcome(Category.plain(target, TRIAL_CLASSES), "binomial", trials)


def learn_outcome(spec: Spec, division: Division, column: Column) -> Outcome:
    name, summary = column.name, division.summary
    category = learn_levels(
        name, summary.classes, summary.class_weights, spec, order=column.order or column.declared
    )
    classes = category.levels
    if len(classes) < 2:
        raise Refusal(
            f"Only one class of {name} is left after --merge. Merge fewer.",
            Fix("merge no levels", {"merge": None}),
        )
    family = spec.family_for(len(classes))
    if spec.event is not None and family != "binomial":
        raise Refusal(
            f"{name} has the classes {listed(classes)}, and --event is for two. "
            f"Add --family binomial to set {spec.event} against the rest.",
            Fix(f"set {spec.event} against the rest", {"family": "binomial"}),
            Fix.without("event"),
        )
    if family == "ordinal":
        category = reordered(category, _order(spec, classes, column))
    elif family == "binomial":
        event = spec.event
        if event is None and len(classes) == 2:
            event = known_event(spec, classes, column) or _rarer(category, division)
        category = _two_classes(category, event)
    return Outcome(category, family)


def known_event(spec: Spec, classes: tuple[str, ...], column: Column) -> str | None:
    """Of two classes: by an option, by their words or by their order."""
    if spec.event is not None or column.name in dict(spec.reference):
        return classes[1]
    ranked = column.order
    if all(as_number(level) is not None for level in classes):
        ranked = tuple(sorted(classes, key=float))
    return affirmed(*classes) or (
        max(classes, key=ranked.index) if {*classes} <= {*ranked} else None
    )


def _rarer(category: Category, division: Division) -> str:
    """Over all rows, so that no split or fold can change it."""
    sizes = pooled(category, division.summary.classes, division.lost.classes.sum(axis=0))
    return category.levels[int(sizes[1] <= sizes[0])]


def _two_classes(category: Category, typed_event: str | None) -> Category:
    name, classes = category.name, category.levels
    if typed_event is None:
        raise Refusal(
            f"{name} has {len(classes)} classes: {listed(classes)}. Name one with --event to "
            "set it against the rest, or leave out --family binomial.",
            Fix.choose("event"),
            Fix.without("family"),
        )
    event = find(typed_event, classes, f"class of {name}")
    others = [level for level in classes if level != event]
    level_of = tuple(int(classes[level] == event) for level in category.level_of)
    rest = others[0] if len(others) == 1 else f"not {event}"
    return replace(category, levels=(rest, event), level_of=level_of)


def _order(spec: Spec, classes: tuple[str, ...], column: Column) -> list[str]:
    name = column.name
    if len(classes) < 3:
        raise Refusal(
            f"{name} has two classes, and an ordinal model needs three. Use --family binomial.",
            Fix("model two classes", {"family": "binomial", "order": None}),
        )
    if spec.order:
        known = dict.fromkeys((*classes, *column.levels.names))
        order = find_all(spec.order, known, f"class of {name}")
        if absent := [level for level in classes if level not in order]:
            raise Refusal(
                f"--order leaves out {listed(absent)}. List every class, lowest first.",
                Fix.choose("order"),
            )
        return [level for level in order if level in classes]
    if natural := natural_order(classes, column):
        return natural
    raise Refusal(
        f"The order of {name}'s classes ({listed(classes)}) is not known. "
        "Give it with --order, lowest first.",
        Fix.choose("order"),
    )
