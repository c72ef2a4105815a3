"""Categories with hundreds or thousands of levels, on 100,000 invented rows with 10 numbers."""

from collections.abc import Callable

import pandas as pd

from benchmarks import peers
from benchmarks.fits import ours
from benchmarks.race import Contestant, Race, timed
from benchmarks.tables import invented
from logit_engine.fit.exact import maximise
from logit_engine.fit.newton import CLOSE

_ROWS = 100_000


def _pyfixest(frame: pd.DataFrame) -> dict[str, Contestant]:
    """It gives no errors for the levels, and is not charged for any."""
    from pyfixest import feglm

    formula = f"y ~ {' + '.join(name for name in frame if name.startswith('x'))} | c0"

    def contestant(tolerance: float) -> Contestant:
        options = {"vcov": "iid", "iwls_tol": tolerance, "copy_data": False, "store_data": False}
        return timed(lambda: feglm(formula, frame, "logit", **options), lambda fit: fit.deviance)

    return {f"pyfixest, tol {each:g}": contestant(each) for each in (1e-4, 1e-6, 1e-8)}


def _least_deviance(fit) -> float:
    """The limit as the pure levels run away, which is the deviance without their rows."""
    return 2 * maximise(fit.likelihood, CLOSE).point.loss


def races() -> dict[str, Callable[[], Race]]:
    def levels() -> Race:
        frame = invented(_ROWS, 10, (2000,))
        # Each level's first two rows are given one class each, so that none is pure.
        place = frame.groupby("c0", observed=True).cumcount()
        frame["y"] = frame.y.where(place > 1, place)
        return Race("100,000 × 10 and 2,000 levels, none pure", 2, ours(frame), _pyfixest(frame))

    def pure_levels() -> Race:
        frame = invented(_ROWS, 10, (2000,))
        frame.loc[frame.c0.cat.codes % 100 == 50, "y"] = 0
        work = "The same with 20 pure levels, by Firth"
        return Race(work, 1, ours(frame, _least_deviance), _pyfixest(frame))

    def several() -> Race:
        frame = invented(_ROWS, 10, (50, 100, 200, 300))
        work = "100,000 × 10 and categories of 50, 100, 200 and 300 levels"
        return Race(work, 20, ours(frame), peers.glum(frame, "y", False))

    return {race.__name__: race for race in (levels, pure_levels, several)}
