"""Asking for the value of any option: from the table where it offers one, else by its syntax."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from logit_engine.analysis import Analysis
from logit_engine.prepare.order import natural_order
from logit_engine.prepare.outcome import Outcome
from logit_engine.rows.study_plan import ROLES
from logit_engine.rows.target_checks import MOST_CLASSES
from logit_engine.spec import syntax
from logit_engine.spec.options import ALL_COLUMNS, DEFAULTS, OPTIONS, Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.support.wording import counted, upper_first
from logit_engine.table.columns import Column
from logit_tui.explorer.prompts import column_options, databases, shaping
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.baseline import choose_form, choose_groups
from logit_tui.explorer.prompts.column_titles import give_title
from logit_tui.explorer.prompts.entry import LastName
from logit_tui.explorer.prompts.pick import Arrange, Choice, Pick, PickMany
from logit_tui.explorer.prompts.roles import choose_column
from logit_tui.explorer.prompts.targets import choose_target
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.columns import Standing, standings


@record
class Field:
    option: str
    label: str
    unset: str = "auto"  # what None, or an empty list, stands for
    steps: Sequence[Any] = ()  # for ← and →, if the option has no choices of its own
    start: Any = None  # the step that None stands for
    idle: bool = False  # it has no effect with the other choices as they are
    about: str = ""  # where the option's own help is too short
    choose: Callable[[Workbench], None] | None = None  # in place of the option's own chooser

    @property
    def values(self) -> Sequence[Any]:
        written = OPTIONS[self.option].syntax
        if written is syntax.FLAG:
            return (False, True)
        optional = [None] if DEFAULTS[self.option] is None and bool(written.choices) else []
        return self.steps or [*optional, *written.choices]

    def text(self, value: Any) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        if value is None or value == () == DEFAULTS[self.option]:
            return self.unset
        if isinstance(value, float):
            return f"{value:g}"
        return " ".join(OPTIONS[self.option].syntax.write(value))


def choose_option(bench: Workbench, option: str, field: Field | None = None) -> None:
    if field and field.choose:
        field.choose(bench)
    elif option in CHOOSERS:
        CHOOSERS[option](bench)
    else:
        ask_by_syntax(bench, field or Field(option, option.replace("_", " ").capitalize()))


def ask_by_syntax(bench: Workbench, field: Field) -> None:
    option, value = OPTIONS[field.option], getattr(bench.spec, field.option)
    changed = partial(with_option, bench.spec, field.option)
    if option.syntax is syntax.FLAG:
        return bench.edit(changed(not value))
    if option.syntax.choices:
        choices = [Choice(field.text(each), each) for each in field.values]
        return Pick(field.label, choices, lambda new: bench.edit(changed(new)), value).open()
    # Several entries of a repeatable option are parted by semicolons.
    many = option.syntax.grows and option.syntax.metavar != syntax.NAMES.metavar
    text = "" if value is None else "; ".join(option.syntax.write(value))
    prompt = f"{upper_first(option.help)}. Leave it empty for the default."
    names = None
    if option.syntax.grows or option.syntax is syntax.COLUMN:
        with suppress(Waiting, Refusal):
            names = LastName(bench.table.columns)

    def parse(typed: str) -> Spec:
        return changed((syntax.split(typed, ";") if many else typed) if typed else None)

    Ask(field.label, prompt, parse, bench.edit, text, option.syntax.metavar, names).open()


def set_option(bench: Workbench, option: str, value: object) -> None:
    bench.edit(with_option(bench.exact_spec, option, value))


def outcome_of(analysis: Analysis) -> Outcome:
    return analysis.outcome


def _target_column(bench: Workbench) -> Column:
    for each in bench.need(standings, browsing=True):
        if each.part == "target" and len(each.column.levels.names) <= MOST_CLASSES:
            return each.column
    raise Refusal("Choose a target with a few classes first.")


def _event(bench: Workbench) -> None:
    if not (choices := column_options.levels_of(bench, _target_column(bench).name)):
        raise Refusal("The target has no values. Choose another with T.")

    def choose(event: str) -> None:
        family = "binomial" if len(choices) > 2 else None
        bench.edit(bench.spec.but(event=event, family=family, order=()))

    prompt = "The event is set against all the other classes." if len(choices) > 2 else ""
    Pick("Event", choices, choose, bench.spec.event or choices[-1].value, prompt).open()


def _family(bench: Workbench) -> None:
    def choose(family: str | None) -> None:
        if family in ("ordinal", "binomial"):
            return _order(bench) if family == "ordinal" else _event(bench)
        set_option(bench, "family", family)

    choices = [
        Choice("auto", None, "by the number of classes"),
        Choice("binomial", "binomial", "one class against the rest"),
        Choice("multinomial", "multinomial", "each class against a base class"),
        Choice("ordinal", "ordinal", "classes in an order"),
    ]
    Pick("Family", choices, choose, bench.spec.family).open()


def _order(bench: Workbench) -> None:
    column, spec = _target_column(bench), bench.spec
    try:
        classes = bench.need(outcome_of, browsing=True).classes
    except Refusal:
        classes = ()
    classes = classes if len(classes) > 2 else column.levels.names
    if len(classes) < 3:
        raise Refusal(
            f"{column.name} has {counted(len(classes), 'level')}, and an order needs three."
        )

    def accept(order: tuple[str, ...]) -> None:
        bench.edit(with_option(spec, "family", "ordinal").but(order=order))

    start = classes if spec.order else natural_order(classes, column) or classes
    Arrange(f"Order of {column.name}", start, accept).open()


def _candidates(analysis: Analysis) -> list[str]:
    recipe = analysis.recipe if analysis.spec.extract else analysis.base_recipe
    return [block.name for block in recipe.blocks if block.names]


def _kept(bench: Workbench) -> None:
    choices = [Choice(name, name) for name in bench.need(_candidates, browsing=True)]
    PickMany("Always keep", choices, partial(set_option, bench, "keep"), bench.spec.keep).open()


def _columns(option: str, bench: Workbench) -> None:
    found = bench.need(standings, browsing=True)
    choices = [Choice(each.name, each.name, each.kind) for each in found if each.part != "target"]
    choices[:0] = [Choice(ALL_COLUMNS, ALL_COLUMNS, "every column")] * (option == "bin")
    about, marked = OPTIONS[option].help, getattr(bench.exact_spec, option)
    PickMany(upper_first(about), choices, partial(set_option, bench, option), marked).open()


def _is_in(column: Standing) -> bool:
    return column.part == "in"


_BY_COLUMN = {
    "reference": ("Reference level of", Standing.has_levels, column_options.reference),
    "merge": ("Merge levels of", Standing.has_levels, column_options.merge),
    "lump": ("Lump rare levels of", lambda c: _is_in(c) and c.is_category, column_options.lump),
    "spline": ("Spline of", lambda c: _is_in(c) and not c.is_category, column_options.bends),
    "cuts": ("Cuts of", lambda c: _is_in(c) and not c.is_category, column_options.cuts),
    "interact": ("Interaction of", _is_in, column_options.interact),
    "describe": ("Mean or median of", lambda c: _is_in(c) and not c.is_category, choose_form),
    "title": ("Title of", lambda _: True, give_title),
    "na_in": ("Missing markers of", lambda c: not c.derived, column_options.markers),
}
# The palette too opens these, since no line of text does as well.
SHAPERS: dict[str, Callable[[Workbench], None]] = {
    "where": shaping.edit_filter,
    "derive": shaping.edit_derived,
    "formula": shaping.edit_formula,
    "test": shaping.pick_test_file,
    "test_where": shaping.edit_test_rule,
    **databases.CHOOSERS,
}
CHOOSERS: dict[str, Callable[[Workbench], None]] = {
    "target": choose_target,
    "event": _event,
    "family": _family,
    "order": _order,
    **{part: partial(choose_column, part) for part in ("weights", *ROLES)},
    "keep": _kept,
    "by": choose_groups,
    **SHAPERS,
    **{o: partial(_columns, o) for o in ("use", "drop", "categorical", "numeric", "bin")},
    **{o: partial(column_options.for_some_column, o, *how) for o, how in _BY_COLUMN.items()},
}
