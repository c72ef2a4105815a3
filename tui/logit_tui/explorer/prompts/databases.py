"""Choosing the table or the query of a database."""

from collections.abc import Callable
from functools import partial

from logit_engine.analysis import Analysis
from logit_engine.support.notices import Refusal
from logit_engine.support.urls import name_of_source
from logit_engine.table.file_bytes import is_database
from logit_engine.table.read import tables_of
from logit_tui.explorer.prompts.ask import Ask
from logit_tui.explorer.prompts.pick import Choice, Pick
from logit_tui.explorer.state.edits import with_option
from logit_tui.explorer.state.workbench import Workbench

Take = Callable[[str | None, str | None], object]  # a table and a query, of which one is given


def _tables(_: Analysis, source: str, attempt: int) -> dict[str, str]:
    return tables_of(source)


def tables_in(bench: Workbench, source: str) -> dict[str, str]:
    # A URL that is typed again may have another password, though its text is the same.
    return bench.need(_tables, source, id(source), browsing=True)


def pick_rows(bench: Workbench, source: str, take: Take, start: str | None = None) -> None:
    def choose(table: str) -> None:
        if table:
            take(table, None)
        else:
            ask_query(take, "")

    choices = [Choice(title, title, kind) for title, kind in tables_in(bench, source).items()]
    choices.append(Choice("type a query", ""))
    Pick(f"A table of {name_of_source(source)}", choices, choose, start).open()


def with_rows(bench: Workbench, source: str, take: Take) -> None:
    """Asks only if the source is a database."""
    if is_database(source):
        pick_rows(bench, source, take)
    else:
        take(None, None)


def ask_query(take: Take, text: str) -> None:
    prompt = "One SELECT. End it with ORDER BY, so that the split stays the same."
    Ask("Query", prompt, str, lambda query: take(None, query or None), text, "SELECT …").open()


def _editing(bench: Workbench, prefix: str) -> tuple[str, Take]:
    """`prefix` is `test_` for the test rows, which may be of another database."""
    source = bench.spec.test if prefix and bench.spec.test else bench.source
    source = bench.source if source == bench.source else source  # which has the password
    if not is_database(source):
        raise Refusal(f"{name_of_source(source)} is no database, so it has no tables to query.")

    def take(table: str | None, query: str | None) -> None:
        edit = {f"{prefix}table": table, f"{prefix}query": query}
        if prefix:
            bench.edit(with_option(bench.spec, "test", source).but(**edit))
        else:
            bench.edit(bench.spec.but(**edit))

    return source, take


def choose_table(bench: Workbench, prefix: str = "") -> None:
    pick_rows(bench, *_editing(bench, prefix), getattr(bench.spec, f"{prefix}table"))


def choose_query(bench: Workbench, prefix: str = "") -> None:
    ask_query(_editing(bench, prefix)[1], getattr(bench.spec, f"{prefix}query") or "")


def ask_if_several(bench: Workbench, then: Callable[[], object]) -> bool:
    """On opening a database. Returns whether it asked."""
    spec = bench.spec
    if spec.table or spec.query or not bench.is_database:
        return False
    try:
        if len(tables_in(bench, bench.source)) < 2:
            return False
    except Refusal:  # which the panes show
        return False
    edit = _editing(bench, "")[1]
    pick_rows(bench, bench.source, lambda table, query: (edit(table, query), then()))
    return True


CHOOSERS: dict[str, Callable[[Workbench], None]] = {
    f"{prefix}{option}": partial(choose, prefix=prefix)
    for prefix in ("", "test_")
    for option, choose in (("table", choose_table), ("query", choose_query))
}
