"""Opening the editor for a filter, a derived column, the formula or the test rows."""

from functools import partial

from logit_engine.analysis import Analysis
from logit_engine.expressions.mistakes import Mistake
from logit_engine.expressions.quoting import quoted_name
from logit_engine.expressions.writing import written
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Column
from logit_tui.explorer.prompts import databases
from logit_tui.explorer.prompts.editor import Earlier, Editor, apply_draft
from logit_tui.explorer.prompts.files import pick_table
from logit_tui.explorer.prompts.pick import Choice, pick_command
from logit_tui.explorer.state import edits
from logit_tui.explorer.state.drafts import Derive, Filter, Formula, TestRows
from logit_tui.explorer.state.results import Waiting
from logit_tui.explorer.state.workbench import Workbench
from logit_tui.views.cuts import cut_points

_FILTER = 'Keep the rows for which this is true, such as age >= 18 and sex == "F".'
_DERIVE = "Compute a column, such as log(income), or bmi = kg / m^2, or cut(age, 30, 60)."
_TARGET = "The event is where this is true. The columns in it are left out of the model."
_TESTED = 'Test on the rows for which this is true, such as year >= 2020 or site == "B".'
_FORMULA = "The outcome and its predictors, such as y ~ log(a) + b * c. A dot is all the others."
_AT_END = slice(0)


def _failure(bench: Workbench) -> Refusal | None:
    """Why there is no table, where that is known."""
    try:
        _ = bench.table
    except Refusal as refusal:
        return refusal
    except Waiting:
        pass
    return None


def _at_fault(bench: Workbench, option: str, texts: list[str]) -> int | None:
    refusal = _failure(bench)
    if not (texts and refusal and any(fix.asks == option for fix in refusal.fixes)):
        return None
    text = refusal.text if isinstance(refusal, Mistake) else None
    return texts.index(text) if text in texts else len(texts) - 1


def edit_filter(bench: Workbench, at: int | None = None) -> None:
    """A new one, unless one is at fault. The others are listed, to be changed or removed."""
    filters = bench.spec.where
    if (at := _at_fault(bench, "where", [*filters]) if at is None else at) is not None:
        return Editor(bench, Filter(at), "Change the filter", _FILTER, filters[at], _AT_END).open()
    earlier = [
        Earlier(text, partial(edit_filter, bench, at), partial(apply_draft, bench, Filter(at), ""))
        for at, text in enumerate(filters)
    ]
    title = "Filter the rows further" if filters else "Filter the rows"
    Editor(bench, Filter(), title, _FILTER, earlier=earlier[::-1]).open()


def propose_filter(bench: Workbench, text: str, offered: slice) -> None:
    Editor(bench, Filter(), "Filter the rows", _FILTER, text, offered).open()


def _line_of(name: str, text: str) -> str:
    """A column that was named after its expression goes on being so."""
    bare = "".join(text.split())
    return (
        text if "".join(name.split()) in (bare, f"I({bare})") else f"{quoted_name(name)} = {text}"
    )


def edit_derived(bench: Workbench, at: int | None = None) -> None:
    pairs = bench.spec.derive
    if (at := _at_fault(bench, "derive", [t for _, t in pairs]) if at is None else at) is not None:
        title = f"Change {pairs[at][0]}"
        return Editor(bench, Derive(at), title, _DERIVE, _line_of(*pairs[at]), _AT_END).open()
    earlier = [
        Earlier(
            _line_of(*pair),
            partial(edit_derived, bench, at),
            partial(apply_draft, bench, Derive(at), ""),
        )
        for at, pair in enumerate(pairs)
    ]
    Editor(bench, Derive(), "Derive a column", _DERIVE, earlier=earlier[::-1]).open()


def propose_groups(bench: Workbench, column: Column, instead_of: str | None) -> None:
    """At round numbers near the quartiles, which typing replaces."""
    start = f"{quoted_name(f'{column.name}_group')} = cut({quoted_name(column.name)}, "
    breaks = ", ".join(map(written, bench.need(cut_points, column.name, 4, browsing=True)))
    draft, title = Derive(instead_of=instead_of), f"Cut {column.name} into groups"
    Editor(bench, draft, title, _DERIVE, f"{start}{breaks})", slice(len(start), -1)).open()


def propose_target(bench: Workbench, column: Column, edge: str | None = None) -> None:
    """By default at a round number near the median."""
    edge = edge or written(bench.need(cut_points, column.name, 2, browsing=True)[0])
    start, title = f"{quoted_name(column.name)} < ", f"Make a two-class target from {column.name}"
    offered = slice(len(start), None)
    Editor(bench, Derive(needs_model=True), title, _TARGET, start + edge, offered).open()


def _formula(analysis: Analysis) -> str:
    return analysis.formula


def formula_text(bench: Workbench) -> str:
    bench.fitted()
    return bench.need(_formula)


def edit_formula(bench: Workbench) -> None:
    def present() -> str:
        try:
            return formula_text(bench)
        except Refusal:
            return ""

    Editor(bench, Formula(), "Formula", _FORMULA, bench.spec.formula or present).open()


def edit_test_rule(bench: Workbench, text: str = "", offered: slice = _AT_END) -> None:
    text = text or bench.spec.test_where or ""
    Editor(bench, TestRows(), "Test rows", _TESTED, text, offered).open()


def pick_test_file(bench: Workbench) -> None:
    def take(path: str, table: str | None, query: str | None) -> None:
        spec = edits.with_option(bench.spec, "test", path)
        bench.edit(spec.but(test=path, test_table=table, test_query=query))
        bench.look_at_files()  # so that a change from now on is noticed

    def choose(path: str) -> None:
        databases.with_rows(bench, path, partial(take, path))

    pick_table("Test on a file", choose, with_samples=False)


def choose_test_rows(bench: Workbench) -> None:
    drawn = bench.spec.mended({"test": None, "test_where": None})
    another = partial(databases.choose_table, bench, "test_")
    choices = [
        Choice("By a rule", partial(edit_test_rule, bench), "later dates, or another site"),
        Choice("A second file", partial(pick_test_file, bench), "with the same columns"),
        *[Choice("Another table", another, "or a query of this database")] * bench.is_database,
        Choice("At random", partial(bench.edit, drawn), "by the test size and the seed"),
    ]
    pick_command("Test rows", [], choices)
