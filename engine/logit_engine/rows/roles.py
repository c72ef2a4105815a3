"""How each column enters the model, if it does."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from logit_engine.spec.options import ALL_COLUMNS, Spec
from logit_engine.spec.syntax import (
    MOST_SPLINE_TERMS,
    USUAL_SPLINE_TERMS,
)
from logit_engine.support.notices import Fix, Notice, Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Kind, Table

_MOST_MISSING = 2 / 3
_STRAY_SHARE = 0.02
_LEAST_TICKS = 5
_REASONS = {
    Kind.DATE: "date",
    Kind.IDENTIFIER: "identifier or free text",
    Kind.CONSTANT: "constant or empty",
}
_EMPTY = "over two thirds missing"


@record
class Role:
    name: str
    categorical: bool
    label: bool = False
    spline: int = 0  # degrees of freedom
    is_tick_box: bool = False  # blank is a level, and the reference
    woe: bool = False
    binned: bool = False  # its gaps are a bin, and cost no rows


def is_wanted(name: str, spec: Spec) -> bool:
    return bool(wanted_among([name], spec))


def wanted_among(names: Iterable[str], spec: Spec) -> list[str]:
    dropped, used = spec.drop, spec.use
    return [name for name in names if name not in dropped and (not used or name in used)]


def role_maker(spec: Spec) -> Callable[[Column], Role | None]:
    """`role_of` for many columns. A plain number that no option names needs no look at them."""
    named = {
        *spec.categorical,
        *dict(spec.lump),
        *dict(spec.cuts),
        *spec.bin,
        *spec.woe,
        *spec.splines,
    }
    number = None if ALL_COLUMNS in spec.bin else Kind.NUMBER

    def role_for(column: Column) -> Role | None:
        is_plain = column.kind is number and column.name not in named
        if is_plain and (column.missing is None or not _is_mostly_empty(column)):
            return Role(column.name, False)
        return role_of(column, spec)

    return role_for


def role_of(column: Column, spec: Spec) -> Role | None:
    """How the column would enter the model, or None if it is of no use as it is."""
    name, encoding = column.name, spec.encoding_of(column.name)
    is_cut = name in dict(spec.cuts)
    in_bins = is_cut or name in spec.bin
    in_all = ALL_COLUMNS in spec.bin and name not in spec.splines
    levels = Role(name, True, encoding == "label", woe=encoding == "woe", binned=in_bins or in_all)
    if column.kind is Kind.CONSTANT:
        if 0 < blank_share(column) < 1 and (_is_named(name, spec) or not _has_strays(column)):
            label = levels.label or (name in spec.numeric and not levels.woe)
            return replace(levels, label=label, is_tick_box=True)
        return None
    if _is_mostly_empty(column) and not _is_named(name, spec):
        return None
    is_declared = name in spec.categorical or name in dict(spec.lump)
    is_number = name in spec.numeric or (is_cut and has_numbers(column))
    if is_declared or (column.kind is Kind.CATEGORY and not is_number):
        return levels
    # A counter that is asked for by name is meant as a number, such as a day or a dose.
    in_bins |= name in spec.woe  # only bins have evidence
    asked_for = in_bins or (column.kind is Kind.IDENTIFIER and name in spec.use)
    if not (column.kind is Kind.NUMBER or is_number or (asked_for and has_numbers(column))):
        return None
    if in_bins or in_all:
        return replace(levels, categorical=False, binned=True)
    return Role(name, categorical=False, spline=spec.splines.get(name, 0))


def _is_mostly_empty(column: Column) -> bool:
    return column.kind in (Kind.NUMBER, Kind.CATEGORY) and blank_share(column) > _MOST_MISSING


def _has_strays(column: Column) -> bool:
    """A constant column's few gaps, or an empty one's few remarks, would separate the classes."""
    blank = blank_share(column)
    ticks = round((1 - blank) * len(column.levels.codes))
    return blank <= _STRAY_SHARE or (1 - blank <= _STRAY_SHARE and ticks < _LEAST_TICKS)


def blank_share(column: Column) -> float:
    absent = column.missing
    return 0 if absent is None else int(np.count_nonzero(absent)) / len(absent)


def _is_named(name: str, spec: Spec) -> bool:
    """By an option that would be idle without the column."""
    lists = (spec.use, spec.numeric, spec.categorical, *spec.encoded, spec.splines)
    pairs = (spec.reference, spec.merge, spec.lump)
    return any(name in each for each in (*lists, *spec.interact, *map(dict, pairs)))


def has_numbers(column: Column) -> bool:
    return not np.isnan(column.numbers).all()


def check_terms(spec: Spec, table: Table, roles: dict[str, Role]) -> None:
    for name in spec.numeric:
        if name in roles and not has_numbers(table.columns[name]):
            raise Refusal(
                f"{name} holds no numbers. Take it out of --numeric.",
                Fix("treat it as a category", {"categorical": (name,)}),
            )
    for name, terms in spec.splines.items():
        if not 1 <= terms <= MOST_SPLINE_TERMS:
            raise Refusal(
                f"--spline {name}={terms} needs from 1 to {MOST_SPLINE_TERMS} degrees of freedom.",
                Fix(f"use {USUAL_SPLINE_TERMS}", {"spline": {name: USUAL_SPLINE_TERMS}}),
            )
        if name in roles and roles[name].categorical:
            raise Refusal(
                f"{name} is a category, and a spline needs numbers. Take it out of --spline.",
                Fix.choose("spline", "choose the splines"),
            )
        if name in roles and roles[name].binned:
            raise Refusal(
                f"{name} cannot have both bins and a spline. Choose one.",
                Fix.choose("spline", "choose the splines"),
                Fix.choose("bin", "choose what to bin"),
            )
    for name, _ in spec.cuts:
        if name in roles and roles[name].categorical:
            raise Refusal(
                f"{name} is a category, and --cuts needs numbers. Pool its levels with --merge.",
                Fix.choose("cuts", "choose the cuts"),
            )
    if both := [name for name, _ in spec.lump if name in spec.numeric]:
        raise Refusal(
            f"--lump needs levels, and {listed(both)} is in --numeric. Choose one.",
            Fix("treat it as a category", {"categorical": both}),
            Fix.choose("lump", "choose what to lump"),
        )


def left_out(columns: list[Column]) -> list[Notice]:
    by_reason: dict[str, list[Column]] = {}
    for column in columns:
        by_reason.setdefault(_REASONS.get(column.kind, _EMPTY), []).append(column)
    clauses = (f"{listed(c.name for c in own)} ({reason})" for reason, own in by_reason.items())
    fixes = []
    if dates := [column.name for column in by_reason.get(_REASONS[Kind.DATE], ())]:
        fixes.append(Fix(f"use {listed(dates, 3)} as a count of days", {"numeric": dates}))
    if empty := by_reason.get(_EMPTY):
        numbers = [column.name for column in empty if column.kind is Kind.NUMBER]
        words = [column.name for column in empty if column.kind is not Kind.NUMBER]
        edit = {"numeric": numbers, "categorical": words, "missing": "impute"}
        label = f"fill in and use {listed((column.name for column in empty), 3)}"
        fixes.append(Fix(label, {option: value for option, value in edit.items() if value}))
    return [Notice(f"Left out: {'; '.join(clauses)}.", fixes=tuple(fixes))] if columns else []
