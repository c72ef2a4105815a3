"""Combinations of choices that make no sense, and why."""

from collections.abc import Iterator

from logit_engine.spec.conflicts.bins import bin_conflicts
from logit_engine.spec.conflicts.conflict import Conflict
from logit_engine.spec.conflicts.design import design_conflicts
from logit_engine.spec.conflicts.grouping import grouping_conflicts
from logit_engine.spec.conflicts.validation import validation_conflicts
from logit_engine.spec.fixes import (
    FILL_ONCE,
    IMPUTE_MULTIPLY,
    INDEPENDENT,
    KEEP_ORDER,
    LASSO,
    RIDGE,
    USE_SGD,
)
from logit_engine.spec.options import DEFAULTS, Spec, flag
from logit_engine.support.notices import Fix, Refusal

Found = tuple[tuple[str, str], ...]  # options that the table or a formula has settled


def check_choices(spec: Spec, class_count: int, found: Found = ()) -> None:
    if conflict := spec.answer(_first_conflict, class_count, found):
        unset = {option for option, _ in found if getattr(spec, option) is None}
        fixes = (
            *conflict.instead,
            *(Fix.without(name) for name in conflict.options if name not in (*unset, "group")),
            *[INDEPENDENT] * ("group" in conflict.options),
        )
        whole = _with_found(spec, found)
        raise Refusal(
            conflict.reason, *(f for f in fixes if _ends(conflict, f, whole, class_count))
        )


def _with_found(spec: Spec, found: Found) -> Spec:
    unset = {option: value for option, value in found if getattr(spec, option) is None}
    return spec.but(**unset) if unset else spec


def _ends(conflict: Conflict, fix: Fix, spec: Spec, class_count: int) -> bool:
    mended = spec.mended(fix.edit)
    return all(
        each.options != conflict.options
        for each in _conflicts(mended, mended.family_for(class_count), class_count)
    )


def _first_conflict(spec: Spec, class_count: int, found: Found) -> Conflict | None:
    spec = _with_found(spec, found)
    return next(_conflicts(spec, spec.family_for(class_count), class_count), None)


def making_way(spec: Spec, *chosen: str) -> Spec:
    """Lets go of the choices that conflict with the options that were just chosen."""
    many = spec.family in ("multinomial", "ordinal")
    for conflict in _conflicts(spec, spec.family, 3 if many else 2):
        others = (set(conflict.options) - set(chosen)) & spec.changes().keys()
        if others and set(chosen) & set(conflict.options):
            edit, way = dict.fromkeys(others), conflict.giving_way
            edit |= way.edit if way and others <= way.edit.keys() else {}
            return making_way(spec.but(**edit), *chosen, *others)
    return spec


def _conflicts(spec: Spec, family: str | None, class_count: int) -> Iterator[Conflict]:
    """Without a family, only those that hold whatever it is."""
    for_many = family in ("multinomial", "ordinal")
    if spec.penalty == "firth" and for_many:
        reason = f"Firth's fit is for two classes, and this model is {family}. Use --penalty ridge."
        yield Conflict(("penalty", "family"), reason, (RIDGE,))
    if spec.link == "probit" and family == "multinomial":
        reason = "A multinomial model has no probit link. Use --link logit, or --family ordinal."
        yield Conflict(("link", "family"), reason, (KEEP_ORDER,))
    if spec.solver == "single-layer" and (for_many or spec.link != "logit"):
        reason = "The single layer is one logistic neuron, for two classes. Use --solver sgd."
        options = ("solver", "family" if for_many else "link")
        yield Conflict(options, reason, (USE_SGD,))
    if spec.is_stochastic and spec.penalty not in ("auto", "none"):
        yield Conflict(
            ("solver", "penalty"),
            f"--penalty {spec.penalty} is fitted by Newton's method. "
            f"Leave out --solver {spec.solver}.",
        )
    if spec.strength is not None and not spec.is_shrunk:
        yield Conflict(
            ("strength", "penalty"),
            "--strength is that of a penalty. Add --penalty ridge, lasso or elastic.",
            (RIDGE, LASSO),
        )
    if spec.mix is not None and spec.penalty != "elastic":
        reason = "--mix is that of an elastic net. Add --penalty elastic."
        elastic = Fix("use an elastic net", {"penalty": "elastic"})
        yield Conflict(("mix", "penalty"), reason, (elastic,))
    if spec.is_stochastic or spec.is_shrunk:
        unsure = "solver" if spec.is_stochastic else "penalty"
        for option, typed, is_asked in (
            ("ci", "--ci profile", spec.ci == "profile"),
            ("se", "--se robust", spec.se == "robust"),
            ("tests", "--tests", spec.tests),
        ):
            if is_asked:
                yield Conflict(
                    (option, unsure),
                    f"--{unsure} {getattr(spec, unsure)} gives no standard errors or tests. "
                    f"Leave out either it or {typed}.",
                )
    if spec.ci == "profile" and spec.se == "robust":
        reason = "Profile intervals trust the likelihood, and robust errors do not. Choose one."
        yield Conflict(("ci", "se"), reason)
    if class_count > 2 and spec.threshold != 0.5:
        reason = (
            f"With {class_count} classes the likeliest one is predicted. Leave out --threshold."
        )
        yield Conflict(("threshold", "family"), reason)
    yield from _of_test_rows(spec)
    yield from _of_imputations(spec)
    yield from bin_conflicts(spec, family)
    yield from design_conflicts(spec, family)
    yield from grouping_conflicts(spec, family)
    yield from validation_conflicts(spec, class_count)
    if spec.order and family not in ("ordinal", None):
        yield Conflict(
            ("order", "family"),
            f"--order is for an ordinal model, and this one is {family}. Leave out one of them.",
        )


def _of_imputations(spec: Spec) -> Iterator[Conflict]:
    if spec.missing != "multiple":
        if spec.imputations != DEFAULTS["imputations"]:
            reason = "--imputations counts those of --missing multiple. Add that, or leave it out."
            yield Conflict(("imputations", "missing"), reason, (IMPUTE_MULTIPLY,))
        return
    for option, is_asked, why in (
        ("ci", spec.ci == "profile", "pooled estimates have no likelihood to profile"),
        ("extract", spec.extract, "each imputation would have other components"),
        ("solver", spec.is_stochastic, "it is one run, with no standard errors to pool"),
    ):
        if is_asked:
            typed = f"--{option} {getattr(spec, option)}"
            reason = f"{typed} does not go with --missing multiple: {why}. Use --missing impute."
            yield Conflict((option, "missing"), reason, (FILL_ONCE,), FILL_ONCE)


def check_test_rows(spec: Spec) -> None:
    """These conflicts need no look at the data."""
    if found := spec.answer(_first_of_test_rows):
        raise Refusal(found.reason, *map(Fix.without, found.options))


def _first_of_test_rows(spec: Spec) -> Conflict | None:
    return next(_of_test_rows(spec), None)


def _of_test_rows(spec: Spec) -> Iterator[Conflict]:
    for option in ("test_table", "test_query"):
        if getattr(spec, option) and not spec.test:
            yield Conflict((option, "test"), f"{flag(option)} needs a database. Name it in --test.")
    chosen = [option for option in ("test", "test_where") if getattr(spec, option)]
    if not chosen:
        return
    drawn = ["test_size"] * (spec.test_size is not None) + ["stratify"] * spec.stratify
    for other in (*chosen[1:], *drawn):
        reason = f"{flag(chosen[0])} names the test rows, so {flag(other)} has none to choose."
        yield Conflict((chosen[0], other), f"{reason} Leave out one of them.")
