"""The explorer's analysis, which falls back on a sample where a table is too large."""

from dataclasses import dataclass

from logit_engine.analysis import Analysis
from logit_engine.spec.options import Topic
from logit_engine.spec.stages import large_stage
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Table
from logit_engine.table.limits import TooLarge
from logit_engine.table.parts.sampling import is_parts, read_sample
from logit_engine.table.read import read_table
from logit_tui.drawing import plotter


@dataclass(frozen=True)
class Sample(Table):
    whole_rows: int = 0


class Explored(Analysis):
    @large_stage
    def table(self) -> Table:
        if not self.source:
            raise Refusal("No file is open. Press o to choose one.")
        if not is_parts(self.source):
            try:
                return read_table(self.source, self.spec.about(Topic.READING))
            except TooLarge:
                pass
        table, whole_rows = read_sample(self.source, self.spec.about(Topic.READING))
        return Sample(**vars(table), whole_rows=whole_rows)


def load_charts(_: Analysis) -> None:
    """Done in a quiet moment, so that the first chart does not wait for its library."""
    plotter.load()


def warmed(analysis: Analysis) -> None:
    """Works out all that a key may then read within one frame."""
    analysis.check()
    for scores in (analysis.scores, analysis.train_scores):
        _ = scores.auc, scores.roc.auc_interval, scores.confusion(analysis.threshold)
    _ = analysis.fitted, analysis.row_counts
