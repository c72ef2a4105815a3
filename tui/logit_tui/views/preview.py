"""What the encoding does to real rows."""

import numpy as np

from logit_engine.analysis import Analysis
from logit_engine.impute.subjects import is_gap
from logit_engine.prepare.recipe import Recipe
from logit_engine.prepare.variables import Bins, Category, Number, Spline, Values
from logit_engine.results.numbers import brief
from logit_engine.results.parts import Cell, Col, Listing
from logit_engine.support.arrays import Ints
from logit_engine.support.wording import counted
from logit_engine.table.columns import Column, Kind
from logit_tui.views.columns import Standing
from logit_tui.views.roles import MEANINGS

_PREVIEW_ROWS = 24
_PREVIEW_TERMS = 40


def preview_listing(analysis: Analysis, standing: Standing) -> Listing:
    """Real rows of one column, before and after encoding."""
    recipe, column, name = analysis.base_recipe, standing.column, standing.name
    if name == recipe.outcome.name:
        variable, terms = recipe.outcome.category, ("class",)
    elif name in recipe.variables:
        variable, terms = recipe.variables[name], recipe.variables[name].terms[:_PREVIEW_TERMS]  # type: ignore[assignment]
    else:
        return Listing(name, [], [], _why_out(standing))
    rows = _varied_rows(column, variable)
    values = variable.read(column)[rows]
    usable = ~variable.unusable(values)
    if isinstance(variable, Category) and variable is recipe.outcome.category:
        encoded = variable.lookup[values][None].astype(float)
    else:
        encoded = np.zeros((len(variable.terms), len(rows)))
        encoded[:, usable] = Recipe(recipe.outcome, {name: variable}).matrix(
            {name: values}, np.flatnonzero(usable)
        )
    cells: list[list[Cell]] = []
    is_drawn = analysis.spec.missing == "multiple"
    bins: list[list[Cell]] = [[]] * len(rows)
    if isinstance(variable, Category) and variable.binned:
        bins = [[(variable.levels[at], "muted")] for at in variable.lookup[values]]
    details = standing.text(rows), usable, is_gap(variable, values), bins, encoded.T
    for row, text, is_usable, lacks, own, after in zip(
        analysis.row_names(rows), *details, strict=True
    ):
        numbers: list[Cell] = [
            (brief(v), "strong" if v else "faint") if is_usable else "" for v in after[: len(terms)]
        ]
        arrow = ("→", "faint") if is_usable else ("dropped", "warn")
        if is_drawn and is_usable and lacks:
            arrow, numbers = ("drawn", "accent"), [""] * len(numbers)
        cells.append([(row, "faint"), text or ("(missing)", "faint"), arrow, *own, *numbers])
    is_evidence = isinstance(variable, Category) and variable.evidence
    short = ["WoE"] if is_evidence else [term.removeprefix(name) or term for term in terms]
    columns = [
        Col("row"),
        Col(name, "text"),
        Col("", "label"),
        *[Col("bin", "text")] * any(bins),
        *(Col(term, spare=at) for at, term in enumerate(short)),
    ]
    return Listing(f"Before and after · {_how(variable, recipe, is_drawn)}", columns, cells)


def _why_out(column: Standing) -> str:
    name = column.name
    if column.role in MEANINGS:
        return f"{name} {MEANINGS[column.role]}. Press a to change its role."
    if column.part == "weights" and column.is_sampled:
        return f"{name} says how much of the population each row stands for."
    if column.part == "weights":
        return f"{name} says how many times each row counts."
    if column.kind is Kind.CONSTANT:
        return f"{name} never varies, so it is left out."
    if column.is_mostly_empty:
        return f"{name} is left out, since over two thirds of it are missing. Space takes it in."
    if column.part == "unusable":
        return f"{name} is left out for its type, {column.kind}. Press c to use it anyway."
    if column.barred:
        return f"{name} is left out, since {column.barred}."
    return f"{name} is out of the model. Space puts it back."


def _varied_rows(column: Column, variable: Number | Category) -> Ints:
    """Early rows that differ from each other, with a missing value among the first few."""
    as_levels = isinstance(variable, Category)
    if isinstance(variable, Bins):
        values: Values = variable.places(column.numbers[:2000])
    else:
        values = column.levels.codes[:2000] if as_levels else column.numbers[:200]
    firsts = np.unique(values, return_index=True)[1]
    # Levels come in the order of their dummies, so that the ones are among the columns that fit.
    rows = (firsts if as_levels else np.sort(firsts))[:_PREVIEW_ROWS].tolist()
    if column.missing is not None:
        gap = int(column.missing.argmax())
        rows = [row for row in rows if not column.missing[row]]
        rows.insert(3, gap)
    return np.array(rows, int)


def _how(variable: Number | Category, recipe: Recipe, is_drawn: bool) -> str:
    if variable is recipe.outcome.category:
        return "the outcome"
    scaled = ""
    if (variable.shift, variable.spread) != (0, 1):
        scaled = f"(x − {brief(variable.shift)}) / {brief(variable.spread)}"
    if isinstance(variable, Category):
        dummies = f"{counted(len(variable.terms), 'dummy', 'dummies')} against {variable.levels[0]}"
        how = f"labels 0 to {len(variable.levels) - 1}" if variable.label else dummies
        how = "weights of evidence" if variable.evidence else how
        bins = counted(len(variable.levels), "bin") * variable.binned
        return ", ".join(filter(None, [bins, how, scaled]))
    when = "in new rows" if is_drawn else "if missing"
    filled = f"median {brief(variable.fill)} {when}" if variable.fill is not None else ""
    spline = "a natural spline" if isinstance(variable, Spline) else ""
    return ", ".join(filter(None, [spline, filled, scaled])) or "used as it is"
