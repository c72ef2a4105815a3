"""The panes, in the order of their number keys."""

from logit_tui.panes.data import DataPane
from logit_tui.panes.evaluate import EvaluatePane
from logit_tui.panes.model import ModelPane
from logit_tui.panes.predict import PredictPane
from logit_tui.panes.prepare import PreparePane
from logit_tui.panes.reduce import ReducePane
from logit_tui.panes.select import SelectPane
from logit_tui.panes.train import TrainPane

PANES = (
    DataPane,
    PreparePane,
    TrainPane,
    ModelPane,
    EvaluatePane,
    SelectPane,
    ReducePane,
    PredictPane,
)
