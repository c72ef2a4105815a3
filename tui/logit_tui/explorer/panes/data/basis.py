"""Which rows a view of the Data pane rests on."""

from logit_engine.browse.glance import Glance
from logit_engine.support.wording import counted
from logit_tui.explorer.state.opening import Sample
from logit_tui.explorer.state.workbench import Workbench


def rests_on(bench: Workbench, rows: Glance | None = None) -> str:
    table = bench.table
    count = table.row_count if rows is None else len(rows.positions)
    whole = table.whole_rows if isinstance(table, Sample) else table.row_count
    return (
        f"a sample of {count:,} of {whole:,} rows"
        if count < whole
        else f"all {counted(count, 'row')}"
    )
