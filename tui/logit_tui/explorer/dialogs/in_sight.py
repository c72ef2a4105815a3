"""Copying and saving the tables and charts that are on the screen, whichever panels show them."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from textual.screen import Screen
from textual.widget import Widget

from logit_engine.results.parts import Listing
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_tui.explorer.prompts.files import ask_output, stem_of
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.panel import Content, Panel
from logit_tui.export import singles

_IN_TMUX = " tmux passes it on after: set -g set-clipboard on"


def _in_sight(screen: Screen[Any], noun: str) -> list[Content]:
    """Those that hold a `table` or a `chart`: that with the focus, then the largest."""
    panels = [
        panel
        for panel in screen.query(Panel)
        if all(node.display for node in panel.ancestors_with_self if isinstance(node, Widget))
    ]
    panels.sort(key=lambda panel: (not panel.content_shown.active, -panel.size.area))
    found = [p.content_shown for p in panels if getattr(p.content_shown, noun) and not p.is_waiting]
    if any(panel.is_waiting and (panel is screen.focused or not found) for panel in panels):
        raise Waiting
    if not found:
        raise Refusal(f"There is no {noun} on this screen.")
    return found


def _table_of(content: Content) -> Listing:
    assert content.table
    return content.table()


def _name_of(title: str) -> str:
    return title.split(" · ")[0] or "the table"


def copy_table(bench: Workbench, screen: Screen[Any], turn: int) -> None:
    """Each `turn` takes the next of several."""
    from logit_tui.export.cells import tab_separated

    found = _in_sight(screen, "table")
    listing = _table_of(found[turn % len(found)])
    name, rows = _name_of(listing.title), counted(len(listing.rows), "row")
    if (text := tab_separated(listing)) is None:
        why = f"This table, of {rows}, is too large for a terminal's clipboard. Save it instead."
        return _ask_table_file(bench, listing, why)
    screen.app.copy_to_clipboard(text)
    told = f"Copied {name}" + f", {rows}" * (not listing.is_prose) + "."
    if len(found) > 1:
        told += f" C again copies {_name_of(found[(turn + 1) % len(found)].title)}."
    bench.say(told + _IN_TMUX * ("TMUX" in os.environ))


def save_table(bench: Workbench, screen: Screen[Any]) -> None:
    prompt = "End it in .docx for a table in Word, or .csv for a spreadsheet."
    _choose(screen, "table", lambda content: _ask_table_file(bench, _table_of(content), prompt))


def _ask_table_file(bench: Workbench, listing: Listing, prompt: str) -> None:
    def checked(path: Path) -> list[Path]:
        singles.check_table_file(listing, path)
        return [path]

    def write(path: Path, _: object) -> list[str]:
        singles.write_table(listing, path, inputs)
        return [f"Wrote {path}."]

    inputs = bench.inputs
    name = _file_name(bench, listing.title) + (".docx" if singles.fits_word(listing) else ".csv")
    ask_output("Save the table", prompt, name, partial(_start, bench, write), inputs, checked)


def save_chart(bench: Workbench, screen: Screen[Any]) -> None:
    def checked(path: Path) -> list[Path]:
        singles.check_picture_file(path)
        return [path]

    def ask(content: Content) -> None:
        assert content.chart
        chart = content.chart()

        def write(path: Path, _: object) -> list[str]:
            return [f"Wrote {path}. {singles.write_picture(chart, path)}".strip()]

        prompt = f"{chart.title}. End it in .png for 300 dpi, or .svg for a drawing that scales."
        name, start = f"{_file_name(bench, chart.title)}.png", partial(_start, bench, write)
        ask_output("Save the chart", prompt, name, start, bench.inputs, checked)

    _choose(screen, "chart", ask)


def _choose(screen: Screen[Any], noun: str, take: Callable[[Content], None]) -> None:
    found = _in_sight(screen, noun)
    if len(found) == 1:
        return take(found[0])
    Pick(f"Which {noun}?", [Choice(each.title, each) for each in found], take).open()


def _start(bench: Workbench, write: Callable[[Path, object], list[str]], path: Path) -> None:
    bench.write(str(path), partial(write, path))


def _file_name(bench: Workbench, title: str) -> str:
    words = re.findall(r"\w+", title.split(" · ")[0].lower())
    return "-".join([stem_of(bench.source, bench.spec.table), "-".join(words)[:40] or "table"])
