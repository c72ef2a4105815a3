"""Choosing the target: the likeliest columns first, each with its classes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.results.numbers import percent
from logit_engine.rows.frequencies import count_column
from logit_engine.rows.plan import target_of
from logit_engine.rows.study_plan import named_columns
from logit_engine.rows.target import (
    MOST_GUESSED_CLASSES,
    UnclearTarget,
    candidates,
    has_more_values,
)
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.columns import Column, Kind
from logit_tui.drawing.text import shortened
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.prompts.shaping import propose_target
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import exact_choices, target_name

_CLASSES_SHOWN = 3


def _is_measured(column: Column) -> bool:
    return column.kind is Kind.NUMBER and has_more_values(column, MOST_GUESSED_CLASSES)


def _may_be_events(analysis: Analysis, name: str) -> bool:
    """Out of trials, which are then chosen already or are offered as a fix."""
    try:
        _ = analysis.apart(target=name).plan
    except Refusal as refusal:
        return any("trials" in fix.edit for fix in refusal.fixes)
    return bool(analysis.spec.trials)


def make_target(bench: Workbench, name: str) -> None:
    """A measurement is first cut into two classes."""
    column = bench.table.columns[name]
    if _is_measured(column) and not bench.need(_may_be_events, name, browsing=True):
        return propose_target(bench, column)
    behind = bench.analysis.shaping.behind(name)
    bench.edit(edits.with_target(bench.exact_spec, name, behind))


def _classes(column: Column) -> str:
    levels = column.levels
    sizes = np.bincount(levels.codes + 1)[1:]
    shares = zip(levels.names[:_CLASSES_SHOWN], sizes / sizes.sum(), strict=False)
    parts = [f"{shortened(name, 14)} ({percent(share)})" for name, share in shares]
    more = len(levels.names) - _CLASSES_SHOWN
    return ", ".join(parts) + f" and {more} more" * (more > 0)


def _ranked(analysis: Analysis) -> list[Choice]:
    spec, table = exact_choices(analysis), analysis.table
    # The choices that were made for the present target say nothing about the next.
    free = spec.but(event=None, order=None, family=None) if spec.target else spec
    likely = [
        each.name
        for each in candidates(
            free, table, [count_column(spec, analysis.file, table), *named_columns(spec)]
        )
    ]
    taken = set(likely)
    others = [column for name, column in table.columns.items() if name not in taken]
    return [
        *(Choice(name, name, _classes(table.columns[name])) for name in likely),
        *(
            Choice(c.name, c.name, "number, to be cut in two" if _is_measured(c) else c.kind)
            for c in others
        ),
    ]


def choose_target(bench: Workbench) -> None:
    choices, start = bench.need(_ranked, browsing=True), bench.need(target_name, browsing=True)
    Pick("Target", choices, partial(make_target, bench), start).open()


def _doubt(analysis: Analysis) -> tuple[Fix, ...]:
    """The likely ways to settle an unclear target."""
    try:
        target_of(analysis.choices, analysis.file, analysis.schema, analysis.shaping)
    except Refusal as refusal:
        return refusal.fixes if isinstance(refusal, UnclearTarget) else ()
    return ()


def ask_if_unclear(bench: Workbench, more: Sequence[Choice] = ()) -> None:
    """The values of `more` can be called."""
    if not (fixes := bench.need(_doubt, browsing=True)):
        return
    columns = {
        each.value: replace(each, value=partial(make_target, bench, each.value))
        for each in bench.need(_ranked, browsing=True)
    }
    likely = [
        columns.pop(fix.edit["target"])
        if fix.edit.keys() == {"target"} and fix.edit["target"] in columns
        else Choice(fix.label, partial(bench.edit, edits.mended(bench.exact_spec, fix.edit)))
        for fix in fixes
    ]
    others = [Choice("another column…", partial(choose_target, bench))] * bool(columns)
    prompt = "Which column is the outcome? These are the likeliest. Type to find any other."
    shown, unlisted = [*likely, *others, *more], [*columns.values()]
    Pick("Target", shown, lambda take: take(), prompt=prompt, unlisted=unlisted).open()
