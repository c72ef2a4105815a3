"""Choices that do not go with a random intercept, or with matched sets."""

from collections.abc import Iterator

from logit_engine.spec.conflicts.conflict import Conflict
from logit_engine.spec.fixes import OWN_INTERCEPTS
from logit_engine.spec.options import NO_GROUP, Spec, arguments

# All else that --show offers rests on probabilities.
_SHOWN_FOR_SETS = (
    *("information", "baseline", "odds", "within", "diagnostics", "groups"),
    *("methods", "equation"),
)


def grouping_conflicts(spec: Spec, family: str | None) -> Iterator[Conflict]:
    if not spec.models_groups:
        if "groups" in spec.show:
            yield Conflict(
                ("show", "grouping"),
                "--show groups lists the groups' own intercepts. Add --grouping random.",
                (OWN_INTERCEPTS,),
            )
        return
    typed = f"--grouping {spec.grouping}"
    if spec.group == NO_GROUP:
        yield Conflict(
            ("grouping", "group"), f"{typed} needs groups. Name their column with --group."
        )
    if family in ("multinomial", "ordinal"):
        reason = f"{typed} is for two classes, and this model is {family}. Use clustered errors."
        yield Conflict(("grouping", "family"), reason)
    newton = "is fitted by maximum likelihood, with Newton's method"
    errors = "allows for the groups in the model itself, and takes its errors from that"
    survey = "takes no sampling weights or strata"
    barred = [
        ("penalty", spec.penalty not in ("auto", "none"), newton),
        ("solver", spec.is_stochastic, newton),
        ("se", spec.se != "model", errors),
        ("weight_kind", spec.weight_kind == "sampling", survey),
        ("strata", spec.strata, survey),
        ("missing", spec.missing == "multiple", "needs imputations that know the groups"),
    ]
    if spec.grouping == "matched":
        barred += [
            ("link", spec.link != "logit", "cancels the sets' intercepts, as only the logit can"),
            ("points", bool(spec.points), "gives no probabilities"),
            ("threshold", spec.threshold != 0.5, "gives no probabilities"),
        ]
    for option, is_given, why in barred:
        if is_given:
            other = " ".join(arguments({option: getattr(spec, option)}))
            yield Conflict((option, "grouping"), f"{typed} {why}. Leave out either it or {other}.")
    if spec.grouping == "matched" and (unfit := [s for s in spec.show if s not in _SHOWN_FOR_SETS]):
        reason = f"{typed} gives no probabilities. Leave out --show {','.join(unfit)}."
        yield Conflict(("show", "grouping"), reason)
