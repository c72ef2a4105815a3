"""What one column holds, and how the event rate runs across its values."""

import math
from itertools import pairwise

import numpy as np

from logit_engine.rows.quantiles import quantiles
from logit_engine.rows.summary import moments_of
from logit_engine.support.arrays import Floats, Ints
from logit_engine.support.records import record
from logit_engine.support.rounding import round_step
from logit_engine.table.columns import Column, Kind


@record
class Band:
    """A level, a range of numbers, or the missing values."""

    label: str
    rows: float
    event_rate: float  # NaN where it is not known


@record
class Profile:
    missing: int
    summary: dict[str, float | str]
    bands: list[Band]
    edges: list[str]  # where each range starts and the last ends; empty at an open end


def profile(
    column: Column, as_levels: bool, events: Floats | None, weights: Floats | None, most: int
) -> Profile:
    """`events` is 1, 0 or NaN in each row. There are `most` bands at most."""
    absent = column.missing
    missing = 0 if absent is None else int(absent.sum())
    weights = None if weights is None else np.nan_to_num(weights)
    room = max(most - bool(missing), 2)
    edges: list[str] = []
    if column.kind is Kind.DATE and not as_levels:
        summary, (codes, labels) = _dates(column), _by_period(column, room)
    elif column.kind is Kind.NUMBER and not as_levels:
        summary, (codes, labels, edges) = _numbers(column.numbers, weights), _by_range(column, room)
    else:
        summary, (codes, labels) = {"levels": len(column.levels.names)}, _by_level(column, room)
    codes = np.where(codes < 0, len(labels), codes)
    labels = [*labels, "(missing)"][: len(labels) + bool(missing)]
    sizes = np.bincount(codes, weights, len(labels))
    rates = event_rates(codes, len(labels), events, weights)
    bands = [Band(*each) for each in zip(labels, sizes.tolist(), rates.tolist(), strict=True)]
    return Profile(missing, summary, bands, edges)


def event_rates(groups: Ints, count: int, events: Floats | None, weights: Floats | None) -> Floats:
    """In each of `count` groups of rows. NaN where no row's outcome is known."""
    if events is None:
        return np.full(count, np.nan)
    known = ~np.isnan(events) * (1.0 if weights is None else np.nan_to_num(weights))
    totals, hits = (np.bincount(groups, w, count) for w in (known, known * (events == 1)))
    return np.asarray(np.divide(hits, totals, out=np.full(count, np.nan), where=totals > 0))


def _numbers(numbers: Floats, weights: Floats | None) -> dict[str, float | str]:
    present = ~np.isnan(numbers) if weights is None else ~np.isnan(numbers) & (weights > 0)
    values, own = numbers[present], None if weights is None else weights[present]
    if not len(values):
        return {}
    moments = moments_of(values, own)
    median = quantiles(values, own, [0.5])[0]
    return {
        "mean": moments.mean,
        "SD": moments.deviation,
        "min": moments.low,
        "max": moments.high,
        "median": median,
    }


def _dates(column: Column) -> dict[str, float | str]:
    if np.isnan(column.numbers).all():
        return {}
    first, last = column.text(
        np.array([np.nanargmin(column.numbers), np.nanargmax(column.numbers)])
    )
    return {"first": first, "last": last}


def _by_level(column: Column, most: int) -> tuple[Ints, list[str]]:
    """In order if all fit; otherwise the commonest, and the rest as one."""
    codes, names = column.levels.codes, column.levels.names
    if len(names) <= most:
        return codes, list(names)
    commonest = np.argsort(-np.bincount(codes + 1)[1:], kind="stable")[: most - 1]
    bands = np.full(len(names) + 1, most - 1)
    bands[commonest], bands[-1] = np.arange(most - 1), -1
    return bands[codes], [*(names[code] for code in commonest), f"({len(names) - most + 1:,} more)"]


def _by_range(column: Column, most: int) -> tuple[Ints, list[str], list[str]]:
    """Bands with round edges. The outer ones take in the far tails."""
    numbers = column.numbers
    some = numbers[:: len(numbers) // 20_000 + 1]
    distinct = np.unique(some[~np.isnan(some)])
    if len(distinct) <= most:
        return *_by_level(column, most), []
    low, high = np.nanquantile(some, [0.005, 0.995])
    low, high = (low, high) if low < high else (distinct[0], distinct[-1])
    step = round_step(high - low, most)
    while math.ceil(high / step) - math.floor(low / step) > most:
        step = round_step(step * 1.01, 1)
    edges = np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step
    largest = float(np.abs(edges).max())
    digits = 2 + math.ceil(math.log10(largest / step)) if largest >= 1e6 else 10
    names = [f"{edge:z.{digits}g}" for edge in edges]
    labels = [f"{a} to {b}" for a, b in pairwise(names)]
    if len(labels) > 1 and np.nanmin(numbers) < edges[0]:
        labels[0], names[0] = f"< {names[1]}", ""
    if len(labels) > 1 and np.nanmax(numbers) > edges[-1]:
        labels[-1], names[-1] = f"≥ {names[-2]}", ""
    codes = np.floor((numbers - edges[0]) / step + 1e-9).clip(0, len(labels) - 1)
    return np.nan_to_num(codes, nan=-1).astype(np.intp), labels, names


def _by_period(column: Column, most: int) -> tuple[Ints, list[str]]:
    """Days, months or years, several to a band if need be."""
    known = ~np.isnan(column.numbers)
    codes = np.full(len(known), -1)
    if not known.any():
        return codes, []
    days = np.floor(column.numbers[known]).astype(np.int64).view("datetime64[D]")
    length = int(np.ptp(days.view(np.int64)))
    periods = days.astype(f"datetime64[{'D' if length < 90 else 'M' if length < 1500 else 'Y'}]")
    offsets = (periods - periods.min()).astype(np.int64)
    stride = int(offsets.max()) // most + 1
    codes[known] = offsets // stride
    return codes, [str(periods.min() + start) for start in range(0, int(offsets.max()) + 1, stride)]
