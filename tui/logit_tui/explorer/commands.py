"""The keys that work in every pane."""

from functools import partial
from typing import TypeVar

from logit_engine.fit.training import Training
from logit_engine.select.search import Search
from logit_engine.spec.options import Spec
from logit_tui.explorer.dialogs import in_sight, outputs
from logit_tui.explorer.dialogs.help import show_help, show_palette
from logit_tui.explorer.dialogs.notices import Notices
from logit_tui.explorer.dialogs.runs import Runs
from logit_tui.explorer.dialogs.validating import validate_on_a_file
from logit_tui.explorer.dialogs.visits import offer_visits
from logit_tui.explorer.frame import PANES, Frame
from logit_tui.explorer.panes.base import Pane, PaneOfViews, term_key
from logit_tui.explorer.panes.explained import terms_in_sight
from logit_tui.explorer.panes.predict import PredictPane
from logit_tui.explorer.panes.train.pane import TrainPane
from logit_tui.explorer.prompts import databases, shaping
from logit_tui.explorer.prompts.options import choose_option
from logit_tui.explorer.prompts.pick import Choice
from logit_tui.explorer.prompts.read import Read, paragraphs
from logit_tui.explorer.prompts.targets import ask_if_unclear
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.widgets.keys import Command, bindings, commands_of, key
from logit_tui.views.glossary import glossary
from logit_tui.views.runs import difference

SomePane = TypeVar("SomePane", bound=Pane)


