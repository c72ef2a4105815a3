"""The charts that the Evaluate pane steps through."""

from typing import Any, cast

from logit_engine.results.contents import views
from logit_engine.results.curves import MARKED
from logit_engine.results.curves import Curve as Curve
from logit_engine.results.curves import roc_frame as roc_frame
from logit_engine.results.curves import roc_series as roc_series
from logit_engine.results.section import EVALUATION

CURVES = (*MARKED, *(Curve(n, cast(Any, s.chart)) for n, s in views(EVALUATION).items() if s.chart))
