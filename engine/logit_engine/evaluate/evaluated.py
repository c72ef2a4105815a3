"""What the tables and curves of an evaluation are made from."""

from typing import Protocol

from logit_engine.evaluate.calibration import Calibration
from logit_engine.evaluate.decision import Benefit
from logit_engine.evaluate.scores import Scores
from logit_engine.prepare.outcome import Outcome
from logit_engine.spec.options import Spec


class Evaluated(Protocol):
    """An analysis, or a saved model on new rows."""

    spec: Spec

    @property
    def outcome(self) -> Outcome: ...

    @property
    def class_titles(self) -> tuple[str, ...]: ...

    @property
    def threshold(self) -> float | None: ...

    @property
    def scores(self) -> Scores: ...

    @property
    def curve_scores(self) -> Scores: ...

    @property
    def calibrations(self) -> list[Calibration]: ...

    @property
    def decision(self) -> list[Benefit]: ...
