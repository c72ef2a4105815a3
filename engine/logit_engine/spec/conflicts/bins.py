"""Choices that do not go with bins or weights of evidence."""

from collections.abc import Iterator

from logit_engine.spec.conflicts.conflict import Conflict
from logit_engine.spec.options import ALL_COLUMNS, DEFAULTS, Spec, flag
from logit_engine.support.notices import Fix


def bin_conflicts(spec: Spec, family: str | None) -> Iterator[Conflict]:
    asked = {option: flag(option) for option in ("bin", "cuts", "woe") if getattr(spec, option)}
    if spec.bin_size != DEFAULTS["bin_size"] and not asked and "information" not in spec.show:
        yield Conflict(
            ("bin_size", "bin"),
            "--bin-size is that of the bins that --bin learns. Add that, or leave it out.",
            (Fix("bin all columns", {"bin": (ALL_COLUMNS,)}),),
        )
    if spec.categories == "woe":
        asked["categories"] = "--categories woe"
    if "information" in spec.show:
        asked["show"] = "--show information"
    for option, typed in asked.items() if family in ("multinomial", "ordinal") else ():
        yield Conflict(
            (option, "family"),
            f"{typed} rests on the rate of one event, and this model is {family}. Leave it out, "
            "or set one class against the rest with --family binomial and --event.",
        )
