"""Copies of rows that chance cannot explain."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from logit_engine.rows.distinct import first_alike
from logit_engine.rows.frequencies import chance_gives
from logit_engine.stages.pipeline import Pipeline
from logit_engine.support.arrays import Ints, Mask
from logit_engine.support.notices import Fix, Notice, Severity
from logit_engine.support.wording import counted

_LEAST_SHARE = 0.02
_TIMES_CHANCE = 3
_LEAST_EXPECTED = 4  # copies with another outcome, for the lack of them to tell


def duplicates(run: Pipeline) -> Iterator[Notice]:
    """Subjects who are alike by chance would often differ in their outcome. Copies never do."""
    if not run.source.has_all_rows or run.plan.weights or run.spec.distinct or run.is_matched:
        return
    if run.plan.study.trials or run.plan.study.group:
        return
    scores = run.train_scores
    table, least = run.table, max(_LEAST_SHARE * len(scores.rows), _LEAST_EXPECTED)
    others = dict(table.columns)
    del others[run.outcome.name]
    firsts, places = first_alike(replace(table, columns=others)), np.arange(table.row_count)
    alike = firsts != places
    if alike[scores.rows].sum() < least:
        return
    outcomes = table.columns[run.outcome.name].levels
    pairs = firsts * (len(outcomes.names) + 1) + outcomes.codes + 1
    copies = int((~_are_first(pairs))[scores.rows].sum())
    # One row of each set that is alike, as a set shows only once that its outcomes differ.
    seconds = alike & _are_first(np.where(alike, firsts, -1))
    chances = scores.probabilities[:, seconds[scores.rows]]
    expected = chances.shape[1] - float(np.square(chances).sum())
    codes = (column.levels.codes[scores.rows] + 1 for column in others.values())
    if (
        expected >= _LEAST_EXPECTED
        and alike[scores.rows].sum() - copies <= expected / 4
        and not chance_gives(copies / _TIMES_CHANCE, codes, len(scores.rows))
    ):
        split = ", and copies in the test rows flatter the model" * (run.scores.part == "test")
        yield Notice(
            f"{counted(copies, 'row')} ({copies / len(scores.rows):.0%}) duplicate others in every "
            f"column, more than chance explains. That makes the standard errors too small{split}.",
            Severity.ALARM if copies > 0.2 * len(scores.rows) else Severity.CAUTION,
            (Fix("keep the first of each", {"distinct": True}),),
        )


def _are_first(keys: Ints) -> Mask:
    found = np.zeros(len(keys), bool)
    found[np.unique(keys, return_index=True)[1]] = True
    return found
