"""The explorer's analysis, which falls back on a sample where a table is too large."""

from contextlib import suppress
from dataclasses import dataclass

from logit_engine.analysis import Analysis
from logit_engine.rows.source import InMemory
from logit_engine.spec.options import Spec, Topic
from logit_engine.support.notices import Refusal
from logit_engine.table.columns import Table
from logit_engine.table.limits import TooLarge
from logit_engine.table.parts.sampling import is_parts, read_sample
from logit_tui.drawing import plotter


@dataclass(frozen=True)
class Sample(Table):
    whole_rows: int = 0


class _FileOrSample(InMemory):
    def schema(self, spec: Spec) -> Table:
        if not (path := str(self.data)):
            raise Refusal("No file is open. Press o to choose one.")
        if not is_parts(path):
            with suppress(TooLarge):
                return super().schema(spec)
        table, whole_rows = read_sample(path, spec.about(Topic.READING))
        return Sample(**vars(table), whole_rows=whole_rows)


class Explored(Analysis):
    def __init__(self, source: str, spec: Spec) -> None:
        super().__init__(_FileOrSample(source), spec)


def load_charts(_: Analysis) -> None:
    """Done in a quiet moment, so that the first chart does not wait for its library."""
    plotter.load()


def warmed(analysis: Analysis) -> None:
    """All that a key may then read within one frame. A new threshold leaves it standing."""
    analysis.check()
    for scores in (analysis.scores, analysis.train_scores):
        _ = scores.auc, scores.roc.auc_interval
        scores.confusion(0.5 if scores.class_count == 2 else None)
    _ = analysis.fitted, analysis.row_counts
