"""The options that are set for one column at a time."""

from collections.abc import Callable
from functools import partial

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.spec.options import OPTIONS
from logit_engine.spec.syntax import MOST_CROSSED, USUAL_SPLINE_TERMS, cuts_text
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_engine.table.columns import Column, Kind
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.pick import Choice, Pick, PickMany, pick_command
from logit_tui.explorer.state import binning, edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import Standing, standings

_MOST_LEVELS_LISTED = 2000
_MOST_LEVELS_KEPT = 50
_MOST_BENDS = 10


def _counted_levels(column: Column) -> list[tuple[str, int]]:
    levels = column.levels
    return list(zip(levels.names, np.bincount(levels.codes + 1)[1:].tolist(), strict=False))


def _choices(levels: list[tuple[str, int]]) -> list[Choice]:
    return [Choice(name, name, counted(n, "row")) for name, n in levels[:_MOST_LEVELS_LISTED]]


def _levels(analysis: Analysis, name: str) -> list[Choice]:
    return _choices(_counted_levels(analysis.table.columns[name]))


def levels_of(bench: Workbench, name: str) -> list[Choice]:
    return bench.need(_levels, name, browsing=True)


def _set(bench: Workbench, option: str, name: str, value: object) -> None:
    bench.edit(edits.with_pair(bench.exact_spec, option, name, value))


def reference(bench: Workbench, column: Standing) -> None:
    name, start = column.name, dict(bench.exact_spec.reference).get(column.name)
    choose = partial(_set, bench, "reference", name)
    Pick(f"Reference level of {name}", levels_of(bench, name), choose, start).open()


def merge(bench: Workbench, column: Standing) -> None:
    spec, name, levels = bench.exact_spec, column.name, levels_of(bench, column.name)

    def pool(chosen: tuple[str, ...]) -> None:
        if len(chosen) > 1:
            bench.edit(spec.mended({"merge": [(name, chosen)]}))

    def mark() -> None:
        PickMany(f"Merge levels of {name}", levels, pool).open()

    if name not in dict(spec.merge):
        return mark()
    part = partial(_set, bench, "merge", name, None)
    more = [Choice("Merge more levels", mark), Choice("Part all merged levels", part)]
    pick_command(name, [], more)


def _sizes(analysis: Analysis, name: str) -> list[int]:
    return sorted((n for _, n in _counted_levels(analysis.table.columns[name])), reverse=True)


def lump(bench: Workbench, column: Standing) -> None:
    """It starts at the levels that have at least a twentieth of the rows."""
    name, sizes = column.name, bench.need(_sizes, column.name, browsing=True)
    choices = [Choice("all levels", None, "no lumping")]
    for kept in range(1, min(len(sizes) - 1, _MOST_LEVELS_KEPT + 1)):
        rest = f"{counted(len(sizes) - kept, 'level')} with {counted(sum(sizes[kept:]), 'row')}"
        choices.append(Choice(f"the {kept} commonest", kept, f"pools {rest}"))
    spec = bench.exact_spec
    if not (choices[1:] or name in dict(spec.lump)):
        raise Refusal(f"{name} has {counted(len(sizes), 'level')}, so there are none to lump.")
    common = sum(20 * size >= sum(sizes) for size in sizes) or 10

    def choose(kept: int | None) -> None:
        plain = edits.with_spline(spec.but(numeric=edits.without(spec.numeric, name)), name, 0)
        bench.edit(edits.with_pair(plain if kept else spec, "lump", name, kept))

    start = dict(spec.lump).get(name, min(common, len(choices) - 1))
    Pick(f"Levels of {name} to keep", choices, choose, start).open()


