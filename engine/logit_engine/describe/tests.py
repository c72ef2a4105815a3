"""Whether the groups differ in one variable. The cohort has only the rows with a value."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from logit_engine.describe.cohort import Cohort
from logit_engine.describe.fisher import fisher_p
from logit_engine.design.chunk import Chunk
from logit_engine.design.design import LocalChunks
from logit_engine.design.sampling import Spread
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.distributions import chi2_p, f_p

_LEAST_EXPECTED = 5


class GroupTest(NamedTuple):
    name: str
    p: float


@np.errstate(all="ignore")  # what does not vary has no p
def of_numbers(values: Floats, cohort: Cohort, by_rank: bool) -> GroupTest | None:
    (_, groups), weights = np.unique(cohort.groups, return_inverse=True), cohort.weights
    sizes = np.bincount(groups, weights)
    if (df := len(sizes) - 1) < 1 or values.min() == values.max():
        return None
    if by_rank:
        places = np.unique(values, return_inverse=True)[1]
        ties = np.bincount(places, weights)
        values = (np.cumsum(ties) - ties / 2)[places]
    means = np.bincount(groups, weights * values) / sizes
    gaps = values - means[groups]
    if cohort.sampling:
        spread = _spread_of_totals(cohort, groups, gaps / sizes[groups], len(sizes))
        name = f"design-based {'rank' if by_rank else 'Wald'} test"
        return GroupTest(name, _wald_p(means, spread))
    squares = np.bincount(groups, weights * gaps**2)
    if by_rank:
        between = sizes @ (means - np.average(means, weights=sizes)) ** 2
        statistic = (sizes.sum() - 1) * between / (between + squares.sum())
        return GroupTest("Kruskal–Wallis test", chi2_p(statistic, df))
    precisions = sizes * (sizes - 1) / squares
    between = precisions @ (means - precisions @ means / precisions.sum()) ** 2
    doubt = ((1 - precisions / precisions.sum()) ** 2 / (sizes - 1)).sum() / (df * (df + 2))
    return GroupTest("Welch's test", f_p(between / (1 + 2 * (df - 1) * doubt), df, 1 / (3 * doubt)))


def _wald_p(means: Floats, spread: Spread) -> float:
    steps = np.diff(np.eye(len(means)), axis=0)
    gaps, covariance = steps @ means, steps @ spread.covariance @ steps.T
    if not np.isfinite(covariance).all() or np.linalg.matrix_rank(covariance) < len(gaps):
        return np.nan
    chi2 = float(gaps @ np.linalg.solve(covariance, gaps))
    return f_p(chi2, len(gaps), spread.residual_df(len(means)))


def of_levels(codes: Ints, cohort: Cohort) -> GroupTest | None:
    (levels, codes), (present, groups) = (
        np.unique(each, return_inverse=True) for each in (codes, cohort.groups)
    )
    if min(shape := (len(levels), len(present))) < 2:
        return None
    cells = codes * shape[1] + groups
    counts = np.bincount(cells, cohort.weights, shape[0] * shape[1]).reshape(shape).astype(float)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    pearson = float(((counts - expected) ** 2 / expected).sum())
    if cohort.sampling:
        spread = _spread_of_totals(cohort, cells, np.ones(len(cells)), counts.size)
        return GroupTest("Rao–Scott test", _rao_scott_p(counts, pearson, spread))
    if expected.min() >= _LEAST_EXPECTED or (counts % 1).any():
        return GroupTest("χ² test", chi2_p(pearson, (shape[0] - 1) * (shape[1] - 1)))
    p, is_exact = fisher_p(counts.astype(int))
    return GroupTest("Fisher's exact test" if is_exact else "Fisher's test by simulation", p)


def _rao_scott_p(counts: Floats, pearson: float, spread: Spread) -> float:
    """The second-order correction: χ² over the design effects of the table's interactions."""
    contrasts = np.kron(*(np.diff(np.eye(size), axis=0) for size in counts.shape))
    cells = counts.ravel()
    on_logs = contrasts * np.divide(1, cells, out=np.zeros(len(cells)), where=cells > 0)
    on_shares = on_logs - (on_logs @ cells / cells.sum())[:, None]
    actual = on_shares @ spread.covariance @ on_shares.T
    if not np.isfinite(actual).all() or spread.df < 1:
        return np.nan
    effects = np.linalg.pinv(on_logs @ contrasts.T) @ actual
    if (total := float(effects.trace())) < 1e-12:
        return np.nan
    df = total**2 / float((effects * effects.T).sum())
    return float(fdtrc(df, df * spread.df, pearson / total))


def _spread_of_totals(cohort: Cohort, cells: Ints, values: Floats, size: int) -> Spread:
    """Of the weighted sum of the values in each cell."""
    assert cohort.sampling
    rows = cohort.rows
    roles = rows.counts, None, rows.groups, rows.strata
    own = Chunk.of_numbers(values[None], rows.positions, cells, *roles)

    def totals(chunk: Chunk, places: Ints, count: int) -> Floats:
        sums = np.bincount(chunk.y * count + places, chunk.weighted(chunk.numbers[0]), size * count)
        return sums.astype(float).reshape(size, count)

    return cohort.sampling.spread(LocalChunks([own]), totals, size)
