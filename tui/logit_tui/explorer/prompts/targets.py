"""Choosing the target: the likeliest columns first, each with its classes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.results.numbers import percent
from logit_engine.rows.frequencies import count_column
from logit_engine.rows.plan import target_of
from logit_engine.rows.target import (
    MOST_GUESSED_CLASSES,
    UnclearTarget,
    candidates,
    distinct_at_least,
)
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Column, Kind
from logit_tui.drawing.text import shortened
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.prompts.shaping import propose_target
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import exact_choices, target_name

_CLASSES_SHOWN = 3


def _is_measured(column: Column) -> bool:
    return column.kind is Kind.NUMBER and distinct_at_least(column) > MOST_GUESSED_CLASSES


def make_target(bench: Workbench, name: str) -> None:
    """A measurement is first cut into two classes."""
    if _is_measured(column := bench.table.columns[name]) and not bench.spec.trials:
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
    likely = [each.name for each in candidates(free, table, [count_column(spec, table)])]
    others = [column for name, column in table.columns.items() if name not in likely]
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


def _unclear(analysis: Analysis) -> tuple[list[Choice], int]:
    """All columns, and how many of them are likely. None, unless the target is in doubt."""
    try:
        target_of(analysis.choices, analysis.schema, analysis.shaping)
    except UnclearTarget as doubt:
        return _ranked(analysis), len(doubt.fixes)
    except Refusal:
        pass
    return [], 0


def ask_if_unclear(bench: Workbench, more: Sequence[Choice] = ()) -> None:
    """The values of `more` can be called."""
    ranked, likely = bench.need(_unclear, browsing=True)
    if not likely:
        return
    choices = [Choice(c.label, partial(make_target, bench, c.value), c.detail) for c in ranked]
    others = [Choice("another column…", partial(choose_target, bench))] * bool(choices[likely:])
    prompt = "Which column is the outcome? These are the likeliest. Type to find any other."
    shown = [*choices[:likely], *others, *more]
    Pick("Target", shown, lambda take: take(), prompt=prompt, unlisted=choices[likely:]).open()
