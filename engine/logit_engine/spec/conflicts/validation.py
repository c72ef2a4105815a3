"""Choices that do not go with shrinkage, or with a decision curve."""

from collections.abc import Iterator

from logit_engine.spec.conflicts.conflict import Conflict
from logit_engine.spec.options import Spec, flag

NO_DECISION = "A decision curve weighs one event against the rest, so it needs two classes."


def validation_conflicts(spec: Spec, class_count: int) -> Iterator[Conflict]:
    if class_count > 2 and "decision" in spec.show:
        yield Conflict(("show", "family"), f"{NO_DECISION} Leave out --show decision.")
    if not spec.shrink:
        return
    unsure = "leaves no standard errors or tests"
    for option, is_given, why in (
        ("penalty", spec.is_shrunk, "would shrink a second time"),
        ("solver", spec.is_stochastic, "starts from the exact fit"),
        ("grouping", spec.models_groups, "takes no model with the groups in it"),
        ("ci", spec.ci == "profile", unsure),
        ("se", spec.se != "model", unsure),
        ("tests", spec.tests, unsure),
    ):
        if is_given:
            other = flag(option) + f" {getattr(spec, option)}" * (option != "tests")
            yield Conflict((option, "shrink"), f"--shrink {why}. Leave out either it or {other}.")
