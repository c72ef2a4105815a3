"""Combinations of choices that make no sense, and why."""

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal


def check_choices(spec: Spec, family: str, class_count: int) -> None:
    if reason := spec.answer(_conflict, family, class_count):
        raise Refusal(reason)


def _conflict(spec: Spec, family: str, class_count: int) -> str | None:
    stochastic, shrunk = spec.solver != "newton", spec.penalty in ("ridge", "lasso")
    unsure = f"--solver {spec.solver}" if stochastic else f"--penalty {spec.penalty}"
    inference = {
        "--ci profile": spec.ci == "profile",
        "--se robust": spec.se == "robust",
        "--tests": spec.tests,
    }
    asked = next((option for option, wanted in inference.items() if wanted), None)
    rules = [
        (
            spec.penalty == "firth" and family != "binomial",
            f"Firth's fit is for two classes, and this model is {family}. Use --penalty ridge.",
        ),
        (
            spec.link == "probit" and family == "multinomial",
            "A multinomial model has no probit link. Use --link logit, or --family ordinal.",
        ),
        (
            spec.solver == "single-layer" and (family != "binomial" or spec.link != "logit"),
            "The single layer is one logistic neuron, for two classes. Use --solver sgd.",
        ),
        (
            stochastic and spec.penalty not in ("auto", "none"),
            f"--penalty {spec.penalty} is fitted by Newton's method. Leave out {unsure}.",
        ),
        (
            spec.strength is not None and not shrunk,
            "--strength is that of a ridge or a lasso. Add --penalty ridge or --penalty lasso.",
        ),
        (
            (stochastic or shrunk) and asked,
            f"{unsure} gives no standard errors or tests. Leave out either it or {asked}.",
        ),
        (
            spec.ci == "profile" and spec.se == "robust",
            "Profile intervals trust the likelihood, and robust errors do not. Choose one.",
        ),
        (
            class_count > 2 and spec.threshold != 0.5,
            f"With {class_count} classes the likeliest one is predicted. Leave out --threshold.",
        ),
        (
            spec.order and family != "ordinal",
            f"--order is for an ordinal model, and this one is {family}. Leave out one of them.",
        ),
    ]
    return next((reason for broken, reason in rules if broken), None)
