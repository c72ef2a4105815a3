"""The list of columns, and what can be done to one."""

from contextlib import suppress

from logit_engine.rows.roles import has_numbers
from logit_engine.rows.study_plan import ROLES
from logit_engine.spec.declared import ENCODINGS
from logit_engine.spec.syntax import USUAL_SPLINE_TERMS
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Kind
from logit_tui.explorer.prompts import column_options
from logit_tui.explorer.prompts.column_menu import ColumnMenu
from logit_tui.explorer.prompts.column_titles import give_title
from logit_tui.explorer.prompts.options import outcome_of
from logit_tui.explorer.prompts.pick import pick_command
from logit_tui.explorer.prompts.roles import choose_role
from logit_tui.explorer.prompts.targets import make_target
from logit_tui.explorer.state import binning, edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, commands_of, key
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.views.columns import Standing, standings

TOGGLE = key("space", "toggle_column", "Take this column out, or put it back", "in/out")
TARGET = key("T", "make_target", "Make this column the target", "target")
RECODE = key("d", "recode", "Encode it as dummies, labels or weights of evidence", "encoding")
BIN = key("b", "toggle_bins", "Bin it by its event rate, or undo that", "bin")


def toggle_column(bench: Workbench, column: Standing) -> None:
    spec, name = bench.exact_spec, column.name
    if column.part == "weights" and not spec.weights:
        raise Refusal(
            f"{name} counts the subjects of each row. c under Prepare makes it a predictor."
        )
    if column.part == column.role:
        raise Refusal(f"{name} is the {column.role}. To change its role, press a under Prepare.")
    if column.part == "target":
        raise Refusal(f"{name} is the target. Choose another under Prepare first.")
    if column.is_mostly_empty:
        naming = "categorical" if column.is_category else "numeric"
        bench.edit(edits.with_column_in(spec.mended({naming: (name,)}), name))
        if spec.missing == "drop":
            bench.say(
                f"Rows without {name} are now dropped, unless Missing is set to impute.", "warn"
            )
        return
    if column.barred:  # only naming it lets it in
        others = [each.name for each in bench.need(standings, browsing=True) if each.part == "in"]
        bench.edit(edits.with_column_in(spec.but(use=(*spec.use, *others, name)), name))
        return bench.say(f"{name} is in the model, though {column.barred}.", "warn")
    if column.part == "unusable":
        remedy = " To use it, change its type with c under Prepare." * (
            column.kind != Kind.CONSTANT
        )
        raise Refusal(f"{column.name} is left out, being of the type {column.kind}.{remedy}")
    bench.edit(edits.with_column_toggled(spec, name))


def recode(bench: Workbench, column: Standing) -> None:
    """A number that has no bins goes straight to its evidence, which bins it."""
    spec, name, encodings = bench.exact_spec, column.name, list(ENCODINGS)
    with suppress(Refusal):
        if bench.need(outcome_of, browsing=True).family != "binomial":
            encodings.remove("woe")
    if not (column.is_category or column.is_binned):
        return bench.edit(binning.with_encoding(binning.with_bins(spec, name), name, "woe"))
    now = encodings.index(column.encoding) if column.encoding in encodings else -1
    spec = binning.with_bins(spec, name) if column.is_binned and name in spec.woe else spec
    bench.edit(binning.with_encoding(spec, name, encodings[(now + 1) % len(encodings)]))


def toggle_bins(bench: Workbench, column: Standing) -> None:
    spec, name = bench.exact_spec, column.name
    if column.part != "in":
        raise Refusal(f"{name} is out of the model.")
    if not column.is_binned:
        return bench.edit(binning.with_bins(spec, name))
    found = bench.need(standings, browsing=True)
    binned = [each.name for each in found if each.part == "in" and each.is_binned]
    bench.edit(binning.without_bins(spec, name, binned, not column.is_category))


