"""--title held against a table."""

from logit_engine.rows.shaped import Shaped
from logit_engine.table.columns import Table
from logit_engine.table.names import find, match
from logit_engine.table.titles import Pairs, Titles, titles_of


def table_titles(given: Pairs, file: Table, shaped: Shaped, has_all_rows: bool) -> Titles:
    columns = shaped.table.columns
    # The file's label does not describe a column that has been derived in its place.
    derived = {step.name for step in shaped.shaping.derivations}
    labels = {name: label for name, label in file.labels.items() if name not in derived}

    def exact_level(name: str, typed: str) -> str:
        levels = columns[name].levels.names
        is_ours = typed.startswith("(") or "+" in typed  # such as (missing), or merged levels
        may_be_absent = shaped.shaping.filters or shaped.shaping.markers or not has_all_rows
        if is_ours or may_be_absent:
            return match(typed, levels) or typed
        return find(typed, levels, f"level of {name}")

    return titles_of(given, columns, labels, exact_level)
