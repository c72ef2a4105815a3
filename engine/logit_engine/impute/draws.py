"""What was drawn for each variable, beside what was known."""

import numpy as np

from logit_engine.impute.imputations import Imputations
from logit_engine.prepare.variables import Category
from logit_engine.support.records import record


@record
class Drawn:
    variable: str
    missing: float  # rows, or the subjects that they count
    share: float
    level: str | None  # of a category: the commonest
    known: float  # the mean, or that level's share
    drawn: float


def drawn_values(imputations: Imputations) -> list[Drawn]:
    """The variable with the most gaps first."""
    found = (_drawn(imputations, name) for name in imputations.gaps)
    return sorted(found, key=lambda each: -each.missing)


def _drawn(imputations: Imputations, name: str) -> Drawn:
    subjects, variable, gaps = (
        imputations.subjects,
        imputations.variables[name],
        imputations.gaps[name],
    )
    known = np.delete(variable.read(subjects.table.columns[name]), gaps)
    drawn, level = np.array([each[name] for each in imputations.draws]), None
    if isinstance(variable, Category):
        level = variable.levels[variable.missing_level]
        known, drawn = (variable.lookup[own] == variable.missing_level for own in (known, drawn))
    weights, copies = subjects.weights, subjects.copies
    missing = len(gaps) if copies is None else float(copies[gaps].sum())
    return Drawn(
        name,
        missing,
        missing / float(len(weights) if copies is None else copies.sum()),
        level,
        float(np.average(known, weights=np.delete(weights, gaps))),
        float(np.average(drawn.mean(axis=0), weights=weights[gaps])),
    )
