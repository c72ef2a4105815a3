"""Crude and adjusted effects side by side, as a paper's table has them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from logit_engine.explain.coefficients import Coefficient
from logit_engine.fit.model import Model
from logit_engine.fit.singles import TASK
from logit_engine.prepare.recipe import Block
from logit_engine.prepare.variables import Category, Spline, Variable
from logit_engine.support.arrays import Floats
from logit_engine.support.progress import step
from logit_engine.support.records import record
from logit_engine.table.titles import UNTITLED, Titles


@record
class Effect:
    """On the scale of the linear predictor: the log of an odds ratio, under the logit link."""

    value: float
    low: float | None
    high: float | None
    p: float | None


@record
class OddsRow:
    block: Block
    term: str
    outcome: str | None
    crude: Effect | None = None
    adjusted: Effect | None = None  # None in a reference row
    unit: float | None = None  # of the column, for a number
    rows: float | None = None
    events: float | None = None
    unexposed: tuple[float, float | None] | None = None  # a 0/1 column's rows and events at 0
    at: str = ""  # where the adjusted effect holds, if the variable is in an interaction
    lacking: str = ""  # why there is no adjusted effect, unless this is the reference


def lone_variable(model: Model, block: Block) -> Variable | None:
    """The variable that the block is, unless it is an interaction or a component."""
    if len(block.parts) > 1 or model.recipe.extraction:
        return None
    return model.recipe.variables[block.name]


def unit_of(model: Model, block: Block, units: dict[str, float]) -> tuple[float | None, float]:
    """For a number: the step of the column that an effect is for, and that step in scaled units."""
    variable = lone_variable(model, block)
    if variable is None or isinstance(variable, Category | Spline):
        return None, 1.0
    unit = units.get(block.name, variable.spread)
    return unit, unit / variable.spread


def effect_of(row: Coefficient, times: float) -> Effect:
    low, high = (None if bound is None else bound * times for bound in (row.ci_low, row.ci_high))
    return Effect(row.estimate * times, low, high, row.p)


def odds_table(
    model: Model,
    blocks: Sequence[Block],
    adjusted: list[Coefficient],
    alone: Callable[[Block], list[Coefficient]],
    class_counts: Callable[[Category], Floats],
    units: dict[str, float],
    inestimable: Collection[str],
    exposures: Mapping[str, Category],
) -> Iterator[OddsRow]:
    """`alone` fits a model of one block on the same rows."""
    by_block = defaultdict[str | None, list[Coefficient]](list)
    for each in adjusted:
        by_block[each.block.name if each.block else None].append(each)
    for done, block in enumerate(blocks):
        if model.recipe.is_curved(block):
            yield OddsRow(block, block.name, None, lacking="a curve")
            continue
        with step(TASK, done, len(blocks)):
            crude = {(r.outcome, r.term): r for r in alone(block)} if len(block.parts) == 1 else {}
        own = by_block[block.name]
        (unit, times), at = unit_of(model, block, units), baseline_of(model, block)
        for versus in dict.fromkeys(row.outcome for row in own):
            variable, unexposed = lone_variable(model, block), None
            exposure = exposures.get(block.name) if variable else None
            sizes = _level_sizes(model, exposure or variable, versus, class_counts)
            if exposure:
                unexposed, exposed = sizes.values()
                sizes = {block.name: exposed}
            for reference in list(sizes)[: not exposure]:
                yield OddsRow(block, reference, versus, None, None, None, *sizes[reference])
            for row in (row for row in own if row.outcome == versus):
                single = crude.get((versus, row.term))
                effects = effect_of(single, times) if single else None, effect_of(row, times)
                size = sizes.get(row.term, (None, None))
                found = OddsRow(
                    block, row.term, versus, *effects, unit, size[0], size[1], unexposed, at
                )
                if row.term in inestimable:
                    found = replace(found, adjusted=None, lacking="not estimable")
                yield found


def baseline_of(model: Model, block: Block, titles: Titles = UNTITLED) -> str:
    """The values of the variables that it interacts with, at which its own terms hold."""
    if not model.recipe.interactions:
        return ""
    above = (other.parts for other in model.blocks if other.contains(block))
    names = dict.fromkeys(name for parts in above for name in parts if name not in block.parts)
    values = {name: _at_zero(model.recipe.variables[name]) for name in names}
    return ", ".join(f"{titles.variable(n)} = {titles.level(n, at)}" for n, at in values.items())


def _at_zero(variable: Variable) -> str:
    if isinstance(variable, Category) and variable.evidence:
        return f"a weight of evidence of {variable.shift:.3g}"
    if isinstance(variable, Category):
        return variable.levels[0] if not variable.label or not variable.shift else "its mean"
    return f"{variable.knots[0] if isinstance(variable, Spline) else variable.shift:.4g}"


def _level_sizes(
    model: Model,
    variable: Variable | None,
    versus: str | None,
    class_counts: Callable[[Category], Floats],
) -> dict[str, tuple[float, float | None]]:
    """The rows and events of each level's term, the reference first."""
    outcome = model.recipe.outcome
    if not isinstance(variable, Category) or variable.label:
        return {}
    event = versus or outcome.event
    counts = class_counts(variable)
    return {
        f"{variable.name}[{level}]": (
            float(row.sum()),
            float(row[outcome.classes.index(event)]) if event else None,
        )
        for level, row in zip(variable.levels, counts, strict=True)
    }