class Explorer(Frame):
    BINDINGS = bindings(
        *(key(str(n + 1), f"go_to({n})", f"Go to {pane.TITLE}") for n, pane in enumerate(PANES)),
        key("!", "notices", "Notices, each with its fix", "notices"),
        key("u", "travel(True)", "Undo the last choice", "undo"),
        key("ctrl+r U", "travel(False)", "Redo, or go on with stopped work"),
        key("w", "filter", "Filter the rows, or change a filter", "filter"),
        key("+", "derive", "Derive a column, or change one", "derive"),
        # Straight after enter, ssh takes ~ for its escape character and holds it back.
        key("F ~", "formula", "Show the model as a formula, or type one"),
        key("T", "target", "Choose the target"),
        key("t", "train", "Train with SGD and watch it learn"),
        key("E", "fit_exactly", "Go back to the exact fit, which has p-values", "exact fit"),
        key("r", "runs", "Runs: go back to one, compare two, or set them side by side"),
        key("e", "export", "Export a report, a table, an R script or the command", "export"),
        key("C", "copy_table", "Copy the table on screen, for a spreadsheet or Word"),
        key("P", "save_chart", "Save the chart on screen as a picture, PNG or SVG"),
        key("ctrl+s", "save", "Save the model"),
        key("o", "app.open_file", "Open another file"),
        key("L", "reload", "Load the file again, with the same choices"),
        key("escape", "stop", "Stop the work in progress"),
        key("ctrl+t", "app.next_theme", "Change the theme: dark, light, terminal, mono"),
        key("ctrl+p :", "palette", "Find any command or option by name", "commands", ":"),
        key("ctrl+z", "app.suspend_process"),
        key("? f1", "help", "Explain what has the focus, and list the keys", "help"),
        key("q ctrl+c ctrl+q", "app.leave", "Quit", "quit"),
        key("R", "resume", "Resume your earlier work on this file"),
    )

    _may_greet = True
    _copies = 0  # one straight after another

    def greet(self, key: str = "") -> None:
        """Asks for an unclear table or target, unless other keys were typed ahead."""
        may_ask = self._may_greet and key in ("", "enter", "up", "down")
        has_asked = may_ask and databases.ask_if_several(self.bench, self._greet_again)
        if may_ask and not has_asked and not self.bench.spec.target:
            resume = Choice("resume your earlier work", self.action_resume)
            ask_if_unclear(self.bench, [resume] * self.bench.can_resume)
        self._may_greet = False
        self._copies *= key in ("", "C")

    def _greet_again(self) -> None:
        self._may_greet = True

    def action_filter(self) -> None:
        shaping.edit_filter(self.bench)

    def action_derive(self) -> None:
        shaping.edit_derived(self.bench)

    def action_formula(self) -> None:
        shaping.edit_formula(self.bench)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "fit_exactly" or self.bench.spec.is_stochastic

    def footer_keys(self) -> list[Command]:
        """Of the keys that work everywhere, those that matter here. The help has them all."""
        first = self.pane.first_keys
        idle = {"w", "plus"} - {*first.split()} | ({"u"} if not self.bench.can_undo else set())
        every = commands_of(self, first=first)
        return [each for each in every if each.node is not self or each.binding.key not in idle]

    def action_go_to(self, position: int) -> None:
        self.pane = self.panes[position]
        self.bench.end_grace()

    def _turn_to(self, kind: type[SomePane]) -> SomePane:
        self.action_go_to(PANES.index(kind))
        return self.query_one(kind)

    def action_train(self) -> None:
        self._turn_to(TrainPane).action_train()

    def action_fit_exactly(self) -> None:
        self.bench.edit(with_option(self.bench.spec, "solver", "newton"))
        self.bench.say("Back to the exact fit, by Newton's method.")

    def action_what_if(self, row: int) -> None:
        self._turn_to(PredictPane).action_start_from(row)

    def action_notices(self) -> None:
        Notices(self.bench).open()

    def action_runs(self) -> None:
        Runs(self.bench).open()

    def action_target(self) -> None:
        choose_option(self.bench, "target")

    def action_export(self) -> None:
        on_screen = [
            Choice("The table on screen", self.action_save_table, ".docx .csv"),
            Choice("The chart on screen", self.action_save_chart, ".png .svg"),
        ]
        outputs.export(self.bench, self.app.copy_to_clipboard, on_screen)

    def action_copy_table(self) -> None:
        in_sight.copy_table(self.bench, self.app.screen, self._copies)
        self._copies += 1

    def action_save_table(self) -> None:
        in_sight.save_table(self.bench, self.app.screen)

    def action_save_chart(self) -> None:
        in_sight.save_chart(self.bench, self.app.screen)

    def action_save(self) -> None:
        outputs.save_model(self.bench)

    def action_score(self) -> None:
        outputs.score_another_file(self.bench)

    def action_validate(self) -> None:
        validate_on_a_file(self.bench)

    def action_reload(self) -> None:
        self.bench.reload()
        self.bench.say("Loaded again, with the same choices.")

    def action_travel(self, back: bool) -> None:
        bench, before = self.bench, self.bench.spec
        if bench.paused and not back:
            bench.paused = False
        elif bench.undo() if back else bench.redo():
            older, newer = (bench.spec, before) if back else (before, bench.spec)
            bench.say(f"{'Undid' if back else 'Redid'}: {difference(older, newer)}")
        else:
            bench.say(f"Nothing to {'undo' if back else 'redo'}.", "muted")

    def action_stop(self) -> None:
        """Training and searching keep what they have reached."""
        bench, reached = self.bench, self.bench.partial_result
        if isinstance(reached, Training):
            bench.edit(bench.analysis.stopped_at(reached).spec)
            bench.say(f"Stopped at epoch {len(reached.fit.loss):,}, and kept that model.")
        elif isinstance(reached, Search) and reached.steps:
            bench.edit(bench.spec.but(adopt=reached.variables))
            bench.say("Stopped the search, and kept its best model so far.")
        elif bench.running:
            bench.pause()
        else:
            bench.tasks.stop()

    def tell_of_tasks(self) -> bool:
        """Of those that have ended. Returns whether they all went well."""
        outcomes = list(self.bench.tasks.outcomes())
        sentences = [sentence for outcome in outcomes for sentence in outcome.sentences]
        went_well = all(outcome.went_well for outcome in outcomes)
        if len(sentences) > len(outcomes):
            self.bench.message = None
            Read("Written", paragraphs(*sentences)).open()
        elif sentences:
            self.bench.say(" ".join(sentences), "accent" if went_well else "warn")
        return went_well

    def action_palette(self) -> None:
        bench = self.bench
        copy = partial(outputs.show_command, bench, self.app.copy_to_clipboard)
        keyless = [
            Choice("Copy the command that repeats this", copy),
            Choice("Score another file", self.action_score),
            Choice("Validate the model on another file", self.action_validate),
            Choice("Reset every choice", partial(bench.edit, Spec())),
        ]
        for position, pane in enumerate(self.panes):
            for view in pane.views if isinstance(pane, PaneOfViews) else [""]:
                term = glossary().get(term_key(pane, view))
                words = f"{term.title} {term.words}" if term else ""
                label = f"Show {pane.TITLE}: {view or (term.title if term else '')}"
                keyless.append(Choice(label, partial(self._show, position, view), words=words))
        show_palette(bench, commands_of(self, first=self.pane.first_keys), keyless)

    def _show(self, position: int, view: str) -> None:
        self.action_go_to(position)
        if isinstance(pane := self.pane, PaneOfViews):
            pane.show_view(view)

    def action_help(self) -> None:
        commands = commands_of(self, first=self.pane.first_keys)
        own = [(each.sign, each.help) for each in commands if each.node is not self]
        shared = [(c.sign, c.help) for c in commands if c.node is self and not c.sign.isdigit()]
        everywhere = [(f"1–{len(PANES)}", "Go to a pane"), *shared]
        show_help(self.pane.TITLE, self.pane.ABOUT, own, everywhere, *terms_in_sight(self.pane))

    def action_resume(self) -> None:
        offer_visits(self.bench)
