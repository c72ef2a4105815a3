"""The list of columns, and what can be done to one."""

from functools import partial

from logit_engine.rows.plan import has_numbers
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Kind
from logit_tui.explorer.prompts.options import level_choices, set_option
from logit_tui.explorer.prompts.pick import Choice, Pick, PickMany, pick_command
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.explorer.widgets.keys import bindings, commands_of, key
from logit_tui.explorer.widgets.listview import ListView
from logit_tui.views.columns import Standing

TOGGLE = key("space", "toggle_column", "Take this column out, or put it back", "in/out")
TARGET = key("T", "make_target", "Make this column the target", "target")


def toggle_column(bench: Workbench, column: Standing) -> None:
    if column.part in ("target", "weights"):
        raise Refusal(f"{column.name} is the {column.part}. Choose another under Prepare first.")
    if column.part == "unusable":
        remedy = " To use it, change its type with c under Prepare." * (
            column.kind != Kind.CONSTANT
        )
        raise Refusal(f"{column.name} is left out, being of the type {column.kind}.{remedy}")
    bench.edit(edits.with_column_toggled(bench.exact_spec, column.name))


class Columns(ListView):
    BINDINGS = bindings(
        TOGGLE,
        key("enter", "list_actions", "List what can be done to this column", "all actions"),
        key("c", "retype", "Treat it as a number or as a category", "type"),
        key("d", "recode", "Encode it as dummies or as labels 0, 1, 2…", "encoding"),
        key("f", "reference", "Choose its reference level", "reference"),
        key("m", "merge", "Merge some of its levels, or part them", "merge"),
        key("s", "spline", "Bend it with a natural spline, or straighten it", "spline"),
        key("i", "interact", "Add or remove an interaction with it", "interact"),
        TARGET,
    )

    def __init__(self, bench: Workbench) -> None:
        super().__init__("columns")
        self._bench = bench

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if not (column := self.item):
            return self.is_waiting
        is_in = column.part == "in"
        has_levels = (is_in and column.is_category) or column.part == "target"
        offered = {
            "retype": column.part not in ("target", "weights"),
            "recode": is_in and column.is_category,
            "reference": has_levels,
            "merge": has_levels,
            "spline": is_in and not column.is_category,
            "interact": is_in,
        }
        return bool(offered.get(action, True))

    def action_list_actions(self) -> None:
        own = (each for each in commands_of(self.screen, first="space T") if each.node is self)
        pick_command(self.item.name, (each for each in own if each.sign != "enter"))

    def action_toggle_column(self) -> None:
        toggle_column(self._bench, self.item)

    def action_make_target(self) -> None:
        set_option(self._bench, "target", self.item.name)

    def action_retype(self) -> None:
        spec, name, column = self._bench.exact_spec, self.item.name, self.item.column
        if column.kind is Kind.CONSTANT:
            raise Refusal(f"{name} never varies, so it is of no use as any type.")
        if name in (*spec.categorical, *spec.numeric):
            spec = spec.but(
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
            spec = spec.mended({"categorical": (name,)})
        self._bench.edit(spec.but(spline=edits.without(spec.spline, name)))

    def action_recode(self) -> None:
        spec, name = self._bench.exact_spec, self.item.name
        spec = spec.but(
            dummy=edits.without(spec.dummy, name), label=edits.without(spec.label, name)
        )
        wanted = "dummy" if self.item.label else "label"
        self._bench.edit(spec if spec.categories == wanted else spec.mended({wanted: (name,)}))

    def _set_entry(self, option: str, name: str, value: object) -> None:
        self._bench.edit(edits.with_pair(self._bench.exact_spec, option, name, value))

    def action_reference(self) -> None:
        name, levels = self.item.name, level_choices(self.item.column)
        start = dict(self._bench.exact_spec.reference).get(name)
        choose = partial(self._set_entry, "reference", name)
        Pick(f"Reference level of {name}", levels, choose, start).open()

    def action_merge(self) -> None:
        spec, name, levels = self._bench.exact_spec, self.item.name, level_choices(self.item.column)

        def merge(chosen: tuple[str, ...]) -> None:
            if len(chosen) > 1:
                self._bench.edit(spec.mended({"merge": [(name, chosen)]}))

        def mark() -> None:
            PickMany(f"Merge levels of {name}", levels, merge).open()

        if name not in dict(spec.merge):
            return mark()
        part = partial(self._set_entry, "merge", name, None)
        pick_command(
            name, [], [Choice("Merge more levels", mark), Choice("Part all merged levels", part)]
        )

    def action_spline(self) -> None:
        spec = self._bench.exact_spec
        self._bench.edit(spec.but(spline=edits.toggled(spec.spline, self.item.name)))

    def action_interact(self) -> None:
        spec, name = self._bench.exact_spec, self.item.name
        partners = {other for pair in spec.interact if name in pair for other in pair}
        choices = [
            Choice(each.name, each.name, "remove" if each.name in partners else "")
            for each in self.listing.items
            if each.part == "in" and each.name != name
        ]

        def choose(other: str) -> None:
            self._bench.edit(edits.with_interaction_toggled(spec, name, other))

        Pick(f"Interaction of {name} with", choices, choose).open()
