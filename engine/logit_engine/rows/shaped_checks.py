"""Refusals for filters and test rows that leave nothing to work with."""

from collections.abc import Iterable, Iterator

import numpy as np

from logit_engine.expressions.schema import known_of_column
from logit_engine.expressions.tree import Constant, Expression, Type, columns_in
from logit_engine.expressions.writing import name_of, written
from logit_engine.rows.shaped import Shaped
from logit_engine.rows.shaping import Shaping
from logit_engine.spec.options import flag
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Table
from logit_engine.table.known import namesakes
from logit_engine.table.types.kinds import distinct

_FEW_VALUES = 12


def check_test_file(
    first: Table, second: Table | None, shaping: Shaping, needed: Iterable[str], target: str = ""
) -> None:
    if second is None:
        return
    present = namesakes(first.columns, second)

    def absent(names: Iterable[str]) -> list[str]:
        return [name for name in shaping.steps_for(names)[1] if name not in present]

    if target and (lacking := absent([target])):
        raise Refusal(
            f"{second.name} lacks {listed(lacking)}, so it has no outcome to judge the model by. "
            "To score its rows, --save the model and use predict.",
            *_other("test"),
        )
    if lacking := absent(needed):
        raise Refusal(
            f"{second.name} lacks {listed(lacking, 12)}, which {first.name} has and the analysis "
            "uses. Choose another --test, or do without such columns.",
            *([Fix(f"leave out {listed(lacking, 3)}", {"drop": lacking})] if target else []),
            *_other("test"),
        )


def check_rows_left(shaped: Shaped, second: Table | None) -> None:
    whole = shaped.before
    count, chosen, shaping = shaped.table.row_count, shaped.tallies.chosen, shaped.shaping
    if not count:
        test = next(each for each in reversed(shaping.filters) if shaped.tallies.removed[each])
        others = " that the other filters keep" * (len(shaping.filters) > 1)
        cause = f"--where {written(test)} is true for no row{others}."
        raise Refusal(" ".join([cause, *_ranges(test, whole, shaping)]), *_other("where"))
    if shaping.test and chosen in (0, count):
        rows = "every row, so none is left to train on" if chosen else "no row"
        cause = f"--test-where {written(shaping.test)} is true for {rows}."
        raise Refusal(
            " ".join([cause, *_ranges(shaping.test, whole, shaping)]), *_other("test_where")
        )
    if second and chosen in (0, count):
        name = whole.name if chosen else second.name
        raise Refusal(f"--where keeps no row of {name}.", *_other("where"))


def _other(option: str) -> tuple[Fix, Fix]:
    return Fix.choose(option, f"change {flag(option)}"), Fix.without(option)


def _ranges(test: Expression, table: Table, shaping: Shaping) -> Iterator[str]:
    derived = {step.name for step in shaping.derivations}
    for name in (name for name in columns_in(test)[:3] if name not in derived):
        column = table.columns[name]
        kind = known_of_column(column).type
        if len(values := column.numbers) < table.row_count:
            continue  # on a cluster, a column only stands in for the rows
        if kind is Type.TEXT or (kind is Type.NUMBER and len(distinct(values)) <= _FEW_VALUES):
            yield f"{name} holds {listed(column.levels.names, _FEW_VALUES) or 'no values'}."
        elif not np.isnan(values).all():
            ends = (Constant(float(end(values)), kind) for end in (np.nanmin, np.nanmax))
            yield "{} runs from {} to {}.".format(name, *map(name_of, ends))
