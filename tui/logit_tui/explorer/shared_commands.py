"""The commands that work in every pane."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from logit_engine.pipeline import Training
from logit_engine.select.search import Search
from logit_engine.spec.options import Spec
from logit_tui.drawing.palettes import THEMES
from logit_tui.explorer.dialogs import outputs
from logit_tui.explorer.dialogs.help import help_dialog, palette
from logit_tui.explorer.dialogs.notices import Notices
from logit_tui.explorer.dialogs.runs import Runs
from logit_tui.explorer.dialogs.target import pick_target
from logit_tui.explorer.keys import Command
from logit_tui.explorer.panes.train import TrainPane
from logit_tui.explorer.widgets.panel import Panel
from logit_tui.views.runs import difference

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer


def general_commands(explorer: "Explorer") -> list[Command]:
    def on(action: "Callable[[Explorer], object]") -> Callable[[], object]:
        return partial(action, explorer)

    commands = [
        Command(str(number), partial(explorer.go_to, pane), f"Go to {pane.TITLE}")
        for number, pane in enumerate(explorer.panes, 1)
    ]
    commands += [
        Command(
            "!", lambda: explorer.open(Notices(explorer)), "Notices, each with its fix", "notices"
        ),
        Command("u", partial(_travel, explorer, True), "Undo the last choice", "undo"),
        Command("ctrl+r U", partial(_travel, explorer, False), "Redo, or go on with stopped work"),
        Command("T", on(pick_target), "Choose the target"),
        Command("t", on(_train), "Train with SGD and watch it learn"),
        Command(
            "r",
            lambda: explorer.open(Runs(explorer)),
            "Runs: go back to one, or compare two",
            "runs",
        ),
        Command(
            "e",
            on(outputs.export),
            "Export a report, a table, an R script or the command",
            "export",
        ),
        Command("ctrl+s", on(outputs.save_model), "Save the model"),
        Command("o", explorer.pick_file, "Open another file"),
        Command("escape", on(_stop), "Stop the work in progress"),
        Command("ctrl+t", on(_next_theme), "Change the theme: dark, light, terminal, mono"),
        Command("ctrl+p :", on(_palette), "Find any command or option by name"),
        Command("ctrl+z", explorer.host.action_suspend_process),
        Command("", on(outputs.show_command), "Copy the command that repeats this"),
        Command("", on(outputs.score_another_file), "Score another file"),
        Command("", lambda: explorer.edit(Spec()), "Reset every choice"),
        Command("? f1", on(_help), "Help", "help"),
        Command("q ctrl+c ctrl+q", on(_quit), "Quit", "quit"),
    ]
    if explorer.journal.earlier_spec is not None:
        commands.append(Command("R", on(_resume), "Resume your earlier work on this file"))
    return commands


def _travel(explorer: "Explorer", back: bool) -> None:
    bench, before = explorer.bench, explorer.bench.spec
    if bench.paused and not back:
        bench.paused = False
    elif bench.undo() if back else bench.redo():
        older, newer = (bench.spec, before) if back else (before, bench.spec)
        explorer.say(f"{'Undid' if back else 'Redid'}: {difference(older, newer)}")
    else:
        explorer.say(f"Nothing to {'undo' if back else 'redo'}.", "muted")


def _train(explorer: "Explorer") -> None:
    explorer.turn_to(TrainPane).train()


def _stop(explorer: "Explorer") -> None:
    """Training and searching keep what they have reached."""
    bench = explorer.bench
    partial_result = bench.partial_result
    if isinstance(partial_result, Training):
        explorer.edit(bench.analysis.stopped_at(partial_result).spec)
        explorer.say(f"Stopped at epoch {len(partial_result.fit.loss):,}, and kept that model.")
    elif isinstance(partial_result, Search) and partial_result.steps:
        explorer.edit(bench.spec.but(adopt=partial_result.variables))
        explorer.say("Stopped the search, and kept its best model so far.")
    elif bench.running:
        bench.pause()


def _next_theme(explorer: "Explorer") -> None:
    host = explorer.host
    host.look = THEMES[(THEMES.index(host.look) + 1) % len(THEMES)]
    explorer.query(Panel).refresh()
    explorer.say(f"Theme: {host.look}. To start in it, add --theme {host.look}.")


def _palette(explorer: "Explorer") -> None:
    explorer.open(palette(explorer, explorer.commands()))


def _help(explorer: "Explorer") -> None:
    pane, general = explorer.pane, general_commands(explorer)
    panes = Command("1", explorer.redraw, "Go to a pane", "pane", f"1–{len(explorer.panes)}")
    listed = [panes, *(command for command in general if not command.keys.isdigit())]
    explorer.open(help_dialog(pane.TITLE, pane.ABOUT, explorer.pane_commands(), listed))


def _resume(explorer: "Explorer") -> None:
    spec = explorer.journal.earlier_spec
    assert spec is not None
    explorer.journal.resume()
    explorer.edit(spec)
    explorer.say(f"Resumed: {difference(Spec(), spec) or 'the defaults'}")


def _quit(explorer: "Explorer") -> None:
    if explorer.leaving:
        explorer.host.leave()
    explorer.leaving = True
    explorer.say("Finishing what is being written. Press q again to quit now.", "warn")
