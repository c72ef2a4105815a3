"""Events out of trials, as two rows with counts: the events, and the others."""

import numpy as np

from logit_engine.rows.kept import file_rows
from logit_engine.support.arrays import Floats, Mask
from logit_engine.support.notices import Fix, Refusal
from logit_engine.table.columns import Column, Table

ROUNDING = 0.01  # of an event, that a share may be off by its last digit


def holds_shares(target: Column) -> bool:
    """Judged once for all parts of a table. Only 0 and 1 are counts."""
    values = target.numbers
    return bool(((values > 0) & (values < 1)).any())


def trial_counts(table: Table, target: str, trials: str, are_shares: bool) -> Floats:
    """(rows, events and others). NaN where either column has a gap."""
    values, totals = table.columns[target].numbers, table.columns[trials].numbers

    def refuse(wrong: Mask, need: str) -> None:
        if wrong.any():
            at = np.flatnonzero(wrong)[:1]
            raise Refusal(
                f"{need}, and row {file_rows(table, at)[0] + 1:,} has {target} = "
                f"{values[at[0]]:.12g} and {trials} = {totals[at[0]]:.12g}. Mend it, or choose "
                "another --target or --trials.",
                Fix.choose("target"),
                Fix.choose("trials"),
                Fix.choose("na", "name the missing markers"),
            )

    refuse((totals < 0) | (totals % 1 > 0), "--trials needs whole numbers from 0 up")
    events = values
    if are_shares:
        refuse((values < 0) | (values > 1), "A share of the trials lies between 0 and 1")
        exact = values * totals
        events = np.where(np.abs(exact - exact.round()) < ROUNDING, exact.round(), exact)
    else:
        refuse(events % 1 > 0, "The target must count events, or be their share from 0 to 1")
        refuse((events < 0) | (events > totals), "The events lie between 0 and the trials")
    return np.column_stack([events, totals - events])
