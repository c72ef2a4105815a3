"""Two hundred bootstrap draws, beside rms::validate."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from benchmarks.race import Race, Result, timed
from benchmarks.tables import invented
from logit_engine import analyze

_VALIDATE = """
suppressMessages(library(rms)); d <- read.csv(commandArgs(TRUE)); set.seed(1)
f <- reformulate(setdiff(names(d), "y"), "y")
seconds <- system.time(v <- validate(lrm(f, d, x = TRUE, y = TRUE), B = 200))[["elapsed"]]
cat(format(c(0.5 + v["Dxy", "index.corrected"] / 2, seconds), digits = 15))
"""


def races(folder: Path) -> dict[str, Callable[[], Race]]:
    def bootstrap() -> Race:
        frame = invented(10_000, 20)
        frame.to_csv(path := folder / "draws.csv", index=False)

        def peer() -> Result:
            command = ["Rscript", "-e", _VALIDATE, str(path)]
            return Result(*map(float, subprocess.check_output(command).split()))

        # Both times include the fit. The corrected AUC stands where other races have the deviance.
        ours = timed(
            lambda: analyze(frame, target="y", bootstrap=200).bootstrap,
            lambda found: found.figures["auc"].corrected,
        )
        title = "200 bootstrap draws of 10,000 × 20"
        return Race(title, 10, ours, {"R rms::validate": peer}, tolerance=0.003)  # the draws differ

    return {"bootstrap": bootstrap}
