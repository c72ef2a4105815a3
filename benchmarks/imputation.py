"""Twenty imputations, each fitted and all pooled, beside mice."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.fits import ours
from benchmarks.race import Race
from benchmarks.tables import invented

_MICE = (
    "fits <- with(mice(d, m = 20, printFlag = FALSE), glm(reformulate(setdiff(names(d), 'y'), 'y'),"
    " binomial)); pooled <- summary(pool(fits)); m <- fits$analyses[[1]]"
)


def races(folder: Path) -> dict[str, Callable[[], Race]]:
    def race(incomplete: int, levels: tuple[int, ...], title: str) -> Race:
        frame, generator = invented(10_000, 20 - len(levels), levels), np.random.default_rng(1)
        for name in frame.columns[-1 - incomplete : -1]:
            frame[name] = frame[name].mask(generator.random(len(frame)) < 0.1)
        setup = "suppressMessages(library(mice)); d[d == ''] <- NA; d <- droplevels(d)"
        return Race(
            f"20 imputations of 10,000 × 20, pooled: {title}",
            10,
            ours(frame, missing="multiple"),
            {"R mice": peers.in_r(frame, folder, setup, _MICE)},
            tolerance=0.01,  # the draws differ
        )

    return {
        "imputation": lambda: race(5, (), "gaps in 5 numbers"),
        "imputation-mixed": lambda: race(5, (2, 4), "gaps in 3 numbers and 2 categories"),
    }
