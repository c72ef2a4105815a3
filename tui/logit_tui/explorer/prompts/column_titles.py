"""Giving a column a title, and its levels words."""

from collections.abc import Sequence
from functools import partial

from logit_engine.analysis import Analysis
from logit_engine.table.columns import Kind
from logit_engine.table.titles import Titles, level_key
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.column_options import levels_of
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import Standing

_MOST_IN_TURN = 9


def _titles(analysis: Analysis) -> Titles:
    return analysis.column_titles


def _codes(analysis: Analysis, name: str) -> tuple[str, ...]:
    """Its values, if they are a few numbers that may stand for words."""
    column = analysis.table.columns[name]
    names = column.levels.names if column.kind is Kind.NUMBER else ()
    return names if len(names) <= _MOST_IN_TURN else ()


def give_title(bench: Workbench, column: Standing) -> None:
    """Then it asks for each code's word. One undo takes all back."""
    name, titles = column.name, bench.need(_titles, browsing=True)
    codes, before = bench.need(_codes, name, browsing=True), bench.spec

    def accept(text: str) -> None:
        if text != titles.variable(name):
            has_label = name in bench.analysis.file.labels  # which an empty title takes away
            bench.edit(edits.with_pair(before, "title", name, text if text or has_label else None))
        _ask_in_turn(bench, column, titles, codes, bench.spec is not before)

    prompt = "What tables and charts call it. The model stays the same."
    Ask(f"Title of {name}", prompt, str, accept, titles.variable(name)).open()


def name_a_level(bench: Workbench, column: Standing) -> None:
    name, titles = column.name, bench.need(_titles, browsing=True)
    words = titles.levels.get(name, {})
    choices = [
        Choice(each.label, (each.value,), words.get(each.value, each.detail))
        for each in levels_of(bench, name)
    ]
    Pick(f"Levels of {name}", choices, partial(_ask_in_turn, bench, column, titles)).open()


def _ask_in_turn(
    bench: Workbench, column: Standing, titles: Titles, levels: Sequence[str], merge: bool = False
) -> None:
    if not levels:
        return
    name, (level, *rest), before = column.name, levels, bench.spec

    def accept(text: str) -> None:
        if text != titles.level(name, level):
            bench.edit(
                edits.with_pair(before, "title", level_key(name, level), text or None), merge
            )
        has_changed = bench.spec is not before
        is_number = column.part == "in" and not column.is_category
        if has_changed and not rest and is_number and len(column.column.levels.names) > 2:
            bench.say(f"The model has {name} as a number. c under Prepare makes it a category.")
        _ask_in_turn(bench, column, titles, rest, merge or has_changed)

    prompt = "A word for this value." + " Escape leaves the others as they are." * bool(rest)
    Ask(f"{name} = {level}", prompt, str, accept, titles.level(name, level)).open()