def _values(analysis: Analysis, name: str) -> list[Choice]:
    """As the file has them. Codes for "missing" lie at the ends of a number's range."""
    column = analysis.file.columns[name]
    levels = _counted_levels(column)
    if column.kind in (Kind.NUMBER, Kind.DATE) and len(levels) > _MOST_LEVELS_LISTED:
        levels = levels[: _MOST_LEVELS_LISTED // 2] + levels[-_MOST_LEVELS_LISTED // 2 :]
    return _choices(levels)


def _markers_of(bench: Workbench, name: str) -> tuple[str, ...]:
    return tuple(m for own, marked in bench.exact_spec.na_in if own == name for m in marked)


def markers(bench: Workbench, column: Standing) -> None:
    name, marked = column.name, _markers_of(bench, column.name)
    values = bench.need(_values, name, browsing=True)
    listed = {choice.value for choice in values}
    others = [Choice(marker, marker) for marker in marked if marker not in listed]

    def choose(chosen: tuple[str, ...]) -> None:
        _set(bench, "na_in", name, chosen or None)

    PickMany(f"Values of {name} that mean missing", others + values, choose, marked).open()


def add_marker(bench: Workbench, name: str, marker: str) -> None:
    _set(bench, "na_in", name, (*_markers_of(bench, name), marker))
    bench.say(f"In {name}, {marker} now means missing. u undoes it.")


def bends(bench: Workbench, column: Standing) -> None:
    spec, name = bench.exact_spec, column.name
    choices = [Choice("a straight line", 0)]
    choices += [
        Choice(f"{terms} degrees of freedom", terms, "usual" * (terms == USUAL_SPLINE_TERMS))
        for terms in range(2, _MOST_BENDS + 1)
    ]
    start = spec.splines.get(name, USUAL_SPLINE_TERMS)
    Pick(
        f"Spline of {name}", choices, lambda n: bench.edit(edits.with_spline(spec, name, n)), start
    ).open()


def ask_cuts(bench: Workbench, name: str, now: tuple[float, ...]) -> None:
    parse = partial(binning.with_cuts, bench.exact_spec, name)
    prompt = "Parted by commas. A value that equals a cut lies above it."
    Ask(f"Cuts of {name}", prompt, parse, bench.edit, cuts_text(now)).open()


def cuts(bench: Workbench, column: Standing) -> None:
    ask_cuts(bench, column.name, dict(bench.exact_spec.cuts).get(column.name, ()))


def interact(bench: Workbench, column: Standing) -> None:
    """With another column, or with an interaction that is there, which makes one of three."""
    spec, name = bench.exact_spec, column.name

    with_it = [set(names) for names in spec.interact if name in names]

    def is_present(names: tuple[str, ...]) -> bool:
        return bool(with_it) and any(own.issuperset(names) for own in with_it)

    others = [each.name for each in bench.need(standings, browsing=True) if each.part == "in"]
    partners: list[tuple[str, ...]] = [(other,) for other in others if other != name]
    crossed = (edits.without(names, name) for names in spec.interact)
    partners += dict.fromkeys(names for names in crossed if 1 < len(names) < MOST_CROSSED)
    choices = [Choice(" × ".join(names), names, "remove" * is_present(names)) for names in partners]

    def choose(names: tuple[str, ...]) -> None:
        bench.edit(edits.with_interaction_toggled(spec, name, *names))

    prompt = "For three columns, choose a pair that is there." * bool(spec.interact)
    Pick(f"Interaction of {name} with", choices, choose, prompt=prompt).open()


def for_some_column(
    option: str,
    title: str,
    suits: Callable[[Standing], bool],
    then: Callable[[Workbench, Standing], None],
    bench: Workbench,
) -> None:
    """Asks for the column first. What is set already comes first, and can be taken back."""
    spec = bench.exact_spec
    entries = getattr(spec, option)
    written = [OPTIONS[option].syntax.write((entry,))[0] for entry in entries]
    choices = [
        Choice(
            f"remove {text}",
            partial(bench.edit, spec.but(**{option: edits.without(entries, entry)})),
        )
        for entry, text in zip(entries, written, strict=True)
    ]
    try:
        found = bench.need(standings, browsing=True)
    except Refusal:
        if not choices:
            raise
        found = []
    choices += [Choice(c.name, partial(then, bench, c), c.kind) for c in found if suits(c)]
    if not choices:
        raise Refusal("No column is of a type for that.")
    pick_command(title, [], choices)
