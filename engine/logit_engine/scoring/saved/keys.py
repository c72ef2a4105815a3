"""The keys of a saved model. The format is described in docs/model-format.md."""

from typing import Any

from logit_engine.evaluate.population import Population
from logit_engine.expressions.schema import Known
from logit_engine.prepare.recipe import Recipe
from logit_engine.scoring.predictor import Span
from logit_engine.scoring.relations import Relations
from logit_engine.scoring.scorecard import Scorecard
from logit_engine.support.arrays import Floats
from logit_engine.support.records import record
from logit_engine.table.columns import ValueType

SavedMatrix = tuple[tuple[float | None, ...], ...]  # with a null where a figure does not apply


@record
class SavedCoefficient:
    outcome: str | None
    term: str
    estimate: float


@record
class SavedCentred:
    """The intercepts as fitted. Beside a timestamp, the user's units would lose digits."""

    intercepts: Floats
    covariance: SavedMatrix | None  # their rows of it


@record
class SavedManyLevels:
    """The covariance for centred terms, without its cells between two of the many levels."""

    border: tuple[int, ...]  # the other coefficients
    columns: SavedMatrix  # theirs
    blocks: SavedMatrix  # each level's own cells, as a row


@record
class SavedDerived:
    name: str
    expression: str


@record
class SavedShaping:
    markers: dict[str, tuple[str, ...]]
    sources: dict[str, Known]
    derived: tuple[SavedDerived, ...]


@record
class Saved:
    format: str
    version: int
    method: str
    link: str
    conditional: bool
    group_sd: float | None
    threshold: float | None
    spec: dict[str, Any]
    coefficients: tuple[SavedCoefficient, ...]
    spans: dict[str, Span]
    columns: dict[str, ValueType]
    shaping: SavedShaping
    recipe: Recipe
    terms: tuple[int, ...]
    centred: SavedCentred
    covariance: SavedMatrix | None
    many_levels: SavedManyLevels | None
    df: Floats | None
    population: Population | None
    scorecard: Scorecard | None
    relations: Relations | None
