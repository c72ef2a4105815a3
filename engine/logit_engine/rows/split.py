"""Which rows train and which test. The split is the one that SyncRNG gives users of R."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from SyncRNG import SyncRNG

from logit_engine.rows.plan import Plan, Role
from logit_engine.support.arrays import Floats, Ints, Mask
from logit_engine.support.notices import Refusal
from logit_engine.support.progress import report
from logit_engine.support.threads import for_columns
from logit_engine.table.columns import Kind, Table

_BATCH = 10_000
_SPAN = 2**32  # of a draw


@dataclass(frozen=True)
class Rows:
    """Positions in the table, rising. Rows in neither part have something missing."""

    train: Ints
    test: Ints
    weights: Floats | None  # for every row of the table


def shuffled(count: int, seed: int, tail: int | None = None) -> Ints:
    """The last `tail` places of SyncRNG's shuffle of 0 … count − 1, or all of them.

    A Fisher–Yates shuffle settles its last place first, so a test set needs only its own draws.
    """
    source, order = SyncRNG(seed=seed), np.arange(count)
    first = 0 if tail is None else count - tail
    places = order.data  # indexes as fast as a list, at a fifth of the memory
    for top in range(count, first, -_BATCH):
        report("Splitting", count - top, count - first)
        bounds = np.arange(top, max(top - _BATCH, first), -1)
        others = _each_below(source, bounds)
        for place, other in zip((bounds - 1).tolist(), others.tolist(), strict=True):
            places[place], places[other] = places[other], places[place]
    return order[first:]


def _each_below(source: SyncRNG, bounds: Ints) -> Ints:
    """What `source.randbelow` would give for each bound in turn, in half the time."""

    def draw(count: int) -> Ints:
        return np.array(np.fromiter(iter(source.rand, None), float, count) * _SPAN, np.int64)

    draws, fair = draw(len(bounds)), _SPAN // bounds * bounds
    # A draw beyond the last whole multiple of its bound is passed over, and the later ones move up.
    while (unfair := draws >= fair).any():
        draws = np.append(np.delete(draws, unfair.argmax()), draw(1))
    return np.remainder(draws, bounds, out=draws)


@lru_cache(maxsize=1)
def _plain_test_rows(count: int, share: float, seed: int) -> Ints:
    return shuffled(count, seed, count - round(count * (1 - share))).copy()


def held_out(table: Table, plan: Plan) -> Mask:
    spec, is_test = plan.spec, np.zeros(table.row_count, bool)
    if spec.test_share and spec.stratify:
        for rows in _shuffled_classes(table, plan):
            is_test[rows[round(len(rows) * (1 - spec.test_share)) :]] = True
    elif spec.test_share:
        is_test[_plain_test_rows(table.row_count, spec.test_share, spec.seed)] = True
    return is_test


def folds(table: Table, plan: Plan, count: int) -> Ints:
    """Each row's fold. Every class is dealt round the folds in shuffled order."""
    fold_of = np.empty(table.row_count, np.int32)
    fold_of[np.concatenate(_shuffled_classes(table, plan))] = np.arange(table.row_count) % count
    return fold_of


def _shuffled_classes(table: Table, plan: Plan) -> list[Ints]:
    order = shuffled(table.row_count, plan.spec.seed)
    target = table.columns[plan.target].levels
    classes = target.codes[order]
    return [order[classes == code] for code in range(-1, len(target.names))]


def gaps(table: Table, plan: Plan) -> dict[str, Mask]:
    """For each column that costs rows, where it does."""
    found: dict[str, Mask | None] = {plan.target: table.columns[plan.target].missing}
    if plan.spec.weights:
        found[plan.spec.weights] = ~(table.columns[plan.spec.weights].numbers > 0)

    def gaps_in(role: Role) -> Mask | None:
        column = table.columns[role.name]
        as_it_is = role.categorical or column.kind is Kind.NUMBER
        return column.missing if as_it_is else np.isnan(column.numbers)

    roles = plan.predictors if plan.spec.missing == "drop" else ()
    masks = for_columns(gaps_in, roles, table.row_count)
    found.update(zip((role.name for role in roles), masks, strict=True))
    return {name: mask for name, mask in found.items() if mask is not None}


def usable_rows(table: Table, plan: Plan, is_test: Mask) -> Rows:
    lost = np.zeros(table.row_count, bool)
    for mask in gaps(table, plan).values():
        lost |= mask
    train, test = np.flatnonzero(~(lost | is_test)), np.flatnonzero(is_test & ~lost)
    return Rows(train, test, _weights(table, plan.spec.weights))


def _weights(table: Table, name: str | None) -> Floats | None:
    if name is None:
        return None
    weights = table.columns[name].numbers
    if (negative := weights < 0).any():
        first = int(negative.argmax())
        raise Refusal(
            f"--weights needs counts, and {name} holds the negative {weights[first]:g} in row "
            f"{first + 1:,}. Mend it, or name it in --na."
        )
    if not (weights > 0).any():
        raise Refusal(
            f"--weights needs counts, and {name} has none above 0. Choose another column."
        )
    return weights
