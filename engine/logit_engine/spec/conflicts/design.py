"""Choices that do not go with a study's design."""

from collections.abc import Iterator

from logit_engine.spec.conflicts.conflict import Conflict
from logit_engine.spec.fixes import KEEP_ORDER, USE_SGD
from logit_engine.spec.options import NO_GROUP, Spec


def design_conflicts(spec: Spec, family: str | None) -> Iterator[Conflict]:
    is_grouped = spec.group not in (None, NO_GROUP) and not spec.models_groups
    if spec.strata and spec.weight_kind == "frequency":
        reason = "Strata belong to a survey, whose weights are sampling weights. Leave out one."
        yield Conflict(("strata", "weight_kind"), reason)
    for option, errors, holds in (
        ("strata", "a survey's errors", spec.strata),
        ("weight_kind", "a survey's errors", spec.weight_kind == "sampling"),
        ("group", f"errors that are clustered by {spec.group}", is_grouped),
        ("se", "scaled errors", spec.se == "quasi"),
    ):
        if holds and spec.ci == "profile":
            reason = f"Profile intervals trust the likelihood, and {errors} do not. Use --ci wald."
            yield Conflict(("ci", option), reason)
    if spec.se == "quasi" and not spec.trials:
        reason = "--se quasi scales the errors of events out of trials. Name those with --trials."
        yield Conflict(("se", "trials"), reason)
    if spec.se == "quasi" and spec.group not in (None, NO_GROUP):
        reason = f"The groups of {spec.group} allow for overdispersion. Leave out --se quasi."
        yield Conflict(("se", "group"), reason)
    if spec.trials:
        yield from _of_trials(spec)
    if spec.offset and family == "multinomial":
        reason = (
            "A multinomial model has an equation for each class, and no place for one --offset."
        )
        yield Conflict(("offset", "family"), reason, (KEEP_ORDER,))
    if spec.offset and spec.is_stochastic:
        reason = f"--solver {spec.solver} takes no --offset. Use --solver newton."
        yield Conflict(("solver", "offset"), reason)
    if spec.solver == "single-layer" and spec.weight_kind == "sampling" and spec.weights:
        reason = "The single layer visits whole rows, so it takes no sampling weights. Use SGD."
        yield Conflict(("solver", "weight_kind"), reason, (USE_SGD,))


def _of_trials(spec: Spec) -> Iterator[Conflict]:
    for option, typed, is_given in (
        ("weights", "--weights", spec.weights),
        ("strata", "--strata", spec.strata),
        ("weight_kind", "--weight-kind", spec.weight_kind),
    ):
        if is_given:
            reason = f"The trials are each row's weight. Leave out either --trials or {typed}."
            yield Conflict(("trials", option), reason)
    for option, is_set in (
        ("family", spec.family not in (None, "binomial")),
        ("order", bool(spec.order)),
        ("event", spec.event is not None),
    ):
        if is_set:
            reason = f"With --trials the target counts events, so it takes no --{option}."
            yield Conflict(("trials", option), reason)
