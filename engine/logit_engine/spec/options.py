"""All choices as one Spec, what follows from them, and edits. Imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from difflib import get_close_matches
from itertools import combinations
from os import PathLike
from typing import Any, Self

from logit_engine.spec import syntax
from logit_engine.spec.declared import (
    ENCODINGS,
    FIT,
    PREPARE,
    READ,
    SHAPE,
    Declared,
    Names,
    Option,
    Topic,
)
from logit_engine.support.notices import Refusal

NO_GROUP = "none"
ALL_COLUMNS = "all"
OPPOSITES = (("categorical", "numeric"), *combinations(ENCODINGS, 2))
USUAL_TEST_SHARE = 0.3
USUAL_DRAWS = 200
BY_SIDE = "test"


@dataclass(frozen=True)
class Spec(Declared):
    """Values may be given as on the command line or as Python lists and dicts."""

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            value = vars(self)[name]
            if value is DEFAULTS[name]:
                continue
            try:
                parsed = DEFAULTS[name] if value is None else option.syntax.parse(value)
            except Refusal:  # which does not quote a value that may hold a password
                raise
            except (TypeError, ValueError) as error:
                raise Refusal(f"{flag(name)} cannot be {value!r}. {error}") from None
            object.__setattr__(self, name, parsed)

    @property
    def chooses_test_rows(self) -> bool:
        return bool(self.test or self.test_where)

    @property
    def chooses_rows(self) -> bool:
        return bool(self.where or self.distinct or self.chooses_test_rows)

    @property
    def wants_baseline(self) -> bool:
        """Any option of Table 1 asks for it."""
        return bool("baseline" in self.show or self.by or self.describe or self.baseline_tests)

    @property
    def splines(self) -> dict[str, int]:
        """The degrees of freedom of each."""
        return dict(map(syntax.spline_parts, self.spline))

    @property
    def encoded(self) -> tuple[Names, ...]:
        """The lists of columns that have bins or an encoding of their own."""
        return self.dummy, self.label, self.woe, self.bin, tuple(name for name, _ in self.cuts)

    def encoding_of(self, name: str) -> str:
        return next((own for own in ENCODINGS if name in getattr(self, own)), self.categories)

    @property
    def asks_for_points(self) -> bool:
        return self.points is not None or "scorecard" in self.show

    @property
    def is_shrunk(self) -> bool:
        return self.penalty in ("ridge", "lasso", "elastic")

    @property
    def is_tuned(self) -> bool:
        """Whether cross-validation chooses the penalty's strength."""
        return self.is_shrunk and not isinstance(self.strength, float)

    @property
    def lasso_share(self) -> float:
        """glmnet's alpha."""
        if self.penalty == "elastic":
            return 0.5 if self.mix is None else self.mix
        return float(self.penalty == "lasso")

    @property
    def is_stochastic(self) -> bool:
        return self.solver != "newton"

    @property
    def models_groups(self) -> bool:
        """Whether the likelihood has the groups: as a random intercept, or as matched sets."""
        return self.grouping != "clustered"

    @property
    def is_selected(self) -> bool:
        return bool(self.select) or self.adopt is not None

    @property
    def wants_bootstrap(self) -> bool:
        return bool(self.bootstrap or self.shrink)

    def family_for(self, class_count: int) -> str:
        unordered = "binomial" if class_count == 2 else "multinomial"
        return self.family or ("ordinal" if self.order else unordered)

    def but(self, **changes: Any) -> Self:
        for name in changes.keys() - OPTIONS.keys():
            near = get_close_matches(name, OPTIONS, 1)
            raise Refusal(f"There is no option {name}." + (f" Try {near[0]}." if near else ""))
        return type(self)(**vars(self) | changes)

    def mended(self, edit: Mapping[str, Any]) -> Self:
        """This Spec with a Fix's edit, as if its options were added to the command line."""
        changes = dict(edit)
        for name, value in edit.items():
            if OPTIONS[name].syntax.grows and value is not None:
                changes[name] = (*getattr(self, name), *OPTIONS[name].syntax.parse(value))
        for one, other in (*OPPOSITES, *(pair[::-1] for pair in OPPOSITES)):
            if edit.get(one) and other not in edit:
                added = syntax.NAMES.parse(edit[one])
                left = changes.get(other, getattr(self, other))
                changes[other] = tuple(name for name in left if name not in added)
        if edit.get("penalty", "elastic") != "elastic":
            changes["mix"] = None
        if edit.get("missing", "multiple") != "multiple":
            changes["imputations"] = None
        if "test" in edit and edit["test"] is None:
            changes |= {"test_table": None, "test_query": None}
        return self.but(**changes)

    def about(self, *topics: Topic) -> "Spec":
        """Only the choices on these topics, with the defaults for all others."""
        return Spec(**{n: getattr(self, n) for n, o in OPTIONS.items() if o.topic in topics})

    @property
    def model_choices(self) -> "Spec":
        """Without those that only change how a model is reported. Runs differ in these."""
        return self.about(READ, SHAPE, PREPARE, FIT)

    def changes(self, since: "Spec | None" = None) -> dict[str, Any]:
        """The choices that differ from those of `since`, or from the defaults."""
        before = vars(since) if since else DEFAULTS
        return {
            name: getattr(self, name) for name in OPTIONS if getattr(self, name) != before[name]
        }


OPTIONS: dict[str, Option] = {entry.name: entry.metadata["option"] for entry in fields(Spec)}
DEFAULTS: dict[str, Any] = {entry.name: entry.default for entry in fields(Spec)}


def with_test_database(spec: Spec, source: object) -> Spec:
    """A table or a query for the test rows is of the source itself, unless --test names another."""
    is_own = (spec.test_table or spec.test_query) and isinstance(source, str | PathLike)
    return spec.but(test=source) if is_own and not spec.test else spec


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def arguments(choices: Mapping[str, Any]) -> list[str]:
    """The command-line words for `Spec.changes()` or for a Fix's edit."""
    words = []
    for name, value in choices.items():
        written = OPTIONS[name].syntax
        if written is syntax.FLAG:
            words += [flag(name)] if value else []
        elif value is not None:
            for text in written.write(written.parse(value)):
                words += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    return words
