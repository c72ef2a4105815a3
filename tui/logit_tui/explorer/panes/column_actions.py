"""What can be done to one column, from Data or from Prepare."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from logit_engine.rows.plan import has_numbers
from logit_engine.support.notices import Refusal
from logit_engine.support.wording import counted
from logit_engine.table.columns import Column, Kind
from logit_tui.explorer.dialogs.pick import Choice, Pick, PickMany
from logit_tui.explorer.dialogs.target import set_target
from logit_tui.explorer.keys import Command
from logit_tui.explorer.state import edits
from logit_tui.views.columns import Standing, columns_listing

if TYPE_CHECKING:
    from logit_tui.explorer.frame import Explorer

_MOST_LEVELS_LISTED = 2000


class ColumnActions:
    def __init__(self, explorer: "Explorer", standing: Standing) -> None:
        self._explorer, self._standing, self._name = explorer, standing, standing.name

    def commands(self) -> list[Command]:
        each, is_in = self._standing, self._standing.part == "in"
        commands = [
            Command("space", self._toggle, "Take this column out, or put it back", "in/out"),
            Command(
                "T",
                partial(set_target, self._explorer, self._name),
                "Make this column the target",
                "target",
            ),
        ]
        if each.part not in ("target", "weights"):
            other = "a number" if each.is_category or each.kind == Kind.DATE else "a category"
            commands.append(Command("c", self._change_type, f"Treat it as {other}", "type"))
        if is_in and each.is_category:
            encoding = "dummies" if each.label else "labels 0, 1, 2…"
            commands.append(
                Command("d", self._change_encoding, f"Encode it as {encoding}", "encoding")
            )
        if (is_in and each.is_category) or each.part == "target":
            commands.append(
                Command("f", self._pick_reference, "Choose its reference level", "reference")
            )
            commands.append(
                Command("m", self._pick_merge, "Merge some of its levels, or part them", "merge")
            )
        if is_in and not each.is_category:
            commands.append(
                Command(
                    "s",
                    self._toggle_spline,
                    "Bend it with a natural spline, or straighten it",
                    "spline",
                )
            )
        if is_in:
            commands.append(
                Command(
                    "i", self._pick_interaction, "Add or remove an interaction with it", "interact"
                )
            )
        return commands

    def _toggle(self) -> None:
        part, name = self._standing.part, self._name
        if part in ("target", "weights"):
            raise Refusal(f"{name} is the {part}. Choose another under Prepare first.")
        if part == "unusable":
            remedy = (
                ""
                if self._standing.kind == Kind.CONSTANT
                else " To use it, change its type with c under Prepare."
            )
            raise Refusal(f"{name} is left out, being of the type {self._standing.kind}.{remedy}")
        self._explorer.edit(edits.with_column_toggled(self._explorer.bench.exact_spec, name))

    def _change_type(self) -> None:
        spec, name, column = self._explorer.bench.exact_spec, self._name, self._standing.column
        if column.kind is Kind.CONSTANT:
            raise Refusal(f"{name} never varies, so it is of no use as any type.")
        if name in (*spec.categorical, *spec.numeric):
            spec = spec.but(
                categorical=edits.without(spec.categorical, name),
                numeric=edits.without(spec.numeric, name),
            )
            if column.kind not in (Kind.NUMBER, Kind.CATEGORY):
                spec = edits.forgetting(
                    spec.but(interact=[p for p in spec.interact if name not in p]), name
                )
        elif column.kind in (Kind.CATEGORY, Kind.DATE):
            if not has_numbers(column):
                raise Refusal(f"{name} holds no numbers. For codes 0, 1, 2… press d.")
            spec = spec.mended({"numeric": (name,)})
        else:
            spec = spec.mended({"categorical": (name,)})
        self._explorer.edit(spec.but(spline=edits.without(spec.spline, name)))

    def _change_encoding(self) -> None:
        spec, name = self._explorer.bench.exact_spec, self._name
        spec = spec.but(
            dummy=edits.without(spec.dummy, name), label=edits.without(spec.label, name)
        )
        wanted = "dummy" if self._standing.label else "label"
        self._explorer.edit(spec if spec.categories == wanted else spec.mended({wanted: (name,)}))

    def _levels(self) -> list[Choice]:
        return level_choices(self._standing.column)

    def _pick_reference(self) -> None:
        spec = self._explorer.bench.exact_spec

        def choose(level: str) -> None:
            self._explorer.edit(edits.with_pair(spec, "reference", self._name, level))

        start = dict(spec.reference).get(self._name)
        self._explorer.open(Pick(f"Reference level of {self._name}", self._levels(), choose, start))

    def _pick_merge(self) -> None:
        spec, name = self._explorer.bench.exact_spec, self._name

        def choose(levels: tuple[str, ...] | None) -> None:
            if levels is None:
                self._explorer.edit(edits.with_pair(spec, "merge", name, None))
            elif len(levels) > 1:
                self._explorer.edit(spec.mended({"merge": [(name, levels)]}))

        marking = PickMany(f"Merge levels of {name}", self._levels(), choose)
        if name not in dict(spec.merge):
            return self._explorer.open(marking)
        choices = [Choice("Merge more levels", True), Choice("Part all merged levels", False)]
        self._explorer.open(
            Pick(name, choices, lambda more: self._explorer.open(marking) if more else choose(None))
        )

    def _toggle_spline(self) -> None:
        spec = self._explorer.bench.exact_spec
        self._explorer.edit(spec.but(spline=edits.toggled(spec.spline, self._name)))

    def _pick_interaction(self) -> None:
        spec, name = self._explorer.bench.exact_spec, self._name
        partners = {other for pair in spec.interact if name in pair for other in pair}
        choices = [
            Choice(each.name, each.name, "remove" if each.name in partners else "")
            for each in self._explorer.bench.need(columns_listing, browsing=True).items
            if each.part == "in" and each.name != name
        ]

        def choose(other: str) -> None:
            self._explorer.edit(edits.with_interaction_toggled(spec, name, other))

        self._explorer.open(Pick(f"Interaction of {name} with", choices, choose))


def level_choices(column: Column) -> list[Choice]:
    levels = column.levels
    counts = np.bincount(levels.codes + 1)[1:].tolist()
    return [
        Choice(name, name, counted(count, "row"))
        for name, count in zip(levels.names[:_MOST_LEVELS_LISTED], counts, strict=False)
    ]
