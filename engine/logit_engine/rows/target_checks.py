"""Whether a column can be the outcome."""

import numpy as np

from logit_engine.expressions.quoting import quoted_name
from logit_engine.rows.roles import blank_share
from logit_engine.rows.target import (
    MOST_GUESSED_CLASSES,
    distinct_at_least,
)
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Fix, Refusal
from logit_engine.support.wording import listed
from logit_engine.table.columns import Column, Kind
from logit_engine.table.types.numerals import name_of

MOST_CLASSES = 50
OTHER_TARGET = Fix.choose("target")


def _halving(column: Column) -> Fix:
    """Two classes, at a round number near the median."""
    values = column.numbers[~np.isnan(column.numbers)]
    median = float(np.sort(values)[(len(values) - 1) // 2])
    digits = 1 - int(np.floor(np.log10(values.std())))
    edge = next(
        (e for e in (round(median, digits), median) if values.min() <= e < values.max()), None
    )
    test = f"> {name_of(edge)}" if edge is not None else f">= {name_of(median)}"
    name = f"high {column.name}"
    edit = {"derive": ((name, f"{quoted_name(column.name)} {test}"),), "target": name}
    return Fix(f"model {column.name} {test}", edit)


def check_target(column: Column, spec: Spec) -> None:
    name = column.name
    if column.kind is Kind.NUMBER:
        many = distinct_at_least(column) > MOST_GUESSED_CLASSES
        count = 0 if many else len(column.levels.names)
        if many or count > MOST_GUESSED_CLASSES or count > max(2, len(column.numbers) / 2):
            raise Refusal(
                f"{name} is continuous, and logistic regression needs classes. "
                "Cut it into two or a few classes with --derive, or choose another --target.",
                _halving(column),
                OTHER_TARGET,
            )
        fractions = [level for level in column.levels.names if float(level) % 1]
        is_declared = spec.family or spec.order or spec.merge or name in spec.categorical
        if count > 2 and fractions and not is_declared:
            raise Refusal(
                f"{name} looks continuous, with values such as {listed(fractions[:3])}. Name the "
                "--trials that they are shares of, or give --family for classes.",
                OTHER_TARGET,
                Fix.choose("family"),
                Fix.choose("trials"),
            )
    elif (count := len(column.levels.names)) > min(
        MOST_CLASSES, max(2, len(column.levels.codes) / 2)
    ):
        raise Refusal(
            f"{name} has {count:,} different values, too many for an outcome (at most "
            f"{MOST_CLASSES}, each in several rows). Choose another --target.",
            OTHER_TARGET,
        )
    if (count := len(column.levels.names)) < 2:
        if count and blank_share(column):
            ticked = {name: f"not missing({quoted_name(name)})"}
            raise Refusal(
                f"{name} has only one class, {column.levels.names[0]}, and blanks, which may mean "
                "no or not known. Make them a class with --derive, or choose another --target.",
                Fix("read a blank as no", {"derive": ticked}),
                OTHER_TARGET,
            )
        found = f"only one class, {column.levels.names[0]}" if count else "no values"
        raise Refusal(
            f"{name} has {found}. An outcome needs two classes: choose another --target.",
            OTHER_TARGET,
        )
