"""The panes, in the order of their number keys."""

from logit_tui.explorer.panes.data import DataPane
from logit_tui.explorer.panes.evaluate import EvaluatePane
from logit_tui.explorer.panes.model import ModelPane
from logit_tui.explorer.panes.predict import PredictPane
from logit_tui.explorer.panes.prepare import PreparePane
from logit_tui.explorer.panes.reduce import ReducePane
from logit_tui.explorer.panes.select import SelectPane
from logit_tui.explorer.panes.train import TrainPane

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
