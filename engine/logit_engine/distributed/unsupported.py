"""The choices that need all rows in one process."""

from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal

_REMEDIES = {
    "--solver": "It visits the rows one by one. Use --solver newton, which is exact.",
    "--extract": "Leave it out, or run it on a sample in the explorer.",
    "--cv": "Leave it out: with this many rows, --test-size judges the model as well.",
    "--penalty": "Give --strength, or let the explorer choose one on a sample.",
    "--show": "Leave it out, or see it for a sample in the explorer.",
}


def unsupported(choice: str) -> Refusal:
    return Refusal(f"{choice} cannot run with --cluster. {_REMEDIES[choice.split()[0]]}")


def check_supported(spec: Spec) -> None:
    tuned = spec.penalty in ("ridge", "lasso") and spec.strength is None
    asked = {
        f"--solver {spec.solver}": spec.solver != "newton",
        f"--extract {spec.extract}": spec.extract,
        "--cv": spec.cv,
        f"--penalty {spec.penalty} without --strength": tuned,
        "--show effects": "effects" in spec.show,
    }
    for choice, wanted in asked.items():
        if wanted:
            raise unsupported(choice)
