"""What filters, derived columns and chosen test rows come to, in a few words or lines."""

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.expressions.computed import Computed
from logit_engine.expressions.writing import written
from logit_engine.results.numbers import percent
from logit_engine.results.parts import Bar, Cell, Col, Listing
from logit_engine.rows.target import distinct_at_least
from logit_engine.spec.options import Spec
from logit_engine.support.urls import name_of_source
from logit_engine.support.wording import counted, listed
from logit_engine.table.columns import Column, Kind
from logit_tui.views.browsing import profile_of
from logit_tui.views.columns import range_text

_FEW_VALUES = 6


def kept_text(analysis: Analysis, at: int) -> str:
    """`at` is the filter that is of interest."""
    tallies, kept = analysis.shaped.tallies, analysis.table.row_count
    text = f"Keeps {kept:,} of {counted(tallies.read, 'row')} ({percent(kept / tallies.read)})."
    filters = analysis.shaping.filters
    own = filters[min(at, len(filters) - 1)]
    if tallies.read - kept != tallies.removed[own]:
        text += f" This filter takes out {tallies.removed[own]:,}."
    if unknown := tallies.unknown[own]:
        text += f" For {unknown:,} a value is missing, so they go too."
    return text


def tested_text(analysis: Analysis) -> str:
    chosen, count = analysis.shaped.tallies.chosen, analysis.table.row_count
    share = percent(chosen / count)
    return f"Tests on {counted(chosen, 'row')} ({share}), and trains on {count - chosen:,}."


def column_text(column: Column, is_test: bool) -> str:
    gaps = 0 if column.missing is None else int(np.count_nonzero(column.missing))
    if is_test:
        true = int(np.count_nonzero(column.numbers == 1))
        text = f"true in {counted(true, 'row')} ({percent(true / len(column.numbers))})"
    elif column.kind is Kind.CONSTANT:
        text = "the same in every row"
    elif column.kind in (Kind.NUMBER, Kind.DATE):
        text = f"{column.kind}s from {range_text(column)}"
    else:
        text = counted(len(column.levels.names), "level")
    text += f", missing in {counted(gaps, 'row')}" * bool(gaps)
    if isinstance(column, Computed) and column.undefined:
        text += f", where {listed((written(u.part) for u in column.undefined), 2)} has no value"
    return text


def picture_of(analysis: Analysis, name: str, most: int) -> Listing:
    """A column's levels or ranges, with their rows and the share of events in each."""
    column = analysis.table.columns[name]
    has_few = column.kind is Kind.NUMBER and distinct_at_least(column) <= min(most, _FEW_VALUES)
    found, target = profile_of(analysis, name, has_few or column.kind is Kind.CATEGORY, most)
    largest = max((band.rows for band in found.bands), default=0) or 1
    rows: list[list[Cell]] = [
        [
            band.label,
            Bar(band.rows / largest),
            (f"{band.rows:,.0f}", "muted"),
            (percent(band.event_rate), "second"),
        ]
        for band in found.bands
    ]
    rate = Col(f"% {target.event}" if len(target.event) <= 6 else "%")
    columns = [Col(name, "text"), Col("", "graphic", 1), Col("rows"), *[rate] * bool(target.event)]
    return Listing(name, columns, [row[: len(columns)] for row in rows])


def classes_by_side(analysis: Analysis, target: str, most: int) -> Listing:
    """So that a class which the chosen test rows lack, or take whole, is seen in time."""
    levels, is_test = analysis.table.columns[target].levels, analysis.shaped.is_test
    count = len(levels.names) + 1
    whole, test = (
        np.bincount(c + 1, minlength=count)[1:] for c in (levels.codes, levels.codes[is_test])
    )
    rows: list[list[Cell]] = [
        [name, *((f"{n:,}", "" if n else "warn") for n in sides)]
        for name, *sides in zip(levels.names[:most], whole - test, test, strict=False)
    ]
    return Listing(target, [Col(target, "text"), Col("train"), Col("test")], rows)


def name_of_test_rows(spec: Spec) -> str:
    """Empty unless they are of a second file, table or query."""
    return spec.test_table or spec.test_query or name_of_source(spec.test or "")