class Columns(ListView):
    BINDINGS = bindings(
        TOGGLE,
        key("enter", "list_actions", "List what can be done to this column", "more"),
        key("a", "role", "Give it a role: group, weights, strata, trials or offset"),
        key("c", "retype", "Treat it as a number or as a category", "type"),
        RECODE,
        key("b", "toggle_bins", BIN[0].tooltip),
        key("f", "reference", "Choose its reference level"),
        key("m", "merge", "Merge some of its levels, or part them"),
        key("s", "spline", "Bend it with a natural spline, or straighten it"),
        key("S", "bends", "Choose the spline's degrees of freedom"),
        key("i", "interact", "Add or remove an interaction with it"),
        key("n", "title", "Give it a title for tables and charts, and its codes words"),
        TARGET,
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("columns")
        self._bench = bench

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not (column := self.item):
            return self.is_waiting
        is_in = column.part == "in"
        is_weights = column.name == self._bench.spec.weights
        offered = {
            "role": column.part != "target",
            "retype": column.part not in ("target", *ROLES) and not is_weights,
            "recode": is_in and (column.is_category or column.is_binned),
            "toggle_bins": is_in,
            "reference": column.has_levels(),
            "merge": column.has_levels(),
            "spline": is_in and not column.is_category,
            "bends": is_in and not column.is_category,
            "interact": is_in,
        }
        return bool(offered.get(action, True))

    def action_list_actions(self) -> None:
        own = (each for each in commands_of(self.screen, first="space T") if each.node is self)
        more = list(ColumnMenu(self._bench, self.item).for_column())
        pick_command(self.item.name, (each for each in own if each.sign != "enter"), more)

    def action_toggle_column(self) -> None:
        toggle_column(self._bench, self.item)

    def action_make_target(self) -> None:
        make_target(self._bench, self.item.name)

    def action_title(self) -> None:
        give_title(self._bench, self.item)

    def action_role(self) -> None:
        choose_role(self._bench, self.item)

    def action_retype(self) -> None:
        spec, name, column = self._bench.exact_spec, self.item.name, self.item.column
        if column.kind is Kind.CONSTANT:
            is_box = self.item.is_tick_box
            why = (
                "is ticked or blank, and has no other type"
                if is_box
                else "never varies, so it is of no use as any type"
            )
            raise Refusal(f"{name} {why}.")
        if self.item.part == "weights":
            spec = spec.mended({"numeric": (name,)})
        elif name in (*spec.categorical, *spec.numeric, *dict(spec.lump)):
            spec = edits.with_pair(spec, "lump", name, None).but(
                categorical=edits.without(spec.categorical, name),
                numeric=edits.without(spec.numeric, name),
            )
            if column.kind not in (Kind.NUMBER, Kind.CATEGORY):
                others = [pair for pair in spec.interact if name not in pair]
                spec = edits.forgetting(spec.but(interact=others), name)
        elif column.kind in (Kind.CATEGORY, Kind.DATE):
            if not has_numbers(column):
                raise Refusal(f"{name} holds no numbers. For codes 0, 1, 2… press d.")
            spec = spec.mended({"numeric": (name,)})
        else:
            spec = edits.with_pair(spec, "cuts", name, None).mended({"categorical": (name,)})
        self._bench.edit(edits.with_spline(spec, name, 0))

    def action_recode(self) -> None:
        recode(self._bench, self.item)

    def action_toggle_bins(self) -> None:
        toggle_bins(self._bench, self.item)

    def action_reference(self) -> None:
        column_options.reference(self._bench, self.item)

    def action_merge(self) -> None:
        column_options.merge(self._bench, self.item)

    def action_spline(self) -> None:
        spec, name = self._bench.exact_spec, self.item.name
        self._bench.edit(
            edits.with_spline(spec, name, USUAL_SPLINE_TERMS * (name not in spec.splines))
        )

    def action_bends(self) -> None:
        column_options.bends(self._bench, self.item)

    def action_interact(self) -> None:
        column_options.interact(self._bench, self.item)
