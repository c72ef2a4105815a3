"""The explorer's analysis, which falls back on a sample where a table is too large."""

import zlib
from contextlib import suppress
from dataclasses import field
from threading import Event

from logit_engine.analysis import Analysis
from logit_engine.rows.source import InMemory
from logit_engine.spec.declared import Topic
from logit_engine.spec.options import Spec
from logit_engine.support.notices import Refusal
from logit_engine.support.records import record
from logit_engine.support.urls import is_url
from logit_engine.support.writing import expanded
from logit_engine.table.columns import Table
from logit_engine.table.limits import TooLarge
from logit_engine.table.parts.files import files_of, is_parts
from logit_engine.table.parts.sampling import read_sample
from logit_engine.table.read import read_table
from logit_tui.drawing import plotter
from logit_tui.views.glossary import glossary
from logit_tui.views.runs import Stamp


@record
class Sample(Table):
    whole_rows: int = 0


@record(eq=False)
class _FileOrSample(InMemory):
    has_reached_parser: Event = field(default_factory=Event)

    def schema(self, spec: Spec) -> Table:
        try:
            return self._read(spec.about(Topic.READING))
        finally:
            self.has_reached_parser.set()

    def _read(self, spec: Spec) -> Table:
        if not (path := str(self.data)):
            raise Refusal("No file is open. Press o to choose one.")
        if not is_parts(path):
            with suppress(TooLarge):
                return read_table(path, spec, self.has_reached_parser.set)
        table, whole_rows = read_sample(path, spec)
        return Sample(**vars(table), whole_rows=whole_rows)


class Explored(Analysis):
    def __init__(self, source: str, spec: Spec) -> None:
        super().__init__(_FileOrSample(source), spec)


def wait_for_parser(analysis: Analysis) -> None:
    """Briefly, since only the panes can show the progress of a slow file."""
    assert isinstance(analysis.source, _FileOrSample)
    analysis.source.has_reached_parser.wait(0.3)


def load_charts(_: Analysis) -> None:
    """Done in a quiet moment, so that neither the first chart nor the first `?` waits."""
    plotter.figure()
    glossary()


def warmed(analysis: Analysis) -> None:
    """All that a key may then read within one frame. A new threshold leaves it standing."""
    analysis.check()
    _ = analysis.titles
    for scores in () if analysis.is_matched else (analysis.scores, analysis.judged.train_scores):
        _ = scores.auc, scores.roc.auc_interval
        scores.confusion(0.5 if scores.class_count == 2 else None)
    _ = analysis.acting, analysis.row_counts, analysis.ranking


def stamp_of(source: str) -> Stamp:
    """Size and time: of the file, or of all the parts with their names. Empty if it is gone."""
    if is_url(source):  # a server is not asked again and again
        return (0,)
    try:
        if not is_parts(source):
            found, log = expanded(source).stat(), expanded(f"{source}-wal")
            # SQLite may write to a log beside the file, and a reader may leave an empty one.
            logged = (log.stat().st_mtime_ns,) if log.is_file() and log.stat().st_size else ()
            return found.st_size, found.st_mtime_ns, *logged
        parts = [(part.name, part.size, part.path.stat().st_mtime_ns) for part in files_of(source)]
        return (zlib.crc32(ascii(parts).encode()),)
    except (OSError, ValueError):
        return ()
